//! What a random program is written with: its types, and what is in scope.
//!
//! Every float in a variable is *tame*: a multiple of 1/4 from -64 to 64. Sums and products of a few
//! of those are exact in any order, so all devices must agree on them, and on what depends on them.

use std::sync::Arc;

use fastrand::Rng;
use weft_graph::types::{EnumType, Field, Scalar, StructType, Type};
use weft_graph::value::Number;

pub struct Generator {
    pub random: Rng,
    /// The finished items.
    pub text: String,
    pub scalars: Vec<Scalar>,
    /// Structs and enums.
    pub declared: Vec<Type>,
    pub functions: Vec<Function>,
    /// Whether indices and divisors may go unguarded.
    pub risky: bool,
    pub scope: Scope,
    names: u32,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub has_scene: bool,
    /// The labels of the serial loops around the code.
    pub loops: Vec<String>,
    pub result: Option<Type>,
    /// How many more calls the function or task may make.
    pub calls: u32,
    /// The functions from this one on are in the same cycle of calls.
    pub cycle: Option<usize>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub access: Access,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// An array with this many axes, which is not empty.
    Array(u8),
    Heap,
    Texture,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// Its first parameter is then the depth that is left.
    pub recursive: bool,
    pub takes_scene: bool,
    pub lent: Option<Type>,
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        use Scalar::*;
        let mut random = Rng::with_seed(seed);
        let mut scalars = vec![Bool, I32, I32, I32, U32, F32, F32];
        scalars.extend([I8, U8, I16, U16].into_iter().filter(|_| random.bool()));
        scalars.extend([I64, U64, F64, F16].into_iter().filter(|_| random.u8(..12) == 0));
        let (risky, (text, declared, functions, scope, names)) = (random.u8(..10) == 0, Default::default());
        Self { random, text, scalars, declared, functions, risky, scope, names }
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())].clone()
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn declare(&mut self, name: &str, ty: &Type, access: Access) {
        self.scope.variables.push(Variable { name: name.to_owned(), ty: ty.clone(), access });
    }

    /// What `write` declares is forgotten after it.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let written = write(self);
        self.scope = Scope { calls: self.scope.calls, ..outer };
        written
    }

    pub fn scalar(&mut self, wanted: impl Fn(Scalar) -> bool) -> Scalar {
        let fitting: Vec<_> = self.scalars.iter().copied().filter(|one| wanted(*one)).collect();
        self.pick(&fitting)
    }

    /// Software drivers take seconds to compile code that moves large values about.
    pub fn ty(&mut self, depth: u32) -> Type {
        let most = if self.one_in(8) { 16 } else { 6 };
        std::iter::repeat_with(|| self.any_type(depth)).find(|ty| ty.scalars().len() <= most).unwrap()
    }

    fn any_type(&mut self, depth: u32) -> Type {
        match self.random.u8(..if depth == 0 { 10 } else { 17 }) {
            0..7 => Type::Scalar(self.scalar(|_| true)),
            7..10 => Type::Vector(self.scalar(|_| true), self.random.u8(2..=4)),
            10 => Type::Matrix(self.pick(&[2, 2, 3, 4])),
            11 | 12 => Type::Array(self.ty(depth - 1).into(), self.random.u32(1..=4)),
            13 => Type::Tuple((0..2).map(|_| self.ty(depth - 1)).collect()),
            14 => Type::Option(self.ty(depth - 1).into()),
            _ => self.random.choice(&self.declared).cloned().unwrap_or(Type::I32),
        }
    }

    pub fn declare_types(&mut self) {
        let variants = [("Off", 0), ("Low", 3), ("High", -7)].map(|(name, number)| (name.to_owned(), number));
        self.text += "enum Level { Off, Low = 3, High = -7 }\n";
        self.declared.push(Type::Enum(Arc::new(EnumType { name: "Level".to_owned(), variants: variants.into() })));
        for _ in 0..self.random.u8(1..3) {
            let (name, count) = (self.name("S"), self.random.u8(1..4));
            let fields: Vec<_> = (0..count).map(|k| Field { name: format!("m{k}"), ty: self.ty(1) }).collect();
            let written = list(&fields, |field| format!("{}: {}", field.name, field.ty));
            let first = &fields[0].ty;
            self.text += &format!("struct {name} {{ {written} }}\nimpl {name} {{\n");
            self.text += &format!("fn with(self, m0: {first}) -> Self {{ Self {{ m0, ..self }} }}\n");
            self.text += &format!("fn set(&mut self, m0: {first}) {{ self.m0 = m0; }}\n}}\n");
            self.declared.push(Type::Struct(Arc::new(StructType { name, fields })));
        }
    }

    /// Integers are often at the edges of their types.
    pub fn number(&mut self, scalar: Scalar) -> Number {
        let Some(range) = scalar.integer_range() else {
            let most = self.pick(&[8, 256]);
            let float = f64::from(self.random.i32(-most..=most)) / 4.0;
            return if scalar == Scalar::Bool { Number::Bool(self.random.bool()) } else { Number::Float(float) };
        };
        Number::Integer(match self.random.u8(..8) {
            0 => self.pick(&[*range.start(), *range.end(), range.end() / 2 + 1]),
            1 | 2 => self.random.i128(range),
            _ => self.random.i128(-4..10).max(*range.start()),
        })
    }

    /// The scalars of a value.
    pub fn numbers(&mut self, ty: &Type) -> Vec<Number> {
        match ty {
            Type::Scalar(scalar) => vec![self.number(*scalar)],
            Type::Enum(declared) => vec![Number::Integer(self.pick(&declared.variants).1.into())],
            Type::Option(_) if self.one_in(3) => vec![Number::Integer(0); ty.scalars().len()],
            Type::Option(content) => [vec![Number::Bool(true)], self.numbers(content)].concat(),
            _ => ty.parts().flat_map(|part| self.numbers(&part)).collect(),
        }
    }
}

pub fn list<T>(items: impl IntoIterator<Item = T>, write: impl FnMut(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(", ")
}
