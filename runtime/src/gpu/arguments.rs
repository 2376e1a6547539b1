//! The one buffer that holds the arguments of all launches. It remembers what it holds, so a loop or
//! a frame that repeats itself uploads nothing.

use std::collections::HashMap;

use weft_graph::backend::Result;

use super::pool::{Block, Pool};

/// Room for the largest uniform buffer, four times over.
const CAPACITY: usize = 256 << 10;

pub(super) struct Arguments {
    pub block: Block,
    alignment: usize,
    offsets: HashMap<Box<[u8]>, u32>,
    /// How much of the buffer has been uploaded, and what is to follow that.
    sent: usize,
    unsent: Vec<u8>,
}

impl Arguments {
    pub fn new(device: &wgpu::Device, pool: &Pool) -> Result<Self> {
        let block = pool.create_for(CAPACITY as u64, wgpu::BufferUsages::UNIFORM)?;
        let alignment = device.limits().min_uniform_buffer_offset_alignment.max(16) as usize;
        Ok(Self { block, alignment, offsets: HashMap::new(), sent: 0, unsent: Vec::new() })
    }

    /// Whether two pieces of so many bytes together would fit.
    pub fn has_room(&self, bytes: usize) -> bool {
        self.sent + self.unsent.len() + bytes + 2 * self.alignment <= CAPACITY
    }

    /// Forgets all. No launch that has yet to be submitted may need it.
    pub fn restart(&mut self) {
        self.offsets.clear();
        self.unsent.clear();
        self.sent = 0;
    }

    /// Where these bytes lie, followed by zeros up to the alignment.
    pub fn place(&mut self, bytes: &[u8]) -> u32 {
        if let Some(known) = self.offsets.get(bytes) {
            return *known;
        }
        let offset = (self.sent + self.unsent.len()) as u32;
        self.unsent.extend_from_slice(bytes);
        self.unsent.resize(self.unsent.len().next_multiple_of(self.alignment), 0);
        self.offsets.insert(bytes.into(), offset);
        offset
    }

    pub fn send(&mut self, queue: &wgpu::Queue) {
        if !self.unsent.is_empty() {
            queue.write_buffer(&self.block.buffer, self.sent as u64, &self.unsent);
            self.sent += self.unsent.len();
            self.unsent.clear();
        }
    }
}
