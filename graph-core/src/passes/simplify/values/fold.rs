//! Operations whose value is a constant, or has been computed already. Floats keep their bits.

use super::Values;
use crate::interpret::scalar;
use crate::ir::{Builtin, Op, Part, ValueId};
use crate::types::{Scalar, Type};
use crate::value::{Number, Plain};

/// A larger value is not made a constant, since a shader may repeat it at each use.
const CONSTANT_BYTES: u32 = 128;

impl Values<'_> {
    pub(super) fn fold(&mut self, ty: &Type, op: &Op) -> Option<ValueId> {
        if let Some(plain) = self.evaluate(ty, op) {
            return Some(self.literal(plain));
        }
        match op {
            Op::Load { place } => self.held(place),
            Op::Convert { value } | Op::Bitcast { value } => (self.ty(*value) == ty).then_some(*value),
            Op::Extract { value, part: Part::Fixed(position) } => match self.definitions.get(value)? {
                Op::Compose(parts) => Some(parts[*position as usize]),
                Op::Splat { value } => Some(*value),
                _ => None,
            },
            Op::Compose(parts) => self.taken_apart(parts).filter(|whole| self.ty(*whole) == ty),
            Op::Builtin { builtin: Builtin::Select, operands } => {
                self.selection(ty, operands[0], operands[1], operands[2])
            }
            Op::Builtin { builtin, operands } => match operands[..] {
                [a] if *builtin == Builtin::Not => self.operand_of(Builtin::Not, a),
                [a, b] if self.ty(a) == ty => self.identity(*builtin, ty, a, b),
                _ => None,
            },
            _ => None,
        }
    }

    fn evaluate(&self, ty: &Type, op: &Op) -> Option<Plain> {
        let operands = op.operands().into_iter().map(|value| self.constant(*value)).collect::<Option<Vec<_>>>()?;
        let first = *operands.first().filter(|_| ty.size() <= CONSTANT_BYTES)?;
        let all = match op {
            Op::Extract { part: Part::Fixed(position), .. } => return first.part(*position),
            Op::Compose(_) | Op::Bitcast { .. } => operands.into_iter().flat_map(bits).collect(),
            Op::Splat { .. } => bits(first).repeat(ty.part_count() as usize),
            Op::Convert { .. } => match first.ty().components().zip(ty.components()) {
                Some(((from, _), (to, _))) => {
                    bits(first).into_iter().map(|one| scalar::convert(from, to, one)).collect()
                }
                None => bits(first),
            },
            Op::Builtin { builtin, .. } => {
                let (of, count) = operands[usize::from(*builtin == Builtin::Select)].ty().components()?;
                let operands: Vec<_> = operands.into_iter().map(bits).collect();
                let at = |k: usize| operands.iter().map(|one| one[k % one.len()]).collect::<Vec<_>>();
                (0..count.into()).map(|k| scalar::builtin(*builtin, of, &at(k))).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let mut bytes = vec![0; ty.size() as usize];
        ty.scalars().into_iter().zip(all).for_each(|((at, of), one)| scalar::write(of, one, &mut bytes[at as usize..]));
        Plain::from_bytes(ty.clone(), bytes)
    }

    /// The value of which these are the first parts, in order.
    fn taken_apart(&self, parts: &[ValueId]) -> Option<ValueId> {
        let Op::Extract { value, .. } = *self.definitions.get(parts.first()?)? else { return None };
        let is_own = |(k, part)| self.definitions.get(part) == Some(&Op::Extract { value, part: Part::Fixed(k) });
        (0..).zip(parts).all(is_own).then_some(value)
    }

    fn operand_of(&self, wanted: Builtin, value: ValueId) -> Option<ValueId> {
        match self.definitions.get(&value)? {
            Op::Builtin { builtin, operands } if *builtin == wanted => Some(operands[0]),
            _ => None,
        }
    }

    /// Whether it is a constant with this number in each component. Negative zero is not 0.
    fn is(&self, value: ValueId, number: f64) -> bool {
        let same = |one: Number| one.as_f64().to_bits() == number.to_bits();
        self.constant(value).is_some_and(|plain| plain.numbers().into_iter().all(same))
    }

    fn selection(&mut self, ty: &Type, condition: ValueId, yes: ValueId, no: ValueId) -> Option<ValueId> {
        let (builtin, other) = match *ty == Type::BOOL {
            _ if yes == no || self.is(condition, 1.0) => return Some(yes),
            _ if self.is(condition, 0.0) => return Some(no),
            true if no == condition || self.is(no, 0.0) => (Builtin::And, yes),
            true if yes == condition || self.is(yes, 1.0) => (Builtin::Or, no),
            _ => return None,
        };
        Some(self.value(Type::BOOL, Op::Builtin { builtin, operands: vec![condition, other] }))
    }

    fn identity(&mut self, builtin: Builtin, ty: &Type, a: ValueId, b: ValueId) -> Option<ValueId> {
        let (of, _) = ty.components()?;
        // The operand beside one that is this number.
        let beside = |number| [(a, b), (b, a)].into_iter().find(|(one, _)| self.is(*one, number));
        match builtin {
            Builtin::Add | Builtin::Xor if !of.is_float() => beside(0.0).map(|(_, other)| other),
            Builtin::Or => {
                beside(0.0).map(|(_, other)| other).or(beside(1.0).filter(|_| of == Scalar::Bool).map(|pair| pair.0))
            }
            Builtin::And => {
                beside(0.0).map(|(zero, _)| zero).or(beside(1.0).filter(|_| of == Scalar::Bool).map(|pair| pair.1))
            }
            Builtin::Mul => {
                beside(1.0).map(|(_, other)| other).or(beside(0.0).filter(|_| of.is_integer()).map(|pair| pair.0))
            }
            Builtin::Sub | Builtin::Shl | Builtin::Shr => self.is(b, 0.0).then_some(a),
            Builtin::Div if self.is(b, 1.0) => Some(a),
            Builtin::Div if of == Scalar::F32 && self.is(a, 1.0) => {
                let operands = vec![self.operand_of(Builtin::Sqrt, b)?];
                Some(self.value(ty.clone(), Op::Builtin { builtin: Builtin::InverseSqrt, operands }))
            }
            _ => None,
        }
    }
}

fn bits(plain: &Plain) -> Vec<u64> {
    plain.ty().scalars().into_iter().map(|(at, of)| scalar::read(of, &plain.bytes()[at as usize..])).collect()
}
