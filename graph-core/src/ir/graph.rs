use serde::{Deserialize, Serialize};

use super::{Arena, GraphId, SlotId, Span, StateId, TaskId};
use crate::Subject;
use crate::types::{Scalar, Type, WireType};
use crate::value::Plain;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub name: String,
    pub slots: Arena<Slot>,
    pub states: Arena<State>,
    pub inputs: Vec<SlotId>,
    pub body: Region,
}

/// A value of any type but a pack, set by one input or step.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    pub name: String,
    pub ty: WireType,
}

/// A value that lasts from frame to frame. Each call of a graph has its own.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// Unique in its graph, so that the value can outlive a change to the program.
    pub name: String,
    pub ty: WireType,
    /// What the next frame reads. Any slot that the graph's own steps or inputs set, later ones too.
    pub next: SlotId,
}

/// Steps, which may read the slots of the regions around them, and the slots that they yield.
///
/// A step that no result needs is not run, whatever it prints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Region {
    pub steps: Vec<Step>,
    pub results: Vec<SlotId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub results: Vec<SlotId>,
    pub op: StepOp,
    /// The node that it works for; several in a fused launch. With none, it is that of the call.
    pub origins: Vec<Origin>,
    pub span: Span,
}

/// A node, after the nodes that call its graph, outermost first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin(pub Vec<Subject>);

/// Each yields one result unless it says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub enum StepOp {
    Constant(Plain),
    /// A new array or texture, from a plain `i32` for each axis. A negative or oversized shape faults.
    Allocate {
        shape: Vec<SlotId>,
        /// If not, an element is unspecified until it is stored.
        zeroed: bool,
    },
    /// A heap of these items. An item that is a heap is spliced in.
    Gather {
        items: Vec<SlotId>,
    },
    /// A handle to an array or texture, good until the frame ends.
    Publish {
        resource: SlotId,
    },
    /// Runs a task with an argument for each of its resource parameters, and yields what each
    /// writable one has become.
    Launch {
        task: TaskId,
        arguments: Vec<SlotId>,
    },
    /// Yields the graph's results. Graphs do not recurse.
    Call {
        graph: GraphId,
        arguments: Vec<SlotId>,
    },
    /// Runs `body` up to `count` times, and stops early after a pass that sets `until` to true. The
    /// body yields the next value of each carried slot, and the step yields the last.
    Repeat {
        count: SlotId,
        /// Set to 0, 1, ... for the body.
        index: SlotId,
        carried: Vec<Carried>,
        body: Region,
        /// A `bool` that is visible at the end of the body.
        until: Option<SlotId>,
    },
    /// Runs one region and yields its results.
    Branch {
        condition: SlotId,
        then: Region,
        otherwise: Region,
    },
    /// `init` in the first frame, and the state's `next` of the frame before in later ones, in which
    /// `init` is not needed. Each state has one such step, outside any repeat or branch.
    Recall {
        state: StateId,
        init: SlotId,
    },
    Frame(FrameMember),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Carried {
    /// What the body reads.
    pub slot: SlotId,
    /// Its value in the first pass, and the step's result if there is none.
    pub init: SlotId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FrameMember {
    Index,
    Time,
    Dt,
    Mouse,
    Pressed,
}

impl FrameMember {
    pub const ALL: [FrameMember; 5] = [Self::Index, Self::Time, Self::Dt, Self::Mouse, Self::Pressed];

    pub fn name(self) -> &'static str {
        ["index", "time", "dt", "mouse", "pressed"][self as usize]
    }

    pub fn ty(self) -> Type {
        match self {
            Self::Index => Type::I32,
            Self::Time | Self::Dt => Type::F32,
            Self::Mouse => Type::Vector(Scalar::F32, 2),
            Self::Pressed => Type::BOOL,
        }
    }
}

impl Graph {
    pub fn slot(&mut self, name: &str, ty: impl Into<WireType>) -> SlotId {
        self.slots.push(Slot { name: name.to_owned(), ty: ty.into() })
    }
}
