//! Division and bit counting for integers of every width.

use weft_graph::ir::Builtin;
use weft_graph::types::Scalar;

use super::arithmetic::Form;
use super::{from_bits, held_as, integer, operand, to_bits};

pub(super) fn division(builtin: Builtin, scalar: Scalar) -> Form {
    let [zero, one] = [0, 1].map(|number| integer(scalar, number));
    let mut unsafe_divisor = format!("b == {zero}");
    if scalar.is_signed_integer() {
        let least = integer(scalar, held_as(scalar).integer_range().map_or(0, |range| *range.start()));
        unsafe_divisor = format!("({unsafe_divisor}) | ((a == {least}) & (b == -{one}))");
    }
    // Signed `%` is wrong on some drivers.
    let remainder = "let remainder = a - quotient * divisor;\n";
    let is_negative = format!("remainder < {zero}");
    let (steps, result) = match (builtin, scalar.is_signed_integer()) {
        (Builtin::DivEuclid, true) => {
            (remainder, format!("quotient - select({zero}, select({one}, -{one}, (b < {zero})), {is_negative})"))
        }
        (Builtin::RemEuclid, true) => (remainder, format!("remainder + select({zero}, abs(b), {is_negative})")),
        (Builtin::Div | Builtin::DivEuclid, _) => ("", format!("select(quotient, {zero}, b == {zero})")),
        _ => (remainder, "remainder".to_owned()),
    };
    let guarded = if builtin == Builtin::DivEuclid { format!("select({result}, {zero}, b == {zero})") } else { result };
    Form::Helper(format!(
        "let divisor = select(b, {one}, {unsafe_divisor});\nlet quotient = a / divisor;\n{steps}return {guarded};"
    ))
}

/// A count from WGSL's `function`, which takes only 32 bits. `narrow` has the scalar's `bits`, and
/// `wide` their `low` and `high` halves.
fn counted(scalar: Scalar, function: &'static str, narrow: String, wide: &str) -> Form {
    let held = held_as(scalar);
    match scalar.size() {
        4 => Form::Call(function),
        8 => Form::Helper(format!("{}return {held}({wide});", halves(scalar))),
        _ => Form::Helper(format!("let bits = {};\nreturn {held}({narrow});", to_bits(scalar, "a"))),
    }
}

fn halves(scalar: Scalar) -> String {
    let bits = operand(&to_bits(scalar, "a"));
    format!("let low = u32({bits});\nlet high = u32({bits} >> 32u);\n")
}

fn unused_bits(scalar: Scalar) -> u32 {
    32u32.saturating_sub(8 * scalar.size())
}

pub(super) fn count_ones(scalar: Scalar) -> Form {
    counted(scalar, "countOneBits", "countOneBits(bits)".to_owned(), "countOneBits(low) + countOneBits(high)")
}

pub(super) fn leading_zeros(scalar: Scalar) -> Form {
    let wide = "select(countLeadingZeros(high), 32u + countLeadingZeros(low), high == 0u)";
    counted(scalar, "countLeadingZeros", format!("countLeadingZeros(bits) - {}u", unused_bits(scalar)), wide)
}

pub(super) fn trailing_zeros(scalar: Scalar) -> Form {
    let wide = "select(countTrailingZeros(low), 32u + countTrailingZeros(high), low == 0u)";
    counted(scalar, "countTrailingZeros", format!("min(countTrailingZeros(bits), {}u)", 8 * scalar.size()), wide)
}

pub(super) fn reverse_bits(scalar: Scalar) -> Form {
    let narrow = from_bits(scalar, &format!("reverseBits(bits) >> {}u", unused_bits(scalar)));
    counted(scalar, "reverseBits", narrow, "(u64(reverseBits(low)) << 32u) | u64(reverseBits(high))")
}
