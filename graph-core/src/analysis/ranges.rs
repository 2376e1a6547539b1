//! What is known of each integer at one point of a function: its least and greatest number, and the
//! extents and other integers that it cannot pass.
//!
//! A thread goes on after a fault, so nothing is learnt from an access or an assertion.

use std::collections::HashMap;

use super::Scoped;
use crate::ir::{Builtin, Function, Op, Place, ResourceId, Root, ValueId};
use crate::types::{Scalar, Type};
use crate::value::Number;

/// How many ceilings are kept for one integer.
const CEILINGS: usize = 8;
/// How far a condition is taken apart.
const CONDITION_DEPTH: u32 = 8;

/// An integer that does not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Value(ValueId),
    Extent(ResourceId, u8),
    /// Of a plain `i32` that the task only reads.
    Content(ResourceId),
}

#[derive(Clone)]
pub(crate) struct Known {
    least: i64,
    most: i64,
    /// It is at most each of these symbols plus its number.
    ceilings: Vec<(Symbol, i64)>,
}

impl Known {
    pub fn between(least: i64, most: i64) -> Self {
        Self { least, most, ceilings: Vec::new() }
    }

    fn any(scalar: Scalar) -> Option<Self> {
        let range = scalar.integer_range().filter(|_| scalar.size() <= 4)?;
        Some(Self::between(*range.start() as i64, *range.end() as i64))
    }

    fn is_within(&self, other: &Known) -> bool {
        self.least >= other.least && self.most <= other.most
    }

    fn plus(self, least: i64, most: i64) -> Self {
        let ceilings = self.ceilings.into_iter().map(|(symbol, above)| (symbol, above + most)).collect();
        Self { least: self.least + least, most: self.most + most, ceilings }
    }

    fn at_most(mut self, other: &Known) -> Self {
        self.ceilings.splice(..0, other.ceilings.iter().copied());
        self.ceilings.truncate(CEILINGS);
        Self { most: self.most.min(other.most), ..self }
    }

    fn ceiling(&self, symbol: Symbol) -> Option<i64> {
        self.ceilings.iter().filter(|(one, _)| *one == symbol).map(|(_, above)| *above).min()
    }

    fn or(&self, other: &Known) -> Self {
        let shared = |&(symbol, above): &(Symbol, i64)| Some((symbol, above.max(other.ceiling(symbol)?)));
        let ceilings = self.ceilings.iter().filter_map(shared).collect();
        Self { least: self.least.min(other.least), most: self.most.max(other.most), ceilings }
    }
}

pub(crate) struct Ranges<'a> {
    function: &'a Function,
    /// A symbol that stands for each of some others, which are equal to it.
    equal: HashMap<Symbol, Symbol>,
    /// Whether resources that are not writable cannot change.
    is_task: bool,
    conditions: HashMap<ValueId, (Builtin, Vec<ValueId>)>,
    pub known: Scoped<Symbol, Known>,
}

impl<'a> Ranges<'a> {
    pub fn new(function: &'a Function, is_task: bool, equal: HashMap<Symbol, Symbol>) -> Self {
        Self { function, equal, is_task, conditions: HashMap::new(), known: Scoped::default() }
    }

    fn representative(&self, symbol: Symbol) -> Symbol {
        self.equal.get(&symbol).copied().unwrap_or(symbol)
    }

    /// `None` unless it is an integer of up to 32 bits.
    pub fn of(&self, symbol: Symbol) -> Option<Known> {
        let any = match symbol {
            Symbol::Value(value) => Known::any(self.function.values[value].ty.stored_as()?)?,
            Symbol::Extent(..) => Known::between(0, i32::MAX.into()),
            Symbol::Content(_) => Known::any(Scalar::I32)?,
        };
        let symbol = self.representative(symbol);
        let mut known = self.known.get(&symbol).cloned().unwrap_or_else(|| any.clone());
        known.least = known.least.max(any.least);
        known.ceilings.retain(|(other, _)| *other != symbol);
        known.ceilings.insert(0, (symbol, 0));
        known.ceilings.truncate(CEILINGS);
        Some(known)
    }

    pub fn of_value(&self, value: ValueId) -> Option<Known> {
        self.of(Symbol::Value(value))
    }

    pub fn is_below_count(&self, index: ValueId, count: u32) -> bool {
        self.of_value(index).is_some_and(|index| index.is_within(&Known::between(0, i64::from(count) - 1)))
    }

    pub fn is_inside(&self, index: ValueId, resource: ResourceId, axis: u8) -> bool {
        let extent = Symbol::Extent(resource, axis);
        self.of_value(index).zip(self.of(extent)).is_some_and(|(index, length)| {
            let below = index.ceiling(self.representative(extent)).is_some_and(|above| above < 0);
            index.least >= 0 && (below || index.most < length.least)
        })
    }

    /// From here on, `counter` runs from `start` up to but without `end`.
    pub fn count(&mut self, counter: ValueId, start: Option<Known>, end: Option<Known>) {
        if let Some((start, end)) = start.zip(end) {
            self.set(Symbol::Value(counter), Known { least: start.least, ..end.plus(-1, -1) });
        }
    }

    /// What it cannot pass is at least as large as it is.
    fn set(&mut self, symbol: Symbol, known: Known) {
        for &(ceiling, above) in &known.ceilings {
            if let Some(other) = self.of(ceiling).filter(|other| other.least < known.least - above) {
                self.known.insert(ceiling, Known { least: known.least - above, ..other });
            }
        }
        self.known.insert(self.representative(symbol), known);
    }

    pub fn assume(&mut self, condition: ValueId, truth: bool) {
        self.assume_within(condition, truth, CONDITION_DEPTH);
    }

    fn assume_within(&mut self, condition: ValueId, truth: bool, depth: u32) {
        let Some((builtin, operands)) = self.conditions.get(&condition).filter(|_| depth > 0).cloned() else { return };
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        match (builtin, truth) {
            (Builtin::Not, _) => self.assume_within(a, !truth, depth - 1),
            (Builtin::And, true) | (Builtin::Or, false) => {
                operands.into_iter().for_each(|part| self.assume_within(part, truth, depth - 1));
            }
            (Builtin::Lt, true) | (Builtin::Ge, false) => self.order(a, b, 1),
            (Builtin::Le, true) | (Builtin::Gt, false) => self.order(a, b, 0),
            (Builtin::Gt, true) | (Builtin::Le, false) => self.order(b, a, 1),
            (Builtin::Ge, true) | (Builtin::Lt, false) => self.order(b, a, 0),
            _ => {}
        }
    }

    /// Learns that `low + gap <= high`.
    fn order(&mut self, low: ValueId, high: ValueId, gap: i64) {
        if let Some((known, limit)) = self.of_value(low).zip(self.of_value(high)) {
            self.set(Symbol::Value(low), known.at_most(&limit.plus(-gap, -gap)));
        }
    }

    pub fn define(&mut self, result: ValueId, op: &Op) {
        let (ty, symbol) = (&self.function.values[result].ty, Symbol::Value(result));
        let alias = match op {
            Op::Builtin { builtin, operands } if *ty == Type::BOOL => {
                self.conditions.insert(result, (*builtin, operands.clone()));
                return;
            }
            Op::Extent { resource, axis } => Some(Symbol::Extent(*resource, *axis)),
            Op::Load { place: Place { root: Root::Element { resource, .. }, .. } } => {
                let resource = (*resource, &self.function.resources[*resource]);
                let is_fixed = self.is_task && !resource.1.writable && resource.1.ty.as_plain() == Some(&Type::I32);
                is_fixed.then_some(Symbol::Content(resource.0))
            }
            _ => None,
        };
        let Some(any) = self.of(symbol) else { return };
        if let Some(alias) = alias {
            self.equal.insert(symbol, self.representative(alias));
        }
        // What does not fit its type has wrapped.
        let known = alias.map_or_else(|| self.yielded(op), |alias| self.of(alias));
        if let Some(known) = known.filter(|known| known.least <= known.most && known.is_within(&any)) {
            self.known.insert(self.representative(symbol), known);
        }
    }

    fn yielded(&self, op: &Op) -> Option<Known> {
        match op {
            Op::Constant(plain) => match plain.as_number()? {
                Number::Integer(number) => Some(Known::between(number as i64, number as i64)),
                _ => None,
            },
            Op::Convert { value } if self.function.values[*value].ty == Type::BOOL => Some(Known::between(0, 1)),
            Op::Convert { value } => self.of_value(*value),
            Op::Builtin { builtin, operands } if operands.len() > 1 => {
                let [a, b] = [2, 1].map(|back| self.of_value(operands[operands.len() - back]));
                combine(*builtin, a?, b?)
            }
            _ => None,
        }
    }
}

/// Of the last two operands, as if nothing wrapped.
fn combine(builtin: Builtin, a: Known, b: Known) -> Option<Known> {
    Some(match builtin {
        Builtin::Add if a.least == a.most => b.plus(a.least, a.most),
        Builtin::Add => a.plus(b.least, b.most),
        Builtin::Sub => a.plus(-b.most, -b.least),
        Builtin::Mul => {
            let ends = [a.least, a.most].into_iter().flat_map(|a| [b.least, b.most].map(|b| a.saturating_mul(b)));
            Known::between(ends.clone().min()?, ends.max()?)
        }
        Builtin::Min => Known { least: a.least.min(b.least), ..a.at_most(&b) },
        Builtin::Max => Known { least: a.least.max(b.least), ..a.or(&b) },
        Builtin::Select => a.or(&b),
        Builtin::And if a.least >= 0 && b.least >= 0 => Known { least: 0, ..a.at_most(&b) },
        Builtin::And if b.least >= 0 => Known { least: 0, ..b },
        Builtin::And if a.least >= 0 => Known { least: 0, ..a },
        Builtin::Rem if a.least >= 0 && b.least > 0 => Known { least: 0, ..b.plus(-1, -1) },
        Builtin::RemEuclid if b.least > 0 => Known { least: 0, ..b.plus(-1, -1) },
        Builtin::Div if a.least >= 0 && b.least > 0 => Known { least: 0, most: a.most / b.least, ..a },
        // Only what passes 16 bits is sure to be of a type in which a count below 32 is not masked.
        Builtin::Shr if a.least >= 0 && b.least >= 0 && b.most < if a.most > 0xffff { 32 } else { 8 } => {
            Known { least: 0, most: a.most >> b.least, ..a }
        }
        _ => return None,
    })
}
