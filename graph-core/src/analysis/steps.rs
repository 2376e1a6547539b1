//! What each step refers to, so that analyses and passes need not list the steps.

use crate::ir::{Function, Region, ResourceId, SlotId, Step, StepOp};

/// Visits every step of a region in order, each before the regions inside it.
pub fn walk_steps<'a>(region: &'a Region, visit: &mut impl FnMut(&'a Step)) {
    for step in &region.steps {
        visit(step);
        step.op.regions().for_each(|inner| walk_steps(inner, visit));
    }
}

/// Visits a region and all regions inside it, each after those inside it.
pub(crate) fn walk_regions_mut(region: &mut Region, visit: &mut impl FnMut(&mut Region)) {
    for step in &mut region.steps {
        step.op.regions_mut().for_each(|inner| walk_regions_mut(inner, visit));
    }
    visit(region);
}

macro_rules! accessors {
    ($regions:ident, $operands:ident $(, $mut:tt)?) => {
        pub(crate) fn $regions(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Region> {
            let regions = match self {
                StepOp::Repeat { body, .. } => [Some(body), None],
                StepOp::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
                _ => [None, None],
            };
            regions.into_iter().flatten()
        }

        /// The slots that it reads, a repeat's `until` included, without those of its regions.
        pub(crate) fn $operands(&$($mut)? self) -> Vec<&$($mut)? SlotId> {
            match self {
                StepOp::Constant(_) | StepOp::Frame(_) => Vec::new(),
                StepOp::Allocate { shape: slots, .. }
                | StepOp::Gather { items: slots }
                | StepOp::Launch { arguments: slots, .. }
                | StepOp::Call { arguments: slots, .. } => IntoIterator::into_iter(slots).collect(),
                StepOp::Publish { resource: slot }
                | StepOp::Recall { init: slot, .. }
                | StepOp::Branch { condition: slot, .. } => vec![slot],
                StepOp::Repeat { count, carried, until, .. } => {
                    let inits = IntoIterator::into_iter(carried).map(|one| &$($mut)? one.init);
                    inits.chain([count]).chain(until).collect()
                }
            }
        }
    };
}

impl StepOp {
    accessors!(regions, operands);
    accessors!(regions_mut, operands_mut, mut);
}

impl Step {
    /// The slots that it and the steps inside it read, with repeats.
    pub(crate) fn reads(&self) -> Vec<SlotId> {
        let mut slots: Vec<_> = self.op.operands().into_iter().copied().collect();
        for region in self.op.regions() {
            slots.extend(region.steps.iter().flat_map(Step::reads));
            slots.extend(&region.results);
        }
        slots
    }
}

/// One resource parameter of a launched task.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Port {
    pub resource: ResourceId,
    pub argument: SlotId,
    /// What it becomes, if it is writable.
    pub result: Option<SlotId>,
}

pub(crate) fn ports(task: &Function, arguments: &[SlotId], results: &[SlotId]) -> Vec<Port> {
    let mut results = results.iter().copied();
    let port = |(resource, argument): (ResourceId, &SlotId)| {
        let result = if task.resources[resource].writable { results.next() } else { None };
        Port { resource, argument: *argument, result }
    };
    task.resource_parameters().zip(arguments).map(port).collect()
}
