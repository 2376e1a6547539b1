use serde::{Deserialize, Serialize};

use crate::types::{Scalar, Type};

/// The scalars that a built-in takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Any,
    Bool,
    /// Integers and `bool`.
    Bits,
    Integer,
    Number,
    Float,
    /// `f16` and `f32`: devices have no transcendentals for `f64`.
    ShortFloat,
}

impl Domain {
    pub fn contains(self, scalar: Scalar) -> bool {
        match self {
            Self::Any => true,
            Self::Bool => scalar == Scalar::Bool,
            Self::Bits => !scalar.is_float(),
            Self::Integer => scalar.is_integer(),
            Self::Number => scalar != Scalar::Bool,
            Self::Float => scalar.is_float(),
            Self::ShortFloat => matches!(scalar, Scalar::F16 | Scalar::F32),
        }
    }
}

macro_rules! builtins {
    ($($(#[doc = $doc:literal])* $variant:ident $name:literal $arity:literal $domain:ident;)*) => {
        /// An operation without effects, bar the fault of an integer division by zero.
        ///
        /// Unless it says otherwise, it takes scalars or vectors of one type, works component by
        /// component, and means what Rust's operator or method of that name does. Integers wrap.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Builtin { $($(#[doc = $doc])* $variant),* }

        impl Builtin {
            pub const ALL: &[Builtin] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn arity(self) -> usize {
                match self { $(Self::$variant => $arity),* }
            }

            pub fn domain(self) -> Domain {
                match self { $(Self::$variant => Domain::$domain),* }
            }
        }
    };
}

builtins! {
    Neg "neg" 1 Number;
    Not "not" 1 Bits;
    Add "add" 2 Number;
    Sub "sub" 2 Number;
    Mul "mul" 2 Number;
    Div "div" 2 Number;
    Rem "rem" 2 Number;
    And "and" 2 Bits;
    Or "or" 2 Bits;
    Xor "xor" 2 Bits;
    /// The count has `u32` components, and is masked to the width of the first operand's.
    Shl "shl" 2 Integer;
    /// The count is as for `Shl`.
    Shr "shr" 2 Integer;
    /// Comparisons yield a `bool` for each component.
    Eq "eq" 2 Any;
    Ne "ne" 2 Any;
    Lt "lt" 2 Number;
    Le "le" 2 Number;
    Gt "gt" 2 Number;
    Ge "ge" 2 Number;
    /// A condition with one `bool` or one for each component, then what true and false yield.
    Select "select" 3 Any;
    Min "min" 2 Number;
    Max "max" 2 Number;
    Abs "abs" 1 Number;
    DivEuclid "div_euclid" 2 Integer;
    RemEuclid "rem_euclid" 2 Integer;
    /// The three counts yield the operand's type.
    CountOnes "count_ones" 1 Integer;
    LeadingZeros "leading_zeros" 1 Integer;
    TrailingZeros "trailing_zeros" 1 Integer;
    ReverseBits "reverse_bits" 1 Integer;
    Floor "floor" 1 Float;
    Ceil "ceil" 1 Float;
    Trunc "trunc" 1 Float;
    /// Halves go away from zero.
    Round "round" 1 Float;
    RoundTiesEven "round_ties_even" 1 Float;
    Sqrt "sqrt" 1 Float;
    InverseSqrt "inverse_sqrt" 1 Float;
    /// It may round once or twice.
    MulAdd "mul_add" 3 Float;
    CopySign "copysign" 2 Float;
    /// Yields a `bool` for each component.
    IsNan "is_nan" 1 Float;
    /// Yields a `bool` for each component.
    IsInfinite "is_infinite" 1 Float;
    Exp "exp" 1 ShortFloat;
    Exp2 "exp2" 1 ShortFloat;
    Ln "ln" 1 ShortFloat;
    Log2 "log2" 1 ShortFloat;
    /// Unspecified unless the base is above zero.
    Pow "pow" 2 ShortFloat;
    Sin "sin" 1 ShortFloat;
    Cos "cos" 1 ShortFloat;
    Tan "tan" 1 ShortFloat;
    Asin "asin" 1 ShortFloat;
    Acos "acos" 1 ShortFloat;
    Atan "atan" 1 ShortFloat;
    Atan2 "atan2" 2 ShortFloat;
    Sinh "sinh" 1 ShortFloat;
    Cosh "cosh" 1 ShortFloat;
    Tanh "tanh" 1 ShortFloat;
    Asinh "asinh" 1 ShortFloat;
    Acosh "acosh" 1 ShortFloat;
    Atanh "atanh" 1 ShortFloat;
    /// Two vectors to a scalar.
    Dot "dot" 2 Number;
    /// A vector to a scalar.
    Any "any" 1 Bool;
    /// A vector to a scalar.
    All "all" 1 Bool;
    /// A matrix times a vector or a matrix.
    MatMul "mat_mul" 2 Float;
}

impl Builtin {
    pub fn from_name(name: &str) -> Option<Builtin> {
        Self::ALL.iter().copied().find(|builtin| builtin.name() == name)
    }

    /// The type that it yields, if it takes such operands.
    pub fn result(self, operands: &[&Type]) -> Option<Type> {
        if operands.len() != self.arity() {
            return None;
        }
        if let (Self::MatMul, [Type::Matrix(side), right]) = (self, operands) {
            return [Type::Matrix(*side), Type::Vector(Scalar::F32, *side)].into_iter().find(|ty| ty == *right);
        }
        let main = operands[usize::from(self == Self::Select)];
        let (scalar, count) = main.components().filter(|(scalar, _)| self.domain().contains(*scalar))?;
        let bools = Type::with_components(Scalar::Bool, count);
        let fits = match self {
            Self::MatMul => false,
            Self::Shl | Self::Shr => *operands[1] == Type::with_components(Scalar::U32, count),
            Self::Select => operands[2] == main && [&Type::BOOL, &bools].contains(&operands[0]),
            Self::Dot | Self::Any | Self::All if count == 1 => false,
            _ => operands.iter().all(|ty| *ty == main),
        };
        fits.then(|| match self {
            Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge | Self::IsNan | Self::IsInfinite => bools,
            Self::Dot | Self::Any | Self::All => Type::Scalar(scalar),
            _ => main.clone(),
        })
    }
}

/// An operation over the lanes of a subgroup.
///
/// A workgroup is divided into subgroups of consecutive lanes. Their size is a power of two, 1
/// included, that divides the number of lanes. Numbers are scalars or vectors of `i32`, `u32` or `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subgroup {
    Size,
    /// This lane's position in its subgroup.
    Lane,
    Add,
    Min,
    Max,
    InclusiveAdd,
    ExclusiveAdd,
    Any,
    All,
    /// A `UVec4` with a bit for each lane whose operand is true.
    Ballot,
    /// The first operand of the lane at the second operand's position, modulo the size.
    Shuffle,
}

impl Subgroup {
    pub const ALL: [Subgroup; 11] = {
        use Subgroup::*;
        [Size, Lane, Add, Min, Max, InclusiveAdd, ExclusiveAdd, Any, All, Ballot, Shuffle]
    };

    pub fn name(self) -> &'static str {
        ["size", "lane", "add", "min", "max", "inclusive_add", "exclusive_add", "any", "all", "ballot", "shuffle"]
            [self as usize]
    }

    /// The type that it yields, if it takes such operands.
    pub fn result(self, operands: &[&Type]) -> Option<Type> {
        let number = |ty: &Type| {
            matches!(ty.components(), Some((Scalar::I32 | Scalar::U32 | Scalar::F32, _))).then(|| ty.clone())
        };
        match (self, operands) {
            (Self::Size | Self::Lane, []) => Some(Type::I32),
            (Self::Add | Self::Min | Self::Max | Self::InclusiveAdd | Self::ExclusiveAdd, [ty]) => number(ty),
            (Self::Any | Self::All, [Type::Scalar(Scalar::Bool)]) => Some(Type::BOOL),
            (Self::Ballot, [Type::Scalar(Scalar::Bool)]) => Some(Type::Vector(Scalar::U32, 4)),
            (Self::Shuffle, [ty, Type::Scalar(Scalar::I32)]) => number(ty),
            _ => None,
        }
    }
}
