//! Which lanes run, and which wait for them.

use std::ops::Range;

/// Lanes as ascending runs that do not touch.
type Set = Vec<Range<usize>>;

#[derive(Default)]
pub(super) struct Lanes {
    pub active: Set,
    /// The active lanes with small gaps filled in: computing a few too many is cheaper than stopping.
    pub padded: Set,
    /// The sets past `depth` are empty, and kept for their memory.
    aside: Vec<Set>,
    depth: usize,
    spare: Set,
}

impl Lanes {
    const GAP: usize = 16;

    pub fn start(&mut self, count: usize) {
        self.aside.iter_mut().for_each(Vec::clear);
        self.depth = 0;
        self.active.clear();
        self.active.push(0..count);
        self.pad();
    }

    pub fn is_idle(&self) -> bool {
        self.active.is_empty()
    }

    pub fn each(&self) -> impl Iterator<Item = usize> {
        self.active.iter().flat_map(Range::clone)
    }

    /// From the first active lane to the last.
    pub fn cover(&self) -> Range<usize> {
        self.active.first().zip(self.active.last()).map_or(0..0, |(first, last)| first.start..last.end)
    }

    fn pad(&mut self) {
        self.padded.clear();
        for run in &self.active {
            match self.padded.last_mut() {
                Some(last) if run.start - last.end < Self::GAP => last.end = run.end,
                _ => self.padded.push(run.clone()),
            }
        }
    }

    pub fn open(&mut self) {
        self.depth += 1;
        if self.aside.len() < self.depth {
            self.aside.push(Set::new());
        }
    }

    /// Keeps the lanes whose flag, 0 or 1, is `kept`, and adds the others to the top of the stack.
    pub fn split(&mut self, flags: &[u32], kept: u32) {
        let top = &mut self.aside[self.depth - 1];
        let waiting = top.len();
        std::mem::swap(&mut self.active, &mut self.spare);
        for run in self.spare.drain(..) {
            let (mut start, flags) = (run.start, &flags[run]);
            let alike = flags.iter().fold(0, |differ, flag| differ | (flag ^ flags[0])) == 0;
            let mut place = |part: &[u32]| {
                if part[0] == kept { &mut self.active } else { &mut *top }.push(start..start + part.len());
                start += part.len();
            };
            if alike { place(flags) } else { flags.chunk_by(|a, b| a == b).for_each(place) }
        }
        if top.len() != waiting {
            tidy(top, waiting);
            self.pad();
        }
    }

    pub fn swap(&mut self) {
        std::mem::swap(&mut self.active, &mut self.aside[self.depth - 1]);
        self.pad();
    }

    pub fn leave(&mut self, below: usize) {
        merge(&mut self.aside[self.depth - 1 - below], &mut self.active);
        self.padded.clear();
    }

    pub fn join(&mut self) {
        self.depth -= 1;
        if !self.aside[self.depth].is_empty() {
            merge(&mut self.active, &mut self.aside[self.depth]);
            self.pad();
        }
    }
}

fn merge(into: &mut Set, from: &mut Set) {
    let before = into.len();
    into.append(from);
    tidy(into, before);
}

/// Restores the order of a set to which runs were added after the first `before`.
fn tidy(set: &mut Set, before: usize) {
    if before > 0 {
        set.sort_by_key(|run| run.start);
        set.dedup_by(|next, last| {
            let touch = last.end == next.start;
            last.end = if touch { next.end } else { last.end };
            touch
        });
    }
}
