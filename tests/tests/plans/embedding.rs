//! A session as a program uses it, mistakes included.

use weft_runtime::{Error, Frame};

use crate::writing::Graph;
use crate::*;

fn scaler() -> Session {
    let source = "struct Gain { by: f32, plus: f32 } #[argpack] struct Scene { x: NdArray<Vec2>, gain: Gain }";
    let graph = Graph::new("scene: Scene").expr("y", "x * gain.by + gain.plus", "x=scene.x gain=scene.gain");
    session(&graph.main(source, "y=y gain=scene.gain"), &[], &GPU, &options(true))
}

fn counter(step: &str) -> String {
    let graph = Graph::new("start: i32").state("count", "start", "next").expr("next", step, "count=count");
    graph.main("", "count=next")
}

#[track_caller]
fn assert_names<T: std::fmt::Debug>(outcome: Result<T>, path: &str, fragment: &str) {
    let error = outcome.unwrap_err();
    assert!(matches!(&error, Error::Input { name, .. } | Error::Output { name, .. } if name == path), "{error:?}");
    assert!(error.to_string().contains(fragment), "{error}");
}

#[test]
fn inputs_and_outputs_are_reached_member_by_member() {
    let mut session = scaler();
    session.set_slice("scene.x", &[2], &[[1.0_f32, 2.0], [3.0, 4.0]]).unwrap();
    session.set("scene.gain.by", 2.0_f32).unwrap();
    assert_names(session.run(), "scene.gain.plus", "has no value");
    session.set("scene.gain.plus", 0.5_f32).unwrap();
    session.run().unwrap();
    assert_eq!(session.shape("y").unwrap(), [2]);
    assert_eq!(session.read_vec::<[f32; 2]>("y").unwrap(), [[2.5, 4.5], [6.5, 8.5]]);
    assert_eq!(session.read("gain.plus").unwrap(), 0.5_f32.into());
}

#[test]
fn a_mistake_names_its_input_or_output() {
    let mut session = scaler();
    assert_names(session.set("scene.gian", 1), "scene.gian", "did you mean `gain`?");
    assert_names(session.set("scene.gain.by", 1), "scene.gain.by", "takes `f32`, but was given `i32`");
    assert_names(session.set_slice("scene.x", &[1], &[1, 2]), "scene.x", "[i32; 2]");
    assert_names(session.set_slice("scene.x", &[2], &[1.0_f32; 2]), "scene.x", "16 bytes");
    assert_names(session.set_slice("scene.x", &[1, 1], &[1.0_f32; 2]), "scene.x", "[1, 1]");
    assert_names(session.read("y"), "y", "no value yet");
    assert_names(session.read("z"), "z", "`y`, `gain`");
}

#[test]
fn states_outlive_a_new_module_but_not_a_reset() {
    let mut session = session(&counter("count + 1"), &[("start", 5.into())], &GPU, &options(true));
    assert_eq!(frame(&mut session).unwrap(), [6.into()]);
    session.peek(Frame::headless(1)).unwrap();
    assert_eq!(session.read("count").unwrap(), 7.into());
    session.replace(&Module::parse(&counter("count * 10")).unwrap()).unwrap();
    assert_eq!(frame(&mut session).unwrap(), [60.into()]);
    session.reset();
    assert_eq!(frame(&mut session).unwrap(), [50.into()]);
}

#[test]
fn a_cancelled_frame_fails_and_the_next_runs() {
    let mut session = session(&counter("count + 1"), &[("start", 0.into())], &GPU, &options(true));
    session.canceller().cancel();
    assert_eq!(session.run(), Err(Error::Cancelled));
    assert_eq!(frame(&mut session).unwrap(), [1.into()]);
}

#[test]
fn one_session_reads_the_output_of_another_where_it_lies() {
    let text = Graph::new("x: NdArray<f32, 2>").expr("y", "x + 1.0", "x=x").main("", "y=y");
    let [mut first, mut second] = [(); 2].map(|()| session(&text, &[], &GPU, &options(true)));
    first.set_slice("x", &[1, 3], &[1.0_f32, 2.0, 3.0]).unwrap();
    first.start(Frame::headless(0)).unwrap();
    let view = first.view("y").unwrap().unwrap();
    second.set_buffer("x", &view.shape, &view.buffer).unwrap();
    second.run().unwrap();
    assert_eq!(second.read_vec::<f32>("y").unwrap(), [3.0, 4.0, 5.0]);
    assert_eq!((second.statistics().uploaded_bytes, second.statistics().copied_bytes), (0, 0));
}

#[test]
fn the_graphs_of_the_example_programs_work() {
    let mut norm = session(include_str!("../../../runtime/examples/norm.ron"), &[], &GPU, &options(true));
    norm.set_slice("x", &[2], &[3.0_f32, 4.0]).unwrap();
    norm.run().unwrap();
    let unit = norm.read_vec::<f32>("unit").unwrap();
    assert!((unit[0] - 0.6).abs() + (unit[1] - 0.8).abs() < 1e-5, "{unit:?}");

    let ripples = include_str!("../../../runtime/examples/window/ripples.ron");
    let mut pond = session(ripples, &[("side", 64.into())], &GPU, &options(true));
    pond.run().unwrap();
    let blue: Vec<_> = pond.read_vec::<[f32; 4]>("color").unwrap().iter().map(|color| color[2]).collect();
    assert_eq!([blue[0], blue[32 * 64 + 32]], [0.3, 0.0], "the first drop falls in the middle");
}
