//! Builds a kernel through the IR's builders, with no document or kernel source, and runs it.
//!
//! `cargo run -p weft-runtime --example build_kernel`

use weft_graph::ir::{
    Argument, Bound, Builtin, FunctionBuilder, GraphBuilder, Place, Program, Range, TaskId, TaskKind, Update,
};
use weft_graph::types::{Type, WireType};
use weft_runtime::{Error, Module, Options, Processor, Session};

/// Squares each element of an array, and adds the squares to a total.
fn squares(program: &mut Program) -> TaskId {
    let mut square = FunctionBuilder::new("square");
    let x = square.parameter("x", Type::F32);
    square.returns(Type::F32);
    let product = square.builtin(Builtin::Mul, &[x, x]);
    square.return_value(product);
    let square = program.functions.push(square.finish());

    let mut task = FunctionBuilder::new("squares");
    let i = task.parameter("i", Type::I32);
    let x = task.writes("x", WireType::array(Type::F32, 1));
    let total = task.writes("total", Type::F32);
    let old = task.load(Place::element(x, vec![i]));
    let new = task.call(program, square, &[Argument::Value(old)]).expect("`square` has a result");
    task.store(Place::element(x, vec![i]), new);
    task.update(Place::element(total, Vec::new()), Update::Add, new);
    let indices = Range { start: Bound::Constant(0), end: Bound::Extent { resource: x, axis: 0 } };
    program.tasks.push(task.finish_task(TaskKind::Parallel(vec![indices])))
}

fn main() -> Result<(), Error> {
    let mut program = Program::default();
    let task = squares(&mut program);
    let mut graph = GraphBuilder::new(&mut program, "main");
    let arguments = [graph.input("x", WireType::array(Type::F32, 1)), graph.constant("zero", 0.0_f32)];
    let written = graph.node("squares").launch(task, &arguments);
    graph.finish_main(&[("squares", written[0]), ("total", written[1])]);
    println!("{program}");

    let mut session = Session::new(&Processor::best(), &Module::from_program(program, &Options::default())?)?;
    session.set_slice("x", &[4], &[1.0_f32, 2.0, 3.0, 4.0])?;
    session.run()?;
    let (squares, total) = (session.read_vec::<f32>("squares")?, session.read_vec::<f32>("total")?);
    println!("{squares:?} add up to {}", total[0]);
    assert_eq!((squares, total), (vec![1.0, 4.0, 9.0, 16.0], vec![30.0]));
    Ok(())
}

#[test]
fn runs() -> Result<(), Error> {
    main()
}
