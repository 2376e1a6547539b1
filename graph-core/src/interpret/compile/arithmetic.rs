//! Operations that yield a value, taken apart into scalars.

use super::{Compiler, operation, spot};
use crate::fault::SiteKind;
use crate::interpret::code::{LANE, Order, Register, cells, scalar_width, width};
use crate::interpret::scalar;
use crate::ir::{Builtin, Instruction, Op, Span, Subgroup, ValueId};
use crate::types::{Scalar, Type};
use crate::value::Plain;

impl Compiler<'_> {
    /// The first register of the result. Values never change, so it may be part of an operand.
    pub(super) fn yielding(&mut self, Instruction { result, op, span }: &Instruction) -> Register {
        let (ty, span) = (result.map_or(&Type::BOOL, |result| self.ty(result)), *span);
        match op {
            Op::Constant(plain) => self.literal(plain),
            Op::Compose(parts) => self.compose(ty, parts.iter().copied()),
            Op::Splat { value } => self.compose(ty, std::iter::repeat_n(*value, ty.part_count() as usize)),
            Op::Extract { value, part } => self.extract(*value, *part, span),
            Op::Builtin { builtin, operands } => self.builtin(*builtin, operands, ty, span),
            Op::Convert { value } => self.convert(*value, ty),
            Op::Bitcast { value } => self.value(*value),
            Op::Load { place } => self.load(place, width(ty), span),
            Op::Update { place, update, value } => self.update(place, *update, *value, result.is_some(), span),
            Op::Extent { resource, axis } => self.extent(*resource, *axis),
            Op::Holds { heap, index, ty } => self.holds(*heap, *index, ty, span),
            Op::Handle { heap, index } => self.handle(*heap, *index, ty, span),
            Op::Sample { texture, sampler, at } => self.sample(*texture, *sampler, *at, span),
            Op::Call { function, arguments } => self.call(*function, arguments, span),
            Op::Subgroup { operation, operands } => self.subgroup(*operation, operands, ty),
            Op::Lane => LANE,
            _ => unreachable!("an operation without a value is compiled as an instruction"),
        }
    }

    fn literal(&mut self, plain: &Plain) -> Register {
        let read = |(offset, of): (u32, Scalar)| scalar::read(of, &plain.bytes()[offset as usize..]) as u32;
        match cells(plain.ty()).map(read).collect::<Vec<_>>()[..] {
            [bits] => self.constant(bits),
            ref all => self.constants(all.iter().copied()),
        }
    }

    fn compose(&mut self, ty: &Type, parts: impl Iterator<Item = ValueId>) -> Register {
        let first = self.allocate(width(ty));
        let mut to = first;
        for part in parts {
            let count = width(self.ty(part));
            self.emit(Order::Copy { to, from: self.value(part), count });
            to += count;
        }
        first
    }

    fn convert(&mut self, value: ValueId, ty: &Type) -> Register {
        let Some(((from, _), (to, _))) = self.ty(value).components().zip(ty.components()) else {
            return self.value(value);
        };
        self.each_component(scalar::conversion(from, to), &[value], ty)
    }

    /// An operand with one component serves for all.
    fn each_component(&mut self, operation: scalar::Operation, operands: &[ValueId], ty: &Type) -> Register {
        let first = self.allocate(width(ty));
        for k in 0..ty.part_count().max(1) as usize {
            let component = |first: Register, ty: &Type| {
                let (of, count) = ty.components().expect("the verifier checks that these are scalars or vectors");
                (first + k % usize::from(count) * scalar_width(of), of)
            };
            let operands = [0, 1, 2].map(|position: usize| {
                let operand = operands[position.min(operands.len() - 1)];
                component(self.value(operand), self.ty(operand))
            });
            self.apply(operation, component(first, ty), operands);
        }
        first
    }

    fn builtin(&mut self, builtin: Builtin, operands: &[ValueId], ty: &Type, span: Span) -> Register {
        let main = self.ty(operands[usize::from(builtin == Builtin::Select)]);
        let (a, b) = (self.value(operands[0]), self.value(operands[operands.len() - 1]));
        let Some((of, count)) = main.components().map(|(of, _)| (of, width(main))) else {
            return self.matrix_product(a, b, main.part_count() as usize, width(ty));
        };
        let components = (0..count).step_by(scalar_width(of));
        for k in components.clone().filter(|_| scalar::divides(builtin, of)) {
            self.emit(Order::CheckDivisor { divisor: (b + k, of), site: spot(SiteKind::DivisionByZero, span).into() });
        }
        match builtin {
            Builtin::Dot => self.sum_of_products(of, components.map(|k| [a + k, b + k])),
            Builtin::Any => (a + 1..a + count).fold(a, |all, next| self.scalar(Builtin::Or, of, [all, next])),
            Builtin::All => (a + 1..a + count).fold(a, |all, next| self.scalar(Builtin::And, of, [all, next])),
            _ => self.each_component(operation(builtin, of), operands, ty),
        }
    }

    fn sum_of_products(&mut self, of: Scalar, pairs: impl Iterator<Item = [Register; 2]>) -> Register {
        let products: Vec<_> = pairs.map(|pair| self.scalar(Builtin::Mul, of, pair)).collect();
        products.into_iter().reduce(|sum, next| self.scalar(Builtin::Add, of, [sum, next])).unwrap_or_default()
    }

    fn matrix_product(&mut self, left: Register, right: Register, side: usize, count: usize) -> Register {
        let first = self.allocate(count);
        for component in 0..count {
            let (column, row) = (component / side, component % side);
            let pairs = (0..side).map(|k| [left + k * side + row, right + column * side + k]);
            let from = self.sum_of_products(Scalar::F32, pairs);
            self.emit(Order::Copy { to: first + component, from, count: 1 });
        }
        first
    }

    fn subgroup(&mut self, operation: Subgroup, operands: &[ValueId], ty: &Type) -> Register {
        let first = self.reserve(width(ty));
        let [value, source] = [0, 1].map(|position| operands.get(position).map_or(LANE, |one| self.value(*one)));
        let (scalar, count) = ty.components().unwrap_or((Scalar::Bool, 1));
        // A subgroup here has at most 32 lanes, so the rest of a ballot stays zero.
        let count = if operation == Subgroup::Ballot { 1 } else { usize::from(count) };
        for k in 0..count {
            self.emit(Order::Subgroup { operation, scalar, to: first + k, operands: [value + k, source] });
        }
        first
    }
}
