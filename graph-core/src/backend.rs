//! What the step executor needs of a device. The interpreter and the wgpu runtime both provide it,
//! so control flow, liveness and copy-on-write are written once.

use std::ops::Range;
use std::time::Duration;

use crate::fault::Report;
use crate::ir::TaskId;
use crate::types::WireType;
use crate::value::Value;

/// A task as some steps launch it. Each becomes one pipeline, or a short list of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub task: TaskId,
    /// For each resource parameter, whether it arrives as [`Binding::Host`].
    pub on_host: Vec<bool>,
}

/// The most bytes of plain data that one entry takes from the host.
pub const HOST_BYTES: u32 = 4096;

pub struct Dispatch<'a, M> {
    /// A position in the list of entries that the back end was made with.
    pub entry: usize,
    /// None is empty, and they hold fewer than 2^31 indices together.
    pub ranges: &'a [Range<i32>],
    /// One for each resource parameter of the task.
    pub bindings: &'a [Binding<'a, M>],
    /// Goes into this dispatch's reports.
    pub origin: u32,
}

pub enum Binding<'a, M> {
    /// Read-only plain data.
    Host(&'a [u8]),
    /// If the parameter is writable, nothing else holds this memory.
    Device(&'a M),
    /// A heap whose handles the task takes, with the handle of its first item.
    Published(&'a M, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub enum BackendError {
    Fault(Box<Report>),
    /// One value is larger than the device can hold or bind.
    TooLarge {
        bytes: u64,
        limit: u64,
    },
    /// The device failed: it was lost, ran out of memory or refused something.
    Device(String),
}

pub type Result<T> = std::result::Result<T, BackendError>;

/// Operations take effect in the order of the calls, though not always before they return.
pub trait Backend {
    /// A value of any type but a pack. Dropping it frees its memory for later operations.
    type Memory;

    /// Roughly what waiting for a download costs besides the work that it waits for.
    const ROUND_TRIP: Duration = Duration::ZERO;

    /// Plain data, an array or a texture. Unless `zeroed`, a task is about to write all of it.
    fn allocate(&mut self, ty: &WireType, shape: &[u32], zeroed: bool) -> Result<Self::Memory>;

    fn upload(&mut self, value: &Value) -> Result<Self::Memory>;

    /// Like `upload`, but it may free the value as it goes.
    fn absorb(&mut self, value: Value) -> Result<Self::Memory> {
        self.upload(&value)
    }

    /// Waits for it, and fails if any work so far has faulted.
    fn download(&mut self, memory: &Self::Memory) -> Result<Value>;

    /// The same for several, in one round trip.
    fn download_all(&mut self, memories: &[&Self::Memory]) -> Result<Vec<Value>> {
        memories.iter().map(|memory| self.download(memory)).collect()
    }

    /// A copy that a task may write.
    fn duplicate(&mut self, memory: &Self::Memory) -> Result<Self::Memory>;

    /// Whether a task may write this very memory. If not, it must be given a duplicate.
    fn is_writable(_memory: &Self::Memory) -> bool {
        true
    }

    /// A heap of copies of the items, with those that are heaps spliced in.
    fn gather(&mut self, ty: &WireType, items: &[&Self::Memory]) -> Result<Self::Memory>;

    /// Enters an array, a texture or all items of a heap in the global heap, under consecutive
    /// handles, and returns the first. The memory is not written or dropped until it is withdrawn.
    fn publish(&mut self, memory: &Self::Memory) -> Result<u32>;

    /// Undoes the `publish` that returned this handle.
    fn withdraw(&mut self, handle: u32);

    fn dispatch(&mut self, dispatch: Dispatch<'_, Self::Memory>) -> Result<()>;

    /// Tells it that a frame has been recorded, so that it can let go of what frames no longer use.
    fn end_frame(&mut self) {}

    /// Starts all work so far without waiting for it.
    fn submit(&mut self) -> Result<()>;

    /// Waits until the device is idle. It fails with one of the faults since the last time it did.
    fn finish(&mut self) -> Result<()>;

    /// Makes the device time each dispatch from now on, and says whether it can.
    fn start_clock(&mut self) -> Result<bool> {
        Ok(false)
    }

    /// Waits, and returns the time of each dispatch since `start_clock`.
    fn stop_clock(&mut self) -> Result<Vec<Duration>> {
        Ok(Vec::new())
    }

    /// The lines printed by finished work, and how many more there was no room for.
    fn take_prints(&mut self) -> (Vec<Report>, u64);

    /// The length of each axis, or of a heap.
    fn shape(memory: &Self::Memory) -> &[u32];

    fn statistics(&self) -> Statistics;
}

/// Totals since the back end was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub dispatches: u64,
    /// Requests to the driver for memory; reuse from a pool is none.
    pub allocations: u64,
    pub uploaded_bytes: u64,
    pub copied_bytes: u64,
    pub peak_bytes: u64,
    pub compiled_pipelines: u64,
}
