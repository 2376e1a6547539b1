//! Bind groups, made once for each list of resources.

use std::collections::{HashMap, HashSet};

use weft_graph::backend::Result;

use super::errors::guarded;
use super::layout::Layout;
use super::pool::Slab;
use crate::Device;

/// Past this many, most are of orders that the pool will never hand its buffers out in again.
const CAPACITY: usize = 1 << 15;

#[derive(Clone, Copy)]
pub(super) enum Resource<'a> {
    /// So many bytes of the buffer of arguments.
    Arguments(&'a Slab, u64),
    Buffer(&'a Slab),
    Sampler(&'a wgpu::Sampler),
    /// With a number that stands for it.
    Texture(u64, &'a wgpu::TextureView),
    Textures(u64, &'a [wgpu::TextureView]),
}

#[derive(Default)]
pub(super) struct Groups {
    /// By the layout's id and a number for each resource.
    made: HashMap<Box<[u64]>, wgpu::BindGroup>,
    key: Vec<u64>,
}

impl Groups {
    /// There is a resource for each slot of the layout.
    pub fn get<'a>(
        &mut self,
        device: &Device,
        layout: &Layout,
        resources: impl Iterator<Item = Resource<'a>> + Clone,
    ) -> Result<wgpu::BindGroup> {
        self.key.clear();
        self.key.push(layout.id);
        self.key.extend(resources.clone().map(Resource::key));
        if let Some(known) = self.made.get(self.key.as_slice()) {
            return Ok(known.clone());
        }
        let views: Vec<_> = resources.clone().map(Resource::views).collect();
        let entries = layout.signature.iter().zip(resources).zip(&views);
        let entries: Vec<_> =
            entries.map(|(((binding, _), resource), views)| resource.entry(*binding, views)).collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &layout.wgpu, entries: &entries };
        let group = guarded(device, "bind a kernel's arguments", || device.wgpu().create_bind_group(&descriptor))?;
        if self.made.len() >= CAPACITY {
            self.made.clear();
        }
        self.made.insert(self.key.as_slice().into(), group.clone());
        Ok(group)
    }

    /// Drops the groups that would keep the resources with these ids alive.
    pub fn forget(&mut self, retired: &HashSet<u64>) {
        self.made.retain(|key, _| !key.iter().any(|id| retired.contains(id)));
    }

    pub fn clear(&mut self) {
        self.made.clear();
    }
}

impl<'a> Resource<'a> {
    fn key(self) -> u64 {
        match self {
            // Ids count up from zero, and never get this far.
            Self::Arguments(_, size) => u64::MAX - size,
            Self::Sampler(_) => u64::MAX,
            Self::Buffer(slab) => slab.id,
            Self::Texture(id, _) | Self::Textures(id, _) => id,
        }
    }

    fn views(self) -> Vec<&'a wgpu::TextureView> {
        if let Self::Textures(_, views) = self { views.iter().collect() } else { Vec::new() }
    }

    fn entry(self, binding: u32, views: &'a [&'a wgpu::TextureView]) -> wgpu::BindGroupEntry<'a> {
        let part = |slab: &'a Slab, size| wgpu::BufferBinding {
            buffer: &slab.buffer,
            offset: 0,
            size: wgpu::BufferSize::new(size),
        };
        let resource = match self {
            Self::Arguments(slab, size) => wgpu::BindingResource::Buffer(part(slab, size)),
            Self::Buffer(slab) => wgpu::BindingResource::Buffer(part(slab, slab.size)),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            Self::Texture(_, view) => wgpu::BindingResource::TextureView(view),
            Self::Textures(..) => wgpu::BindingResource::TextureViewArray(views),
        };
        wgpu::BindGroupEntry { binding, resource }
    }
}
