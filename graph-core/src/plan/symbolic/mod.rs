//! Runs a serial task on symbols instead of numbers, to find which of its results are formulas of
//! its plain arguments and of shapes.

mod control;
mod terms;
mod values;

use std::collections::HashSet;

pub(crate) use terms::{TRUE, Terms, UNKNOWN, ZERO};

use super::{Check, Piece, Term, TermId};
use crate::analysis::{Effects, Use, Uses, recursive_cycles};
use crate::ir::{FunctionId, Program, Task, TaskKind};
use crate::types::Type;

/// The largest value that is followed scalar by scalar.
const LARGEST_BYTES: u32 = 4096;
/// Roughly the scalar operations after which loops and calls are left to the device.
const FUEL: usize = 20_000;

/// What is known of a task without running it. The slot in a term is a parameter's position.
pub(crate) struct Summary {
    pub terms: Terms,
    /// For each resource parameter.
    pub outcomes: Vec<Outcome>,
    pub uses: Vec<Use>,
    pub checks: Vec<Check>,
    /// Whether it prints or asserts in a way that `checks` does not cover.
    pub must_run: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Outcome {
    Unchanged,
    Formula(Vec<Piece>),
    Unknown,
}

impl Summary {
    /// The parameters whose content these terms depend on.
    pub fn reads(&self, roots: impl IntoIterator<Item = TermId>) -> Vec<usize> {
        let read = |id| if let Term::Read { slot, .. } = self.terms[id] { Some(slot) } else { None };
        self.terms.slice(roots).into_iter().filter_map(read).collect()
    }
}

impl Check {
    pub(crate) fn roots(&self) -> impl Iterator<Item = TermId> {
        self.values.iter().flatten().map(|piece| piece.term).chain([self.faults_if])
    }
}

struct Context<'a> {
    program: &'a Program,
    effects: Effects,
    recursive: HashSet<FunctionId>,
}

/// One for each task.
pub(crate) fn summarise(program: &Program) -> Vec<Summary> {
    let recursive = recursive_cycles(&program.functions).into_iter().flatten().collect();
    let context = Context { program, effects: Effects::new(&program.functions), recursive };
    let mut all_uses = Uses::default();
    let summary = |task: &Task| {
        let uses = all_uses.of_task(&program.functions, task);
        let uses: Vec<_> = task.function.resource_parameters().map(|id| uses[id.index()].clone()).collect();
        let outcome = |one: &Use| if one.is_written() { Outcome::Unknown } else { Outcome::Unchanged };
        let mut summary = Summary {
            terms: Terms::default(),
            outcomes: uses.iter().map(outcome).collect(),
            uses,
            checks: Vec::new(),
            must_run: context.effects.of(&task.function.body).any(),
        };
        if task.kind == TaskKind::Serial {
            control::run(&context, &task.function, &mut summary);
        }
        summary
    };
    program.tasks.items().iter().map(summary).collect()
}

/// Lays a value's terms out, if all are known.
fn pieces(ty: &Type, terms: &[TermId]) -> Option<Vec<Piece>> {
    let piece = |((offset, scalar), &term)| (term != UNKNOWN).then_some(Piece { offset, scalar, term });
    ty.scalars().into_iter().zip(terms).map(piece).collect()
}
