//! A frame runs only what has changed.

use crate::fusion::KERNELS;
use crate::writing::Graph;
use crate::*;

/// The dispatches of the next frame.
fn dispatches(session: &mut Session) -> u64 {
    let before = session.statistics().dispatches;
    session.run().unwrap();
    session.statistics().dispatches - before
}

fn on_both(text: &str, inputs: Inputs, test: impl Fn(&mut Session)) {
    [&GPU, &Processor::Interpreter]
        .iter()
        .for_each(|processor| test(&mut session(text, inputs, processor, &options(true))));
}

#[test]
fn what_is_built_from_constants_is_built_once() {
    let built = Graph::new("n: i32").kernel("ramp", "ramp", "n=n").kernel("back", "reverse", "src=ramp.dst");
    let graph = built.node("frame", "Frame()").expr("moved", "x + k as f32", "x=back.dst k=frame.index");
    on_both(&graph.main(KERNELS, "out=moved"), &[("n", 3.into())], |session| {
        assert_eq!([(); 3].map(|()| dispatches(session)), [3, 1, 1]);
        assert_eq!(session.read_vec::<f32>("out").unwrap(), [4.0, 3.0, 2.0]);
        session.set("n", 3).unwrap();
        assert_eq!(dispatches(session), 1);
        session.set("n", 2).unwrap();
        assert_eq!(dispatches(session), 3);
        assert_eq!(session.read_vec::<f32>("out").unwrap(), [5.0, 4.0]);
    });
}

#[test]
fn a_change_reruns_only_what_depends_on_it() {
    let graph = Graph::new("n: i32; gain: f32").kernel("ramp", "ramp", "n=n").kernel("back", "reverse", "src=ramp.dst");
    let graph = graph.kernel("again", "reverse", "src=back.dst").expr("loud", "x * gain", "x=again.dst gain=gain");
    on_both(&graph.main(KERNELS, "out=loud"), &[("n", 3.into()), ("gain", 1.0_f32.into())], |session| {
        assert_eq!([(); 2].map(|()| dispatches(session)), [3, 0]);
        session.set("gain", 2.0_f32).unwrap();
        assert_eq!(dispatches(session), 1);
        assert_eq!(session.read_vec::<f32>("out").unwrap(), [0.0, 2.0, 4.0]);
    });
}

#[test]
fn a_kept_array_is_not_written_in_place() {
    let graph = Graph::new("n: i32").kernel("ramp", "ramp", "n=n").state("seen", "ramp.dst", "blend.dst");
    on_both(
        &graph.kernel("blend", "blend", "src=seen dst=ramp.dst").main(KERNELS, "out=blend.dst"),
        &[("n", 2.into())],
        |session| {
            for wanted in [1.5, 2.0, 2.5] {
                session.run().unwrap();
                assert_eq!(session.read_vec::<f32>("out").unwrap(), [0.0, wanted]);
            }
        },
    );
}

#[test]
fn a_new_array_is_not_kept_for_having_an_unchanged_shape() {
    let graph = Graph::new("x: NdArray<f32>; y: NdArray<f32>").node("frame", "Frame()");
    let text = graph.expr("mix", "x * time + y", "x=x y=y time=frame.time").main("", "out=mix");
    on_both(&text, &[("x", floats(&[64])), ("y", floats(&[64]))], |session| {
        assert_eq!([(); 3].map(|()| dispatches(session)), [1; 3]);
        assert_eq!(session.statistics().copied_bytes, 0);
    });
}

#[test]
fn a_state_is_stepped_in_place() {
    let graph = Graph::new("n: i32").kernel("ramp", "ramp", "n=n").state("x", "ramp.dst", "bump.dst");
    on_both(&graph.kernel("bump", "bump", "dst=x").main(KERNELS, "out=bump.dst"), &[("n", 2.into())], |session| {
        assert_eq!([(); 4].map(|()| dispatches(session)), [2, 1, 1, 1]);
        assert_eq!(session.statistics().copied_bytes, 0);
        assert_eq!(session.read_vec::<f32>("out").unwrap(), [1.0, 2.0]);
    });
}
