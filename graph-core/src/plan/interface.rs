//! What a plan says about its program besides the steps.

use std::collections::HashMap;

use indexmap::IndexSet;

use crate::Subject;
use crate::analysis::walk_steps;
use crate::ir::{Function, Graph, Op, Program, SlotId, StepOp, walk};
use crate::types::{Type, WireType};

/// The ports that each input of the main graph is wired to. Inlining forgets the names of ports.
pub(super) fn readers(program: &Program) -> Vec<Vec<Subject>> {
    let Some(main) = program.main.map(|main| &program.graphs[main]) else {
        return Vec::new();
    };
    let positions: HashMap<SlotId, usize> = main.inputs.iter().copied().zip(0..).collect();
    let mut readers = vec![IndexSet::new(); main.inputs.len()];
    walk_steps(&main.body, &mut |step| {
        let Some(node) = step.origins.first().and_then(|origin| origin.0.first()) else { return };
        for (position, operand) in step.op.operands().into_iter().enumerate() {
            let Some(leaf) = positions.get(operand) else { continue };
            let port = match &step.op {
                StepOp::Call { graph, .. } if node.port.is_none() => {
                    let callee = &program.graphs[*graph];
                    node.port(&callee.slots[callee.inputs[position]].name)
                }
                _ => node.clone(),
            };
            readers[*leaf].insert(port);
        }
    });
    readers.into_iter().map(Vec::from_iter).collect()
}

/// The types of all that can get into a mixed heap or the global heap, or is looked for there.
pub(super) fn item_types(program: &Program, graph: &Graph) -> Vec<WireType> {
    let mut found = IndexSet::new();
    walk_steps(&graph.body, &mut |step| match &step.op {
        StepOp::Gather { items } if graph.slots[step.results[0]].ty == WireType::MixedHeap => {
            found.extend(items.iter().map(|item| item_of(&graph.slots[*item].ty)));
        }
        StepOp::Publish { resource } => found.extend([&graph.slots[*resource].ty]),
        _ => {}
    });
    let tasks = program.tasks.items().iter().map(|task| &task.function);
    for function in program.functions.items().iter().chain(tasks) {
        walk(&function.body, &mut |instruction| found.extend(sought(function, &instruction.op, instruction.result)));
    }
    found.into_iter().filter(|ty| **ty != WireType::MixedHeap).cloned().collect()
}

fn item_of(ty: &WireType) -> &WireType {
    if let WireType::Heap(item) = ty { item } else { ty }
}

fn sought<'a>(function: &'a Function, op: &'a Op, result: Option<crate::ir::ValueId>) -> Option<&'a WireType> {
    match op {
        Op::Item { item, heap, .. } if function.resources[*heap].ty == WireType::MixedHeap => {
            Some(&function.resources[*item].ty)
        }
        Op::Resolve { item, .. } => Some(&function.resources[*item].ty),
        Op::Holds { ty, .. } => Some(ty),
        Op::Handle { .. } => match &function.values[result?].ty {
            Type::Handle(ty) => Some(ty),
            _ => None,
        },
        _ => None,
    }
}
