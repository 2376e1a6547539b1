//! Removes branches on constants, and turns those that only choose a value into selections.

use indexmap::IndexMap;

use super::{Built, Values};
use crate::analysis::Nature;
use crate::ir::{Block, Builtin, Domain, LocalId, Op, Place, Root, ValueId};
use crate::passes::simplify::size;

/// Up to this many instructions in both arms cost less than a branch.
const CHEAP: usize = 8;

impl Values<'_> {
    /// Returns whether a path may go on after it.
    pub(super) fn branch(&mut self, condition: ValueId, then: Block, otherwise: Block) -> bool {
        if let Some(truth) = self.constant(condition) {
            return self.instructions(if truth.bytes()[0] != 0 { then } else { otherwise });
        }
        let arms = [then, otherwise].map(|arm| self.inner(arm));
        if arms.iter().all(|arm| self.only_chooses(&arm.block)) && size(&arms[0].block) + size(&arms[1].block) <= CHEAP
        {
            self.select(condition, arms.map(|arm| arm.block));
            return true;
        }
        let goes_on = arms.iter().any(|arm| arm.goes_on);
        let [then, otherwise] = arms.map(|Built { block, goes_on, written }| {
            self.forget(written.into_iter().filter(|_| goes_on));
            block
        });
        self.emit(None, Op::If { condition, then, otherwise });
        goes_on
    }

    /// Whether all that it does is to compute something cheap and harmless, and store it in locals.
    fn only_chooses(&self, arm: &Block) -> bool {
        let mut stored = Vec::new();
        arm.len() <= 4 * CHEAP
            && arm.iter().all(|instruction| match &instruction.op {
                Op::Store { place: Place { root: root @ Root::Local(_), path }, value } => {
                    stored.push(root);
                    path.is_empty() && self.ty(*value).components().is_some()
                }
                Op::Builtin { builtin, .. } if builtin.domain() == Domain::ShortFloat => false,
                Op::Load { place } if stored.contains(&&place.root) => false,
                op => self.nature(op) == Nature::Total,
            })
    }

    /// The stores can wait until the end, since no load that follows one is left in its arm.
    fn select(&mut self, condition: ValueId, arms: [Block; 2]) {
        let span = self.span;
        let mut chosen: IndexMap<LocalId, [Option<ValueId>; 2]> = IndexMap::new();
        for (side, arm) in arms.into_iter().enumerate() {
            for instruction in arm {
                match instruction.op {
                    Op::Store { place: Place { root: Root::Local(local), .. }, value } => {
                        chosen.entry(local).or_default()[side] = Some(self.renaming.value(value));
                    }
                    _ => _ = self.instruction(instruction),
                }
            }
        }
        self.span = span;
        for (local, values) in chosen {
            let (ty, place) = (self.function.locals[local].ty.clone(), Place::local(local));
            let [yes, no] =
                values.map(|new| new.unwrap_or_else(|| self.value(ty.clone(), Op::Load { place: place.clone() })));
            let value = self.value(ty, Op::Builtin { builtin: Builtin::Select, operands: vec![condition, yes, no] });
            self.store(place, value);
        }
    }
}
