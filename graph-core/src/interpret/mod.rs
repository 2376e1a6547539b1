//! Runs the IR on the host. What it does is what a program means.
//!
//! A task and its callees are compiled to flat code over scalar registers. A machine runs that code
//! for a batch of threads in lockstep, so each register is a row with one scalar for each lane, and
//! the cost of decoding an instruction is shared by the row. A workgroup is one batch, which leaves a
//! barrier nothing to do.

mod backend;
mod code;
mod compile;
mod launch;
mod machine;
mod memory;
pub mod scalar;

pub use backend::Interpreter;
pub use memory::Memory;

use std::sync::atomic::AtomicBool;

use crate::Source;
use crate::fault::{Report, Site, SiteKind};
use crate::ir::{Arena, Function, FunctionId};
use crate::limits::CONSTANT_STEPS;
use crate::types::Type;
use crate::value::Plain;
use machine::{Environment, Machine};

/// Runs a well-formed function that takes nothing, for at most [`CONSTANT_STEPS`].
pub fn evaluate(functions: &Arena<Function>, sources: &Arena<Source>, id: FunctionId) -> Result<Plain, Box<Report>> {
    let function = &functions[id];
    let out_of_steps = || {
        let site = Site { kind: SiteKind::OutOfSteps, excerpt: function.span.excerpt(sources) };
        Box::new(Report { site, values: Vec::new(), origin: 0 })
    };
    let code = compile::compile(functions, function, &[]);
    if code.bytes_per_lane() > crate::limits::INTERPRETER_BYTES {
        return Err(out_of_steps());
    }
    let environment = Environment {
        code: &code,
        sources,
        roots: Vec::new(),
        published: &memory::Published::default(),
        item_types: &[],
        checked: true,
        origin: 0,
        cancelled: &AtomicBool::new(false),
    };
    let mut machine = Machine::new(&environment, 1, CONSTANT_STEPS);
    let finished = machine.run(1);
    let result = machine.registers.plain(code.result, function.result.as_ref().unwrap_or(&Type::unit()), 0);
    match machine.reports.fault {
        Some(fault) => Err(fault),
        None => finished.then_some(result).ok_or_else(out_of_steps),
    }
}
