//! Plain data lives on the host unless it depends on something that only the device knows.

use super::Home;
use super::symbolic::{Outcome, Summary};
use crate::analysis::{ports, walk_steps};
use crate::ir::{Graph, Program, SlotId, Step, StepOp};

/// The home of each slot.
pub(super) fn place(program: &Program, graph: &Graph, summaries: &[Summary]) -> Vec<Home> {
    let mut followers = vec![Vec::new(); graph.slots.len()];
    let mut on_device: Vec<_> = graph.slots.ids().filter(|slot| graph.slots[*slot].ty.as_plain().is_none()).collect();
    walk_steps(&graph.body, &mut |step| {
        for (slot, sources) in sources(program, graph, summaries, step) {
            match sources {
                Some(sources) => sources.iter().for_each(|source| followers[source.index()].push(slot)),
                None => on_device.push(slot),
            }
        }
    });
    let mut homes = vec![Home::Host; graph.slots.len()];
    while let Some(slot) = on_device.pop() {
        homes[slot.index()] = Home::Device;
        on_device.append(&mut followers[slot.index()]);
    }
    homes
}

/// The slots that a step sets, each with those that its content comes from, if it is a formula of them.
fn sources(program: &Program, graph: &Graph, summaries: &[Summary], step: &Step) -> Vec<(SlotId, Option<Vec<SlotId>>)> {
    let results = step.results.iter().copied();
    match &step.op {
        StepOp::Launch { task, arguments } => {
            let summary = &summaries[task.index()];
            let ports = ports(&program.tasks[*task].function, arguments, &step.results);
            let sources = |argument: SlotId, outcome: &Outcome| match outcome {
                Outcome::Unchanged => Some(vec![argument]),
                Outcome::Formula(pieces) => {
                    let reads = summary.reads(pieces.iter().map(|piece| piece.term));
                    Some(reads.into_iter().map(|position| arguments[position]).collect())
                }
                Outcome::Unknown => None,
            };
            let pairs = ports.iter().zip(&summary.outcomes);
            pairs.filter_map(|(port, outcome)| Some((port.result?, sources(port.argument, outcome)))).collect()
        }
        StepOp::Repeat { carried, body, .. } => (carried.iter().zip(&body.results).zip(results))
            .flat_map(|((one, next), result)| [one.slot, result].map(|slot| (slot, Some(vec![one.init, *next]))))
            .collect(),
        StepOp::Branch { then, otherwise, .. } => (then.results.iter().zip(&otherwise.results).zip(results))
            .map(|((then, otherwise), result)| (result, Some(vec![*then, *otherwise])))
            .collect(),
        StepOp::Recall { state, init } => vec![(step.results[0], Some(vec![*init, graph.states[*state].next]))],
        _ => Vec::new(),
    }
}
