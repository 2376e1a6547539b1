use crate::ir::{Block, Op};

/// Removes the instructions that only make a value or name an item which nothing uses.
pub(super) fn sweep(block: &mut Block) {
    Used::default().block(block);
}

#[derive(Default)]
struct Used {
    values: std::collections::HashSet<crate::ir::ValueId>,
    resources: std::collections::HashSet<crate::ir::ResourceId>,
}

impl Used {
    fn block(&mut self, block: &mut Block) {
        block.reverse();
        block.retain_mut(|instruction| {
            let needed = instruction.result.is_some_and(|result| self.values.contains(&result));
            match &mut instruction.op {
                Op::Update { .. } | Op::Call { .. } => instruction.result = instruction.result.filter(|_| needed),
                Op::Item { item, .. } | Op::Resolve { item, .. } if !self.resources.contains(item) => return false,
                _ if instruction.result.is_some() && !needed => return false,
                op => op.blocks_mut().for_each(|inner| crate::lang::with_stack(|| self.block(inner))),
            }
            if matches!(&instruction.op, Op::If { then, otherwise, .. } if then.is_empty() && otherwise.is_empty()) {
                return false;
            }
            self.values.extend(instruction.op.operands());
            self.resources.extend(instruction.op.resources());
            true
        });
        block.reverse();
    }
}
