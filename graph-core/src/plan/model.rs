//! The plan as data. An export holds it as it is here, so a change needs a new export version.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Formula;
use crate::ir::{FrameMember, Input, Origin, Output};
use crate::types::WireType;
use crate::{Excerpt, Subject};

/// A position in [`Plan::slots`].
pub type SlotId = usize;

/// What a frame does, in terms that need no IR. As in the IR, a slot is set once and never changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// For each leaf of the inputs, the ports that it is wired to.
    pub readers: Vec<Vec<Subject>>,
    pub slots: Vec<Slot>,
    pub states: Vec<State>,
    /// Its results are the leaves of the outputs.
    pub body: Region,
    pub origins: Vec<Origin>,
    /// The types that mixed heaps and the global heap can hold.
    pub item_types: Vec<WireType>,
}

impl Plan {
    /// These origins, without repeats.
    pub fn nodes(&self, positions: std::ops::Range<u32>) -> Vec<Origin> {
        let origins = self.origins.iter().take(positions.end as usize).skip(positions.start as usize);
        origins.cloned().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub name: String,
    pub ty: WireType,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Home {
    /// For plain data only.
    Host,
    Device,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct State {
    pub name: String,
    pub next: SlotId,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub steps: Vec<Step>,
    pub results: Vec<SlotId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub results: Vec<SlotId>,
    /// A position in [`Plan::origins`].
    pub origin: u32,
    pub op: Op,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Op {
    /// A leaf of the inputs, by position.
    Input(usize),
    Constant(Vec<u8>),
    Frame(FrameMember),
    Recall {
        state: usize,
        init: SlotId,
    },
    Compute(Formula),
    Upload(SlotId),
    Download(SlotId),
    /// Yields `value`, but makes the step that sets `after` needed.
    Forward {
        value: SlotId,
        after: SlotId,
    },
    Allocate {
        shape: Vec<Count>,
        contents: Contents,
        /// The line that gives the shape.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        excerpt: Option<Arc<Excerpt>>,
    },
    Gather(Vec<SlotId>),
    Publish(SlotId),
    Dispatch(Dispatch),
    Repeat(Repeat),
    Branch {
        condition: SlotId,
        then: Region,
        otherwise: Region,
    },
}

/// An `i32` that the host knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Count {
    Constant(i32),
    /// The length of an axis. It can be asked for after the memory is gone.
    Extent(SlotId, u8),
    Slot(SlotId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contents {
    Zeroed,
    /// All of it is written before any is read.
    Overwritten,
    /// Only its shape is used, so it needs no memory.
    Unused,
}

/// Yields what each argument that is not [`Access::Read`] has become.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatch {
    /// A position in the list of entries, and so of shaders.
    pub shader: usize,
    pub ranges: Vec<(Count, Count)>,
    pub arguments: Vec<Argument>,
    /// How many origins it has, from the step's on.
    pub stages: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Argument {
    pub slot: SlotId,
    pub access: Access,
    /// Whether it is a heap whose items the task makes handles to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub published: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    Read,
    /// What it does not write stays as it was.
    Write,
    ReadWrite,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Repeat {
    pub count: Count,
    pub index: SlotId,
    /// What the body reads: `inits` in the first pass, then its own results.
    pub carried: Vec<SlotId>,
    pub inits: Vec<SlotId>,
    pub body: Region,
    pub until: Option<SlotId>,
    /// Whether passes after the one that stops the loop may be run and thrown away: they end, print
    /// nothing, and download nothing but `until`, which no step reads.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_overshoot: bool,
}
