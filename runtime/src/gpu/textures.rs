//! The device's own textures, which shaders read and filter. An uploaded texture is one from the start.
//! Any other value gets a mirror of its buffer, filled again only after the value has changed.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use weft_codegen::Texture;
use weft_graph::backend::{BackendError, Result};
use weft_graph::types::{Sampler, WireType};
use wgpu::{AddressMode, FilterMode, TextureDimension, TextureUsages};

use super::errors::guarded;
use super::groups::Resource;
use super::kernel::misfit;
use super::layout::texel_format;
use super::memory::{Form, Image, Item, Memory};
use super::pool::{IDLE_FRAMES, Ticket};
use super::stream::Stream;
use super::texels::size;

/// A buffer may hold values of so many shapes in turn without textures being made again.
const SHAPES_A_BUFFER: usize = 4;

/// The size, the number of axes, and whether a texel has four bytes.
type Shape = ([u32; 3], u8, bool);

fn shape(form: &Form) -> Shape {
    (size(form), form.ty.axes(), form.unorm)
}

/// The textures for a value: one, or one for each item of a heap. There is always a first.
struct Mirror {
    shapes: Vec<Shape>,
    views: Vec<wgpu::TextureView>,
    /// One for each view, and the last for all together.
    tickets: Vec<Ticket>,
    buffer: Weak<()>,
    stamp: u64,
    last_frame: u64,
}

#[derive(Default)]
pub(super) struct Textures {
    /// By the id of the value's buffer, which later frames use again. The one in use comes first.
    mirrors: HashMap<u64, Vec<Mirror>>,
    /// Each is free for another upload of its shape once no value holds it.
    uploaded: Vec<(Shape, Arc<Image>)>,
    samplers: Vec<wgpu::Sampler>,
    frame: u64,
}

/// What of a value is to be in textures.
fn items(memory: &Memory, bound: &Texture) -> Vec<Item> {
    let (items, capacity) = (memory.form.items(), bound.capacity.unwrap_or(0) as usize);
    let blank = || Form::new(&WireType::Texture { axes: bound.axes }, &[0; 3][..bound.axes.min(3).into()], true);
    match &memory.form.items {
        None => vec![Item { form: memory.form.clone(), offset: 0 }],
        Some(_) if (1..=capacity).contains(&items.len()) => items.to_vec(),
        Some(_) => vec![Item { form: blank(), offset: 0 }],
    }
}

impl Textures {
    /// `None` if the device has no texture of this form.
    pub fn upload(&mut self, stream: &mut Stream, form: &Form, bytes: &[u8]) -> Result<Option<Arc<Image>>> {
        if bytes.is_empty()
            || dimension(stream, form).is_none_or(|(_, limit)| size(form).iter().any(|side| *side > limit))
        {
            return Ok(None);
        }
        let is_free = |image: &Arc<Image>| Arc::strong_count(image) == 1;
        let image = match self.uploaded.iter().find(|(own, image)| *own == shape(form) && is_free(image)) {
            Some((_, image)) => image.clone(),
            None => {
                self.uploaded.retain(|(_, image)| !is_free(image));
                let image =
                    Arc::new(Image { view: create(stream, form, "input")?, ticket: stream.pool.ticket(form.bytes) });
                self.uploaded.push((shape(form), image.clone()));
                image
            }
        };
        let (texture, [columns, rows, _]) = (image.view.texture(), size(form));
        let bytes_per_row = form.texels().map(|format| columns * format.size());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(rows) };
        stream.statistics.uploaded_bytes += form.bytes;
        stream.upload(|queue| queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size()))?;
        Ok(Some(image))
    }

    /// Brings the textures for a parameter up to date.
    pub fn refresh(&mut self, stream: &mut Stream, memory: &Memory, bound: &Texture) -> Result<()> {
        if self.samplers.is_empty() {
            let device = &stream.device;
            self.samplers =
                guarded(device, "make samplers", || Sampler::ALL.map(|one| sampler(device.wgpu(), one)).into())?;
        }
        if memory.image().is_some() {
            return Ok(());
        }
        let slab = stream.settle(memory)?;
        let mirrors = self.mirrors.entry(slab.id).or_default();
        if let Some(current) = mirrors.first_mut().filter(|mirror| mirror.stamp == memory.stamp()) {
            current.last_frame = self.frame;
            return Ok(());
        }
        let items = items(memory, bound);
        let shapes: Vec<_> = items.iter().map(|item| shape(&item.form)).collect();
        let mut mirror = match mirrors.iter().position(|mirror| mirror.shapes == shapes) {
            Some(position) => mirrors.remove(position),
            None => {
                mirrors.truncate(SHAPES_A_BUFFER - 1);
                let views = items.iter().map(|item| create(stream, &item.form, &bound.name)).collect::<Result<_>>()?;
                let tickets =
                    items.iter().map(|item| item.form.bytes).chain([0]).map(|bytes| stream.pool.ticket(bytes));
                Mirror {
                    shapes,
                    views,
                    tickets: tickets.collect(),
                    buffer: Arc::downgrade(&slab.life),
                    stamp: 0,
                    last_frame: 0,
                }
            }
        };
        for ((item, view), ticket) in items.iter().zip(&mirror.views).zip(&mirror.tickets) {
            stream.move_texels(true, &item.form, (slab, item.offset), Resource::Texture(ticket.id, view))?;
        }
        (mirror.stamp, mirror.last_frame) = (memory.stamp(), self.frame);
        mirrors.insert(0, mirror);
        Ok(())
    }

    pub fn samplers(&self) -> impl Iterator<Item = Resource<'_>> {
        self.samplers.iter().map(Resource::Sampler)
    }

    /// It must have been refreshed.
    pub fn resource<'a>(&'a self, memory: &'a Memory) -> Option<Resource<'a>> {
        if let Some(image) = memory.image() {
            return Some(Resource::Texture(image.ticket.id, &image.view));
        }
        let mirror = self.mirrors.get(&memory.slab()?.id)?.first()?;
        let id = mirror.tickets.last()?.id;
        Some(match memory.form.items {
            Some(_) => Resource::Textures(id, &mirror.views),
            None => Resource::Texture(id, &mirror.views[0]),
        })
    }

    /// Drops the textures of buffers that are gone, and those that nothing has read for a while.
    pub fn end_frame(&mut self) {
        self.frame += 1;
        self.mirrors.retain(|_, mirrors| {
            mirrors.retain(|mirror| mirror.buffer.strong_count() > 0 && mirror.last_frame + IDLE_FRAMES > self.frame);
            !mirrors.is_empty()
        });
    }
}

fn sampler(device: &wgpu::Device, sampler: Sampler) -> wgpu::Sampler {
    let (filter, mode) = match sampler {
        Sampler::LinearClamp => (FilterMode::Linear, AddressMode::ClampToEdge),
        Sampler::LinearRepeat => (FilterMode::Linear, AddressMode::Repeat),
        Sampler::NearestClamp => (FilterMode::Nearest, AddressMode::ClampToEdge),
        Sampler::NearestRepeat => (FilterMode::Nearest, AddressMode::Repeat),
    };
    device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: mode,
        address_mode_v: mode,
        address_mode_w: mode,
        mag_filter: filter,
        min_filter: filter,
        ..Default::default()
    })
}

/// With the most texels along an axis.
fn dimension(stream: &Stream, form: &Form) -> Option<(TextureDimension, u32)> {
    let limits = stream.device.wgpu().limits();
    match form.ty {
        WireType::Texture { axes: 2 } => Some((TextureDimension::D2, limits.max_texture_dimension_2d)),
        WireType::Texture { axes: 3 } => Some((TextureDimension::D3, limits.max_texture_dimension_3d)),
        _ => None,
    }
}

/// An empty value gets one texel of zeros.
fn create(stream: &Stream, form: &Form, name: &str) -> Result<wgpu::TextureView> {
    let (device, (dimension, limit)) = (stream.device.wgpu(), dimension(stream, form).ok_or_else(misfit)?);
    let [width, height, depth_or_array_layers] = if form.bytes == 0 { [1; 3] } else { size(form) };
    if width.max(height).max(depth_or_array_layers) > limit {
        return Err(BackendError::Device(format!(
            "the texture `{name}` has the shape {:?}, which is past the device's limit of {limit} texels an axis; \
             `--portable` has no such limit",
            form.shape()
        )));
    }
    let descriptor = wgpu::TextureDescriptor {
        label: Some(name),
        size: wgpu::Extent3d { width, height, depth_or_array_layers },
        mip_level_count: 1,
        sample_count: 1,
        dimension,
        format: texel_format(form.unorm),
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::STORAGE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    };
    let doing = format_args!("make the texture `{name}`");
    guarded(&stream.device, doing, || device.create_texture(&descriptor).create_view(&Default::default()))
}
