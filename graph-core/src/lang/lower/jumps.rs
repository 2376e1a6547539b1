//! `break`, `continue` and `return`. The IR leaves only the innermost loop, so a longer jump sets a
//! flag that each loop on its way tests.

use super::{Held, Lowerer};
use crate::ir::{Block, LocalId, Op};
use crate::lang::check::tree::{Expr, Label};
use crate::lang::error::Result;
use crate::lang::ty::Ty;

/// What `return` leaves in an inlined body. The checker's labels start at 1.
pub(super) const INLINED_BODY: Label = 0;

#[derive(Default)]
pub(super) struct OpenLoop {
    /// The depth of the frame whose labels these are.
    depth: usize,
    /// A loop over several axes is left at the outermost and continued at the innermost.
    breaks: Option<Label>,
    continues: Option<Label>,
    result: Option<LocalId>,
    /// The jumps that leave this loop on their way to one around it.
    passing: Vec<Jump>,
}

#[derive(Clone, Copy, PartialEq)]
struct Jump {
    /// A position in the list of open loops.
    target: usize,
    breaks: bool,
    flag: LocalId,
}

impl Jump {
    fn op(breaks: bool) -> Op {
        if breaks { Op::Break } else { Op::Continue }
    }
}

impl Lowerer<'_> {
    /// Writes a loop, which `op` makes from its body.
    pub(super) fn open_loop(
        &mut self,
        (breaks, continues): (Option<Label>, Option<Label>),
        result: Option<LocalId>,
        body: impl FnOnce(&mut Self) -> Result<()>,
        op: impl FnOnce(Block) -> Op,
    ) -> Result<()> {
        self.loops.push(OpenLoop { depth: self.frame.depth, breaks, continues, result, passing: Vec::new() });
        let (block, ()) = self.nested(body)?;
        self.ir.emit(op(block));
        for Jump { target, breaks, flag } in self.loops.pop().unwrap_or_default().passing {
            let (jumping, arrived) = (self.ir.get(flag), target + 1 == self.loops.len());
            self.ir.when(jumping, |ir| {
                if arrived {
                    let done = ir.constant(false);
                    ir.set(flag, done);
                }
                ir.emit(Jump::op(breaks || !arrived));
            });
        }
        Ok(())
    }

    /// A block that `break` can leave is a loop with one round.
    pub(super) fn breakable(
        &mut self,
        label: Label,
        ty: &Ty,
        body: impl FnOnce(&mut Self) -> Result<Held>,
    ) -> Result<Held> {
        self.yielding_loop((Some(label), None), ty, |this| body(this).map(|value| this.break_out(label, value)))
    }

    pub(super) fn yielding_loop(
        &mut self,
        labels: (Option<Label>, Option<Label>),
        ty: &Ty,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Held> {
        let result = self.stored_type(ty)?.map(|ty| self.ir.local("yielded", ty));
        self.open_loop(labels, result, body, |body| Op::Loop { body })?;
        Ok(result.map_or(Held::Unit, |result| Held::Value(self.ir.get(result))))
    }

    fn find_loop(&self, is_it: impl Fn(&OpenLoop) -> bool) -> Option<usize> {
        self.loops.iter().rposition(|open| open.depth == self.frame.depth && is_it(open))
    }

    pub(super) fn break_out(&mut self, label: Label, value: Held) {
        let target = self.find_loop(|open| open.breaks == Some(label)).expect("the checker has found the label");
        if let Some((result, value)) = self.loops[target].result.zip(self.load(value)) {
            self.ir.set(result, value);
        }
        self.jump(target, true);
    }

    /// A parallel loop is no loop in the IR: its thread just ends.
    pub(super) fn continue_loop(&mut self, label: Label) {
        match self.find_loop(|open| open.continues == Some(label)) {
            Some(target) => self.jump(target, false),
            None => self.ir.emit(Op::Return { value: None }),
        }
    }

    fn jump(&mut self, target: usize, breaks: bool) {
        let Some(next) = self.loops.get(target + 1) else { return self.ir.emit(Jump::op(breaks)) };
        let known = next.passing.iter().find(|jump| (jump.target, jump.breaks) == (target, breaks)).copied();
        let jump =
            known.unwrap_or_else(|| Jump { target, breaks, flag: self.ir.local("leaving", crate::types::Type::BOOL) });
        for open in self.loops[target + 1..].iter_mut().filter(|open| !open.passing.contains(&jump)) {
            open.passing.push(jump);
        }
        let truth = self.ir.constant(true);
        self.ir.set(jump.flag, truth);
        self.ir.emit(Op::Break);
    }

    pub(super) fn return_value(&mut self, value: &Expr) -> Result<()> {
        let held = self.eval(value)?;
        if self.frame.depth > 0 {
            self.break_out(INLINED_BODY, held);
            return Ok(());
        }
        let value = self.ir.function.result.clone().map(|ty| self.load(held).unwrap_or_else(|| self.ir.zero(ty)));
        self.ir.emit(Op::Return { value });
        Ok(())
    }
}
