//! The one definition of arithmetic, on raw bits.
//!
//! A scalar is a `u64` that holds its bytes as memory does, with zeros above them. A `bool` is 0 or 1.
//! Each operation also has a form for whole rows of scalars, which is how the interpreter runs it.

use half::f16;

use crate::ir::{Builtin, Update};
use crate::types::Scalar;

/// Fills a row from the rows of three operands. No scalar may have more than 32 bits.
pub(super) type Rows = fn(&mut [u32], &[u32], &[u32], &[u32]);

/// It ignores the operands that it does not take.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub once: fn(u64, u64, u64) -> u64,
    pub rows: Rows,
}

/// A built-in on scalars. `scalar` is the type of the operands, bar a condition or a shift count.
///
/// It is `None` for an integer division by zero, and if the built-in does not take such scalars.
pub fn builtin(builtin: Builtin, scalar: Scalar, operands: &[u64]) -> Option<u64> {
    let [a, b, c] = [0, 1, 2].map(|position| operands.get(position).copied().unwrap_or(0));
    let operation = operation(builtin, scalar).filter(|_| b != 0 || !divides(builtin, scalar))?;
    Some((operation.once)(a, b, c))
}

/// Rust's `as`.
pub fn convert(from: Scalar, to: Scalar, bits: u64) -> u64 {
    (conversion(from, to).once)(bits, 0, 0)
}

/// The scalar at the start of `bytes`.
pub fn read(scalar: Scalar, bytes: &[u8]) -> u64 {
    let size = scalar.size() as usize;
    let mut wide = [0; 8];
    wide[..size].copy_from_slice(&bytes[..size]);
    let bits = u64::from_le_bytes(wide);
    if scalar == Scalar::Bool { u64::from(bits != 0) } else { bits }
}

/// Puts a scalar at the start of `bytes`.
pub fn write(scalar: Scalar, bits: u64, bytes: &mut [u8]) {
    let size = scalar.size() as usize;
    bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
}

/// Whether it faults when its second operand is zero.
pub fn divides(builtin: Builtin, scalar: Scalar) -> bool {
    scalar.is_integer() && matches!(builtin, Builtin::Div | Builtin::Rem | Builtin::DivEuclid | Builtin::RemEuclid)
}

trait Bits: Copy {
    fn of(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! bits {
    ($($ty:ty: |$bits:ident| $of:expr, |$value:ident| $back:expr;)*) => {$(
        impl Bits for $ty {
            #[inline(always)]
            fn of($bits: u64) -> Self { $of }
            #[inline(always)]
            fn bits(self) -> u64 { let $value = self; $back as u64 }
        }
    )*};
}

/// An `f16`, computed as an `f32`.
#[derive(Clone, Copy)]
struct Half(f32);

bits! {
    bool: |bits| bits != 0, |value| value;
    i8: |bits| bits as i8, |value| value as u8;
    u8: |bits| bits as u8, |value| value;
    i16: |bits| bits as i16, |value| value as u16;
    u16: |bits| bits as u16, |value| value;
    i32: |bits| bits as i32, |value| value as u32;
    u32: |bits| bits as u32, |value| value;
    i64: |bits| bits as i64, |value| value;
    u64: |bits| bits, |value| value;
    Half: |bits| Half(f16::from_bits(bits as u16).to_f32()), |value| f16::from_f32(value.0).to_bits();
    f32: |bits| f32::from_bits(bits as u32), |value| value.to_bits();
    f64: |bits| f64::from_bits(bits), |value| value.to_bits();
}

/// An [`Operation`] from an expression over scalars.
macro_rules! rows {
    (|$a:ident: $A:ty $(, $b:ident: $B:ty $(, $c:ident: $C:ty)?)?| $result:expr) => {{
        #[inline(always)]
        fn once(a: u64, _b: u64, _c: u64) -> u64 {
            let $a = <$A>::of(a);
            $(let $b = <$B>::of(_b); $(let $c = <$C>::of(_c);)?)?
            Bits::bits($result)
        }
        fn rows(out: &mut [u32], a: &[u32], b: &[u32], c: &[u32]) {
            let (a, b, c) = (&a[..out.len()], &b[..out.len()], &c[..out.len()]);
            for lane in 0..out.len() {
                out[lane] = once(a[lane].into(), b[lane].into(), c[lane].into()) as u32;
            }
        }
        Operation { once, rows }
    }};
}

macro_rules! integer {
    ($T:ty, $builtin:expr) => {
        Some(match $builtin {
            Builtin::Neg => rows!(|a: $T| a.wrapping_neg()),
            Builtin::Not => rows!(|a: $T| !a),
            Builtin::Add => rows!(|a: $T, b: $T| a.wrapping_add(b)),
            Builtin::Sub => rows!(|a: $T, b: $T| a.wrapping_sub(b)),
            Builtin::Mul => rows!(|a: $T, b: $T| a.wrapping_mul(b)),
            Builtin::Div => rows!(|a: $T, b: $T| if b == 0 { 0 } else { a.wrapping_div(b) }),
            Builtin::Rem => rows!(|a: $T, b: $T| if b == 0 { 0 } else { a.wrapping_rem(b) }),
            Builtin::DivEuclid => rows!(|a: $T, b: $T| if b == 0 { 0 } else { a.wrapping_div_euclid(b) }),
            Builtin::RemEuclid => rows!(|a: $T, b: $T| if b == 0 { 0 } else { a.wrapping_rem_euclid(b) }),
            Builtin::Shl => rows!(|a: $T, b: u32| a.wrapping_shl(b)),
            Builtin::Shr => rows!(|a: $T, b: u32| a.wrapping_shr(b)),
            Builtin::Lt => rows!(|a: $T, b: $T| a < b),
            Builtin::Le => rows!(|a: $T, b: $T| a <= b),
            Builtin::Gt => rows!(|a: $T, b: $T| a > b),
            Builtin::Ge => rows!(|a: $T, b: $T| a >= b),
            Builtin::Min => rows!(|a: $T, b: $T| a.min(b)),
            Builtin::Max => rows!(|a: $T, b: $T| a.max(b)),
            Builtin::Abs => rows!(|a: $T| a.abs_diff(0)),
            Builtin::CountOnes => rows!(|a: $T| a.count_ones()),
            Builtin::LeadingZeros => rows!(|a: $T| a.leading_zeros()),
            Builtin::TrailingZeros => rows!(|a: $T| a.trailing_zeros()),
            Builtin::ReverseBits => rows!(|a: $T| a.reverse_bits()),
            _ => return None,
        })
    };
}

/// `$get` unwraps a `$T` to a Rust float, and `$make` wraps one.
macro_rules! float {
    ($T:ty, $get:expr, $make:expr, $builtin:expr $(, $variant:ident $method:ident)*) => {
        Some(match $builtin {
            Builtin::Neg => rows!(|a: $T| $make(-$get(a))),
            Builtin::Add => rows!(|a: $T, b: $T| $make($get(a) + $get(b))),
            Builtin::Sub => rows!(|a: $T, b: $T| $make($get(a) - $get(b))),
            Builtin::Mul => rows!(|a: $T, b: $T| $make($get(a) * $get(b))),
            Builtin::Div => rows!(|a: $T, b: $T| $make($get(a) / $get(b))),
            Builtin::Rem => rows!(|a: $T, b: $T| $make($get(a) % $get(b))),
            Builtin::Eq => rows!(|a: $T, b: $T| $get(a) == $get(b)),
            Builtin::Ne => rows!(|a: $T, b: $T| $get(a) != $get(b)),
            Builtin::Lt => rows!(|a: $T, b: $T| $get(a) < $get(b)),
            Builtin::Le => rows!(|a: $T, b: $T| $get(a) <= $get(b)),
            Builtin::Gt => rows!(|a: $T, b: $T| $get(a) > $get(b)),
            Builtin::Ge => rows!(|a: $T, b: $T| $get(a) >= $get(b)),
            Builtin::Min => rows!(|a: $T, b: $T| $make($get(a).min($get(b)))),
            Builtin::Max => rows!(|a: $T, b: $T| $make($get(a).max($get(b)))),
            Builtin::Abs => rows!(|a: $T| $make($get(a).abs())),
            Builtin::Floor => rows!(|a: $T| $make($get(a).floor())),
            Builtin::Ceil => rows!(|a: $T| $make($get(a).ceil())),
            Builtin::Trunc => rows!(|a: $T| $make($get(a).trunc())),
            Builtin::Round => rows!(|a: $T| $make($get(a).round())),
            Builtin::RoundTiesEven => rows!(|a: $T| $make($get(a).round_ties_even())),
            Builtin::Sqrt => rows!(|a: $T| $make($get(a).sqrt())),
            Builtin::InverseSqrt => rows!(|a: $T| $make($get(a).sqrt().recip())),
            Builtin::MulAdd => rows!(|a: $T, b: $T, c: $T| $make($get(a).mul_add($get(b), $get(c)))),
            Builtin::CopySign => rows!(|a: $T, b: $T| $make($get(a).copysign($get(b)))),
            Builtin::IsNan => rows!(|a: $T| $get(a).is_nan()),
            Builtin::IsInfinite => rows!(|a: $T| $get(a).is_infinite()),
            Builtin::Pow => rows!(|a: $T, b: $T| $make($get(a).powf($get(b)))),
            Builtin::Atan2 => rows!(|a: $T, b: $T| $make($get(a).atan2($get(b)))),
            $(Builtin::$variant => rows!(|a: $T| $make($get(a).$method())),)*
            _ => return None,
        })
    };
}

macro_rules! short_float {
    ($T:ty, $get:expr, $make:expr, $builtin:expr) => {
        float!($T, $get, $make, $builtin, Exp exp, Exp2 exp2, Ln ln, Log2 log2, Sin sin, Cos cos, Tan tan, Asin asin,
            Acos acos, Atan atan, Sinh sinh, Cosh cosh, Tanh tanh, Asinh asinh, Acosh acosh, Atanh atanh)
    };
}

#[inline(always)]
fn widen(half: Half) -> f32 {
    half.0
}

/// An integer division by zero yields zero here.
pub(super) fn operation(builtin: Builtin, scalar: Scalar) -> Option<Operation> {
    use std::convert::identity;
    if !builtin.domain().contains(scalar) {
        return None;
    }
    match (builtin, scalar) {
        (Builtin::Select, _) => Some(rows!(|condition: bool, a: u64, b: u64| if condition { a } else { b })),
        (_, Scalar::F16) => short_float!(Half, widen, Half, builtin),
        (_, Scalar::F32) => short_float!(f32, identity, identity, builtin),
        (_, Scalar::F64) => float!(f64, identity, identity, builtin),
        (Builtin::And, _) => Some(rows!(|a: u64, b: u64| a & b)),
        (Builtin::Or, _) => Some(rows!(|a: u64, b: u64| a | b)),
        (Builtin::Xor, _) => Some(rows!(|a: u64, b: u64| a ^ b)),
        (Builtin::Eq, _) => Some(rows!(|a: u64, b: u64| a == b)),
        (Builtin::Ne, _) => Some(rows!(|a: u64, b: u64| a != b)),
        (Builtin::Not, Scalar::Bool) => Some(rows!(|a: u64| a ^ 1)),
        (_, Scalar::Bool) => None,
        (_, Scalar::I8) => integer!(i8, builtin),
        (_, Scalar::U8) => integer!(u8, builtin),
        (_, Scalar::I16) => integer!(i16, builtin),
        (_, Scalar::U16) => integer!(u16, builtin),
        (_, Scalar::I32) => integer!(i32, builtin),
        (_, Scalar::U32) => integer!(u32, builtin),
        (_, Scalar::I64) => integer!(i64, builtin),
        (_, Scalar::U64) => integer!(u64, builtin),
    }
}

/// The new scalar from the old one, the operand and what is expected.
pub(super) fn update(update: Update, scalar: Scalar) -> Operation {
    match update.builtin().and_then(|builtin| operation(builtin, scalar)) {
        Some(operation) => operation,
        None if update == Update::Exchange => rows!(|_old: u64, new: u64| new),
        None => rows!(|old: u64, new: u64, expected: u64| if old == expected { new } else { old }),
    }
}

macro_rules! convert {
    ($T:ty, $get:expr, $to:expr) => {
        match $to {
            Scalar::Bool => rows!(|a: $T| $get(a) as f64 != 0.0),
            Scalar::I8 => rows!(|a: $T| $get(a) as i8),
            Scalar::U8 => rows!(|a: $T| $get(a) as u8),
            Scalar::I16 => rows!(|a: $T| $get(a) as i16),
            Scalar::U16 => rows!(|a: $T| $get(a) as u16),
            Scalar::I32 => rows!(|a: $T| $get(a) as i32),
            Scalar::U32 => rows!(|a: $T| $get(a) as u32),
            Scalar::I64 => rows!(|a: $T| $get(a) as i64),
            Scalar::U64 => rows!(|a: $T| $get(a) as u64),
            Scalar::F16 => rows!(|a: $T| f16::from_f64($get(a) as f64).to_bits()),
            Scalar::F32 => rows!(|a: $T| $get(a) as f32),
            Scalar::F64 => rows!(|a: $T| $get(a) as f64),
        }
    };
}

pub(super) fn conversion(from: Scalar, to: Scalar) -> Operation {
    use std::convert::identity;
    match from {
        Scalar::I8 => convert!(i8, identity, to),
        Scalar::I16 => convert!(i16, identity, to),
        Scalar::I32 => convert!(i32, identity, to),
        Scalar::I64 => convert!(i64, identity, to),
        Scalar::Bool | Scalar::U8 | Scalar::U16 | Scalar::U32 => convert!(u32, identity, to),
        Scalar::U64 => convert!(u64, identity, to),
        Scalar::F16 => convert!(Half, widen, to),
        Scalar::F32 => convert!(f32, identity, to),
        Scalar::F64 => convert!(f64, identity, to),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_builtin_on_components_is_defined_for_its_domain() {
        use Builtin::{All, Any, Dot, MatMul};
        for &one in Builtin::ALL.iter().filter(|one| ![Dot, Any, All, MatMul].contains(one)) {
            for scalar in Scalar::ALL {
                assert_eq!(operation(one, scalar).is_some(), one.domain().contains(scalar), "{one:?} on {scalar}");
            }
        }
    }

    #[test]
    fn integers_wrap_within_their_width() {
        assert_eq!(builtin(Builtin::Add, Scalar::U8, &[200, 100]), Some(44));
        assert_eq!(builtin(Builtin::Div, Scalar::I8, &[0x80, 0xff]), Some(0x80));
        assert_eq!(builtin(Builtin::Abs, Scalar::I16, &[0x8000]), Some(0x8000));
        assert_eq!(builtin(Builtin::Shr, Scalar::I8, &[0x80, 9]), Some(0xc0));
        assert_eq!(builtin(Builtin::LeadingZeros, Scalar::U16, &[1]), Some(15));
        assert_eq!(builtin(Builtin::RemEuclid, Scalar::I32, &[(-7).bits(), 3]), Some(2));
        assert_eq!(builtin(Builtin::Rem, Scalar::I64, &[1, 0]), None);
    }

    #[test]
    fn casts_saturate_and_extend() {
        assert_eq!(convert(Scalar::F32, Scalar::I8, (-300.0f32).bits()), 0x80);
        assert_eq!(convert(Scalar::F32, Scalar::U32, f32::NAN.bits()), 0);
        assert_eq!(convert(Scalar::I8, Scalar::U64, 0xff), u64::MAX);
        assert_eq!(convert(Scalar::I32, Scalar::F16, 70_000), f16::INFINITY.to_bits().into());
    }
}
