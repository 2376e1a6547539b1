//! Textures that the device reads and filters itself. Those that it has no bindings for, and those
//! that a task writes, stay in buffers.

use weft_graph::ir::ResourceId;
use weft_graph::types::{Sampler, WireType};

use super::{Access, Home, Memories, Reached};
use crate::module::Module;
use crate::survey::Survey;
use crate::wgsl::{Code, Names, line};
use crate::{Target, Texture, Textures};

/// The length of a binding array. A longer heap is filtered in its buffer, where threads that read
/// different textures are served ten times as fast.
const CAPACITY: u32 = 256;

impl Memories {
    /// Takes the textures that need no buffer out of `bound`. A heap keeps its own for its table.
    pub(super) fn place_textures(
        &mut self,
        survey: &Survey,
        bound: &mut Vec<ResourceId>,
        target: &Target,
        names: &mut Names,
    ) {
        let (mut singles, mut arrays) = (0..target.textures, 0..target.heap_textures / CAPACITY);
        bound.retain(|id| {
            let (memory, used) = (&mut self.all[id.index()], &survey.uses[id.index()]);
            let (axes, capacity) = match &survey.task.function.resources[*id].ty {
                _ if used.is_written() => return true,
                WireType::Texture { axes } if singles.next().is_some() => (*axes, None),
                WireType::Heap(item) if used.sampled && arrays.next().is_some() => (item.axes(), Some(CAPACITY)),
                _ => return true,
            };
            let name = names.global(&format!("{}_texture{}", memory.name, if capacity.is_some() { "s" } else { "" }));
            let binding = (Sampler::ALL.len() + self.textures.len()) as u32;
            self.textures.push(Texture { binding, name, parameter: memory.parameter, axes, capacity });
            if capacity.is_none() {
                memory.home = Home::Texture;
            }
            memory.texture = Some(self.textures.len() - 1);
            capacity.is_some()
        });
    }

    /// They take the lowest bind group that is not `taken`.
    pub fn declare_textures(&self, taken: [u32; 2], code: &mut Code) -> Option<Textures> {
        let group = (0..).find(|group| !taken.contains(group)).filter(|_| !self.textures.is_empty())?;
        for (binding, sampler) in Sampler::ALL.into_iter().enumerate() {
            line!(code, "@group({group}) @binding({binding}) var {}: sampler;", sampler_name(sampler));
        }
        for Texture { binding, name, axes, capacity, .. } in &self.textures {
            let one = format!("texture_{axes}d<f32>");
            let ty = capacity.map_or(one.clone(), |capacity| format!("binding_array<{one}, {capacity}>"));
            line!(code, "@group({group}) @binding({binding}) var {name}: {ty};");
        }
        Some(Textures { group, bound: self.textures.clone() })
    }
}

fn sampler_name(sampler: Sampler) -> String {
    format!("sampler_{}", sampler.name().to_lowercase())
}

impl Module<'_> {
    fn texture_of(&self, resource: &Reached) -> Option<Texture> {
        self.memory(resource).texture.map(|position| self.memories.textures[position].clone())
    }

    /// Reads a texel into `texel`, if it has no other home than a texture.
    pub(super) fn fetch_texel(&self, access: &Access, body: &mut Code) -> bool {
        let Some(Texture { name, axes, capacity: None, .. }) = self.texture_of(&access.resource) else { return false };
        let position = format!("vec{axes}i({})", Vec::from_iter(access.index.iter().rev().cloned()).join(", "));

        line!(body, "var texel = textureLoad({name}, {position}, 0);");
        true
    }

    /// Returns the helper's `at` as filtered by `how`, where the device can do that. Says whether it always can.
    pub(super) fn sample_in_hardware(&mut self, texture: &Reached, body: &mut Code) -> bool {
        let Some(Texture { mut name, capacity, .. }) = self.texture_of(texture) else { return false };
        if let Some(capacity) = capacity {
            let length = self.fact(texture, |parameter| crate::Source::Extent(parameter, 0), "len");
            body.open(format_args!("if {length} <= {capacity}"));
            name.push_str("[item.position]");
        }
        let sample = |sampler| format!("return textureSampleLevel({name}, {}, at, 0.0f);", sampler_name(sampler));
        let [others @ .., last] = Sampler::ALL;
        others.into_iter().for_each(|sampler| line!(body, "if how == {}u {{ {} }}", sampler as u32, sample(sampler)));
        body.line(sample(last));
        capacity.into_iter().for_each(|_| body.close());
        capacity.is_none()
    }
}
