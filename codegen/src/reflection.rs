//! All that it takes to run a shader without its IR. Exports store it, so it may only grow.

use serde::{Deserialize, Serialize};
use weft_graph::fault::Site;
use weft_graph::types::WireType;

use crate::Grid;

/// A *parameter* is a position among the resource parameters of the shader's task.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reflection {
    /// The bind group of the arguments, a uniform buffer at binding 0, and of `buffers`.
    pub group: u32,
    /// The bind group that has the global heap at binding 0, if the shader follows handles.
    pub heap_group: Option<u32>,
    /// A multiple of 16.
    pub argument_bytes: u32,
    pub arguments: Vec<Argument>,
    pub buffers: Vec<Buffer>,
    /// No portable shader has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub textures: Option<Textures>,
    pub grid: Grid,
    /// What a report's code stands for: see [`reports`](crate::layout::reports).
    pub sites: Vec<Site>,
    /// Whether it has loops, and whether they are sure to end.
    pub loops: Loops,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Loops {
    #[default]
    None,
    Counted,
    Open,
}

/// A member of the uniform buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Argument {
    pub offset: u32,
    pub source: Source,
}

/// What the host puts in an argument: one word, unless it says otherwise.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Source {
    /// A parameter's plain data, whatever its size.
    Plain(usize),
    /// The length of an axis of a parameter.
    Extent(usize, u8),
    /// 1 if a parameter's texels have four bytes, and 0 if four floats.
    Unorm(usize),
    /// Where a parameter starts in its arena, in units of 16 bytes.
    Start(usize),
    /// The handle of a parameter's first item.
    FirstHandle(usize),
    /// The number that stands for this type in the tables of heaps.
    Tag(WireType),
    /// The first index of one of the task's ranges.
    First(u8),
    /// The number of indices in one of the task's ranges.
    Count(u8),
    /// See [`Launch::width_log2`](crate::Launch::width_log2).
    WidthLog2,
    /// An axis of [`Launch::tiles`](crate::Launch::tiles).
    Tiles(u8),
    /// An axis of [`Launch::steps`](crate::Launch::steps).
    Step(u8),
    /// A number that tells this shader from the others, to be repeated in reports.
    Shader,
    /// A number that tells this dispatch from the others, to be repeated in reports.
    Origin,
    /// The number 2, which the driver cannot see coming.
    Two,
}

/// A storage buffer. Its size is a multiple of 16 bytes, and never zero.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Buffer {
    pub binding: u32,
    pub name: String,
    pub content: Content,
    /// Textures in a writable buffer have texels of four floats.
    pub writable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Content {
    Parameter(usize),
    /// Copies of the parameters for which the device has no bindings left.
    Arena(Vec<usize>),
    /// See [`reports`](crate::layout::reports).
    Reports,
}

/// A bind group of the device's own textures. The four samplers come first, in the order of
/// [`Sampler::ALL`](weft_graph::types::Sampler::ALL).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Textures {
    pub group: u32,
    pub bound: Vec<Texture>,
}

/// A read-only parameter as a filterable texture, or a heap's items as a binding array of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Texture {
    pub binding: u32,
    pub name: String,
    pub parameter: usize,
    pub axes: u8,
    /// The length of the binding array. A shorter heap fills it from the start. A longer one is read
    /// from its buffer, and any one texture may be bound.
    pub capacity: Option<u32>,
}
