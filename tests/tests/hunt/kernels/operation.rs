//! Operators and built-in methods. In a template, `$` is an operand and `#` is the type.

use weft_graph::types::{Scalar, Type};

use super::generator::{Generator, list};

#[rustfmt::skip]
const INTEGER: &[&str] = &[
    "($ + $)", "($ - $)", "($ * $)", "($ & $)", "($ | $)", "($ ^ $)", "(!$)", "$.min($)", "$.max($)", "($ + $ * $)",
    "($ / ($ | #::ONE))", "($ % ($ | #::ONE))", "$.div_euclid($ | #::ONE)", "$.rem_euclid($ | #::ONE)",
    "$.saturating_add($)", "$.saturating_sub($)", "$.reverse_bits()", "$.wrapping_neg()", "($ * #::ONE + #::ZERO)",
];
const SIGNED: &[&str] = &["(-$)", "$.abs()", "$.signum()", "($ / #::NEG_ONE)", "($ % #::NEG_ONE)"];
#[rustfmt::skip]
const ONE_INTEGER: &[&str] = &[
    "($ / 3)", "($ % 4)", "($ >> 2)", "$.pow(3)", "$.rotate_left(5)", "$.swap_bytes()", "$.saturating_mul($)",
    "$.checked_add($).unwrap_or(7)", "$.checked_div($).unwrap_or(1)", "($.count_ones() as #)",
    "($.leading_zeros() as #)", "($.trailing_zeros() as #)", "($.abs_diff($) as #)", "total([$, $])",
];
/// These keep a tame float tame.
#[rustfmt::skip]
const FLOAT: &[&str] = &[
    "(-$)", "$.abs()", "$.min($)", "$.max($)", "$.floor()", "$.ceil()", "$.trunc()", "$.round()", "$.round_ties_even()",
    "$.fract()", "$.saturate()", "$.copysign($ + 0.125)", "($ + 0.125).signum()", "($ % 4.0)", "$.rem_euclid(#::splat(2.0))",
];
/// These are exact even in an `f16`.
const SUMS: &[&str] = &["$ + $", "$ - $", "$ * 0.5", "$ / 4.0", "2.0 * $ - $"];
const PRODUCTS: &[&str] = &["$ * $", "$ * $ + $", "$.mul_add($, $)", "$.powi(2)", "$.lerp($, 0.75)"];
/// Good to about 1e-3 on any device, for a tame operand.
#[rustfmt::skip]
const INEXACT: &[&str] = &[
    "$ / ($.abs() + 0.5)", "$.abs().sqrt()", "1.0 / ($.abs() + 1.0).sqrt()", "($ / 32.0).sin()", "($ / 32.0).cos()",
    "($ / 64.0).tan()", "($ / 16.0).exp()", "($ / 16.0).exp2()", "($.abs() + 0.25).ln()", "($.abs() + 0.25).log2()",
    "($.abs() + 0.25).powf($ / 32.0)", "($ / 65.0).asin()", "($ / 65.0).acos()", "$.atan()", "($ + 0.125).atan2($ + 0.125)",
    "$.tanh()", "($ / 16.0).sinh()", "($ / 16.0).cosh()", "$.asinh()", "($.abs() + 1.25).acosh()", "($ / 65.0).atanh()",
    "$.cbrt()", "$.hypot($)", "vec3($, $, 1.0).normalize().x", "vec2($, $).length()", "$.smoothstep(-9.0, 9.0)",
];

impl Generator {
    pub fn operation(&mut self, ty: &Type, depth: u32) -> String {
        match (ty, ty.components()) {
            (_, Some((Scalar::Bool, count))) => self.test(count, depth),
            (_, Some((scalar, count))) if self.one_in(4) => self.mixed(scalar, count, depth),
            (_, Some((scalar, _))) if scalar.is_float() => self.float(ty, scalar, depth),
            (_, Some((scalar, count))) => self.integer(ty, scalar, count, depth),
            (Type::Matrix(side), _) => {
                let matrix = self.apply(&["$ * $", "$ + $", "$ - $", "(-$).transpose()", "$ * 2.0"], ty, depth);
                let columns = list(0..*side, |column| format!("tame(m[{column}])"));
                format!("({{ let m = {matrix}; {ty}::from_cols({columns}) }})")
            }
            (Type::Struct(declared), _) => {
                self.expression(ty, depth) + &self.fill(".with($)", &declared.fields[0].ty, depth)
            }
            _ => self.expression(ty, depth),
        }
    }

    pub fn inexact(&mut self) -> String {
        self.apply(INEXACT, &Type::F32, 1)
    }

    fn apply(&mut self, templates: &[&str], ty: &Type, depth: u32) -> String {
        let template = self.pick(templates).replace('#', &ty.to_string());
        self.fill(&template, ty, depth)
    }

    fn integer(&mut self, ty: &Type, scalar: Scalar, count: u8, depth: u32) -> String {
        match self.random.u8(..10) {
            0 if self.risky && self.one_in(3) => self.apply(&["($ / $)", "($ % $)"], ty, depth),
            0 => self.apply(&["($ << ", "($ >> "], ty, depth) + &self.fill("$)", &Type::U32, depth),
            1 if scalar.is_signed_integer() => self.apply(SIGNED, ty, depth),
            2 | 3 if count == 1 => self.apply(ONE_INTEGER, ty, depth),
            _ => self.apply(INTEGER, ty, depth),
        }
    }

    fn float(&mut self, ty: &Type, scalar: Scalar, depth: u32) -> String {
        match self.random.u8(..3) {
            0 => self.apply(FLOAT, ty, depth),
            1 if scalar != Scalar::F16 => format!("tame({})", self.apply(PRODUCTS, ty, depth)),
            _ => format!("tame({})", self.apply(SUMS, ty, depth)),
        }
    }

    /// An operation whose operands are of another type.
    fn mixed(&mut self, scalar: Scalar, count: u8, depth: u32) -> String {
        let (ty, other) = (Type::with_components(scalar, count), Type::Vector(scalar, self.random.u8(2..=4)));
        let text = match self.random.u8(..4) {
            0 | 1 if count == 1 => return self.cast(scalar, depth),
            _ if count == 1 && scalar == Scalar::F16 => self.fill("$.max_element()", &other, depth),
            _ if count == 1 => self.apply(&["$.dot($)", "$.element_sum()", "$.min_element()"], &other, depth),
            0 => {
                let mask = self.expression(&Type::Vector(Scalar::Bool, count), depth);
                format!("{ty}::select({mask}, {})", self.fill("$, $", &ty, depth))
            }
            1 if scalar == Scalar::F32 => self.fill("$ * ", &Type::Matrix(count), depth) + &self.expression(&ty, depth),
            2 if scalar.is_integer() => {
                let from = Type::Vector(self.scalar(|from| from != Scalar::Bool), count);
                format!("{}.as_{}()", self.expression(&from, depth), ty.to_string().to_lowercase())
            }
            _ => {
                let axes: String = (0..count)
                    .map(|_| ['x', 'y', 'z', 'w'][self.random.usize(..other.part_count() as usize)])
                    .collect();
                format!("{}.{axes}()", self.expression(&other, depth))
            }
        };
        if scalar.is_float() { format!("tame({text})") } else { text }
    }

    fn cast(&mut self, to: Scalar, depth: u32) -> String {
        let from = self.scalar(|from| from != Scalar::Bool || to.is_integer());
        let operand: &[&str] = match (from, to.is_float()) {
            (Scalar::F32, false) => &["$", "($ * 134217728.0)", "($ * 16.0)", "f32::INFINITY.copysign($ + 0.125)"],
            (_, true) if from.is_integer() => &["($ % 64)"],
            _ => &["$"],
        };
        format!("({} as {to})", self.apply(operand, &from.into(), depth))
    }

    fn test(&mut self, count: u8, depth: u32) -> String {
        let own = Type::with_components(Scalar::Bool, count);
        let numbers = Type::with_components(self.scalar(|one| one != Scalar::Bool), count);
        match (count, self.random.u8(..8)) {
            (1, 0 | 1) => self.apply(&["($ && $)", "($ || $)"], &own, depth),
            (1, 2) => {
                let vector = Type::Vector(Scalar::Bool, self.random.u8(2..=4));
                self.apply(&["$.any()", "$.all()"], &vector, depth)
            }
            (1, 3) => {
                let any = self.ty(1);
                self.apply(&["($ == $)", "($ != $)"], &any, depth.min(1))
            }
            (_, 4) => self.apply(&["(!$)", "($ & $)", "($ | $)", "($ ^ $)"], &own, depth),
            (1, _) => self.apply(&["($ < $)", "($ <= $)", "($ > $)", "($ >= $)", "($ == $)"], &numbers, depth),
            _ => self.apply(&["$.cmplt($)", "$.cmpge($)", "$.cmpeq($)", "$.cmpne($)"], &numbers, depth),
        }
    }
}
