//! Gives a task arenas of its own, with only what it mentions.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::Draft;
use crate::ir::{
    Arena, Argument, Block, Bound, Function, Id, LocalId, Op, Parameter, Resource, ResourceId, Task, TaskKind, ValueId,
    walk,
};

/// With the kernel's resource for each of its resource parameters. The `pinned` ones are writable in any case.
pub(super) fn task(
    functions: &Arena<Function>,
    kernel: &Function,
    draft: Draft,
    pinned: &[ResourceId],
) -> (Task, Vec<ResourceId>) {
    let Draft { mut kind, counters, mut body, span } = draft;
    let (mut written, mut own) = scan(functions, kernel, &body);
    written.extend(pinned);
    let mut seen = Seen { values: counters.iter().copied().collect(), ..Seen::default() };
    seen.block(&mut body);
    seen.resources.extend(pinned);
    let ranges = match &mut kind {
        TaskKind::Serial => &mut [][..],
        TaskKind::Parallel(ranges) => ranges,
        TaskKind::Workgroup { groups, shared, .. } => {
            own.extend(shared.iter());
            written.extend(shared.iter());
            shared.iter_mut().for_each(|resource| renumber(&mut seen.resources, resource));
            std::slice::from_mut(groups)
        }
    };
    for bound in ranges.iter_mut().flat_map(|range| [&mut range.start, &mut range.end]) {
        if let Bound::Extent { resource, .. } | Bound::Content(resource) = bound {
            renumber(&mut seen.resources, resource);
        }
    }
    let outer = seen.resources.iter().enumerate().filter(|(_, resource)| !own.contains(*resource));
    let (parameters, arguments): (Vec<_>, _) =
        outer.map(|(position, resource)| (Parameter::Resource(Id::new(position)), *resource)).unzip();
    let function = Function {
        parameters: (0..counters.len()).map(|position| Parameter::Value(Id::new(position))).chain(parameters).collect(),
        values: seen.values.iter().map(|value| kernel.values[*value].clone()).collect(),
        locals: seen.locals.iter().map(|local| kernel.locals[*local].clone()).collect(),
        resources: seen
            .resources
            .iter()
            .map(|id| Resource { writable: written.contains(id), ..kernel.resources[*id].clone() })
            .collect(),
        body,
        ..Function::new(&kernel.name, span)
    };
    (Task { kind, function }, arguments)
}

/// The resources that a block may write, and those that it defines.
fn scan(functions: &Arena<Function>, kernel: &Function, body: &Block) -> (HashSet<ResourceId>, HashSet<ResourceId>) {
    let (mut written, mut own, mut heaps) = (HashSet::new(), HashSet::new(), Vec::new());
    walk(body, &mut |instruction| match &instruction.op {
        op @ (Op::Store { .. } | Op::Update { .. }) => written.extend(op.resources()),
        Op::Item { item, heap, .. } => {
            own.insert(*item);
            heaps.extend(kernel.resources[*item].writable.then_some((*item, *heap)));
        }
        Op::Resolve { item, .. } => _ = own.insert(*item),
        Op::Call { function, arguments } => {
            let callee = &functions[*function];
            written.extend(callee.parameters.iter().zip(arguments).filter_map(|pair| match pair {
                (Parameter::Resource(theirs), Argument::Resource(ours)) if callee.resources[*theirs].writable => {
                    Some(*ours)
                }
                _ => None,
            }));
        }
        _ => {}
    });
    heaps.retain(|(item, _)| written.contains(item));
    written.extend(heaps.into_iter().map(|(_, heap)| heap));
    (written, own)
}

/// The kernel's handles, in the order of the task's.
#[derive(Default)]
struct Seen {
    values: IndexSet<ValueId>,
    locals: IndexSet<LocalId>,
    resources: IndexSet<ResourceId>,
}

fn renumber<T>(seen: &mut IndexSet<Id<T>>, id: &mut Id<T>) {
    *id = Id::new(seen.insert_full(*id).0);
}

impl Seen {
    fn block(&mut self, block: &mut Block) {
        for instruction in block {
            let op = &mut instruction.op;
            op.operands_mut()
                .into_iter()
                .chain(&mut instruction.result)
                .for_each(|value| renumber(&mut self.values, value));
            op.locals_mut().into_iter().for_each(|local| renumber(&mut self.locals, local));
            op.resources_mut().into_iter().for_each(|resource| renumber(&mut self.resources, resource));
            if let Op::For { counter, .. } = op {
                renumber(&mut self.values, counter);
            }
            op.blocks_mut().for_each(|inner| crate::lang::with_stack(|| self.block(inner)));
        }
    }
}
