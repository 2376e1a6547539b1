//! What the bind groups of a shader hold.

use std::num::NonZeroU32;

use weft_codegen::Reflection;
use weft_graph::types::Sampler;
use wgpu::{BindingType, BufferBindingType, TextureFormat, TextureViewDimension};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Arguments,
    Buffer {
        writable: bool,
    },
    Sampler,
    Texture {
        axes: u8,
        capacity: Option<u32>,
    },
    /// One that is not filtered.
    ReadTexture {
        axes: u8,
    },
    WrittenTexture {
        axes: u8,
        unorm: bool,
    },
}

/// The slots of one bind group, each with its binding.
pub(super) type Signature = Vec<(u32, Slot)>;

pub(super) struct Layout {
    pub id: u64,
    pub signature: Signature,
    pub wgpu: wgpu::BindGroupLayout,
}

/// By number: the group of the arguments, then those of the global heap and the textures if it has them.
pub(super) fn signatures(reflection: &Reflection) -> Vec<(u32, Signature)> {
    let buffers = reflection.buffers.iter().map(|one| (one.binding, Slot::Buffer { writable: one.writable }));
    let mut groups = vec![(reflection.group, [(0, Slot::Arguments)].into_iter().chain(buffers).collect())];
    groups.extend(reflection.heap_group.map(|group| (group, vec![(0, Slot::Buffer { writable: false })])));
    groups.extend(reflection.textures.iter().map(|textures| {
        let samplers = (0..).zip(Sampler::ALL.map(|_| Slot::Sampler));
        let bound =
            textures.bound.iter().map(|one| (one.binding, Slot::Texture { axes: one.axes, capacity: one.capacity }));
        (textures.group, samplers.chain(bound).collect())
    }));
    groups
}

pub(super) fn texel_format(unorm: bool) -> TextureFormat {
    if unorm { TextureFormat::Rgba8Unorm } else { TextureFormat::Rgba32Float }
}

fn dimension(axes: u8) -> TextureViewDimension {
    if axes == 3 { TextureViewDimension::D3 } else { TextureViewDimension::D2 }
}

pub(super) fn entry(&(binding, slot): &(u32, Slot)) -> wgpu::BindGroupLayoutEntry {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: slot == Slot::Arguments, min_binding_size: None };
    let ty = match slot {
        Slot::Arguments => buffer(BufferBindingType::Uniform),
        Slot::Buffer { writable } => buffer(BufferBindingType::Storage { read_only: !writable }),
        Slot::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        Slot::Texture { axes, .. } | Slot::ReadTexture { axes } => BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: matches!(slot, Slot::Texture { .. }) },
            view_dimension: dimension(axes),
            multisampled: false,
        },
        Slot::WrittenTexture { axes, unorm } => BindingType::StorageTexture {
            access: wgpu::StorageTextureAccess::WriteOnly,
            format: texel_format(unorm),
            view_dimension: dimension(axes),
        },
    };
    let count = if let Slot::Texture { capacity, .. } = slot { capacity.and_then(NonZeroU32::new) } else { None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count }
}
