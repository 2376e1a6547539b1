use super::{Array, Plain, Value};
use crate::types::{Type, WireType};

impl Type {
    /// What is inside `axes` levels of fixed arrays, and their lengths, outermost first.
    pub(crate) fn as_grid(&self, axes: u8) -> Option<(&Type, Vec<u32>)> {
        let (mut inner, mut shape) = (self, Vec::new());
        for _ in 0..axes {
            let Type::Array(item, count) = inner else { return None };
            shape.push(*count);
            inner = item;
        }
        Some((inner, shape))
    }
}

impl Value {
    /// A constant as a value of this type: itself, or the array that a `[T; N]` spells out, with one
    /// level of brackets for each axis.
    pub fn from_constant(constant: Plain, ty: &WireType) -> Option<Value> {
        match ty {
            WireType::Plain(ty) => (constant.ty() == ty).then_some(Value::Plain(constant)),
            WireType::Array { element, axes } => {
                let (_, shape) = constant.ty().as_grid(*axes).filter(|(item, _)| *item == element)?;
                Some(Value::Array(Array { element: element.clone(), shape, bytes: constant.bytes().to_vec() }))
            }
            _ => None,
        }
    }
}
