//! The constants that kernel code cannot spell for every type at once.

use std::f64::consts;

use crate::lang::ty::{Head, Ty};
use crate::types::{Sampler, Scalar, Type};
use crate::value::{Number, Plain};

/// These take their type from their use, as literals do.
pub(in crate::lang) const MATHEMATICAL: [(&str, f64); 19] = [
    ("PI", consts::PI),
    ("TAU", consts::TAU),
    ("E", consts::E),
    ("SQRT_2", consts::SQRT_2),
    ("LN_2", consts::LN_2),
    ("LN_10", consts::LN_10),
    ("LOG2_E", consts::LOG2_E),
    ("LOG2_10", consts::LOG2_10),
    ("LOG10_E", consts::LOG10_E),
    ("LOG10_2", consts::LOG10_2),
    ("FRAC_1_PI", consts::FRAC_1_PI),
    ("FRAC_2_PI", consts::FRAC_2_PI),
    ("FRAC_1_SQRT_2", consts::FRAC_1_SQRT_2),
    ("FRAC_2_SQRT_PI", consts::FRAC_2_SQRT_PI),
    ("FRAC_PI_2", consts::FRAC_PI_2),
    ("FRAC_PI_3", consts::FRAC_PI_3),
    ("FRAC_PI_4", consts::FRAC_PI_4),
    ("FRAC_PI_6", consts::FRAC_PI_6),
    ("FRAC_PI_8", consts::FRAC_PI_8),
];

/// `Sampler::LINEAR_CLAMP`, `u32::BITS`, or `MAX` and its like for a scalar or vector.
pub(in crate::lang) fn associated_constant(owner: &Ty, name: &str) -> Option<Plain> {
    if owner.head() == Some(Head::Sampler) {
        let sampler = Sampler::ALL.into_iter().find(|sampler| sampler.name() == name)?;
        return Some(Plain::from_numbers(Type::Sampler, [Number::Integer(sampler as i128)]));
    }
    let (scalar, count) = owner.components()?;
    let (largest, epsilon, least_normal) = match scalar {
        Scalar::F16 => (half::f16::MAX.into(), half::f16::EPSILON.into(), half::f16::MIN_POSITIVE.into()),
        Scalar::F32 => (f32::MAX.into(), f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        _ => (f64::MAX, f64::EPSILON, f64::MIN_POSITIVE),
    };
    let number = match (name, scalar.integer_range()) {
        ("BITS", Some(_)) if count == 1 => return Some((8 * scalar.size()).into()),
        ("MIN", Some(range)) => Number::Integer(*range.start()),
        ("MAX", Some(range)) => Number::Integer(*range.end()),
        _ if !scalar.is_float() => return None,
        ("MIN", _) => Number::Float(-largest),
        ("MAX", _) => Number::Float(largest),
        ("EPSILON", _) => Number::Float(epsilon),
        ("MIN_POSITIVE", _) => Number::Float(least_normal),
        ("INFINITY", _) => Number::Float(f64::INFINITY),
        ("NEG_INFINITY", _) => Number::Float(f64::NEG_INFINITY),
        ("NAN", _) => Number::Float(f64::NAN),
        _ => Number::Float(MATHEMATICAL.iter().find(|(known, _)| *known == name)?.1),
    };
    Some(Plain::from_numbers(Type::with_components(scalar, count), [number; 4]))
}
