//! A run of loads is made with the first of them, and a run of stores with the last.

use weft_graph::ir::{Bounds, Instruction, Op, Place, Root, ValueId};
use weft_graph::types::Type;

use super::Writer;
use super::values::Purity;
use crate::memory::Access;
use crate::runs::Member;
use crate::wgsl::{infix, part_of};

impl Writer<'_, '_> {
    pub(super) fn member_of_run(&mut self, Instruction { result, op, span }: &Instruction, member: Member) {
        let Some(Place { root: Root::Element { resource, index, .. }, .. }) = op.place() else { return };
        let first = self.first_of_run(index[0], member);
        let bounds = if member.checked.is_some() { Bounds::Checked } else { Bounds::Proved };
        let access = Access {
            bounds,
            span: member.checked.unwrap_or(*span),
            ..Access::proved(self.resource(*resource), vec![first])
        };
        let mut values = self.run_values.remove(&member.run).unwrap_or_default();
        if let Op::Store { value, .. } = op {
            values[member.position] = self.take_named(*value);
            if values.iter().all(|value| !value.is_empty()) {
                let call = self.module.store_run(&access, &values);
                self.perform(None, call);
            }
        } else if let Some(result) = result {
            if values[0].is_empty() {
                self.flush(Purity::Faults);
                let call = self.module.load_run(&access);
                let four = self.bind("four", &call);
                values = [0, 1, 2, 3].map(|position| part_of(&four, &Type::VEC4, position));
            }
            self.values.taken = Purity::Pure;
            self.define(*result, values[member.position].clone(), Purity::Pure);
        }
        self.run_values.insert(member.run, values);
    }

    fn first_of_run(&mut self, index: ValueId, member: Member) -> String {
        let index = if self.values.purity(index) == Purity::Pure { self.take(index) } else { self.take_named(index) };
        match index.strip_suffix(&format!(" + {}i", member.position)) {
            Some(first) => first.to_owned(),
            None if member.position == 0 => index,
            None => infix(&index, "-", &member.position.to_string()),
        }
    }
}
