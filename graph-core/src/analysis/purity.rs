//! Which operations may be dropped, shared or moved.

use crate::interpret::scalar::divides;
use crate::ir::{Function, FunctionId, Op, Parameter, Part, Place, Root, ValueId, walk};
use crate::value::{Number, Plain};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Nature {
    /// It only yields a value, from its operands or from memory, and is harmless wherever it runs.
    Total,
    /// The same, but it may fault, or rests on a proof that holds only where it stands.
    Partial,
    Effect,
}

/// For each function, whether a call of it does nothing but yield a value from its arguments, or fault.
pub(crate) struct Purity(Vec<bool>);

impl Purity {
    /// None is pure until it has been looked at.
    pub fn new(functions: usize) -> Self {
        Self(vec![false; functions])
    }

    pub fn learn(&mut self, id: FunctionId, function: &Function) {
        let mut pure = function.parameters.iter().all(|parameter| matches!(parameter, Parameter::Value(_)));
        walk(&function.body, &mut |instruction| {
            pure &= match &instruction.op {
                Op::Call { function, .. } => self.is_pure(*function),
                op => !matches!(
                    op,
                    Op::Print(_) | Op::Fail(_) | Op::TooDeep { .. } | Op::Stage(_) | Op::Barrier | Op::Subgroup { .. }
                ),
            }
        });
        self.0[id.index()] = pure;
    }

    pub fn is_pure(&self, function: FunctionId) -> bool {
        self.0[function.index()]
    }

    /// `constant` gives a value's constant, if that is known.
    pub fn nature<'a>(&self, op: &Op, within: &Function, constant: impl Fn(ValueId) -> Option<&'a Plain>) -> Nature {
        let total_if = |harmless: bool| if harmless { Nature::Total } else { Nature::Partial };
        match op {
            Op::Builtin { builtin, operands } => {
                let last = operands[operands.len() - 1];
                let divides = within.values[last].ty.components().is_some_and(|(of, _)| divides(*builtin, of));
                total_if(!divides || constant(last).is_some_and(|by| !by.numbers().contains(&Number::Integer(0))))
            }
            Op::Extract { part, .. } => total_if(matches!(part, Part::Fixed(_))),
            Op::Load { place } => total_if(place.is_fixed()),
            Op::Constant(_) | Op::Compose(_) | Op::Splat { .. } | Op::Convert { .. } | Op::Bitcast { .. } => {
                Nature::Total
            }
            Op::Extent { .. } | Op::Lane => Nature::Total,
            Op::Item { .. } | Op::Resolve { .. } | Op::Holds { .. } | Op::Handle { .. } | Op::Sample { .. } => {
                Nature::Partial
            }
            Op::Call { function, .. } if self.is_pure(*function) => Nature::Partial,
            _ => Nature::Effect,
        }
    }
}

impl Place {
    /// Whether it has no index.
    pub(crate) fn is_fixed(&self) -> bool {
        let indexed = matches!(&self.root, Root::Element { index, .. } if !index.is_empty());
        !indexed && self.path.iter().all(|part| matches!(part, Part::Fixed(_)))
    }
}
