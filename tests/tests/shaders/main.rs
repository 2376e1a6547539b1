//! Shaders against the interpreter, for every built-in, conversion and way to lay out an element.

mod arithmetic;
mod memory;
mod text;

use std::sync::LazyLock;

use weft_graph::ir::{Bound, FunctionBuilder, GraphBuilder, Place, Program, Range, ResourceId, TaskKind, ValueId};
use weft_graph::types::{Scalar, Type, WireType};
use weft_graph::value::{Array, Number, Value};
use weft_runtime::{Module, Options, Session};
use weft_tests::{Mode, difference, modes};

static MODES: LazyLock<Vec<Mode>> = LazyLock::new(|| modes(true));

/// A parallel task over arrays of one length, whose written arrays are the program's outputs.
struct Kernel {
    body: FunctionBuilder,
    index: ValueId,
    length: usize,
    is_also_portable: bool,
    arrays: Vec<(String, Array, bool)>,
}

impl Kernel {
    fn new(length: usize) -> Self {
        let mut body = FunctionBuilder::new("test");
        Self { index: body.parameter("i", Type::I32), body, length, is_also_portable: false, arrays: Vec::new() }
    }

    /// `number` is given an element's position, and a scalar's position in that and its type.
    fn array(
        &mut self,
        name: &str,
        ty: &Type,
        written: bool,
        number: impl Fn(usize, usize, Scalar) -> Number,
    ) -> ResourceId {
        let mut bytes = vec![0; self.length * ty.size() as usize];
        for (at, element) in bytes.chunks_mut(ty.size() as usize).enumerate() {
            for (position, (offset, scalar)) in ty.scalars().into_iter().enumerate() {
                number(at, position, scalar).write(scalar, &mut element[offset as usize..]);
            }
        }
        self.arrays.push((
            name.to_owned(),
            Array { element: ty.clone(), shape: vec![self.length as u32], bytes },
            written,
        ));
        let wire = WireType::array(ty.clone(), 1);
        if written { self.body.writes(name, wire) } else { self.body.reads(name, wire) }
    }

    fn input(&mut self, name: &str, ty: &Type, number: impl Fn(usize, usize, Scalar) -> Number) -> ValueId {
        let array = self.array(name, ty, false, number);
        self.body.load(Place::element(array, vec![self.index]))
    }

    fn output(&mut self, name: &str, ty: &Type, value: ValueId) {
        let array = self.array(name, ty, true, |_, _, _| Number::Integer(0));
        self.body.store(Place::element(array, vec![self.index]), value);
    }

    fn program(&self) -> Program {
        let mut program = Program::default();
        let range = Range { start: Bound::Constant(0), end: Bound::Constant(self.length as i32) };
        let task = program.tasks.push(self.body.clone().finish_task(TaskKind::Parallel(vec![range])));
        let mut graph = GraphBuilder::new(&mut program, "main");
        let input =
            |(name, array, _): &(String, Array, bool)| graph.input(name, WireType::array(array.element.clone(), 1));
        let inputs: Vec<_> = self.arrays.iter().map(input).collect();
        let outputs: Vec<_> = self.outputs().zip(graph.launch(task, &inputs)).collect();
        graph.finish_main(&outputs);
        program
    }

    fn outputs(&self) -> impl Iterator<Item = &str> {
        self.arrays.iter().filter(|(.., written)| *written).map(|(name, ..)| name.as_str())
    }

    fn run(&self, mode: &Mode) -> weft_runtime::Result<Vec<Value>> {
        let mut session = Session::new(&mode.processor, &Module::from_program(self.program(), &mode.options)?)?;
        for (name, array, _) in &self.arrays {
            session.set(name, Value::Array(array.clone()))?;
        }
        session.run()?;
        self.outputs().map(|name| session.read(name)).collect()
    }

    /// The features that it needs, by the names that devices list.
    fn features(&self) -> Vec<&'static str> {
        let all = [
            (Scalar::F16, "f16"),
            (Scalar::F64, "f64"),
            (Scalar::I64, "64-bit integers"),
            (Scalar::U64, "64-bit integers"),
        ];
        let has = |scalar| {
            self.arrays.iter().any(|(_, array, _)| array.element.contains(&|part| part.stored_as() == Some(scalar)))
        };
        all.into_iter().filter(|(scalar, _)| has(*scalar)).map(|(_, feature)| feature).collect()
    }

    /// Compiling is slow, so portable shaders are tried only where they differ.
    fn runs_in(&self, options: &Options) -> bool {
        options.optimise && (!options.portable || self.is_also_portable || !self.features().is_empty())
    }

    /// How the GPU differs from the interpreter. A device without a feature must refuse, and name one.
    fn differences(&self, title: &str, tolerance: f64) -> Vec<String> {
        let wanted = self.run(&MODES[0]).unwrap_or_else(|error| panic!("{title}: {error}"));
        let mut found = Vec::new();
        for mode in MODES.iter().filter(|mode| mode.processor.device().is_some() && self.runs_in(&mode.options)) {
            let lacking: Vec<_> = self.features().into_iter().filter(|feature| !mode.has(feature)).collect();
            match self.run(mode) {
                Err(error) if lacking.iter().any(|feature| error.to_string().contains(feature)) => {}
                Err(error) => found.push(format!("{title} {mode}: {error}")),
                Ok(values) => {
                    let differs = |((name, value), wanted)| {
                        Some(format!("{title} {mode}: {name}{}", difference(value, wanted, tolerance)?))
                    };
                    found.extend(self.outputs().zip(&values).zip(&wanted).filter_map(differs));
                }
            }
        }
        found
    }
}

fn assert_none(differences: impl IntoIterator<Item = Vec<String>>) {
    let all: Vec<_> = differences.into_iter().flatten().collect();
    assert!(all.is_empty(), "\n{}", all.join("\n"));
}
