//! Turns instructions back into expressions. A value that is used once is written where it is used,
//! unless a statement on the way could change it.

use std::collections::HashMap;

use weft_graph::ir::{Function, Op, ValueId, walk};
use weft_graph::value::Plain;

use super::Writer;
use crate::wgsl::{is_simple, line, without_brackets};

/// Longer expressions get a name.
const LONGEST: usize = 72;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purity {
    /// WGSL works it out as it compiles, and refuses an overflow.
    Constant,
    #[default]
    Pure,
    /// It reads what may change.
    Reads,
    Faults,
}

#[derive(Clone, Default)]
struct Expression {
    text: String,
    purity: Purity,
    uses_left: u32,
    /// Whether its last use is all that a statement needs, so that no longer expression grows from it.
    ends_statement: bool,
}

pub(super) struct Values<'a> {
    expressions: Vec<Expression>,
    /// The values whose expressions have not been evaluated yet.
    pending: Vec<ValueId>,
    definitions: HashMap<ValueId, &'a Op>,
    /// That of the operands which have been taken for this instruction.
    pub taken: Purity,
}

impl<'a> Values<'a> {
    pub fn new(function: &'a Function) -> Self {
        let (mut expressions, mut definitions) = (vec![Expression::default(); function.values.len()], HashMap::new());
        walk(&function.body, &mut |instruction| {
            for operand in instruction.op.operands() {
                let expression: &mut Expression = &mut expressions[operand.index()];
                expression.uses_left += 1;
                expression.ends_statement =
                    matches!(instruction.op, Op::Return { .. } | Op::Store { .. } | Op::If { .. });
            }
            definitions.extend(instruction.result.map(|result| (result, &instruction.op)));
        });
        Self { expressions, pending: Vec::new(), definitions, taken: Purity::Constant }
    }

    pub fn set(&mut self, value: ValueId, text: String, purity: Purity) {
        let expression = &mut self.expressions[value.index()];
        (expression.text, expression.purity) = (text, purity);
    }

    pub fn purity(&self, value: ValueId) -> Purity {
        self.expressions[value.index()].purity
    }

    pub fn definition(&self, value: ValueId) -> Option<&'a Op> {
        self.definitions.get(&value).copied()
    }

    /// A constant's value, or that of each part of a splat.
    pub fn constant(&self, value: ValueId) -> Option<&'a Plain> {
        match self.definition(value)? {
            Op::Constant(plain) => Some(plain),
            Op::Splat { value } => self.constant(*value),
            _ => None,
        }
    }
}

impl Writer<'_, '_> {
    /// One use of a value, which may be written once.
    pub(super) fn take(&mut self, value: ValueId) -> String {
        let expression = &mut self.values.expressions[value.index()];
        expression.uses_left = expression.uses_left.saturating_sub(1);
        self.values.taken = self.values.taken.max(expression.purity);
        expression.text.clone()
    }

    pub(super) fn take_all(&mut self, values: &[ValueId]) -> Vec<String> {
        values.iter().map(|value| self.take(*value)).collect()
    }

    /// One use of a value, which may be repeated, also after other statements, and is no constant to WGSL.
    pub(super) fn take_named(&mut self, value: ValueId) -> String {
        let expression = &self.values.expressions[value.index()];
        if expression.purity == Purity::Constant {
            // Its other uses may be in other blocks.
            let text = self.take(value);
            self.values.taken = self.values.taken.max(Purity::Pure);
            return self.bind("t", &text);
        }
        if expression.purity > Purity::Pure || !is_simple(&expression.text) {
            self.evaluate(value);
        }
        self.take(value)
    }

    /// As `take_named`, but a constant may stay one.
    pub(super) fn take_repeatable(&mut self, value: ValueId) -> String {
        if self.values.purity(value) == Purity::Constant { self.take(value) } else { self.take_named(value) }
    }

    pub(super) fn bind(&mut self, name: &str, text: &str) -> String {
        let name = self.fresh(name);
        line!(self.code, "let {name} = {};", without_brackets(text));
        name
    }

    fn evaluate(&mut self, value: ValueId) {
        let position = self.values.pending.iter().position(|one| *one == value);
        let later = position.map(|position| self.values.pending.split_off(position)).unwrap_or_default();
        if self.values.purity(value) == Purity::Faults {
            self.flush(Purity::Faults);
        }
        self.values.pending.extend(later.into_iter().skip(1));
        self.name_value(value);
    }

    fn name_value(&mut self, value: ValueId) {
        let text = std::mem::take(&mut self.values.expressions[value.index()].text);
        let name = self.bind(self.function.values[value].name.as_deref().unwrap_or("t"), &text);
        self.values.set(value, name, Purity::Pure);
    }

    /// Evaluates a value here.
    pub(super) fn name_now(&mut self, value: ValueId, text: String) {
        self.values.set(value, text, Purity::Pure);
        self.name_value(value);
    }

    /// Evaluates what is still to be used and is no purer than this.
    pub(super) fn flush(&mut self, purity: Purity) {
        for value in std::mem::take(&mut self.values.pending) {
            match &self.values.expressions[value.index()] {
                Expression { uses_left: 0, .. } => {}
                expression if expression.purity >= purity => self.name_value(value),
                _ => self.values.pending.push(value),
            }
        }
    }

    /// Forgets what a block that has ended never used.
    pub(super) fn drop_pending(&mut self) {
        self.values.pending.clear();
    }

    /// Gives a value its expression, which is as impure as `purity` and the operands that were taken.
    pub(super) fn define(&mut self, value: ValueId, text: String, purity: Purity) {
        let purity = purity.max(self.values.taken);
        let uses = self.values.expressions[value.index()].uses_left;
        let is_free = is_simple(&text) || (purity == Purity::Constant && text.len() <= LONGEST / 2);
        let is_anonymous = self.function.values[value].name.is_none();
        let is_short = text.len() <= LONGEST || self.values.expressions[value.index()].ends_statement;
        self.values.set(value, text, purity);
        let expressions = &self.values.expressions;
        self.values.pending.retain(|one| expressions[one.index()].uses_left > 0);
        match purity {
            Purity::Constant if is_free => {}
            Purity::Pure if is_free && is_anonymous => {}
            _ if uses == 0 && purity < Purity::Faults && self.values.taken < Purity::Faults => {}
            _ if is_anonymous && purity > Purity::Constant && (is_free || uses == 1 && is_short) => {
                self.values.pending.push(value)
            }
            _ => self.evaluate(value),
        }
    }

    /// A statement that may change what expressions read.
    pub(super) fn statement(&mut self, text: impl std::fmt::Display) {
        self.flush(Purity::Reads);
        self.code.line(text);
    }

    /// A call with effects, and a name for what it yields if that is used.
    pub(super) fn perform(&mut self, result: Option<ValueId>, call: String) {
        self.flush(Purity::Reads);
        match result.filter(|result| self.values.expressions[result.index()].uses_left > 0) {
            Some(result) => self.name_now(result, call),
            None => line!(self.code, "{call};"),
        }
    }
}
