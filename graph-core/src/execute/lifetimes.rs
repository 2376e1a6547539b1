//! When each slot lets go of its memory: as early as can be, so that a writer finds itself the only holder.

use std::collections::HashSet;

use crate::plan::{Home, Op, Plan, Region, Role, SlotId, Step};

#[derive(Default)]
pub(super) struct RegionLife {
    /// What the region was given and does not use.
    pub entry: Vec<SlotId>,
    pub steps: Vec<StepLife>,
    /// Released once the results have been handed on.
    pub exit: Vec<SlotId>,
}

#[derive(Default)]
pub(super) struct StepLife {
    /// Released once the step has taken its own hold on them.
    pub early: Vec<SlotId>,
    pub late: Vec<SlotId>,
    pub regions: Vec<RegionLife>,
}

/// One for each of the steps, which may release the `mortal` slots. `live` comes in as the slots
/// used after them, and goes out as those used at all.
pub(super) fn of_steps<'a>(
    plan: &Plan,
    steps: impl DoubleEndedIterator<Item = &'a Step>,
    mortal: &impl Fn(SlotId) -> bool,
    live: &mut HashSet<SlotId>,
) -> Vec<StepLife> {
    let mortal = |slot: SlotId| plan.slots[slot].home == Home::Device && mortal(slot);
    let life = |step: &Step| {
        let (mut dying, mut borrowed) = (Vec::new(), HashSet::new());
        let unused: Vec<_> =
            step.results.iter().copied().filter(|slot| mortal(*slot) && !live.contains(slot)).collect();
        step.all_slots(&mut |slot, role| {
            if matches!(role, Role::Borrowed | Role::Taken) && mortal(*slot) && live.insert(*slot) {
                dying.push(*slot);
            }
        });
        step.own_slots(&mut |slot, role| borrowed.extend((role == Role::Borrowed).then_some(*slot)));
        for region in step.regions() {
            borrowed.extend(&region.results);
            for inner in &region.steps {
                inner.all_slots(&mut |slot, role| borrowed.extend((role != Role::Measured).then_some(*slot)));
            }
        }
        let given = if let Op::Repeat(repeat) = &step.op { &repeat.carried } else { &dying };
        let regions = step.regions().map(|region| of_region(plan, region, given)).collect();
        let (late, early): (Vec<_>, _) = dying.into_iter().partition(|slot| borrowed.contains(slot));
        StepLife { early, late: [late, unused].concat(), regions }
    };
    let mut lives: Vec<_> = steps.rev().map(life).collect();
    lives.reverse();
    lives
}

fn of_region(plan: &Plan, region: &Region, given: &[SlotId]) -> RegionLife {
    let owned: HashSet<_> = region.steps.iter().flat_map(|step| &step.results).chain(given).copied().collect();
    let mut live = region.results.iter().copied().collect();
    let steps = of_steps(plan, region.steps.iter(), &|slot| owned.contains(&slot), &mut live);
    RegionLife {
        entry: given.iter().copied().filter(|slot| !live.contains(slot)).collect(),
        steps,
        exit: region.results.iter().copied().filter(|slot| owned.contains(slot)).collect(),
    }
}
