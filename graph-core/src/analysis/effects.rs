use super::callees;
use crate::ir::{Arena, Block, Function, Op, walk};

/// What code does that shows in no value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Effect {
    pub prints: bool,
    /// Whether it has an assertion or the like. Other faults belong to values.
    pub fails: bool,
}

impl Effect {
    pub fn any(self) -> bool {
        self.prints || self.fails
    }
}

/// The effect of calling each function.
pub(crate) struct Effects(Vec<Effect>);

impl Effects {
    pub fn new(functions: &Arena<Function>) -> Self {
        let mut callers = vec![Vec::new(); functions.len()];
        for (caller, function) in functions.iter() {
            callees(function).into_iter().for_each(|callee| callers[callee.index()].push(caller));
        }
        let mut effects = Effects(vec![Effect::default(); functions.len()]);
        let mut pending: Vec<_> = functions.ids().collect();
        while let Some(id) = pending.pop() {
            let effect = effects.of(&functions[id].body);
            if std::mem::replace(&mut effects.0[id.index()], effect) != effect {
                pending.extend(&callers[id.index()]);
            }
        }
        effects
    }

    pub fn of(&self, block: &Block) -> Effect {
        let mut all = Effect::default();
        walk(block, &mut |instruction| {
            let one = self.of_op(&instruction.op);
            all = Effect { prints: all.prints || one.prints, fails: all.fails || one.fails };
        });
        all
    }

    /// Without the blocks inside it.
    pub fn of_op(&self, op: &Op) -> Effect {
        match op {
            Op::Call { function, .. } => self.0[function.index()],
            _ => Effect { prints: matches!(op, Op::Print(_)), fails: matches!(op, Op::Fail(_)) },
        }
    }
}
