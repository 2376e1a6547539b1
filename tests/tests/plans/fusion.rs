//! What the optimiser saves, in dispatches and bytes, and the faults that it must keep.

use crate::writing::Graph;
use crate::*;

pub const KERNELS: &str = include_str!("kernels.weft");
const LENGTH: u32 = 1 << 12;
const BYTES: u64 = 4 * LENGTH as u64;

fn one_array() -> Graph {
    Graph::new("x: NdArray<f32>")
}

fn two_arrays() -> Graph {
    Graph::new("x: NdArray<f32>; y: NdArray<f32>")
}

/// Its dispatches, and how many arrays it holds at most.
#[track_caller]
fn counts(graph: Graph, outputs: &str) -> (u64, u64) {
    let cost = cost(&graph.main(KERNELS, outputs), &[("x", floats(&[LENGTH]))]);
    (cost.dispatches, cost.peak_bytes / BYTES)
}

fn chain(kernel: &str, length: usize) -> Graph {
    let first = one_array().kernel("n1", kernel, "src=x");
    (1..length).fold(first, |graph, k| graph.kernel(&format!("n{}", k + 1), kernel, &format!("src=n{k}.dst")))
}

#[test]
fn a_chain_of_maps_is_one_dispatch() {
    assert_eq!(counts(chain("halve", 8), "out=n8.dst"), (1, 2));
    assert_eq!(counts(chain("halve", 8), "out=n8.dst middle=n3.dst"), (1, 3));
    assert_eq!(counts(chain("sparse", 3), "out=n3.dst"), (1, 2));
}

#[test]
fn a_chain_that_cannot_fuse_holds_only_what_is_live() {
    assert_eq!(counts(chain("reverse", 20), "out=n20.dst"), (20, 3));
}

#[test]
fn branches_that_are_written_side_by_side_run_one_after_another() {
    let layer = |graph: Graph, (name, kernel, args): (&str, &str, &str)| {
        (0..8).fold(graph, |graph, k| graph.kernel(&format!("{name}{k}"), kernel, &args.replace('#', &k.to_string())))
    };
    let layers = [
        ("a", "halve", "src=x"),
        ("b", "reverse", "src=a#.dst"),
        ("c", "reverse", "src=b#.dst"),
        ("d", "total", "x=c#.dst"),
    ];
    let outputs: String = (0..8).map(|k| format!("o{k}=d{k}.out ")).collect();
    assert_eq!(counts(layers.into_iter().fold(one_array(), layer), &outputs), (24, 3));
}

#[test]
fn a_value_is_read_before_it_is_written_in_place() {
    let graph = chain("reverse", 1).kernel("level", "level", "dst=n1.dst").kernel("back", "reverse", "src=n1.dst");
    assert_eq!(cost(&graph.main(KERNELS, "a=level.dst b=back.dst"), &[("x", floats(&[LENGTH]))]).copied_bytes, 0);
}

#[test]
fn maps_fuse_into_reductions_in_called_graphs() {
    let squares = one_array().expr("square", "x * x", "x=x").call("sum", "std::sum", "x=square");
    assert_eq!(counts(squares.clone(), "out=sum.out"), (1, 1));
    assert_eq!(counts(squares.call("most", "std::max", "x=square"), "sum=sum.out most=most.out"), (1, 1));
}

#[test]
fn an_array_whose_shape_is_checked_still_takes_no_memory() {
    let text = two_arrays().expr("both", "x * y", "x=x y=y").call("dot", "std::sum", "x=both").main("", "out=dot.out");
    let cost = cost(&text, &[("x", floats(&[LENGTH])), ("y", floats(&[LENGTH]))]);
    assert_eq!((cost.dispatches, cost.peak_bytes / BYTES), (1, 2));
}

#[test]
fn an_input_that_is_written_only_to_be_summed_is_not_copied() {
    let graph = one_array().kernel("bump", "bump", "dst=x").call("sum", "std::sum", "x=bump.dst");
    assert_eq!(counts(graph, "out=sum.out"), (1, 1));
}

#[test]
fn the_tasks_of_a_kernel_fuse_and_a_dead_output_takes_no_memory() {
    let graph = one_array().kernel("split", "split", "src=x");
    assert_eq!(counts(graph.clone(), "a=split.dst b=split.rest"), (1, 3));
    assert_eq!(counts(graph, "b=split.rest"), (1, 2));
}

#[test]
fn a_serial_task_is_folded_into_the_loop_after_it() {
    assert_eq!(counts(one_array().kernel("centre", "centre", "dst=x"), "out=centre.dst").0, 2);
}

#[test]
fn a_serial_read_of_what_the_loop_writes_stays_before_it() {
    let graph = one_array().kernel("own", "halve", "src=x").kernel("level", "level", "dst=own.dst");
    assert_eq!(counts(graph, "out=level.dst"), (3, 2));
}

#[test]
fn an_array_is_not_made_for_its_shape() {
    let graph = one_array().kernel("half", "halve", "src=x").expr("count", "half.len()", "half=half.dst");
    assert!(counts(graph, "out=count").0 <= 1);
}

#[test]
fn maps_of_arrays_that_may_differ_in_length_fuse() {
    let both = two_arrays().kernel("a", "halve", "src=x").kernel("b", "halve", "src=y");
    let text = both.kernel("pad", "pad", "a=a.dst b=b.dst").main(KERNELS, "out=pad.dst");
    for lengths in [[9, 9], [9, 4], [4, 9], [0, 3], [3, 0]] {
        assert_eq!(cost(&text, &[("x", floats(&lengths[..1])), ("y", floats(&lengths[1..]))]).dispatches, 1);
    }
}

#[test]
fn an_index_outside_an_array_that_has_gone_is_the_same_fault() {
    let graph = two_arrays().kernel("half", "halve", "src=y").kernel("sum", "add", "a=x b=half.dst");
    let message = fault(&graph.main(KERNELS, "out=sum.dst"), &[("x", floats(&[5])), ("y", floats(&[4]))]);
    assert!(message.contains("index 4 is outside `b`") && message.contains("node `sum`"), "{message}");
}

#[test]
fn shapes_are_still_checked_when_their_arrays_have_gone() {
    let graph = two_arrays().expr("a", "x + 1.0", "x=x").expr("b", "a * y", "a=a y=y").call("sum", "std::sum", "x=b");
    assert!(fault(&graph.main("", "out=sum.out"), &[("x", floats(&[4])), ("y", floats(&[5]))]).contains("node `b`"));

    let graph = Graph::new("n: i32").kernel("ramp", "ramp", "n=n").call("sum", "std::sum", "x=ramp.dst");
    assert!(fault(&graph.main(KERNELS, "out=sum.out"), &[("n", (-3).into())]).contains("-3"));

    let graph = chain("halve", 1).kernel("long", "long", "src=n1.dst").call("sum", "std::sum", "x=long.dst");
    assert!(fault(&graph.main(KERNELS, "out=sum.out"), &[("x", floats(&[2]))]).contains("too short"));
}

#[test]
fn a_profile_says_what_was_fused() {
    let text = chain("halve", 2).kernel("back", "reverse", "src=n2.dst").main(KERNELS, "out=back.dst");
    let times = session(&text, &[("x", floats(&[LENGTH]))], &GPU, &options(true)).profile().unwrap();
    let found: Vec<_> = times.iter().map(|time| (time.name(), time.dispatches, time.bytes)).collect();
    assert_eq!(found, [("n1 + n2".to_owned(), 1, 2 * BYTES), ("back".to_owned(), 1, 2 * BYTES)]);
}
