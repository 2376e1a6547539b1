//! A whole program: its items, its kernel `main`, and a value for the kernel's one input.

use weft_graph::types::{Scalar, Type};
use weft_graph::value::{Array, Heap, Pack, Plain, TexelFormat, Texture, Value};

use super::generator::{Access, Function, Generator, Scope, Variable, list};
use crate::differential::Program;

const HELPERS: &str = "\
fn tame<T>(x: T) -> T { ((x * 4.0).floor() * 0.25).clamp(T::splat(-64.0), T::splat(64.0)) }
fn either<T>(first: bool, a: T, b: T) -> T { if first { return a; } b }
fn total<T, const N: usize>(all: [T; N]) -> T { let mut sum = all[0]; for k in 1..N { sum += all[k]; } sum }
fn bump(counts: &mut NdArray<i32>, at: i32, by: i32) { counts[at] += by; }
";

const GRAPH: &str = r#""main": Graph(
    inputs: {"scene": Input(type: "Scene")},
    nodes: {
        "mixed": Heap(items: [Wire("scene.image"), Wire("scene.heap")]),
        "run": Kernel(name: "main", args: {"scene": Wire("scene"), "mixed": Wire("mixed"), "..": Wire("scene")}),
    },
    outputs: {"all": Wire("run")},
)"#;

pub fn generate(seed: u64) -> Program {
    let mut generator = Generator::new(seed);
    generator.text += HELPERS;
    generator.declare_types();
    let (members, scene) = generator.scene();
    let mut constants = Vec::new();
    for _ in 0..generator.random.u8(..3) {
        constants.push(generator.constant());
    }
    for _ in 0..generator.random.u8(1..4) {
        generator.function_group(&constants, &members);
    }
    generator.scope = Scope { variables: [constants, members].concat(), has_scene: true, ..Scope::default() };
    generator.kernel();
    let feature = |scalar: &Scalar| match scalar {
        Scalar::I64 | Scalar::U64 => Some("64-bit integers"),
        Scalar::F16 | Scalar::F64 => Some(scalar.name()),
        _ => None,
    };
    let features = generator.scalars.iter().filter_map(feature).collect();
    Program { source: generator.text, graphs: GRAPH.to_owned(), frames: vec![("scene", scene)], features }
}

impl Generator {
    fn array(&mut self, element: &Type, shape: Vec<u32>) -> Array {
        let mut one = || Plain::from_numbers(element.clone(), self.numbers(element)).bytes().to_vec();
        let bytes = (0..shape.iter().product()).flat_map(|_: u32| one()).collect();
        Array { element: element.clone(), shape, bytes }
    }

    fn scene(&mut self) -> (Vec<Variable>, Value) {
        let accesses = [Access::Read, Access::Read, Access::Array(1), Access::Array(2), Access::Heap, Access::Texture];
        let (mut variables, mut members) = (Vec::new(), Vec::new());
        for (name, access) in ["n", "plain", "line", "grid", "heap", "image"].into_iter().zip(accesses) {
            let ty = match name {
                "n" => Type::I32,
                "image" => Type::VEC4,
                _ => self.ty(2),
            };
            let (length, side) = (self.pick(&[1, 5, 37, 130]), self.random.u32(1..7));
            let value = match access {
                Access::Read | Access::Write => Plain::from_numbers(ty.clone(), self.numbers(&ty)).into(),
                Access::Array(axes) => {
                    Value::Array(self.array(&ty, if axes == 1 { vec![length] } else { vec![side, 7] }))
                }
                Access::Heap => {
                    let items: Vec<_> = (1..=side).map(|length| Value::Array(self.array(&ty, vec![length]))).collect();
                    Value::Heap(Heap { item: Some(items[0].ty()), items })
                }
                // No sample at an odd number of eighths falls between two of its texels.
                Access::Texture => {
                    let Array { shape, bytes, .. } = self.array(&ty, vec![3, 4]);
                    Value::Texture(Texture { format: TexelFormat::Float, shape, bytes })
                }
            };
            variables.push(Variable { name: format!("scene.{name}"), ty, access });
            members.push((name.to_owned(), value));
        }
        let written = list(&members, |(name, value)| format!("{name}: {}", value.ty()));
        self.text += &format!("#[argpack] struct Scene {{ {written} }}\n");
        (variables, Value::Pack(Pack { name: Some("Scene".to_owned()), members }))
    }

    fn constant(&mut self) -> Variable {
        let (name, ty, risky) = (self.name("C"), self.ty(2), std::mem::take(&mut self.risky));
        let value = self.expression(&ty, 2);
        self.text += &format!("const {name}: {ty} = {value};\n");
        self.risky = risky;
        Variable { name, ty, access: Access::Read }
    }

    /// One function, or a cycle of them.
    fn function_group(&mut self, constants: &[Variable], members: &[Variable]) {
        let (recursive, takes_scene, lent) = (self.one_in(3), self.random.bool(), self.one_in(3).then(|| self.ty(2)));
        let count = if recursive { self.random.usize(1..3) } else { 1 };
        let signature = |this: &mut Self| {
            let parameters = (0..this.random.u8(1..3)).map(|_| this.ty(1)).collect();
            Function {
                name: this.name("f"),
                recursive,
                takes_scene,
                lent: lent.clone(),
                parameters,
                result: this.ty(1),
            }
        };
        let (group, first): (Vec<_>, _) = ((0..count).map(|_| signature(self)).collect(), self.functions.len());
        if recursive {
            self.functions.extend(group.clone());
        }
        for function in &group {
            let variables = [constants, if takes_scene { members } else { &[] }].concat();
            let (result, cycle) = (Some(function.result.clone()), recursive.then_some(first));
            self.scope = Scope { variables, has_scene: takes_scene, result, cycle, ..Scope::default() };
            self.function(function);
        }
        self.functions.extend(group.into_iter().filter(|_| !recursive));
    }

    fn function(&mut self, Function { name, recursive, takes_scene, lent, parameters, result }: &Function) {
        let mut written = Vec::from_iter(recursive.then(|| "left: i32".to_owned()));
        written.extend(takes_scene.then(|| "scene: &Scene".to_owned()));
        written.extend(lent.iter().map(|ty| format!("lent: &mut {ty}")));
        lent.iter().for_each(|ty| self.declare("(*lent)", ty, Access::Write));
        for (position, ty) in parameters.iter().enumerate() {
            written.push(format!("mut p{position}: {ty}"));
            self.declare(&format!("p{position}"), ty, Access::Write);
        }
        let mut body = if *recursive { self.fill("if left <= 0 { return $; }\n", result, 1) } else { String::new() };
        self.scope.calls = 2;
        body += &self.statements(4, if *recursive { 1 } else { 2 });
        if let Some(first) = self.scope.cycle {
            let (position, value) = (self.random.usize(first..self.functions.len()), self.name("v"));
            let call = self.call_of(position, lent.as_ref().map(|_| "lent".to_owned()), 1);
            self.declare(&value, &self.functions[position].result.clone(), Access::Read);
            body += &format!("let {value} = {call};\n{}", self.statements(2, 0));
        }
        body += &self.expression(result, 2);
        let hint = if *recursive {
            "#[recursion(depth = 4)] "
        } else {
            self.pick(&["", "#[inline] ", "#[inline] ", "#[inline(never)] "])
        };
        let result = if !recursive && self.one_in(4) { "_".to_owned() } else { result.to_string() };
        self.text += &format!("{hint}fn {name}({}) -> {result} {{\n{body}\n}}\n", written.join(", "));
    }
}
