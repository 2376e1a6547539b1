//! The wgpu back end of the step executor.
//!
//! Every value is one pooled buffer. Work is recorded as a list, and handed to wgpu a batch at a time.
//! Threads record faults in a buffer that is read whenever the host waits, so no result is ever
//! returned past a fault.

mod arena;
mod arguments;
mod commands;
mod errors;
mod groups;
mod heaps;
mod kernel;
mod layout;
mod memory;
mod pipelines;
mod pool;
mod reports;
mod stream;
mod texels;
mod textures;
mod timer;
mod transfer;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use weft_codegen::Shader;
use weft_graph::backend::{Backend, Dispatch, Result, Statistics};
use weft_graph::fault::{Report, SiteKind};
use weft_graph::types::WireType;
use weft_graph::value::Value;

pub(crate) use self::memory::Memory;
pub(crate) use self::pipelines::Cache;

use self::heaps::{Global, Tags};
use self::kernel::{Kernel, Surroundings, misfit};
use self::memory::{Form, LentTexture, content};
use self::pool::Block;
use self::stream::Stream;
use self::textures::Textures;
use self::timer::Timer;
use crate::Device;

/// Compiles the pipelines, so that a later [`Gpu::load`] finds them.
pub(crate) fn prepare(device: &Device, shaders: &[Shader], trusted: bool) -> Result<()> {
    pipelines::compile_all(device, shaders, trusted).map(drop)
}

pub(crate) struct Gpu {
    stream: Stream,
    kernels: Vec<Kernel>,
    item_types: Vec<WireType>,
    tags: Tags,
    global: Global,
    textures: Textures,
    reports: Block,
    /// How many dispatches there had been when the reports were last read.
    checked_dispatches: u64,
    /// The lines that have been read back, and how many there was no room for.
    prints: (Vec<Report>, u64),
    /// Made when it is first needed.
    timer: Option<Timer>,
    is_timing: bool,
}

impl Gpu {
    /// While `cancelled` is set, waiting fails.
    pub fn new(device: &Device, cancelled: Arc<AtomicBool>) -> Result<Self> {
        let mut stream = Stream::new(device)?;
        stream.cancelled = cancelled;
        Ok(Self {
            reports: reports::buffer(&mut stream, false)?,
            stream,
            checked_dispatches: 0,
            kernels: Vec::new(),
            item_types: Vec::new(),
            tags: Tags::default(),
            global: Global::default(),
            textures: Textures::default(),
            prints: Default::default(),
            timer: None,
            is_timing: false,
        })
    }

    /// Goes over to other shaders; memory stays good. Unless `trusted` to come straight from the
    /// emitter, they run with wgpu's own checks.
    pub fn load(&mut self, shaders: &[Shader], item_types: &[WireType], trusted: bool) -> Result<()> {
        let (pipelines, new) = pipelines::compile_all(&self.stream.device, shaders, trusted)?;
        self.stream.statistics.compiled_pipelines += new;
        let most = self.stream.device.target().uniform_bytes;
        let kernels = shaders.iter().zip(pipelines).map(|(one, pipeline)| Kernel::new(&one.reflection, pipeline, most));
        let kernels = kernels.collect::<Result<_>>()?;
        // Only the old shaders can tell what their reports mean.
        self.finish()?;
        let mut sites = shaders.iter().flat_map(|shader| &shader.reflection.sites);
        if sites.any(|site| matches!(site.kind, SiteKind::Print { .. })) {
            self.reports = reports::buffer(&mut self.stream, true)?;
        }
        self.stream.forget_groups();
        (self.kernels, self.item_types) = (kernels, item_types.to_vec());
        Ok(())
    }

    /// The caller's buffer as an array, or as a texture of floats. It must never be written.
    pub fn adopt(&mut self, buffer: &wgpu::Buffer, ty: &WireType, shape: &[u32]) -> Result<Memory> {
        let form = Form::new(ty, shape, false);
        let block = self.stream.pool.borrow(buffer, form.padded_bytes())?;
        Ok(Memory::new(form, block))
    }

    /// The caller's texture. It is copied only if something needs it in a buffer.
    pub fn adopt_texture(&mut self, texture: &wgpu::Texture, shape: &[u32]) -> Result<Memory> {
        let ty = WireType::Texture { axes: shape.len() as u8 };
        let memory = self.make(Form::new(&ty, shape, texture.format() == layout::texel_format(true)))?;
        let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let view = errors::guarded(&self.stream.device, "read a texture", || texture.create_view(&first_level))?;
        Ok(memory.with_texture(LentTexture { view, ticket: self.stream.pool.ticket(0), is_copied: false.into() }))
    }

    pub fn holds_back_frame(&self) -> bool {
        self.stream.holds_back_frame
    }

    fn make(&mut self, form: Form) -> Result<Memory> {
        let block = self.stream.block(form.padded_bytes())?;
        Ok(Memory::new(form, block))
    }

    /// A copy with floats for all texels, as a shader writes them.
    fn widen(&mut self, memory: &Memory) -> Result<Memory> {
        let wide = self.make(memory.form.widened())?;
        if memory.form.unorm {
            self.stream.widen((&memory.block, 0), (&wide.block, 0), wide.form.bytes)?;
            return Ok(wide);
        }
        self.stream.write((&wide.block, 0), [self.tags.table(wide.form.items()).as_slice()])?;
        for (old, new) in memory.form.items().iter().zip(wide.form.items()) {
            let transfer = if old.form.unorm { Stream::widen } else { Stream::copy };
            transfer(
                &mut self.stream,
                (&memory.block, old.offset),
                (&wide.block, new.offset),
                new.form.padded_bytes(),
            )?;
        }
        Ok(wide)
    }
}

impl Backend for Gpu {
    type Memory = Memory;

    const ROUND_TRIP: Duration = Duration::from_micros(60);

    fn allocate(&mut self, ty: &WireType, shape: &[u32], zeroed: bool) -> Result<Memory> {
        let memory = self.make(if ty.is_heap() { Form::heap(ty, Vec::new()) } else { Form::new(ty, shape, false) })?;
        if zeroed {
            self.stream.clear((&memory.block, 0), memory.form.padded_bytes())?;
        }
        Ok(memory)
    }

    fn upload(&mut self, value: &Value) -> Result<Memory> {
        let memory = self.make(Form::of(value))?;
        let table = self.tags.table(memory.form.items());
        let items = if let Value::Heap(heap) = value { &heap.items } else { std::slice::from_ref(value) };
        self.stream.write((&memory.block, 0), [table.as_slice()].into_iter().chain(items.iter().map(content)))?;
        Ok(memory)
    }

    fn download(&mut self, memory: &Memory) -> Result<Value> {
        Ok(self.download_all(&[memory])?.remove(0))
    }

    fn download_all(&mut self, memories: &[&Memory]) -> Result<Vec<Value>> {
        memories.iter().try_for_each(|memory| self.stream.settle(memory))?;
        let wanted: Vec<_> = memories.iter().map(|one| ((&*one.block, 0), one.form.padded_bytes())).collect();
        let contents = self.read_checked(&wanted)?;
        Ok(memories.iter().zip(contents).map(|(memory, bytes)| memory.form.value(bytes)).collect())
    }

    fn duplicate(&mut self, memory: &Memory) -> Result<Memory> {
        self.stream.settle(memory)?;
        if memory.form.has_unorm() {
            return self.widen(memory);
        }
        let copy = self.make(memory.form.clone())?;
        self.stream.copy((&memory.block, 0), (&copy.block, 0), copy.form.padded_bytes())?;
        Ok(copy)
    }

    fn is_writable(memory: &Memory) -> bool {
        !memory.form.has_unorm()
    }

    fn gather(&mut self, ty: &WireType, items: &[&Memory]) -> Result<Memory> {
        let heap = self.make(heaps::gathered(ty, items))?;
        heaps::fill(&mut self.stream, &mut self.tags, (&heap.block, 0), &heap.form, items)?;
        Ok(heap)
    }

    fn publish(&mut self, memory: &Memory) -> Result<u32> {
        self.global.publish(&mut self.stream, &mut self.tags, memory)
    }

    fn withdraw(&mut self, handle: u32) {
        self.global.withdraw(handle);
    }

    fn dispatch(&mut self, dispatch: Dispatch<'_, Memory>) -> Result<()> {
        let (stream, kernel) = (&mut self.stream, self.kernels.get_mut(dispatch.entry).ok_or_else(misfit)?);
        let mut timer = self.timer.as_mut().filter(|_| self.is_timing);
        let timed = timer.as_mut().map(|timer| timer.next(stream)).transpose()?;
        let heap = kernel.reflection.heap_group.map(|_| self.global.slab(stream)).transpose()?;
        kernel.launch(
            stream,
            &dispatch,
            Surroundings { tags: &mut self.tags, textures: &mut self.textures, reports: &self.reports, heap, timed },
        )?;
        timer.into_iter().for_each(Timer::note_launch);
        Ok(())
    }

    fn end_frame(&mut self) {
        self.textures.end_frame();
        self.stream.end_frame();
    }

    fn submit(&mut self) -> Result<()> {
        self.stream.flush()
    }

    fn finish(&mut self) -> Result<()> {
        if self.checked_dispatches == self.stream.statistics.dispatches && self.stream.is_idle() {
            return Ok(());
        }
        self.read_checked(&[]).map(drop)
    }

    fn start_clock(&mut self) -> Result<bool> {
        if self.timer.is_none() {
            self.timer = Timer::new(&self.stream)?;
        }
        self.is_timing = self.timer.is_some();
        Ok(self.is_timing)
    }

    fn stop_clock(&mut self) -> Result<Vec<Duration>> {
        self.is_timing = false;
        self.timer.as_mut().map_or(Ok(Vec::new()), |timer| timer.take_times(&mut self.stream))
    }

    fn take_prints(&mut self) -> (Vec<Report>, u64) {
        std::mem::take(&mut self.prints)
    }

    fn shape(memory: &Memory) -> &[u32] {
        memory.form.shape()
    }

    fn statistics(&self) -> Statistics {
        let (allocations, peak_bytes) = self.stream.pool.totals();
        Statistics { allocations, peak_bytes, ..self.stream.statistics }
    }
}
