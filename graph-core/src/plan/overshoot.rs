//! Finds the loops that need not ask the device after each pass whether to stop.

use super::{Op, Plan, Repeat, Role};
use crate::analysis::reachable;
use crate::backend::Entry;
use crate::ir::{self, Function, Program, walk};

pub(super) fn allow(plan: &mut Plan, program: &Program, entries: &[Entry]) {
    let is_harmless = |entry: &Entry| {
        let task = &program.tasks[entry.task].function;
        is_quiet_and_ends(task)
            && reachable(&program.functions, task).iter().all(|id| is_quiet_and_ends(&program.functions[*id]))
    };
    plan.body.walk_mut(&mut |step| {
        if let Op::Repeat(repeat) = &mut step.op
            && repeat.downloads_only_until()
        {
            let mut all = true;
            repeat.body.walk(&mut |inner| {
                all &= !matches!(&inner.op, Op::Dispatch(dispatch) if !is_harmless(&entries[dispatch.shader]));
            });
            repeat.can_overshoot = all;
        }
    });
}

fn is_quiet_and_ends(function: &Function) -> bool {
    let mut all = true;
    walk(&function.body, &mut |instruction| all &= !matches!(instruction.op, ir::Op::Print(_) | ir::Op::Loop { .. }));
    all
}

impl Repeat {
    /// Whether the host needs nothing of the device in a pass but `until`, and that only after it.
    pub(super) fn downloads_only_until(&self) -> bool {
        let Some(until) = self.until else { return false };
        let (mut downloads, mut is_read) = (0, self.body.results.contains(&until));
        self.body.walk(&mut |step| downloads += usize::from(matches!(step.op, Op::Download(_))));
        for step in &self.body.steps {
            step.all_slots(&mut |slot, role| is_read |= *slot == until && role != Role::Defined);
        }
        let sets_it = |step: &super::Step| matches!(step.op, Op::Download(_)) && step.results == [until];
        downloads == 1 && !is_read && self.body.steps.iter().any(sets_it)
    }
}
