//! Draws arrays into textures that the window shows, without their leaving the device.

use std::sync::Arc;

use eframe::egui_wgpu::RenderState;
use egui::TextureId;
use weft_graph::types::{Scalar, Type};
use weft_graph::value::{TexelFormat, Texture, Value};
use weft_runtime::{Device, Error};
use wgpu::{BindingType, BufferBindingType, BufferUsages, TextureUsages};

use super::Hardware;
use super::resident::{Resident, download};
use super::sight::{Detail, Look, Mode, Summary};
use crate::editor::theme;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const LARGEST_SIDE: u32 = 4096;
const THUMBNAIL_SIDE: u32 = 256;
const POINTS_SIDE: u32 = 640;
const SUMMARY_BYTES: u64 = 16;

pub struct Picture {
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    shown: Option<(TextureId, RenderState)>,
}

impl Picture {
    pub fn id(&self) -> Option<TextureId> {
        self.shown.as_ref().map(|(id, _)| *id)
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.width(), self.texture.height()]
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        if let Some((id, window)) = &self.shown {
            window.renderer.write().free_texture(id);
        }
    }
}

/// The shader's `Job`.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Job {
    count: u32,
    components: u32,
    scalar_bytes: u32,
    encoding: u32,
    rows: u32,
    columns: u32,
    first: u32,
    heat: u32,
    orbit: [f32; 4],
    not_a_number: [f32; 4],
    ramp: [[f32; 4]; 6],
}

/// The components of an element that the shader can read.
pub fn drawable(element: &Type) -> Option<(Scalar, u8)> {
    element.components().filter(|(scalar, _)| scalar.size() <= 4)
}

impl Job {
    fn new(array: &Resident, mode: Mode, look: &Look) -> Option<Self> {
        let (scalar, components) = drawable(&array.stored).filter(|_| array.count() > 0)?;
        let encodings = [scalar.is_float(), scalar.is_signed_integer(), !array.normalised, true];
        let (first, [rows, columns]) = look.plane(&array.shape);
        Some(Self {
            count: u32::try_from(array.count()).ok()?,
            components: components.into(),
            scalar_bytes: scalar.size(),
            encoding: encodings.iter().position(|&applies| applies)? as u32,
            rows,
            columns,
            first: first as u32,
            heat: (mode == Mode::Heat).into(),
            orbit: [look.orbit[0], look.orbit[1], 0.0, 0.0],
            not_a_number: theme::NOT_A_NUMBER.to_normalized_gamma_f32(),
            ramp: theme::HEAT.map(|colour| colour.to_normalized_gamma_f32()),
        })
    }

    /// The width and height of the picture, if the mode has one.
    fn picture_size(&self, mode: Mode, detail: Detail) -> Option<[u32; 2]> {
        let size = match mode {
            Mode::Image | Mode::Heat => [self.columns, self.rows],
            Mode::Points => [POINTS_SIDE; 2],
            _ => return None,
        };
        let side = if detail == Detail::Full { LARGEST_SIDE } else { THUMBNAIL_SIDE };
        let step = size[0].max(size[1]).div_ceil(side);
        (detail >= Detail::Thumbnail).then(|| size.map(|extent| extent.div_ceil(step)))
    }
}

pub struct Painter {
    pub device: Device,
    window: Option<RenderState>,
    layout: wgpu::BindGroupLayout,
    summarise: wgpu::ComputePipeline,
    colour: wgpu::ComputePipeline,
    clear: wgpu::ComputePipeline,
    scatter: wgpu::ComputePipeline,
    job: wgpu::Buffer,
    summary: wgpu::Buffer,
    /// Bound when only a summary is wanted.
    blank: wgpu::TextureView,
}

impl Painter {
    pub fn new(hardware: &Hardware) -> Self {
        let device = hardware.device.wgpu();
        let module = device.create_shader_module(wgpu::include_wgsl!("painter.wgsl"));
        let layout = bind_group_layout(device);
        let groups = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
        let groups = device.create_pipeline_layout(&groups);
        let [summarise, colour, clear, scatter] = ["summarise", "colour", "clear", "scatter"].map(|entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&groups),
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let job = buffer(device, size_of::<Job>() as u64, BufferUsages::UNIFORM);
        let summary = buffer(device, SUMMARY_BYTES, BufferUsages::STORAGE);
        let blank = texture(device, [1, 1]).create_view(&Default::default());
        let Hardware { device, window, .. } = hardware.clone();
        Self { device, window, layout, summarise, colour, clear, scatter, job, summary, blank }
    }

    /// Draws an array, into `old` if that has the size. Only the summary's 16 bytes are read back.
    pub fn paint(
        &self,
        array: &Resident,
        mode: Mode,
        look: &Look,
        old: Option<&Arc<Picture>>,
    ) -> Result<(Option<Arc<Picture>>, Option<Summary>), Error> {
        let Some(job) = Job::new(array, mode, look) else { return Ok((None, None)) };
        let reused = |size| old.filter(|old| old.size() == size).cloned();
        let picture =
            job.picture_size(mode, look.detail).map(|size| reused(size).unwrap_or_else(|| self.picture(size)));
        self.device.queue().write_buffer(&self.job, 0, bytemuck::bytes_of(&job));
        let mut encoder = self.device.wgpu().create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.summary, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.bind(array, picture.as_ref().map_or(&self.blank, |picture| &picture.view)), &[]);
        let mut dispatch = |pipeline, [x, y]: [u32; 2]| {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(x, y, 1);
        };
        let over_elements = [job.count.div_ceil(64 * 64).min(16_384), 1];
        dispatch(&self.summarise, over_elements);
        match picture.as_ref().map(|picture| picture.size().map(|extent| extent.div_ceil(8))) {
            Some(over_pixels) if mode == Mode::Points => {
                dispatch(&self.clear, over_pixels);
                dispatch(&self.scatter, over_elements);
            }
            Some(over_pixels) => dispatch(&self.colour, over_pixels),
            None => {}
        }
        drop(pass);
        self.device.queue().submit([encoder.finish()]);
        let wanted = look.detail != Detail::Thumbnail || picture.is_none();
        Ok((picture, wanted.then(|| self.read_summary()).transpose()?))
    }

    fn read_summary(&self) -> Result<Summary, Error> {
        let bytes = download(&self.device, &self.summary, 0..SUMMARY_BYTES)?;
        let [least, greatest, nans, infinities]: [u32; 4] = bytemuck::pod_read_unaligned(&bytes);
        let number = |key: u32| f32::from_bits(if key >> 31 == 1 { key & !(1 << 31) } else { !key });
        Ok(Summary { range: (greatest != 0).then(|| [number(!least), number(greatest)]), nans, infinities })
    }

    fn bind(&self, array: &Resident, picture: &wgpu::TextureView) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new((array.count() * u64::from(array.stored.size())).next_multiple_of(4));
        let resources = [
            self.job.as_entire_binding(),
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &array.buffer, offset: 0, size }),
            self.summary.as_entire_binding(),
            wgpu::BindingResource::TextureView(picture),
        ];
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.wgpu().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }

    fn picture(&self, size: [u32; 2]) -> Arc<Picture> {
        let texture = texture(self.device.wgpu(), size);
        let view = texture.create_view(&Default::default());
        let shown = self.window.clone().map(|window| {
            // Sharp when magnified, so that single elements can be told apart.
            let sampler = wgpu::SamplerDescriptor { min_filter: wgpu::FilterMode::Linear, ..Default::default() };
            let id =
                window.renderer.write().register_native_texture_with_sampler_options(&window.device, &view, sampler);
            (id, window)
        });
        Arc::new(Picture { texture, view, shown })
    }

    pub fn download(&self, picture: &Picture) -> Result<Value, Error> {
        let [width, height] = picture.size();
        let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let staging = buffer(self.device.wgpu(), (pitch * height).into(), BufferUsages::empty());
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let mut encoder = self.device.wgpu().create_command_encoder(&Default::default());
        let target = wgpu::TexelCopyBufferInfo { buffer: &staging, layout };
        encoder.copy_texture_to_buffer(picture.texture.as_image_copy(), target, picture.texture.size());
        self.device.queue().submit([encoder.finish()]);
        let padded = download(&self.device, &staging, 0..staging.size())?;
        let bytes = padded.chunks(pitch as usize).flat_map(|row| &row[..4 * width as usize]).copied().collect();
        Ok(Value::Texture(Texture { format: TexelFormat::Unorm8, shape: vec![height, width], bytes }))
    }
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
    let (access, view_dimension) = (wgpu::StorageTextureAccess::WriteOnly, wgpu::TextureViewDimension::D2);
    let types = [
        buffer(BufferBindingType::Uniform),
        buffer(BufferBindingType::Storage { read_only: true }),
        buffer(BufferBindingType::Storage { read_only: false }),
        BindingType::StorageTexture { access, format: FORMAT, view_dimension },
    ];
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

fn buffer(device: &wgpu::Device, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn texture(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}
