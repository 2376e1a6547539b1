//! Rewrites of a program, one to a file. None changes a result.

mod copy;
mod dead_functions;
mod dead_steps;
mod dead_stores;
mod elements;
mod fuse;
mod hoist;
mod host;
mod measure;
mod twins;
mod inline_graphs;
mod parameters;
mod pass_through;
mod proofs;
mod recursion;
mod returns;
mod rewrite;
mod simplify;

pub use recursion::without_recursion;

use crate::Diagnostic;
use crate::ir::{Program, Verified, verify};

type Pass = (&'static str, fn(&mut Program));

macro_rules! passes {
    ($($name:ident),* $(,)?) => { &[$((stringify!($name), $name::run)),*] };
}

/// Leaves only what the outputs need.
const TIDY: &[Pass] = passes![dead_steps, dead_functions, parameters, pass_through, dead_steps];
const SIMPLIFY: &[Pass] = passes![simplify, dead_functions, parameters, dead_steps];
const MEASURE: &[Pass] = passes![measure, dead_steps, twins, dead_functions];

const PLAIN: &[&[Pass]] = &[TIDY, passes![hoist, dead_functions]];
const OPTIMISING: &[&[Pass]] =
    &[TIDY, passes![dead_stores], SIMPLIFY, passes![proofs, hoist], MEASURE, passes![fuse], MEASURE, SIMPLIFY];

/// Leaves one graph, without calls or steps that no output needs.
pub(crate) fn run(program: Verified, optimise: bool) -> Result<Verified, Diagnostic> {
    let mut program = program.into_program();
    inline_graphs::run(&mut program)?;
    for (name, pass) in if optimise { OPTIMISING } else { PLAIN }.concat() {
        pass(&mut program);
        if cfg!(debug_assertions) {
            program = verify(program).map_err(|flaw| flaw.note(format!("after the pass `{name}`")))?.into_program();
        }
    }
    verify(program)
}
