//! Seeded random graphs give what a model gives that copies every value.
//!
//! `WEFT_GRAPH_SEEDS=0..5000` runs other seeds than the few that are quick enough for every test run.

mod damage;
mod generate;
mod model;
mod operations;

use std::num::Wrapping;
use std::ops::Range;

use fastrand::Rng;
use weft_graph::ir::Program;
use weft_graph::types::Type;
use weft_graph::value::{Array, Value};
use weft_runtime::{Module, Options, Processor, Session};

use self::model::Model;
use self::operations::{Datum, Members};

const FRAMES: usize = 4;

#[test]
fn on_the_interpreter() {
    compare(0..60, "cpu", |_| {});
}

#[test]
fn on_the_interpreter_without_the_optimiser() {
    compare(60..90, "cpu", |options| options.optimise = false);
}

#[test]
fn on_the_interpreter_with_every_writer_copying() {
    compare(90..100, "cpu", |options| (options.optimise, options.reuse, options.copy_always) = (false, false, true));
}

#[test]
fn on_the_gpu() {
    compare(100..110, "gpu", |_| {});
}

#[test]
fn on_the_gpu_portably_without_the_optimiser() {
    compare(110..120, "gpu", |options| (options.optimise, options.portable) = (false, true));
}

#[test]
fn what_runs_of_a_broken_document_is_right() {
    let (mut kept, mut lost) = (0, 0);
    for seed in seeds(120..160) {
        let document = generate::document(seed);
        let text = damage::damaged(&document, seed).to_ron();
        let project = crate::project(&text);
        let mut checked = project.check();
        assert!(!checked.diagnostics().is_empty(), "{text}\nseed {seed} has no error");
        let program = checked.lower_partly("main", &[]).unwrap();
        kept += program.outputs.len();
        lost += document.graphs["main"].outputs.len() - program.outputs.len();
        if let Err(error) = run(seed, program, Model::new(&document), &Processor::Interpreter, &Options::default()) {
            panic!("{text}\nseed {seed}: {error}");
        }
    }
    assert!(kept > lost && lost > 0, "{kept} outputs were kept and {lost} lost");
}

fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("WEFT_GRAPH_SEEDS").map_or(usual, |text| {
        let (start, end) = text.split_once("..").expect("seeds are given as in 0..5000");
        start.parse().unwrap()..end.parse().unwrap()
    })
}

fn compare(usual: Range<u64>, device: &str, choose: fn(&mut Options)) {
    let mut options = Options::default();
    choose(&mut options);
    let processor = Processor::select(device, options.portable).unwrap();
    for seed in seeds(usual) {
        let document = generate::document(seed);
        let text = document.to_ron();
        let program = crate::project(&text).check().lower("main").map_err(Into::into);
        if let Err(error) = program.and_then(|program| run(seed, program, Model::new(&document), &processor, &options))
        {
            panic!("{text}\nseed {seed}: {error}");
        }
    }
}

fn run(
    seed: u64,
    program: Program,
    mut model: Model<'_>,
    processor: &Processor,
    options: &Options,
) -> Result<(), Box<dyn std::error::Error>> {
    let outputs: Vec<_> = program.outputs.iter().map(|output| output.name.clone()).collect();
    let mut session = Session::new(processor, &Module::from_program(program, options)?)?;
    let mut rng = Rng::with_seed(seed);
    let (length, mut inputs) = (rng.choice([0, 1, 2, 7, 7, 64, 67, 67, 300]).unwrap(), Members::new());
    for frame in 0..FRAMES {
        // What an unchanged input feeds may be kept from the frame before.
        for (name, length) in [("row", Some(length)), ("list", Some(rng.usize(..40))), ("k", None)] {
            if frame == 0 || rng.u32(..4) == 0 {
                let value = input(&mut rng, length);
                inputs.insert(name.to_owned(), datum(&value));
                session.set(name, value)?;
            }
        }
        session.run()?;
        let wanted = model.next_frame(&inputs);
        for name in &outputs {
            let (found, expected) = (datum(&session.read(name)?), &wanted[name]);
            if found != *expected {
                return Err(format!("in frame {frame}, `{name}` is {found:?}, not {expected:?}").into());
            }
        }
    }
    Ok(())
}

fn input(rng: &mut Rng, length: Option<usize>) -> Value {
    let Some(length) = length else { return rng.i32(-9..9).into() };
    let bytes = (0..length).flat_map(|_| rng.i32(-99..99).to_le_bytes()).collect();
    Value::Array(Array { element: Type::I32, shape: vec![length as u32], bytes })
}

fn datum(value: &Value) -> Datum {
    match value {
        Value::Plain(plain) => plain.as_i32().unwrap_or(plain.bytes()[0].into()).into(),
        Value::Array(array) => {
            Datum::Array(array.bytes.as_chunks().0.iter().map(|word| Wrapping(i32::from_le_bytes(*word))).collect())
        }
        Value::Heap(heap) => Datum::Heap(heap.items.iter().map(|item| datum(item).array().to_vec()).collect()),
        Value::Pack(pack) => Datum::Pack(pack.members.iter().map(|(name, one)| (name.clone(), datum(one))).collect()),
        Value::Texture(texture) => {
            let red = |texel: &[u8]| Wrapping(f32::from_le_bytes(*texel.first_chunk().unwrap()) as i32);
            Datum::Array(texture.bytes.chunks(16).map(red).collect())
        }
    }
}
