//! What becomes of a graph once it is checked: its optimiser, its frames, its export and its use from Rust.

mod embedding;
mod exports;
mod fusion;
mod loops;
mod random;
mod reuse;
mod stencils;
mod writing;

use std::sync::LazyLock;

use weft_runtime::types::Type;
use weft_runtime::value::{Array, Value};
use weft_runtime::{Device, Module, Options, Processor, Result, Session, Statistics};
use weft_tests::difference;

static GPU: LazyLock<Processor> = LazyLock::new(|| Device::open(None, false).unwrap().into());

type Inputs<'a> = &'a [(&'a str, Value)];

fn options(optimise: bool) -> Options {
    let mut options = Options::default();
    options.optimise = optimise;
    options
}

fn session(text: &str, inputs: Inputs, processor: &Processor, options: &Options) -> Session {
    let module = Module::parse_with(text, "main", options).unwrap_or_else(|error| panic!("{error}\n{text}"));
    session_of(&module, inputs, processor)
}

fn session_of(module: &Module, inputs: Inputs, processor: &Processor) -> Session {
    let mut session = Session::new(processor, module).unwrap_or_else(|error| panic!("{error}"));
    inputs.iter().for_each(|(name, value)| session.set(name, value.clone()).unwrap());
    session
}

/// Runs a frame, and reads all its outputs.
fn frame(session: &mut Session) -> Result<Vec<Value>> {
    session.run()?;
    session.module().clone().outputs().iter().map(|output| session.read(&output.name)).collect()
}

#[track_caller]
fn assert_same(found: &[Value], wanted: &[Value], context: &str) {
    assert_eq!(found.len(), wanted.len());
    for (position, (found, wanted)) in found.iter().zip(wanted).enumerate() {
        if let Some(difference) = difference(found, wanted, 1e-4) {
            panic!("output {position}{difference}\n{context}");
        }
    }
}

/// What the optimised frame costs on the interpreter. There and on wgpu, it must give what the plain one does.
#[track_caller]
fn cost(text: &str, inputs: Inputs) -> Statistics {
    let wanted = frame(&mut session(text, inputs, &Processor::Interpreter, &options(false))).unwrap();
    let [_, cost] = [&GPU, &Processor::Interpreter].map(|processor| {
        let mut optimised = session(text, inputs, processor, &options(true));
        assert_same(&frame(&mut optimised).unwrap(), &wanted, &processor.name());
        optimised.statistics()
    });
    cost
}

/// The message of the frame's fault, which must be the same with the optimiser and without, on both processors.
#[track_caller]
fn fault(text: &str, inputs: Inputs) -> String {
    let runs = [(&Processor::Interpreter, false), (&Processor::Interpreter, true), (&GPU, true)];
    let [plain, others @ ..] = runs.map(|(processor, optimise)| {
        frame(&mut session(text, inputs, processor, &options(optimise))).expect_err("it must fault").to_string()
    });
    others.iter().for_each(|other| assert_eq!(*other, plain));
    plain
}

/// Numbers from 0 to 1 in no order.
fn floats(shape: &[u32]) -> Value {
    let mut random = fastrand::Rng::with_seed(shape.iter().sum::<u32>().into());
    let bytes = (0..shape.iter().product()).flat_map(|_| random.f32().to_le_bytes()).collect();
    Value::Array(Array { element: Type::F32, shape: shape.to_vec(), bytes })
}
