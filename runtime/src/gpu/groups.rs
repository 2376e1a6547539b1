//! Bind groups, made once for each list of buffers.

use std::collections::{HashMap, HashSet};

use weft_graph::backend::Result;

use super::errors::guarded;
use super::pipelines::Layout;
use super::pool::Slab;
use crate::Device;

/// Past this many, most are of orders that the pool will never hand its buffers out in again.
const CAPACITY: usize = 1 << 15;

#[derive(Default)]
pub(super) struct Groups {
    /// By the layout's id, the size of the arguments and the buffers' ids.
    made: HashMap<Box<[u64]>, wgpu::BindGroup>,
    key: Vec<u64>,
}

impl Groups {
    /// `arguments` has their buffer and their size, if the layout takes any.
    pub fn get(
        &mut self,
        device: &Device,
        layout: &Layout,
        arguments: Option<(&Slab, u64)>,
        buffers: &[&Slab],
    ) -> Result<wgpu::BindGroup> {
        self.key.clear();
        self.key.extend([layout.id, arguments.map_or(0, |(_, size)| size)]);
        self.key.extend(buffers.iter().map(|slab| slab.id));
        if let Some(known) = self.made.get(self.key.as_slice()) {
            return Ok(known.clone());
        }
        let stored =
            layout.signature.buffers.iter().zip(buffers).map(|((binding, _), slab)| entry(*binding, slab, slab.size));
        let entries: Vec<_> = arguments.map(|(slab, size)| entry(0, slab, size)).into_iter().chain(stored).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &layout.wgpu, entries: &entries };
        let group = guarded(device, "bind a kernel's arrays", || device.wgpu().create_bind_group(&descriptor))?;
        if self.made.len() >= CAPACITY {
            self.made.clear();
        }
        self.made.insert(self.key.as_slice().into(), group.clone());
        Ok(group)
    }

    /// Drops the groups that would keep these buffers alive.
    pub fn forget(&mut self, buffers: Vec<u64>) {
        if !buffers.is_empty() {
            let buffers = HashSet::<u64>::from_iter(buffers);
            self.made.retain(|key, _| !key[2..].iter().any(|id| buffers.contains(id)));
        }
    }

    pub fn clear(&mut self) {
        self.made.clear();
    }
}

fn entry(binding: u32, slab: &Slab, size: u64) -> wgpu::BindGroupEntry<'_> {
    let part = wgpu::BufferBinding { buffer: &slab.buffer, offset: 0, size: wgpu::BufferSize::new(size) };
    wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(part) }
}
