use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::code::Code;
use super::compile::compile;
use super::launch::launch;
use super::machine::{Environment, Root};
use super::memory::{Buffer, Memory, Pool, Published};
use crate::analysis::Uses;
use crate::backend::{Backend, BackendError, Binding, Dispatch, Entry, Result, Statistics};
use crate::fault::Report;
use crate::ir::{TaskId, TaskKind, Verified};
use crate::limits::INTERPRETER_PRINTS;
use crate::types::WireType;
use crate::value::Value;

/// The largest array into which each core gathers its own updates. Threads seldom meet in a larger one.
const GATHERED_BYTES: u64 = 1 << 16;

/// The device called `cpu`. Every operation is done when it returns, so a fault comes from `dispatch`.
pub struct Interpreter {
    program: Verified,
    entries: Vec<TaskId>,
    item_types: Vec<WireType>,
    checked: bool,
    cancelled: Arc<AtomicBool>,
    uses: Uses,
    compiled: HashMap<TaskId, Compiled>,
    pool: Pool,
    published: Published,
    prints: (Vec<Report>, u64),
    statistics: Statistics,
}

struct Compiled {
    code: Code,
    /// For each resource parameter, whether several threads update it and none reads or stores it.
    only_updated: Vec<bool>,
}

impl Interpreter {
    pub fn new(program: &Verified, entries: &[Entry], item_types: &[WireType], checked: bool) -> Self {
        Self {
            program: program.clone(),
            entries: entries.iter().map(|entry| entry.task).collect(),
            item_types: item_types.to_vec(),
            checked,
            cancelled: Arc::default(),
            uses: Uses::default(),
            compiled: HashMap::new(),
            pool: Pool::default(),
            published: Published::default(),
            prints: Default::default(),
            statistics: Statistics::default(),
        }
    }

    /// While this flag is set, a dispatch fails as soon as it can, even from inside an endless loop.
    pub fn cancelled_by(self, cancelled: Arc<AtomicBool>) -> Self {
        Self { cancelled, ..self }
    }

    fn prepare(&mut self, id: TaskId) {
        self.compiled.entry(id).or_insert_with(|| {
            let (functions, task) = (&self.program.functions, &self.program.tasks[id]);
            let shared = if let TaskKind::Workgroup { shared, .. } = &task.kind { &shared[..] } else { &[] };
            let uses = self.uses.of_task(functions, task);
            let uses = task.function.resource_parameters().map(|resource| &uses[resource.index()]);
            let only_updated = uses.map(|one| !one.private && one.loaded.is_none() && one.stored.is_none()).collect();
            self.statistics.compiled_pipelines += 1;
            Compiled { code: compile(functions, &task.function, shared), only_updated }
        });
    }

    fn copy(&mut self, buffer: &Buffer) -> Result<Buffer> {
        self.statistics.copied_bytes += buffer.bytes();
        self.pool.duplicate(buffer)
    }
}

impl Backend for Interpreter {
    type Memory = Memory;

    fn allocate(&mut self, ty: &WireType, shape: &[u32], _zeroed: bool) -> Result<Memory> {
        Ok(Memory(self.pool.make(ty, shape, std::iter::empty())?.into()))
    }

    fn upload(&mut self, value: &Value) -> Result<Memory> {
        let buffer = self.pool.upload(value)?;
        self.statistics.uploaded_bytes += buffer.bytes();
        Ok(Memory(buffer.into()))
    }

    fn absorb(&mut self, value: Value) -> Result<Memory> {
        let Value::Array(array) = value else { return self.upload(&value) };
        let buffer = self.pool.absorb(array)?;
        self.statistics.uploaded_bytes += buffer.bytes();
        Ok(Memory(buffer.into()))
    }

    fn download(&mut self, memory: &Memory) -> Result<Value> {
        Ok(memory.0.to_value())
    }

    fn duplicate(&mut self, memory: &Memory) -> Result<Memory> {
        Ok(Memory(self.copy(&memory.0)?.into()))
    }

    fn gather(&mut self, ty: &WireType, items: &[&Memory]) -> Result<Memory> {
        let spliced = items.iter().flat_map(|item| match item.0.ty.is_heap() {
            true => &item.0.items[..],
            false => std::slice::from_ref(&*item.0),
        });
        Ok(Memory(Buffer::heap(ty, spliced.map(|item| self.copy(item)).collect::<Result<_>>()?).into()))
    }

    fn publish(&mut self, memory: &Memory) -> Result<u32> {
        self.published.insert(&memory.0).ok_or_else(|| BackendError::Device("all handles are in use".to_owned()))
    }

    fn withdraw(&mut self, handle: u32) {
        self.published.remove(handle);
    }

    fn dispatch(&mut self, Dispatch { entry, ranges, bindings, origin }: Dispatch<'_, Memory>) -> Result<()> {
        let id = self.entries[entry];
        self.prepare(id);
        self.statistics.dispatches += 1;
        let (task, compiled) = (&self.program.tasks[id], &self.compiled[&id]);
        let parameters = task.function.resource_parameters().map(|id| &task.function.resources[id]);
        let bound = parameters.zip(bindings).map(|(parameter, binding)| {
            let (buffer, first_handle) = match binding {
                Binding::Host(bytes) => (Arc::new(Buffer::scratch(&parameter.ty, bytes)), 0),
                Binding::Device(memory) => (memory.0.clone(), 0),
                Binding::Published(memory, first) => (memory.0.clone(), *first),
            };
            if parameter.writable {
                buffer.mark_written();
            }
            (buffer, first_handle)
        });
        let bound: Vec<_> = bound.collect();
        let roots = bound.iter().zip(&compiled.only_updated).map(|((buffer, first_handle), only_updated)| {
            let only_updated = *only_updated && (buffer.shape.is_empty() || buffer.bytes() <= GATHERED_BYTES);
            Root { buffer, first_handle: *first_handle, only_updated }
        });
        let environment = Environment {
            code: &compiled.code,
            sources: &self.program.sources,
            roots: roots.collect(),
            published: &self.published,
            item_types: &self.item_types,
            checked: self.checked,
            origin,
            cancelled: &self.cancelled,
        };
        let outcome = launch(&environment, task, ranges)?;
        let room = INTERPRETER_PRINTS - self.prints.0.len();
        self.prints.1 += outcome.dropped_prints + outcome.prints.len().saturating_sub(room) as u64;
        self.prints.0.extend(outcome.prints.into_iter().take(room).map(|(_, line)| line));
        match outcome.fault {
            _ if self.cancelled.load(Relaxed) => Err(BackendError::Device("the run was cancelled".to_owned())),
            Some((_, fault)) => Err(BackendError::Fault(fault)),
            None => Ok(()),
        }
    }

    fn submit(&mut self) -> Result<()> {
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }

    fn take_prints(&mut self) -> (Vec<Report>, u64) {
        std::mem::take(&mut self.prints)
    }

    fn shape(memory: &Memory) -> &[u32] {
        &memory.0.shape
    }

    fn statistics(&self) -> Statistics {
        let (allocations, peak_bytes) = self.pool.totals();
        Statistics { allocations, peak_bytes, ..self.statistics }
    }
}
