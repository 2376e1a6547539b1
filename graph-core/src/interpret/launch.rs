//! Shares the threads of one dispatch out among the cores.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::code::Order;
use super::machine::{Deferred, Environment, Machine, Root};
use super::memory::Buffer;
use crate::backend::{BackendError, Result};
use crate::fault::Report;
use crate::ir::{Task, TaskKind};
use crate::limits::INTERPRETER_BYTES;

/// The widest batch: the rows that a short loop uses still fit the first cache.
const WIDEST: u64 = 256;
/// A batch is not narrowed below this to keep more cores busy.
const NARROWEST: u64 = 16;
/// Batches are narrowed until a machine's registers take no more bytes than this.
const REGISTER_BYTES: u64 = 16 << 20;
/// Work of fewer orders than this, over all threads, is done before another core would wake.
const LITTLE_WORK: u64 = 200_000;

#[derive(Default)]
pub(super) struct Outcome {
    /// That of the lowest thread, with its batch.
    pub fault: Option<(u64, Box<Report>)>,
    /// With their threads.
    pub prints: Vec<(u64, Report)>,
    pub dropped_prints: u64,
}

struct Launch<'a> {
    environment: &'a Environment<'a>,
    task: &'a Task,
    ranges: &'a [Range<i32>],
    threads: u64,
    width: u64,
    /// How many batches a core takes at a time.
    helping: u64,
    next_batch: AtomicU64,
    /// Lowered to a batch that faults, since later ones cannot change the report.
    batches: AtomicU64,
}

pub(super) fn launch(environment: &Environment, task: &Task, ranges: &[Range<i32>]) -> Result<Outcome> {
    let code = environment.code;
    let lanes = if let TaskKind::Workgroup { lanes, .. } = task.kind { Some(u64::from(lanes)) } else { None };
    let threads = ranges.iter().map(|range| range.len() as u64).product::<u64>() * lanes.unwrap_or(1);
    let repeats = code.orders.iter().any(|order| matches!(order, Order::Repeat { .. } | Order::Recurse { .. }));
    let little = !repeats && threads.saturating_mul(code.orders.len() as u64) < LITTLE_WORK;
    let cores = if little || threads == 1 { 1 } else { rayon::current_num_threads() as u64 };
    let fitting = (REGISTER_BYTES / code.bytes_per_lane()).min(threads).max(1);
    let width = lanes.unwrap_or((threads / (4 * cores - 3)).clamp(NARROWEST, WIDEST).min(fitting));
    let bytes = width.saturating_mul(code.bytes_per_lane());
    if bytes > INTERPRETER_BYTES {
        return Err(BackendError::TooLarge { bytes, limit: INTERPRETER_BYTES });
    }
    let batches = threads.div_ceil(width);
    let helping = (batches / (64 * cores)).max(1);
    let launch =
        Launch { environment, task, ranges, threads, width, helping, next_batch: 0.into(), batches: batches.into() };
    let (outcomes, deferred): (Vec<_>, Vec<_>) = match cores.min(batches) {
        0 | 1 => [launch.work()].into_iter().unzip(),
        cores => (0..cores).into_par_iter().map(|_| launch.work()).unzip(),
    };
    Deferred::apply(deferred.into_iter(), &environment.roots);
    let mut all = outcomes.into_iter().reduce(Outcome::and).unwrap_or_default();
    all.prints.sort_by_key(|(thread, _)| *thread);
    // How far other cores got past a fault is chance.
    all.prints.retain(|(thread, _)| all.fault.as_ref().is_none_or(|(batch, _)| thread / width <= *batch));
    Ok(all)
}

impl Outcome {
    fn and(mut self, other: Outcome) -> Outcome {
        self.fault = [self.fault, other.fault].into_iter().flatten().min_by_key(|(batch, _)| *batch);
        self.prints.extend(other.prints);
        self.dropped_prints += other.dropped_prints;
        self
    }
}

impl Launch<'_> {
    /// Runs batches until none is left.
    fn work(&self) -> (Outcome, Deferred) {
        let shared = if let TaskKind::Workgroup { shared, .. } = &self.task.kind { &shared[..] } else { &[] };
        let shared: Vec<_> =
            shared.iter().map(|id| Buffer::scratch(&self.task.function.resources[*id].ty, &[])).collect();
        let own = shared.iter().map(|buffer| Root { buffer, first_handle: 0, only_updated: false });
        let roots = self.environment.roots.iter().copied().chain(own).collect();
        let environment = Environment { roots, ..*self.environment };
        let mut machine = Machine::new(&environment, self.width as usize, u64::MAX);
        let helpings = std::iter::repeat_with(|| self.next_batch.fetch_add(self.helping, Relaxed));
        let batches = helpings.flat_map(|first| first..first + self.helping);
        let mut fault = None;
        for batch in batches.take_while(|batch| *batch < self.batches.load(Relaxed)) {
            shared.iter().flat_map(|buffer| &buffer.words).for_each(|word| word.store(0, Relaxed));
            let count = self.start(&mut machine, batch);
            let finished = machine.run(count) && !environment.cancelled.load(Relaxed);
            fault = machine.reports.fault.take().map(|fault| (batch, fault));
            if fault.is_some() || !finished {
                self.batches.fetch_min(batch, Relaxed);
            }
        }
        let Machine { reports, deferred, .. } = machine;
        (Outcome { fault, prints: reports.prints, dropped_prints: reports.dropped_prints }, deferred)
    }

    /// Gives each lane its indices, and returns how many lanes there are.
    fn start(&self, machine: &mut Machine, batch: u64) -> usize {
        let first = batch * self.width;
        let count = self.width.min(self.threads - first) as usize;
        machine.reports.first_thread = first;
        // How many threads in a row have the same index on an axis.
        let mut period = if matches!(self.task.kind, TaskKind::Workgroup { .. }) { self.width } else { 1 };
        for (register, range) in self.environment.code.indices.iter().zip(self.ranges).rev() {
            let row = &mut machine.registers.row_mut(*register)[..count];
            let mut index = range.start.wrapping_add((first / period % range.len() as u64) as i32);
            let mut left = period - first % period;
            for cell in row {
                *cell = index as u32;
                left -= 1;
                if left == 0 {
                    (index, left) = (if index + 1 == range.end { range.start } else { index + 1 }, period);
                }
            }
            period *= range.len() as u64;
        }
        count
    }
}
