//! Moves in front of a loop what is the same in each of its rounds.

use std::collections::{HashMap, HashSet};

use super::Context;
use crate::analysis::{Aliases, Nature};
use crate::ir::{Block, Builtin, Function, Instruction, Op, Value, ValueId, walk};
use crate::passes::rewrite::walk_blocks_mut;
use crate::types::Type;
use crate::value::Plain;

/// Returns whether it moved anything.
pub(super) fn run(function: &mut Function, context: &Context) -> bool {
    let aliases = Aliases::new(function, context.is_task);
    let mut body = std::mem::take(&mut function.body);
    let mut constants = HashMap::new();
    walk(&body, &mut |instruction| {
        if let (Op::Constant(plain), Some(result)) = (&instruction.op, instruction.result) {
            constants.insert(result, plain.clone());
        }
    });
    let mut mover = Mover { function, context, aliases, constants, moved: false };
    walk_blocks_mut(&mut body, &mut |block| std::mem::take(block).into_iter().for_each(|one| mover.place(one, block)));
    let moved = mover.moved;
    function.body = body;
    moved
}

struct Mover<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    aliases: Aliases,
    constants: HashMap<ValueId, Plain>,
    moved: bool,
}

impl Mover<'_> {
    /// What may fault is moved only under a test that the loop has a first round.
    fn place(&mut self, mut instruction: Instruction, block: &mut Block) {
        let (counted, (mut moved, may_fault)) = match &mut instruction.op {
            Op::Loop { body } => (None, self.take_invariants(body, None)),
            Op::For { counter, start, end, body } => (Some([*start, *end]), self.take_invariants(body, Some(*counter))),
            _ => return block.push(instruction),
        };
        let span = instruction.span;
        self.moved |= !moved.is_empty();
        moved.push(instruction);
        let Some(bounds) = counted.filter(|_| may_fault) else { return block.extend(moved) };
        let condition = self.function.values.push(Value { name: None, ty: Type::BOOL });
        let test = Op::Builtin { builtin: Builtin::Lt, operands: bounds.into() };
        block.push(Instruction { result: Some(condition), op: test, span });
        block.push(Instruction { result: None, op: Op::If { condition, then: moved, otherwise: Block::new() }, span });
    }

    /// Also returns whether any of them may fault.
    fn take_invariants(&self, body: &mut Block, counter: Option<ValueId>) -> (Block, bool) {
        let written = self.aliases.written_in(body, self.context.purity);
        let (mut values, mut items): (HashSet<_>, _) = (counter.into_iter().collect(), HashSet::new());
        let (mut surely_reached, mut may_fault) = (true, false);
        let invariant = |Instruction { result, op, .. }: &mut Instruction| {
            let nature = self.context.purity.nature(op, self.function, |value| self.constants.get(&value));
            let movable = nature <= if surely_reached { Nature::Partial } else { Nature::Total }
                && !written.contains(&self.aliases.read_by(op))
                && !op.operands().into_iter().any(|value| values.contains(value))
                && !op.resources().into_iter().any(|resource| items.contains(resource));
            if !movable {
                values.extend(*result);
                if let Op::Item { item, .. } | Op::Resolve { item, .. } = op {
                    items.insert(*item);
                }
                surely_reached &= nature != Nature::Effect || matches!(op, Op::Store { .. } | Op::Update { .. });
            }
            may_fault |= movable && nature == Nature::Partial;
            movable
        };
        (body.extract_if(.., invariant).collect(), may_fault)
    }
}
