//! Moves texels between buffers and the device's own textures. The device's copies would need each
//! row padded.

use weft_graph::backend::Result;

use super::commands::Command;
use super::groups::Resource;
use super::layout::Slot;
use super::memory::{Form, Home, Memory};
use super::pipelines::Recipe;
use super::pool::Slab;
use super::stream::{Bound, Stream};
use super::transfer::{Mover, Place};

/// The side of a workgroup.
const TILE: u32 = 16;

/// Columns, rows and layers.
pub(super) fn size(form: &Form) -> [u32; 3] {
    let mut extents = form.shape().iter().rev();
    [(); 3].map(|()| extents.next().copied().unwrap_or(1))
}

pub(super) fn recipe(to_texture: bool, axes: u8, unorm: bool) -> Recipe {
    let (format, swizzle) = (if unorm { "rgba8unorm" } else { "rgba32float" }, &"xyz"[..axes.into()]);
    let wgsl = format!(
        "alias Written = texture_storage_{axes}d<{format}, write>;\n\
         alias Read = texture_{axes}d<f32>;\n\
         fn position(id: vec3u) -> vec{axes}u {{ return id.{swizzle}; }}\n{}",
        include_str!("texels.wgsl")
    );
    let (entry_point, texture) = match to_texture {
        true => ("to_texture", Slot::WrittenTexture { axes, unorm }),
        false => ("to_buffer", Slot::ReadTexture { axes }),
    };
    let groups =
        vec![(0, vec![(0, Slot::Arguments), (1, Slot::Buffer { writable: !to_texture })]), (1, vec![(0, texture)])];
    Recipe { wgsl, entry_points: vec![entry_point], groups, trusted: true }
}

impl Stream {
    pub fn move_texels(
        &mut self,
        to_texture: bool,
        form: &Form,
        (slab, start): Place,
        texture: Resource,
    ) -> Result<()> {
        if form.bytes == 0 {
            return Ok(());
        }
        let pipeline = self.mover(Mover::Texels { to_texture, axes: form.ty.axes(), unorm: form.unorm })?;
        let [columns, rows, layers] = size(form);
        let region = [columns, rows, layers, (start / 4) as u32, form.unorm.into(), 0, 0, 0];
        let bound =
            Bound { arguments: bytemuck::cast_slice(&region), buffers: &[slab], heap: None, textures: &[texture] };
        let launch = self.prepare(&pipeline, &bound, [columns.div_ceil(TILE), rows.div_ceil(TILE), layers])?;
        self.statistics.copied_bytes += form.bytes;
        self.push(Command::Launch(launch))
    }

    /// The buffer that holds a value. One that lies in an image gets a buffer now.
    pub fn settle<'a>(&mut self, memory: &'a Memory) -> Result<&'a Slab> {
        let (image, copy) = match &memory.home {
            Home::Buffer(block) => return Ok(block),
            Home::Image(image, copy) => (image, copy),
        };
        if let Some(block) = copy.get() {
            return Ok(block);
        }
        let block = self.block(memory.form.padded_bytes())?;
        self.move_texels(false, &memory.form, (&block, 0), Resource::Texture(image.ticket.id, &image.view))?;
        Ok(copy.get_or_init(|| block))
    }
}
