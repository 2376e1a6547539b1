use weft_graph::types::{Scalar, Type};

/// A Rust type whose slices can be given to an input and read from an output: a number, or an array
/// of them such as `[f32; 3]` for a `Vec3`.
pub trait Element: bytemuck::Pod {
    /// The one kind of number that it is made of.
    const SCALAR: Scalar;
}

impl<T: Element, const N: usize> Element for [T; N]
where
    [T; N]: bytemuck::Pod,
{
    const SCALAR: Scalar = T::SCALAR;
}

macro_rules! elements {
    ($($rust:ty => $scalar:ident),*) => {$(
        impl Element for $rust {
            const SCALAR: Scalar = Scalar::$scalar;
        }
    )*};
}

elements!(i8 => I8, u8 => U8, i16 => I16, u16 => U16, i32 => I32, u32 => U32, i64 => I64, u64 => U64);
elements!(half::f16 => F16, f32 => F32, f64 => F64);

/// Whether a whole number of `T` make up this type. A `u8` stands for a `bool`.
pub(crate) fn is_made_of<T: Element>(ty: &Type) -> bool {
    let is_ours = |scalar: Scalar| scalar == T::SCALAR || (scalar, T::SCALAR) == (Scalar::Bool, Scalar::U8);
    !ty.contains(&|part| part.stored_as().is_some_and(|scalar| !is_ours(scalar)))
        && (ty.size() as usize).checked_rem(size_of::<T>()) == Some(0)
}
