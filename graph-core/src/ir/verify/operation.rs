//! The types that each operation takes and yields.

use std::collections::HashSet;

use super::function::Body;
use super::types::is_array_or_texture;
use super::{Check, Flaw, missing, require, same_count, same_type};
use crate::ir::{
    Argument, Bounds, FunctionId, Message, Op, Parameter, Part, Piece, Place, Resource, ResourceId, Root, Update,
    ValueId,
};
use crate::types::{Scalar, Type, WireType};

impl<'a> Body<'a> {
    pub(super) fn operation(&mut self, op: &Op, result: Option<ValueId>) -> Check {
        let declared = result.map(|result| self.declared(result)).transpose()?.map(|(_, ty)| ty);
        let yielded = match self.computation(op, declared)? {
            None => self.effect(op)?,
            computed => computed,
        };
        match (declared, yielded) {
            (Some(declared), Some(yielded)) => {
                require!(*declared == yielded, "the result is declared a `{declared}`, but is a `{yielded}`");
            }
            (Some(_), None) => require!(false, "an operation that yields nothing has a result"),
            (None, Some(yielded)) => {
                require!(matches!(op, Op::Call { .. } | Op::Update { .. }), "a `{yielded}` is yielded to no result");
            }
            (None, None) => {}
        }
        Ok(())
    }

    /// The type of an operation that is there only for its result.
    fn computation(&mut self, op: &Op, declared: Option<&'a Type>) -> Check<Option<Type>> {
        let declared = || declared.ok_or_else(|| Flaw::new("an operation that yields a value has no result"));
        Ok(Some(match op {
            Op::Constant(plain) => self.types.plain(plain.ty()).map(|()| plain.ty().clone())?,
            Op::Compose(parts) => self.compose(declared()?, parts)?,
            Op::Splat { value } => self.splat(declared()?, *value)?,
            Op::Extract { value, part } => self.part(self.value(*value)?, *part)?,
            Op::Builtin { builtin, operands } => self.apply(builtin.name(), operands, |types| builtin.result(types))?,
            Op::Subgroup { operation, operands } => {
                self.apply(operation.name(), operands, |types| operation.result(types))?
            }
            Op::Convert { value } => convert(self.value(*value)?, declared()?)?,
            Op::Bitcast { value } => bitcast(self.value(*value)?, declared()?)?,
            Op::Load { place } => self.place(place, false)?,
            Op::Extent { resource, axis } => self.axis(*resource, *axis).map(|()| Type::I32)?,
            Op::Holds { heap, index, ty } => {
                self.types.wire(ty)?;
                let Resource { name, ty: heap, .. } = self.item(*heap, *index, ty)?;
                same_type(name, &WireType::MixedHeap, heap).map(|()| Type::BOOL)?
            }
            Op::Handle { heap, index } => {
                let ty = declared()?;
                self.item(*heap, *index, named_by(ty)?).map(|_| ty.clone())?
            }
            Op::Sample { texture, sampler, at } => self.sample(*texture, *sampler, *at)?,
            Op::Lane => Type::I32,
            _ => return Ok(None),
        }))
    }

    /// The type of any other operation, if it has one.
    fn effect(&mut self, op: &Op) -> Check<Option<Type>> {
        match op {
            Op::Update { place, update, value } => return self.update(place, *update, *value).map(Some),
            Op::Call { function, arguments } => return self.call(*function, arguments),
            Op::Store { place, value } => self.expect(*value, &self.place(place, true)?, "stored value")?,
            Op::Item { item, heap, index } => {
                self.resource(*heap)?;
                let item = self.define_resource(*item)?;
                let heap = self.item(*heap, *index, &item.ty)?;
                require!(heap.writable || !item.writable, "`{}` is writable, but `{}` is not", item.name, heap.name);
            }
            Op::Resolve { item, handle } => {
                let Resource { name, ty, writable } = self.define_resource(*item)?;
                same_type(name, named_by(self.value(*handle)?)?, ty)?;
                require!(!writable, "`{name}` comes from a handle, so it cannot be writable");
            }
            Op::If { condition, .. } => self.expect(*condition, &Type::BOOL, "condition")?,
            Op::For { start, end, .. } => {
                [*start, *end].into_iter().try_for_each(|bound| self.expect(bound, &Type::I32, "bound"))?;
            }
            Op::Return { value } => match (value, &self.function.result) {
                (Some(value), Some(ty)) => self.expect(*value, ty, "returned value")?,
                (value, ty) => same_count("returned values", ty.iter().len(), value.iter().len())?,
            },
            Op::Print(message) | Op::Fail(message) => self.message(message)?,
            _ => {}
        }
        Ok(None)
    }

    fn compose(&self, ty: &Type, parts: &[ValueId]) -> Check<Type> {
        require!(ty.stored_as().is_none(), "a `{ty}` has no parts to compose");
        same_count("parts", ty.part_count() as usize, parts.len())?;
        parts.iter().zip(ty.parts()).try_for_each(|(value, part)| self.expect(*value, &part, "part"))?;
        Ok(ty.clone())
    }

    fn splat(&self, ty: &Type, value: ValueId) -> Check<Type> {
        let part = ty.part(0).filter(|_| matches!(ty, Type::Vector(..) | Type::Array(..)));
        let part = part.ok_or_else(|| Flaw::new(format!("a splat makes a vector or fixed array, not a `{ty}`")))?;
        self.expect(value, &part, "part").map(|()| ty.clone())
    }

    fn apply(&self, name: &str, operands: &[ValueId], result: impl Fn(&[&Type]) -> Option<Type>) -> Check<Type> {
        let types = operands.iter().map(|operand| self.value(*operand)).collect::<Check<Vec<_>>>()?;
        result(&types).ok_or_else(|| {
            let types: Vec<_> = types.iter().map(ToString::to_string).collect();
            Flaw::new(format!("`{name}` does not take ({})", types.join(", ")))
        })
    }

    fn part(&self, whole: &Type, part: Part) -> Check<Type> {
        let position = match part {
            Part::Fixed(position) => position,
            Part::Indexed { index, .. } => {
                let uniform = matches!(whole, Type::Vector(..) | Type::Matrix(_) | Type::Array(..));
                require!(uniform, "a `{whole}` cannot be indexed at run time");
                self.expect(index, &Type::I32, "index").map(|()| 0)?
            }
        };
        whole.part(position).ok_or_else(|| Flaw::new(format!("a `{whole}` has no part {position}")))
    }

    fn place(&self, place: &Place, written: bool) -> Check<Type> {
        let root = match &place.root {
            Root::Local(local) => self.function.locals.get(*local).ok_or_else(|| missing("local"))?.ty.clone(),
            Root::Element { resource, index, bounds } => {
                let Resource { name, ty, writable } = self.resource(*resource)?;
                let element = ty.element().ok_or_else(|| Flaw::new(format!("the heap `{name}` has no elements")))?;
                require!(
                    index.len() == usize::from(ty.axes()),
                    "`{name}` is a `{ty}`, but has {} indices",
                    index.len()
                );
                index.iter().try_for_each(|index| self.expect(*index, &Type::I32, "index"))?;
                require!(*writable || !written, "`{name}` is written, but is not writable");
                let lenient = matches!(bounds, Bounds::Clamped | Bounds::Wrapped);
                require!(!(lenient && written), "a write to `{name}` cannot be clamped or wrapped");
                element
            }
        };
        place.path.iter().try_fold(root, |whole, part| self.part(&whole, *part))
    }

    fn update(&self, place: &Place, update: Update, value: ValueId) -> Check<Type> {
        let ty = self.place(place, true)?;
        self.expect(value, &ty, "operand")?;
        let scalar =
            if let Type::Matrix(_) = ty { Some(Scalar::F32) } else { ty.components().map(|(scalar, _)| scalar) };
        let scalar = scalar.ok_or_else(|| Flaw::new(format!("a `{ty}` cannot be updated")))?;
        if let Some(builtin) = update.builtin() {
            require!(builtin.domain().contains(scalar), "a `{ty}` cannot be updated with `{}`", builtin.name());
        }
        if let Update::ExchangeIf { expected } = update {
            require!(matches!(ty, Type::Scalar(_)), "only a scalar can be compared and exchanged, not a `{ty}`");
            self.expect(expected, &ty, "expected value")?;
        }
        Ok(ty)
    }

    /// The heap, if it can hold an item of this type.
    fn item(&self, heap: ResourceId, index: ValueId, ty: &WireType) -> Check<&'a Resource> {
        let heap = self.resource(heap)?;
        let fits = match &heap.ty {
            WireType::Heap(item) => **item == *ty,
            other => *other == WireType::MixedHeap && is_array_or_texture(ty),
        };
        require!(fits, "`{}` is a `{}`, which cannot hold a `{ty}`", heap.name, heap.ty);
        self.expect(index, &Type::I32, "index").map(|()| heap)
    }

    fn sample(&self, texture: ResourceId, sampler: ValueId, at: ValueId) -> Check<Type> {
        let Resource { name, ty, .. } = self.resource(texture)?;
        require!(matches!(ty, WireType::Texture { .. }), "`{name}` is sampled, but is a `{ty}`");
        self.expect(sampler, &Type::Sampler, "sampler")?;
        self.expect(at, &Type::Vector(Scalar::F32, ty.axes()), "position").map(|()| Type::VEC4)
    }

    fn call(&self, callee: FunctionId, arguments: &[Argument]) -> Check<Option<Type>> {
        let callee = self.program.functions.get(callee).ok_or_else(|| missing("function"))?;
        same_count(&format!("arguments to `{}`", callee.name), callee.parameters.len(), arguments.len())?;
        let mut lent = HashSet::new();
        for (position, pair) in callee.parameters.iter().zip(arguments).enumerate() {
            match pair {
                (Parameter::Value(theirs), Argument::Value(ours)) => {
                    self.expect(*ours, &callee.values[*theirs].ty, "argument")?;
                }
                (Parameter::Local(theirs), Argument::Local(ours)) => {
                    let local = self.function.locals.get(*ours).ok_or_else(|| missing("local"))?;
                    same_type(&local.name, &callee.locals[*theirs].ty.clone().into(), &local.ty.clone().into())?;
                    require!(lent.insert(*ours), "`{}` is lent twice to `{}`", local.name, callee.name);
                }
                (Parameter::Resource(theirs), Argument::Resource(ours)) => {
                    let (theirs, ours) = (&callee.resources[*theirs], self.resource(*ours)?);
                    same_type(&ours.name, &theirs.ty, &ours.ty)?;
                    let allowed = ours.writable || !theirs.writable;
                    require!(allowed, "`{}` may write `{}`, which is not writable", callee.name, ours.name);
                }
                _ => require!(false, "argument {} to `{}` is of the wrong kind", position + 1, callee.name),
            }
        }
        Ok(callee.result.clone())
    }

    fn message(&self, message: &Message) -> Check {
        let placeholders = message.pieces.iter().filter(|piece| matches!(piece, Piece::Value(_))).count();
        same_count("values in the message", placeholders, message.values.len())?;
        message.values.iter().try_for_each(|value| self.value(*value).map(drop))
    }
}

fn named_by(handle: &Type) -> Check<&WireType> {
    match handle {
        Type::Handle(resource) => Ok(resource),
        other => Err(Flaw::new(format!("a `{other}` is not a handle"))),
    }
}

fn convert(from: &Type, to: &Type) -> Check<Type> {
    let fits = match (from, to) {
        (Type::Enum(_), other) | (other, Type::Enum(_)) => *other == Type::I32,
        (Type::Handle(_) | Type::Sampler, other) => *other == Type::U32,
        _ => from.components().zip(to.components()).is_some_and(|(from, to)| from.1 == to.1 && to.0 != Scalar::Bool),
    };
    require!(fits, "a `{from}` does not convert to a `{to}`");
    Ok(to.clone())
}

fn bitcast(from: &Type, to: &Type) -> Check<Type> {
    let width = |ty: &Type| {
        ty.components().filter(|(scalar, _)| *scalar != Scalar::Bool).map(|(scalar, count)| (scalar.size(), count))
    };
    require!(width(from).is_some() && width(from) == width(to), "the bits of a `{from}` do not make a `{to}`");
    Ok(to.clone())
}
