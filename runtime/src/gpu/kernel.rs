//! Launches one shader as its reflection says.

use std::sync::Arc;

use weft_codegen::{Content, Launch, Reflection, Shader, Source};
use weft_graph::backend::{BackendError, Binding, Dispatch, Result};

use super::arena::Arena;
use super::commands::Command;
use super::groups::Resource;
use super::heaps::Tags;
use super::memory::Memory;
use super::pipelines::{self, Pipeline, Recipe};
use super::pool::Slab;
use super::stream::{Bound, Stream};
use super::textures::Textures;

pub(super) struct Kernel {
    pub reflection: Reflection,
    pipeline: Arc<Pipeline>,
    /// What takes over at the first large dispatch, and the shader's name.
    crowded: Option<(Recipe, String)>,
    /// One for each of the reflection's buffers, used if that is an arena.
    arenas: Vec<Arena>,
    arguments: Vec<u8>,
}

/// What all kernels share.
pub(super) struct Surroundings<'a> {
    pub tags: &'a mut Tags,
    pub textures: &'a mut Textures,
    pub reports: &'a Slab,
    pub heap: Option<&'a Slab>,
    pub timed: Option<(wgpu::QuerySet, u32)>,
}

/// Only an export that has been edited can cause this.
pub(super) fn misfit() -> BackendError {
    BackendError::Device("a shader's reflection does not fit the step that launches it".to_owned())
}

fn memory<'a>(dispatch: &Dispatch<'a, Memory>, parameter: usize) -> Option<&'a Memory> {
    match dispatch.bindings.get(parameter)? {
        Binding::Device(memory) | Binding::Published(memory, _) => Some(memory),
        Binding::Host(_) => None,
    }
}

fn memories<'a>(dispatch: &Dispatch<'a, Memory>, parameters: &[usize]) -> Result<Vec<&'a Memory>> {
    parameters.iter().map(|parameter| memory(dispatch, *parameter).ok_or_else(misfit)).collect()
}

impl Kernel {
    pub fn new(shader: &Shader, trusted: bool, pipeline: Arc<Pipeline>, most_argument_bytes: u32) -> Result<Self> {
        let reflection = &shader.reflection;
        if reflection.argument_bytes > most_argument_bytes {
            return Err(misfit());
        }
        let arenas = reflection.buffers.iter().map(|_| Arena::default()).collect();
        let arguments = vec![0; reflection.argument_bytes.max(16) as usize];
        let crowded = Recipe::crowded(shader, trusted).map(|recipe| (recipe, shader.name.clone()));
        Ok(Self { reflection: reflection.clone(), pipeline, crowded, arenas, arguments })
    }

    pub fn launch(&mut self, stream: &mut Stream, dispatch: &Dispatch<Memory>, around: Surroundings) -> Result<()> {
        self.bring_in(stream, dispatch, around.textures)?;
        let grid = self.reflection.grid.launch(dispatch.ranges);
        self.prepare_for_crowd(stream, &grid)?;
        self.write_arguments(dispatch, &grid, around.tags).ok_or_else(misfit)?;
        let buffers = self.buffers(dispatch, around.reports).ok_or_else(misfit)?;
        let textures = self.textures(dispatch, around.textures).ok_or_else(misfit)?;
        let bound = Bound { arguments: &self.arguments, buffers: &buffers, heap: around.heap, textures: &textures };
        let mut launch = stream.prepare(&self.pipeline, &bound, grid.groups)?;
        launch.timed = around.timed;
        stream.statistics.dispatches += self.pipeline.stages.len() as u64;
        let launched = stream.push(Command::Launch(launch)).and_then(|()| self.take_out(stream, dispatch));
        // An arena may now differ from the members that it claims to hold.
        launched.inspect_err(|_| self.arenas.fill_with(Arena::default))
    }

    fn prepare_for_crowd(&mut self, stream: &mut Stream, grid: &Launch) -> Result<()> {
        let groups = grid.groups.into_iter().fold(1, u32::saturating_mul);
        let is_large = self.reflection.grid.crowded_groups.is_some_and(|least| groups >= least);
        if let Some((recipe, name)) = self.crowded.take_if(|_| is_large) {
            let (pipeline, is_new) = pipelines::compile(&stream.device, &name, recipe)?;
            self.pipeline = pipeline;
            stream.statistics.compiled_pipelines += u64::from(is_new);
        }
        Ok(())
    }

    /// Puts each value where the shader reads it.
    fn bring_in(&mut self, stream: &mut Stream, dispatch: &Dispatch<Memory>, textures: &mut Textures) -> Result<()> {
        for (buffer, arena) in self.reflection.buffers.iter().zip(&mut self.arenas) {
            match &buffer.content {
                Content::Parameter(parameter) => _ = stream.settle(memory(dispatch, *parameter).ok_or_else(misfit)?)?,
                Content::Arena(parameters) => arena.fill(stream, &memories(dispatch, parameters)?)?,
                Content::Reports => {}
            }
        }
        let mut bound = self.reflection.textures.iter().flat_map(|textures| &textures.bound);
        bound.try_for_each(|one| textures.refresh(stream, memory(dispatch, one.parameter).ok_or_else(misfit)?, one))
    }

    /// Sees to what the shader has written.
    fn take_out(&mut self, stream: &mut Stream, dispatch: &Dispatch<Memory>) -> Result<()> {
        for (buffer, arena) in self.reflection.buffers.iter().zip(&mut self.arenas).filter(|(one, _)| one.writable) {
            match &buffer.content {
                Content::Parameter(parameter) => memory(dispatch, *parameter).ok_or_else(misfit)?.mark_written(),
                Content::Arena(parameters) => arena.empty(stream, &memories(dispatch, parameters)?)?,
                Content::Reports => {}
            }
        }
        Ok(())
    }

    fn textures<'a>(&self, dispatch: &Dispatch<'a, Memory>, textures: &'a Textures) -> Option<Vec<Resource<'a>>> {
        let Some(group) = &self.reflection.textures else { return Some(Vec::new()) };
        let bound = group.bound.iter().map(|one| textures.resource(memory(dispatch, one.parameter)?));
        textures.samplers().map(Some).chain(bound).collect()
    }

    fn buffers<'a>(&'a self, dispatch: &Dispatch<'a, Memory>, reports: &'a Slab) -> Option<Vec<&'a Slab>> {
        let slab = |(buffer, arena): (&weft_codegen::Buffer, &'a Arena)| match buffer.content {
            Content::Parameter(parameter) => memory(dispatch, parameter)?.slab(),
            Content::Arena(_) => arena.block.as_deref(),
            Content::Reports => Some(reports),
        };
        self.reflection.buffers.iter().zip(&self.arenas).map(slab).collect()
    }

    fn write_arguments(&mut self, dispatch: &Dispatch<Memory>, grid: &Launch, tags: &mut Tags) -> Option<()> {
        for argument in &self.reflection.arguments {
            let word;
            let bytes = match &argument.source {
                Source::Plain(parameter) => match dispatch.bindings.get(*parameter)? {
                    Binding::Host(bytes) => *bytes,
                    _ => return None,
                },
                source => {
                    word = self.word(source, dispatch, grid, tags)?.to_le_bytes();
                    &word
                }
            };
            self.arguments.get_mut(argument.offset as usize..)?.get_mut(..bytes.len())?.copy_from_slice(bytes);
        }
        Some(())
    }

    fn word(&self, source: &Source, dispatch: &Dispatch<Memory>, grid: &Launch, tags: &mut Tags) -> Option<u32> {
        let range = |axis: &u8| dispatch.ranges.get(usize::from(*axis));
        Some(match source {
            Source::Plain(_) => return None,
            Source::Extent(parameter, axis) => *memory(dispatch, *parameter)?.form.shape().get(usize::from(*axis))?,
            Source::Unorm(parameter) => memory(dispatch, *parameter)?.form.unorm.into(),
            Source::Start(parameter) => self.start(*parameter)?,
            Source::FirstHandle(parameter) => match dispatch.bindings.get(*parameter)? {
                Binding::Published(_, handle) => *handle,
                _ => return None,
            },
            Source::Tag(ty) => tags.of(ty),
            Source::First(axis) => range(axis)?.start as u32,
            Source::Count(axis) => range(axis)?.len() as u32,
            Source::WidthLog2 => grid.width_log2,
            Source::Tiles(axis) => *grid.tiles.get(usize::from(*axis))?,
            Source::Step(axis) => *grid.steps.get(usize::from(*axis))?,
            Source::Shader => dispatch.entry as u32,
            Source::Origin => dispatch.origin,
            Source::Two => 2,
        })
    }

    fn start(&self, parameter: usize) -> Option<u32> {
        self.reflection.buffers.iter().zip(&self.arenas).find_map(|(buffer, arena)| match &buffer.content {
            Content::Arena(members) => Some(arena.start(members.iter().position(|member| *member == parameter)?)),
            _ => None,
        })
    }
}
