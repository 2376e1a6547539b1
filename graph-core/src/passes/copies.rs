//! Leads plain data around the serial tasks that only copy it, such as the one that returns a sum.

use std::collections::{HashMap, HashSet};

use super::rewrite::{main_graph, replace_slots};
use crate::analysis::{Effects, ports, walk_steps};
use crate::ir::{Program, SlotId, StepOp};
use crate::plan::Term;
use crate::plan::symbolic::{Outcome, Summary, summarise};

pub(super) fn run(program: &mut Program) {
    let (summaries, effects) = (summarise(program), Effects::new(&program.functions));
    let (graph, mut constants, mut same) = (main_graph(&mut program.graphs), HashSet::<SlotId>::new(), HashMap::new());
    walk_steps(&graph.body, &mut |step| match &step.op {
        StepOp::Constant(_) => constants.extend(&step.results),
        StepOp::Launch { task, arguments } if !effects.of(&program.tasks[*task].function.body).any() => {
            let (ports, summary) =
                (ports(&program.tasks[*task].function, arguments, &step.results), &summaries[task.index()]);
            // Any other argument may be all that makes an earlier assertion needed.
            for (port, outcome) in
                ports.iter().zip(&summary.outcomes).filter(|(port, _)| constants.contains(&port.argument))
            {
                let source = copied(summary, outcome).map(|position| arguments[position]);
                same.extend(
                    port.result.zip(source.filter(|source| graph.slots[*source].ty == graph.slots[port.argument].ty)),
                );
            }
        }
        _ => {}
    });
    replace_slots(graph, same);
}

/// The parameter from which each scalar comes, and from the same place.
fn copied(summary: &Summary, outcome: &Outcome) -> Option<usize> {
    let Outcome::Formula(pieces) = outcome else { return None };
    let Term::Read { slot, .. } = summary.terms[pieces.first()?.term] else { return None };
    let is_in_place = |piece: &crate::plan::Piece| {
        summary.terms[piece.term] == Term::Read { slot, offset: piece.offset, scalar: piece.scalar }
    };
    pieces.iter().all(is_in_place).then_some(slot)
}
