//! What packs, heaps and handles cost, in counts.

use weft_graph::types::{Type, WireType};
use weft_graph::value::{Array, Heap, Value};
use weft_runtime::{Module, Processor, Session, Statistics};

use crate::document;

const LENGTH: u32 = 4096;
const BYTES: u64 = 4 * LENGTH as u64;

fn zeros(length: u32) -> Value {
    Value::Array(Array { element: Type::I32, shape: vec![length], bytes: vec![0; 4 * length as usize] })
}

fn on_both(source: &str, graphs: &str, test: impl Fn(&mut Session)) {
    let module = Module::parse(&document(source, graphs)).unwrap_or_else(|error| panic!("{error}"));
    for device in ["cpu", "gpu"] {
        test(&mut Session::new(&Processor::select(device, false).unwrap(), &module).unwrap());
    }
}

fn frame_with(session: &mut Session, input: &str, value: impl Into<Value>) -> Statistics {
    session.set(input, value.into()).unwrap();
    session.run().unwrap();
    session.statistics()
}

#[test]
fn only_the_written_members_of_a_pack_are_copied() {
    let source = "#[argpack] struct Both { large: NdArray<i32>, small: NdArray<i32> }
        #[kernel] fn add(both: &mut Both) { for i in both.small { both.small[i] += both.large[i] + 1; } }";
    let graphs = r#""main": Graph(
        inputs: {"both": Input(type: "Both")},
        nodes: {"add": Kernel(name: "add", args: {"both": Wire("both")})},
        outputs: {"new": Wire("add.both"), "old": Wire("both")})"#;
    on_both(source, graphs, |session| {
        session.set("both.large", zeros(LENGTH)).unwrap();
        let copied = frame_with(session, "both.small", zeros(2)).copied_bytes;
        assert!(copied < BYTES / 8, "{copied}");
        assert_eq!(session.read_vec::<i32>("new.small").unwrap(), [1, 1]);
        assert_eq!(session.read_vec::<i32>("old.small").unwrap(), [0, 0]);
    });
}

#[test]
fn a_longer_heap_compiles_nothing() {
    let source = "#[kernel] fn count(rows: &Heap<NdArray<i32>>) -> i32 {
        let mut sum = 0;
        for k in 0..rows.len() { sum += rows[k].len(); }
        sum
    }";
    let graphs = r#""main": Graph(
        inputs: {"rows": Input(type: "Heap<NdArray<i32>>")},
        nodes: {"count": Kernel(name: "count", args: {"rows": Wire("rows")})},
        outputs: {"out": Wire("count.out")})"#;
    let heap = |length| {
        Value::Heap(Heap { item: Some(WireType::array(Type::I32, 1)), items: (0..length).map(zeros).collect() })
    };
    on_both(source, graphs, |session| {
        let compiled = frame_with(session, "rows", heap(3)).compiled_pipelines;
        assert_eq!(frame_with(session, "rows", heap(300)).compiled_pipelines, compiled);
        assert_eq!(session.read("out").unwrap(), (299 * 300 / 2).into());
    });
}

#[test]
fn handles_that_a_pass_keeps_to_itself_end_with_it() {
    let source = "#[kernel] fn step(old: Bindless<NdArray<i32>>, x: &mut NdArray<i32>) {
        for i in x { x[i] = old.get().wrapped(i + 1) + 1; }
    }";
    let graphs = r#""main": Graph(
        inputs: {"x": Input(type: "NdArray<i32>"), "passes": Input(type: "i32")},
        nodes: {"loop": Repeat(graph: "pass", count: Wire("passes"), args: {"x": Wire("x")})},
        outputs: {"x": Wire("loop.x")}),
    "pass": Graph(
        inputs: {"x": Input()},
        nodes: {"step": Kernel(name: "step", args: {"old": Wire("x"), "x": Wire("x")})},
        outputs: {"x": Wire("step.x")})"#;
    on_both(source, graphs, |session| {
        session.set("x", zeros(LENGTH)).unwrap();
        let few = frame_with(session, "passes", 4).peak_bytes;
        let many = frame_with(session, "passes", 100).peak_bytes;
        assert!(many < few + 8 * BYTES, "{few} and then {many}");
        assert_eq!(session.read_vec::<i32>("x").unwrap(), [100; LENGTH as usize]);
    });
}
