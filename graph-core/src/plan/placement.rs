//! Plain data lives on the host unless it depends on something that only the device knows.

use super::symbolic::{Outcome, Summary};
use super::{Check, Home};
use crate::analysis::{Port, ports, walk_steps};
use crate::fault::SiteKind;
use crate::ir::{Graph, Program, SlotId, Step, StepOp};

/// How the work of a launch is shared between the host and the device.
pub(crate) struct Division<'a> {
    /// Those that the host can make.
    pub checks: Vec<&'a Check>,
    /// Whether the device has to print or assert.
    pub must_run: bool,
    pub is_dispatched: bool,
}

impl<'a> Division<'a> {
    pub fn new(summary: &'a Summary, ports: &[Port], home: impl Fn(SlotId) -> Home) -> Self {
        let on_host =
            |check: &&Check| summary.reads(check.roots()).iter().all(|at| home(ports[*at].argument) == Home::Host);
        let (checks, on_device): (Vec<_>, Vec<_>) = summary.checks.iter().partition(on_host);
        // Any other fault that the host cannot see belongs to a value that it cannot see either.
        let must_run =
            summary.must_run || on_device.iter().any(|check| matches!(check.site.kind, SiteKind::Fail { .. }));
        let is_written_there = |(port, outcome): (&Port, &Outcome)| {
            *outcome != Outcome::Unchanged && port.result.is_some_and(|result| home(result) == Home::Device)
        };
        Self { checks, must_run, is_dispatched: must_run || ports.iter().zip(&summary.outcomes).any(is_written_there) }
    }
}

/// The home of each slot.
pub(crate) fn place(program: &Program, graph: &Graph, summaries: &[Summary]) -> Vec<Home> {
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
