//! The form in which the interpreter runs a task.
//!
//! A value takes consecutive registers, one for each scalar in the order of [`Type::scalars`], and
//! two for a scalar of 64 bits or a resource. Every function has its own at fixed positions, and only a recursive call saves them.

use std::ops::Range;
use std::sync::OnceLock;

use super::scalar::{Operation, Rows};
use crate::fault::{Site, SiteKind};
use crate::ir::{Bounds, Builtin, Span, Subgroup};
use crate::types::{Scalar, Type, WireType};

pub(super) type Register = usize;
/// The first register of a scalar.
pub(super) type Typed = (Register, Scalar);
/// A position in [`Code::orders`].
pub(super) type Target = usize;

/// Holds each thread's stage.
pub(super) const STAGE: Register = 0;
/// Holds each lane's position.
pub(super) const LANE: Register = 1;

#[derive(Default)]
pub(super) struct Code {
    /// The task starts at the first.
    pub orders: Vec<Order>,

    pub functions: Vec<Entry>,
    pub registers: usize,
    /// The most registers that recursive calls can have saved at once.
    pub saved_registers: usize,
    /// Registers that never change.
    pub constants: Vec<(Register, u32)>,
    /// The task's index parameters.
    pub indices: Vec<Register>,
    pub result: Register,
}

impl Code {
    pub fn bytes_per_lane(&self) -> u64 {
        4 * (self.registers + self.saved_registers) as u64
    }
}

/// An instruction for all active lanes. Control flow sets lanes aside on a stack, and takes them back.
pub(super) enum Order {
    /// Like `Copy`, it may also write lanes that are not active: they cannot need a value defined here.
    Apply {
        operation: Rows,
        to: Register,
        operands: [Register; 3],
    },
    /// The same where some scalar has 64 bits.
    ApplyWide {
        operation: Operation,
        to: Typed,
        operands: Box<[Typed; 3]>,
    },
    Copy {
        to: Register,
        from: Register,
        count: usize,
    },
    Fill {
        to: Register,
        count: usize,
        bits: u32,
    },
    Read {
        to: Register,
        count: usize,
        from: Variable,
    },
    Write {
        to: Variable,
        count: usize,
        from: Register,
    },

    Load {
        to: Register,
        from: Box<Element>,
    },
    Store {
        to: Box<Element>,
        from: Register,
    },
    Update(Box<Update>),
    Extent {
        to: Register,
        resource: Register,
        axis: usize,
    },
    Lookup(Box<Lookup>),
    Sample(Box<Sample>),
    Subgroup {
        operation: Subgroup,
        scalar: Scalar,
        to: Register,
        operands: [Register; 2],
    },

    /// Sets aside the lanes whose condition is false, and jumps if no others are left.
    If {
        condition: Register,
        idle: Target,
    },
    /// Swaps the active lanes with those last set aside, and jumps if there were none.
    Else {
        idle: Target,
    },
    /// Sets aside no lanes, for others to leave to.
    Open,
    /// Takes back the lanes last set aside.
    Join,
    /// Moves the active lanes to the set this far below the top of the stack.
    Leave {
        below: usize,
    },
    /// Moves the lanes that have faulted to the top of the stack.
    LeaveIfFaulted,
    SkipIfIdle {
        idle: Target,
    },
    /// Jumps back while any lane is active.
    Repeat {
        head: Target,
    },
    Call {
        function: usize,
    },
    /// Calls within a cycle. Lanes that have faulted stay behind.
    Recurse {
        function: usize,
        limit: u32,
        site: Box<Spot>,
    },
    /// Ends a function, and makes active all lanes that entered it.
    Exit,
    /// Pushes a recursive function's registers.
    Save {
        function: usize,
    },
    Restore {
        function: usize,
    },

    CheckDivisor {
        divisor: Typed,
        site: Box<Spot>,
    },
    /// A print, a failed assertion or any other fault that needs no test.
    Report {
        site: Box<Spot>,
        values: Vec<Register>,
    },
}

/// A [`Site`] whose excerpt, which takes time to find, is found only if it reports.
pub(super) struct Spot {
    pub kind: SiteKind,
    pub span: Span,
    pub site: OnceLock<Site>,
}

/// Registers chosen at run time.
#[derive(Default)]
pub(super) struct Variable {
    /// Holds the first register of a lent local, which is the same for all lanes.
    pub lent: Option<Register>,
    pub path: Path,
}

/// A distance in registers or in bytes.
#[derive(Default)]
pub(super) struct Path {
    pub offset: usize,
    pub steps: Vec<Step>,
}

pub(super) struct Step {
    pub index: Register,
    pub count: u64,
    pub stride: u64,
    pub site: Spot,
}

/// A part of an element of a resource.
pub(super) struct Element {
    pub resource: Register,
    pub index: Vec<Register>,
    pub bounds: Bounds,
    pub size: u64,
    pub path: Path,
    /// What each register holds, with its offset from the path's end.
    pub cells: Vec<(u32, Scalar)>,
    pub site: Spot,
}

pub(super) struct Update {
    pub place: Element,
    pub scalar: Scalar,
    /// Takes the old scalar, the operand and what is expected.
    pub operation: Operation,
    /// Present if the update may be put off, because nothing looks at what it finds.
    pub deferrable: Option<Builtin>,
    pub old: Register,
    pub operand: Register,
    pub expected: Register,
}

/// Finds an item of a heap, or what a handle names.
pub(super) struct Lookup {
    pub to: Register,
    pub yields: Yield,
    /// `None` for the global heap, where `key` is a handle.
    pub heap: Option<Register>,
    pub key: Register,
    /// `None` if every item has the right type.
    pub wanted: Option<WireType>,
    pub missing: Spot,
    pub mistyped: Spot,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Yield {
    Resource,
    Handle,
    WhetherItFits,
}

pub(super) struct Sample {
    pub to: Register,
    pub texture: Register,
    pub sampler: Register,
    pub at: Register,
    pub site: Spot,
}

pub(super) struct Entry {
    pub start: Target,
    pub registers: Range<Register>,
}

/// How many registers a value takes.
pub(super) fn width(ty: &Type) -> usize {
    match ty {
        Type::Array(item, count) => width(item) * *count as usize,
        _ => ty.stored_as().map_or_else(|| ty.parts().map(|part| width(&part)).sum(), scalar_width),
    }
}

pub(super) fn scalar_width(scalar: Scalar) -> usize {
    scalar.size().div_ceil(4) as usize
}

/// The byte offset and the scalar that each of a value's registers holds.
pub(super) fn cells(ty: &Type) -> impl Iterator<Item = (u32, Scalar)> {
    let halves = |(offset, of): (u32, Scalar)| {
        let cell = if of.size() == 8 { Scalar::U32 } else { of };
        (offset..offset + of.size()).step_by(4).map(move |offset| (offset, cell))
    };
    ty.scalars().into_iter().flat_map(halves)
}
