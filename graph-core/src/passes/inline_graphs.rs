//! Replaces each call of a graph by its steps, which leaves the main graph as the only one.

use std::collections::{HashMap, HashSet};

use crate::Diagnostic;
use crate::analysis::walk_steps;
use crate::ir::{Arena, Carried, Graph, GraphId, Origin, Program, Region, SlotId, State, StateId, Step, StepOp};
use crate::limits::{BLOCK_NESTING, GRAPH_DEPTH, INLINED_STEPS};

/// Kernels and conversions are graphs too, so the IR may go deeper than a document.
const GRAPH_CALL_DEPTH: usize = 4 * GRAPH_DEPTH;

pub(super) fn run(program: &mut Program) -> Result<(), Diagnostic> {
    let main = program.main.ok_or_else(|| Diagnostic::new("this program has no main graph to run"))?;
    let graphs = std::mem::take(&mut program.graphs);
    let name = &graphs[main].name;
    let too_much = |what: String| Diagnostic::new(format!("with its calls expanded, the graph `{name}` {what}"));
    let size = measure(&graphs, main, 0, &mut HashMap::new())
        .filter(|size| size.calls <= GRAPH_CALL_DEPTH)
        .ok_or_else(|| too_much(format!("passes the limit of {GRAPH_CALL_DEPTH} calls inside one another")))?;
    if size.steps > INLINED_STEPS {
        return Err(too_much(format!("passes the limit of {INLINED_STEPS} steps")).help("use a `Repeat` node"));
    }
    if size.nesting > BLOCK_NESTING / 2 {
        return Err(too_much(format!("passes the limit of {} nested loops and branches", BLOCK_NESTING / 2)));
    }
    let flat = Graph { name: name.clone(), ..Graph::default() };
    let mut inliner = Inliner { graphs: &graphs, flat, state_names: HashSet::new() };
    let inputs: Vec<_> =
        graphs[main].inputs.iter().map(|input| inliner.flat.slots.push(graphs[main].slots[*input].clone())).collect();
    let mut steps = Vec::new();
    let results = inliner.call(main, &inputs, &[], &mut steps);
    program.main = Some(program.graphs.push(Graph { inputs, body: Region { steps, results }, ..inliner.flat }));
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Size {
    steps: usize,
    calls: usize,
    nesting: usize,
}

/// `None` if the calls go too deep to follow.
fn measure(graphs: &Arena<Graph>, id: GraphId, depth: usize, known: &mut HashMap<GraphId, Size>) -> Option<Size> {
    if let Some(size) = known.get(&id) {
        return Some(*size);
    }
    let mut callees = Vec::new();
    walk_steps(&graphs[id].body, &mut |step| {
        if let StepOp::Call { graph, .. } = step.op {
            callees.push(graph);
        }
    });
    for callee in callees {
        (depth < GRAPH_CALL_DEPTH).then(|| measure(graphs, callee, depth + 1, known))??;
    }
    let size = measure_region(&graphs[id].body, known);
    known.insert(id, size);
    Some(size)
}

fn measure_region(region: &Region, known: &HashMap<GraphId, Size>) -> Size {
    let mut total = Size { steps: region.steps.len(), ..Size::default() };
    for step in &region.steps {
        let called = match &step.op {
            StepOp::Call { graph, .. } => Some(Size { calls: known[graph].calls + 1, ..known[graph] }),
            _ => None,
        };
        let nested = step.op.regions().map(|inner| measure_region(inner, known));
        for Size { steps, calls, nesting } in
            nested.map(|size| Size { nesting: size.nesting + 1, ..size }).chain(called)
        {
            let steps = total.steps.saturating_add(steps);
            total = Size { steps, calls: total.calls.max(calls), nesting: total.nesting.max(nesting) };
        }
    }
    total
}

struct Inliner<'a> {
    graphs: &'a Arena<Graph>,
    flat: Graph,
    state_names: HashSet<String>,
}

/// One call of a graph.
struct Instance<'a> {
    graph: &'a Graph,
    /// The origins of the call.
    caller: &'a [Origin],
    slots: HashMap<SlotId, SlotId>,
    states: Vec<StateId>,
}

impl Instance<'_> {
    fn origins(&self, step: &Step, enclosing: &[Origin]) -> Vec<Origin> {
        let callers = self.caller.first().map_or(&[][..], |origin| &origin.0);
        match step.origins.as_slice() {
            [] => enclosing.to_vec(),
            own => own.iter().map(|origin| Origin([callers, &origin.0].concat())).collect(),
        }
    }

    fn all(&self, slots: &[SlotId]) -> Vec<SlotId> {
        slots.iter().map(|slot| self.slots[slot]).collect()
    }
}

impl Inliner<'_> {
    /// Appends the graph's steps and returns its results.
    fn call(&mut self, id: GraphId, arguments: &[SlotId], caller: &[Origin], steps: &mut Vec<Step>) -> Vec<SlotId> {
        let graph = &self.graphs[id];
        let states = graph.states.items().iter().map(|state| self.add_state(state, caller)).collect();
        let slots = graph.inputs.iter().copied().zip(arguments.iter().copied()).collect();
        let mut instance = Instance { graph, caller, slots, states };
        graph.body.steps.iter().for_each(|step| self.step(&mut instance, step, caller, steps));
        for (state, id) in graph.states.items().iter().zip(&instance.states) {
            self.flat.states[*id].next = instance.slots[&state.next];
        }
        instance.all(&graph.body.results)
    }

    /// Names it after the nodes that lead to it, which a change elsewhere in the document leaves alone.
    fn add_state(&mut self, state: &State, caller: &[Origin]) -> StateId {
        let nodes = caller.iter().take(1).flat_map(|origin| &origin.0).filter_map(|subject| subject.node.as_deref());
        let path = nodes.chain([state.name.as_str()]).collect::<Vec<_>>().join("/");
        let taken = self.state_names.contains(&path);
        let name = if taken { format!("{path}#{}", self.state_names.len()) } else { path };
        self.state_names.insert(name.clone());
        self.flat.states.push(State { name, ..state.clone() })
    }

    fn define(&mut self, instance: &mut Instance, slot: SlotId) -> SlotId {
        let copy = self.flat.slots.push(instance.graph.slots[slot].clone());
        instance.slots.insert(slot, copy);
        copy
    }

    fn region(&mut self, instance: &mut Instance, region: &Region, enclosing: &[Origin]) -> Region {
        let mut steps = Vec::new();
        region.steps.iter().for_each(|step| self.step(instance, step, enclosing, &mut steps));
        Region { steps, results: instance.all(&region.results) }
    }

    fn step(&mut self, instance: &mut Instance, step: &Step, enclosing: &[Origin], steps: &mut Vec<Step>) {
        let origins = instance.origins(step, enclosing);
        let mut op = match &step.op {
            StepOp::Call { graph, arguments } => {
                let results = self.call(*graph, &instance.all(arguments), &origins, steps);
                return instance.slots.extend(step.results.iter().copied().zip(results));
            }
            StepOp::Repeat { count, index, carried, body, until } => {
                let index = self.define(instance, *index);
                let carried =
                    carried.iter().map(|one| Carried { slot: self.define(instance, one.slot), ..*one }).collect();
                StepOp::Repeat {
                    count: *count,
                    index,
                    carried,
                    body: self.region(instance, body, &origins),
                    until: *until,
                }
            }
            StepOp::Branch { condition, then, otherwise } => {
                let [then, otherwise] = [then, otherwise].map(|region| self.region(instance, region, &origins));
                StepOp::Branch { condition: *condition, then, otherwise }
            }
            StepOp::Recall { state, init } => StepOp::Recall { state: instance.states[state.index()], init: *init },
            other => other.clone(),
        };
        op.operands_mut().into_iter().for_each(|slot| *slot = instance.slots[slot]);
        let results = step.results.iter().map(|result| self.define(instance, *result)).collect();
        steps.push(Step { results, op, origins, span: step.span });
    }
}
