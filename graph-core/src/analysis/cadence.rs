//! How often each step of a frame has to run.

use crate::ir::{FrameMember, Graph, Step, StepOp};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cadence {
    /// A bit for each input that it depends on. Inputs share bits if there are many.
    pub inputs: u64,
    /// Whether it depends on the frame or on a state that changes.
    pub varies: bool,
    /// Whether only the first frame needs it, to start a state.
    pub once: bool,
}

/// One for each slot. Those inside loops and branches all have the default, as they run together.
pub(crate) fn cadences(graph: &Graph) -> Vec<Cadence> {
    let mut all = vec![Cadence::default(); graph.slots.len()];
    for (position, input) in graph.inputs.iter().enumerate() {
        all[input.index()].inputs = 1 << (position % 64);
    }
    for step in &graph.body.steps {
        let mut own = Cadence { inputs: 0, varies: reads_frame(step), once: true };
        if let StepOp::Recall { state, .. } = step.op {
            own.varies = graph.states[state].next != step.results[0];
        } else {
            for read in step.reads().iter().map(|slot| all[slot.index()]) {
                (own.inputs, own.varies) = (own.inputs | read.inputs, own.varies || read.varies);
            }
        }
        step.results.iter().for_each(|result| all[result.index()] = own);
    }
    let lasting = graph.body.results.iter().chain(graph.states.items().iter().map(|state| &state.next));
    lasting.for_each(|slot| all[slot.index()].once = false);
    for step in graph.body.steps.iter().rev().filter(|step| !matches!(step.op, StepOp::Recall { .. })) {
        if step.results.iter().any(|result| !all[result.index()].once) {
            step.reads().iter().chain(&step.results).for_each(|slot| all[slot.index()].once = false);
        }
    }
    all
}

fn reads_frame(step: &Step) -> bool {
    matches!(step.op, StepOp::Frame(member) if member != FrameMember::Dt)
        || step.op.regions().flat_map(|region| &region.steps).any(reads_frame)
}
