//! A variable declared without a value must get one on every path before it is used.

use std::collections::BTreeSet;

use super::Checker;
use super::tree::VariableId;
use crate::ir::Span;
use crate::lang::error::Error;

/// The variables that may have no value at some point of a body.
pub(super) type Unassigned = BTreeSet<VariableId>;

impl Checker<'_> {
    /// Checks code that may not run. What it leaves unassigned is added to `ends`.
    pub(super) fn alternative<T>(&mut self, ends: &mut Unassigned, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.unassigned.clone();
        let result = work(self);
        ends.extend(std::mem::replace(&mut self.unassigned, before));
        result
    }

    /// Checks code that may not run, so that its assignments do not count afterwards.
    pub(super) fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.alternative(&mut Unassigned::new(), work)
    }

    pub(super) fn require_assigned(&mut self, id: VariableId, span: Span) {
        if self.unassigned.remove(&id) {
            let variable = &self.variables[id];
            let error = Error::new(span, format!("`{}` may have no value here", variable.name));
            self.fail(
                error
                    .also(variable.span, "declared without one")
                    .help("give it a value in its `let`, or on every path"),
            );
        }
    }
}
