//! The intermediate representation: what front ends make and back ends read.
//!
//! A [`Program`] has three layers.
//!
//! - A [`Graph`] is a list of [`Step`]s over slots. A slot holds a *value*: it is set once and never
//!   changes, so a step that writes an array yields a new slot. Whether that needs a copy, and
//!   whether plain data lives on the host or the device, is decided later and cannot be observed.
//! - A [`Task`] is what one step launches: a function run once, once an index, or once a lane. A
//!   kernel is a graph that launches its tasks in order, and passes its variables between them as
//!   plain slots. A task is no instruction, so tasks cannot nest.
//! - A [`Function`] is a block of [`Instruction`]s. Each defines at most one immutable value, which
//!   is visible in the rest of its block. Mutable data is in locals and resources, reached through
//!   a [`Place`]. Calls and returns are instructions.
//!
//! Argpacks exist only in the program's [`Input`]s and [`Output`]s. Inside, they are their leaves.
//!
//! An instruction that faults yields zero or skips its write. Its thread goes on, but leaves every
//! [`Op::Loop`] at the next round, so that the zeros cannot make it spin.

mod build;
mod builtin;
mod function;
mod graph;
mod instruction;
mod operands;
mod task;
mod text;
mod verify;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use crate::arena::{Arena, Id};
pub use crate::source::Span;
pub use build::{FunctionBuilder, GraphBuilder};
pub use builtin::{Builtin, Domain, Subgroup};
pub use function::{Function, Inline, Local, Parameter, Resource, Value};
pub use graph::{Carried, FrameMember, Graph, Origin, Region, Slot, State, Step, StepOp};
pub use instruction::{Argument, Block, Bounds, Instruction, Message, Op, Part, Piece, Place, Root, Update};
pub use operands::walk;
pub use task::{Bound, Range, Task, TaskKind};
pub use text::parse;
pub(crate) use verify::verify_type;
pub use verify::{Verified, verify};

use crate::Source;
use crate::types::WireType;

pub type FunctionId = Id<Function>;
pub type TaskId = Id<Task>;
pub type GraphId = Id<Graph>;
pub type ValueId = Id<Value>;
pub type LocalId = Id<Local>;
pub type ResourceId = Id<Resource>;
pub type SlotId = Id<Slot>;
pub type StateId = Id<State>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub sources: Arena<Source>,
    pub functions: Arena<Function>,
    pub tasks: Arena<Task>,
    pub graphs: Arena<Graph>,
    /// The graph that a frame runs. Its inputs and results are the leaves of `inputs` and `outputs`.
    pub main: Option<GraphId>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub ty: WireType,
    pub default: Option<crate::value::Plain>,
    /// A data file to read unless the input is set.
    pub file: Option<PathBuf>,
    /// The ends of its slider.
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    pub name: String,
    pub ty: WireType,
}
