//! Which slots each step of a plan mentions, and for what.

use super::{Access, Count, Op, Region, SlotId, Step, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// The step sets it.
    Defined,
    /// The step needs it to have been set, and at most its shape.
    Measured,
    /// The step reads it while it runs.
    Borrowed,
    /// The step takes its own hold on it at its start, and may write it if that is the only one.
    Taken,
}

macro_rules! visitors {
    ($own:ident, $regions:ident, $all:ident $(, $mut:tt)?) => {
        /// Visits the slots that it mentions outside its regions.
        pub(crate) fn $own(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? SlotId, Role)) {
            let mut counts = Vec::new();
            match &$($mut)? self.op {
                Op::Input(_) | Op::Constant(_) | Op::Frame(_) => {}
                Op::Recall { init, .. } => visit(init, Role::Taken),
                Op::Upload(slot) | Op::Download(slot) | Op::Publish(slot) | Op::Branch { condition: slot, .. } => {
                    visit(slot, Role::Borrowed);
                }
                Op::Forward { value, after } => {
                    visit(value, Role::Borrowed);
                    visit(after, Role::Measured);
                }
                Op::Gather(items) => IntoIterator::into_iter(items).for_each(|item| visit(item, Role::Borrowed)),
                Op::Compute(formula) => {
                    for term in &$($mut)? formula.terms {
                        match term {
                            Term::Read { slot, .. } => visit(slot, Role::Borrowed),
                            Term::Extent(slot, _) => visit(slot, Role::Measured),
                            _ => {}
                        }
                    }
                }
                Op::Allocate { shape, .. } => counts.extend(shape),
                Op::Dispatch(dispatch) => {
                    for argument in &$($mut)? dispatch.arguments {
                        let role = if argument.access == Access::Read { Role::Borrowed } else { Role::Taken };
                        visit(&$($mut)? argument.slot, role);
                    }
                    counts.extend(IntoIterator::into_iter(&$($mut)? dispatch.ranges).flat_map(|(start, end)| [start, end]));
                }
                Op::Repeat(repeat) => {
                    counts.push(&$($mut)? repeat.count);
                    IntoIterator::into_iter(&$($mut)? repeat.inits).for_each(|init| visit(init, Role::Taken));
                    IntoIterator::into_iter(&$($mut)? repeat.until).for_each(|until| visit(until, Role::Borrowed));
                    let defined = IntoIterator::into_iter(&$($mut)? repeat.carried).chain([&$($mut)? repeat.index]);
                    defined.for_each(|slot| visit(slot, Role::Defined));
                }
            }
            for count in counts {
                match count {
                    Count::Constant(_) => {}
                    Count::Extent(slot, _) => visit(slot, Role::Measured),
                    Count::Slot(slot) => visit(slot, Role::Borrowed),
                }
            }
            IntoIterator::into_iter(&$($mut)? self.results).for_each(|result| visit(result, Role::Defined));
        }

        pub(crate) fn $regions(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Region> {
            let regions = match &$($mut)? self.op {
                Op::Repeat(repeat) => [Some(&$($mut)? repeat.body), None],
                Op::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
                _ => [None, None],
            };
            regions.into_iter().flatten()
        }

        /// Visits the slots that it and the steps inside it mention.
        pub(crate) fn $all(&$($mut)? self, visit: &mut impl FnMut(&$($mut)? SlotId, Role)) {
            self.$own(visit);
            for region in self.$regions() {
                IntoIterator::into_iter(&$($mut)? region.steps).for_each(|step| step.$all(visit));
                IntoIterator::into_iter(&$($mut)? region.results).for_each(|result| visit(result, Role::Borrowed));
            }
        }
    };
}

impl Step {
    visitors!(own_slots, regions, all_slots);
    visitors!(own_slots_mut, regions_mut, all_slots_mut, mut);
}

impl Region {
    /// Visits every step in order, each before the regions inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Step)) {
        for step in &self.steps {
            visit(step);
            step.regions().for_each(|inner| inner.walk(visit));
        }
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Step)) {
        for step in &mut self.steps {
            visit(step);
            step.regions_mut().for_each(|inner| inner.walk_mut(visit));
        }
    }
}
