//! Leaves out the zeros of new arrays where nobody sees them.

use std::collections::HashSet;

use super::rewrite::main_graph;
use crate::analysis::{Sizes, ports, stores_own_element_first, walk_regions_mut, walk_steps};
use crate::ir::{Graph, Program, SlotId, StepOp, TaskKind};
use crate::plan::symbolic::{Summary, summarise};
use crate::types::Type;

pub(super) fn run(program: &mut Program) {
    let overwritten = overwritten(program, &program.graphs.items()[0], &summarise(program));
    walk_regions_mut(&mut main_graph(&mut program.graphs).body, &mut |region| {
        for step in &mut region.steps {
            if let StepOp::Allocate { zeroed, .. } = &mut step.op {
                *zeroed &= !overwritten.contains(&step.results[0]);
            }
        }
    });
}

/// The allocated slots of which every user either writes all or looks only at the shape.
fn overwritten(program: &Program, graph: &Graph, summaries: &[Summary]) -> HashSet<SlotId> {
    let mut sizes = Sizes::new(program, graph, summaries);
    let mut new = HashSet::new();
    let mut seen: HashSet<_> = graph.states.items().iter().map(|state| state.next).collect();
    seen.extend(&graph.body.results);
    walk_steps(&graph.body, &mut |step| match &step.op {
        StepOp::Allocate { .. } => {
            let element = graph.slots[step.results[0]].ty.element();
            new.extend(step.results.iter().copied().filter(|_| !element.as_ref().is_some_and(has_padding)));
        }
        StepOp::Launch { task: id, arguments } => {
            let task = &program.tasks[*id];
            let ports = ports(&task.function, arguments, &step.results);
            let ranges = sizes.ranges(task, &ports);
            for (port, used) in
                ports.iter().zip(&summaries[id.index()].uses).filter(|(port, _)| new.contains(&port.argument))
            {
                let is_blind = match port.result {
                    None => used.loaded.is_none(),
                    Some(_) => {
                        matches!(task.kind, TaskKind::Parallel(_))
                            && sizes.spans(&ranges, &graph.slots[port.argument].ty, port.argument)
                            && stores_own_element_first(&task.function, port.resource)
                    }
                };
                seen.extend((!is_blind).then_some(port.argument));
            }
        }
        other => seen.extend(other.operands().into_iter().chain(other.regions().flat_map(|region| &region.results))),
    });
    &new - &seen
}

/// A store need not write the bytes between fields, which end up in files.
fn has_padding(ty: &Type) -> bool {
    match ty {
        Type::Array(item, _) => has_padding(item),
        _ => ty.scalars().iter().map(|(_, scalar)| scalar.size()).sum::<u32>() != ty.size(),
    }
}
