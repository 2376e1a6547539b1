//! Removes from a plan the steps, slots and entries that are not used.

use indexmap::IndexSet;

use super::{Contents, Op, Plan, Region, Role, SlotId};
use crate::backend::Entry;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    No,
    Shape,
    Content,
}

/// Returns the entries that are left.
pub(super) fn prune(plan: &mut Plan, entries: &[Entry]) -> Vec<Entry> {
    let mut wanted = vec![Wanted::No; plan.slots.len()];
    plan.states.iter().for_each(|state| wanted[state.next] = Wanted::Content);
    prune_region(&mut plan.body, &mut wanted);

    let mut slots = IndexSet::new();
    let mut renumber = |slot: &mut SlotId| *slot = slots.insert_full(*slot).0;
    plan.body.steps.iter_mut().for_each(|step| step.all_slots_mut(&mut |slot, _| renumber(slot)));
    plan.body.results.iter_mut().chain(plan.states.iter_mut().map(|state| &mut state.next)).for_each(renumber);
    plan.slots = slots.iter().map(|slot| plan.slots[*slot].clone()).collect();

    let mut shaders = IndexSet::new();
    renumber_shaders(&mut plan.body, &mut shaders);
    shaders.iter().map(|shader| entries[*shader].clone()).collect()
}

fn prune_region(region: &mut Region, wanted: &mut [Wanted]) {
    region.results.iter().for_each(|result| wanted[*result] = Wanted::Content);
    for mut step in std::mem::take(&mut region.steps).into_iter().rev() {
        let is_state = matches!(step.op, Op::Recall { .. });
        if !is_state && step.results.iter().all(|result| wanted[*result] == Wanted::No) {
            continue;
        }
        if let Op::Allocate { contents, .. } = &mut step.op
            && wanted[step.results[0]] == Wanted::Shape
        {
            *contents = Contents::Unused;
        }
        let read = if matches!(step.op, Op::Forward { .. }) { wanted[step.results[0]] } else { Wanted::Content };
        step.own_slots(&mut |slot, role| match role {
            Role::Borrowed | Role::Taken => wanted[*slot] = wanted[*slot].max(read),
            Role::Measured => wanted[*slot] = wanted[*slot].max(Wanted::Shape),
            Role::Defined => {}
        });
        step.regions_mut().for_each(|inner| prune_region(inner, wanted));
        region.steps.push(step);
    }
    region.steps.reverse();
}

fn renumber_shaders(region: &mut Region, shaders: &mut IndexSet<usize>) {
    for step in &mut region.steps {
        if let Op::Dispatch(dispatch) = &mut step.op {
            dispatch.shader = shaders.insert_full(dispatch.shader).0;
        }
        step.regions_mut().for_each(|inner| renumber_shaders(inner, shaders));
    }
}
