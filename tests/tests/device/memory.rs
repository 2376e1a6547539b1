use weft_runtime::value::{Heap, Value};
use weft_runtime::{Options, Session, Statistics};

use super::*;

/// What some frames cost, once the pool has filled.
fn steady_cost(session: &mut Session) -> Statistics {
    (0..3).for_each(|_| session.run().unwrap());
    let before = session.statistics();
    (0..5).for_each(|_| session.run().unwrap());
    let mut cost = session.statistics();
    cost.dispatches -= before.dispatches;
    cost.allocations -= before.allocations;
    cost.uploaded_bytes -= before.uploaded_bytes;
    cost.copied_bytes -= before.copied_bytes;
    cost
}

fn assert_only_dispatches(cost: Statistics) {
    assert!(cost.dispatches >= 5, "{cost:?}");
    assert_eq!((cost.allocations, cost.uploaded_bytes, cost.copied_bytes), (0, 0, 0));
}

#[test]
fn a_frame_that_changes_no_shape_allocates_nothing() {
    let source = "#[kernel] fn shift(a: &NdArray<i32>, #[shape(a.shape)] b: &mut NdArray<i32>) {
        for i in b { b[i] += a.wrapped(i + 1) + 1; }
    }";
    let main = r#"
        nodes: {
            "zeros": Array(of: "i32", shape: [Value("1000")]),
            "a": State(init: Wire("zeros"), next: Wire("step.b")),
            "step": Kernel(name: "shift", args: {"a": Wire("a")}),
        },
        outputs: {"b": Wire("step.b")}"#;
    let mut session = session(&device(), &module(source, main));
    assert_only_dispatches(steady_cost(&mut session));
    assert_eq!(session.read_vec::<i32>("b").unwrap(), [8; 1000]);
}

#[test]
fn an_unchanged_heap_costs_no_upload_or_copy() {
    let source = "#[kernel] fn go(rows: &Heap<NdArray<i32>>, shift: i32, #[shape(2)] x: &mut NdArray<i32>) {
        for i in x { x[i] = rows[i][0] + rows.handle(i + 1).get()[1] + shift; }
    }";
    let main = r#"
        inputs: {"rows": Input(type: "Heap<NdArray<i32>>"), "last": Input(type: "NdArray<i32>")},
        nodes: {
            "all": Heap(items: [Wire("rows"), Wire("last")]),
            "frame": Frame(),
            "step": Kernel(name: "go", args: {"rows": Wire("all"), "shift": Wire("frame.index")}),
        },
        outputs: {"x": Wire("step.x")}"#;
    let mut session = session(&device(), &module_with(source, main, &Options::default()));
    let items = vec![integers([1, 2]), integers([10, 20, 30])];
    session.set("rows", Value::Heap(Heap { item: Some(items[0].ty()), items })).unwrap();
    session.set("last", integers([100, 200])).unwrap();
    assert_only_dispatches(steady_cost(&mut session));
    assert_eq!(session.read_vec::<i32>("x").unwrap(), [21 + 7, 210 + 7]);

    // The global heap grows, and its old copy makes way.
    session.set("last", integers(0..5000)).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("x").unwrap(), [21 + 8, 11 + 8]);
}

#[test]
fn an_arena_copies_only_the_arrays_that_changed() {
    let names: Vec<_> = (0..20).map(|k| format!("a{k}")).collect();
    let parameters: String = names.iter().map(|name| format!("{name}: &NdArray<i32>, ")).collect();
    let terms: String = names.iter().map(|name| format!(" + {name}[i]")).collect();
    let source = format!(
        "#[kernel] fn go({parameters} #[shape(4)] x: &mut NdArray<i32>) {{ for i in x {{ x[i] = 0{terms}; }} }}"
    );
    let ports: Vec<_> = names.iter().map(|name| (name.as_str(), "NdArray<i32>")).collect();
    let mut session = session(&portable_device(), &kernel(&source, &ports, &["x"]));
    names.iter().for_each(|name| session.set(name, integers([1; 4])).unwrap());
    assert_only_dispatches(steady_cost(&mut session));
    for (changed, name) in (1..).zip(&names) {
        let before = session.statistics().copied_bytes;
        session.set(name, integers([2; 4])).unwrap();
        session.run().unwrap();
        assert_eq!(session.read_vec::<i32>("x").unwrap(), [20 + changed; 4]);
        assert!(session.statistics().copied_bytes - before <= 16);
    }
}

#[test]
fn shapes_that_keep_changing_leave_nothing_behind() {
    let mut session = session(&device(), &counter());
    let largest = 1 << 20;
    for n in (1..=200).map(|k| k * (largest / 200)) {
        session.set("n", n).unwrap();
        session.run().unwrap();
    }
    assert!(session.statistics().peak_bytes < 5 * 4 * largest as u64, "{:?}", session.statistics());
}

#[test]
fn pipelines_are_compiled_once_for_a_device() {
    let device = device();
    let mut first = session(&device, &counter());
    assert_eq!(first.statistics().compiled_pipelines, 1);
    assert_eq!(session(&device, &counter()).statistics().compiled_pipelines, 0);
    first.replace(&doubler()).unwrap();
    first.replace(&counter()).unwrap();
    assert_eq!(first.statistics().compiled_pipelines, 2);
}

#[test]
fn a_heap_keeps_its_types_when_the_module_changes() {
    let module = |body: &str| {
        let source = format!("#[kernel] fn go(things: &Heap<Any>) -> i32 {{ {body} }}");
        kernel(&source, &[("things", "Heap<Any>")], &["out"])
    };
    let mut session = session(&device(), &module("things.is::<NdArray<f32>>(0) as i32"));
    session.set("things", Value::Heap(Heap { item: None, items: vec![integers([7])] })).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("out").unwrap(), [0]);
    session.replace(&module("things.get::<NdArray<i32>>(0)[0]")).unwrap();
    session.run().unwrap();
    assert_eq!(session.read_vec::<i32>("out").unwrap(), [7]);
}
