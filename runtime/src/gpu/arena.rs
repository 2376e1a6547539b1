//! One buffer for the arrays of a kernel that has more than the device can bind.

use weft_graph::backend::Result;

use super::memory::{ALIGNMENT, Memory};
use super::pool::Block;
use super::stream::Stream;

/// It lasts from one launch to the next, so only what has changed is copied in.
#[derive(Default)]
pub(super) struct Arena {
    pub block: Option<Block>,
    /// Where each member lies, and the stamp of what was put there.
    members: Vec<(u64, u64)>,
}

impl Arena {
    pub fn fill(&mut self, stream: &mut Stream, members: &[&Memory]) -> Result<()> {
        // An empty array still has room, so that an access to it stays off its neighbours.
        let room = |member: &&Memory| member.form.padded_bytes().max(ALIGNMENT);
        let bytes = members.iter().map(room).sum();
        let mut old = std::mem::take(&mut self.members);
        let block = match self.block.take().filter(|block| (bytes..=4 * bytes).contains(&block.size)) {
            Some(block) => block,
            None => {
                old.clear();
                stream.block(bytes)?
            }
        };
        let mut start = 0;
        for (position, member) in members.iter().enumerate() {
            if old.get(position) != Some(&(start, member.stamp())) {
                let slab = stream.settle(member)?;
                stream.copy((slab, 0), (&block, start), member.form.padded_bytes())?;
            }
            self.members.push((start, member.stamp()));
            start += room(member);
        }
        self.block = Some(block);
        Ok(())
    }

    /// In units of 16 bytes.
    pub fn start(&self, position: usize) -> u32 {
        (self.members[position].0 / ALIGNMENT) as u32
    }

    /// Hands what a launch has written back to the members.
    pub fn empty(&mut self, stream: &mut Stream, members: &[&Memory]) -> Result<()> {
        let Some(block) = self.block.take() else { return Ok(()) };
        for ((start, stamp), member) in self.members.iter_mut().zip(members) {
            let slab = stream.settle(member)?;
            stream.copy((&block, *start), (slab, 0), member.form.padded_bytes())?;
            member.mark_written();
            *stamp = member.stamp();
        }
        self.block = Some(block);
        Ok(())
    }
}
