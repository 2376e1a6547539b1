use crate::types::Scalar;
use crate::value::{Number, Plain};

/// A float literal, rounded once to its type.
pub(super) fn float_value(scalar: Scalar, digits: &str) -> f64 {
    match scalar {
        Scalar::F32 => digits.parse::<f32>().unwrap_or(f32::NAN).into(),
        Scalar::F16 => half::f16::from_f64(float_value(Scalar::F64, digits)).into(),
        _ => digits.parse().unwrap_or(f64::NAN),
    }
}

pub(super) fn float(scalar: Scalar, digits: &str) -> Plain {
    Plain::from_numbers(scalar.into(), [Number::Float(float_value(scalar, digits))])
}

pub(super) fn integer(scalar: Scalar, number: i128) -> Plain {
    Plain::from_numbers(scalar.into(), [Number::Integer(number)])
}
