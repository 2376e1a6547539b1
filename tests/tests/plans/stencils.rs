//! Several passes of a stencil in one dispatch, which software devices do only when told to.

use crate::writing::{Graph, document};
use crate::*;

const GRID: &str = "NdArray<f32, 2>";

/// Two fields that `body` makes anew in each pass, and one that stays.
fn stencil(body: &str) -> String {
    let source = format!(
        "#[kernel] fn step(u: &{GRID}, v: &{GRID}, w: &{GRID}, #[shape(u.shape)] a: &mut {GRID}, #[shape(v.shape)] b: &mut {GRID}) {{
            for (i, j) in a {{ {body} }}
        }}"
    );
    let (fields, args) = (format!("u: {GRID}; v: {GRID}; w: {GRID}"), "u=u v=v w=w");
    let main = Graph::new(&format!("{fields}; count: i32")).repeat("run", None, args).outputs("u=run.u v=run.v");
    let pass = Graph::new(&fields).kernel("step", "step", args).outputs("u=step.a v=step.b");
    document(&source, &[("main", main), ("pass", pass)])
}

fn inputs(shapes: [[u32; 2]; 2], count: i32) -> [(&'static str, Value); 4] {
    [("u", floats(&shapes[0])), ("v", floats(&shapes[1])), ("w", floats(&[80, 80])), ("count", count.into())]
}

fn tiled() -> Options {
    let mut options = options(true);
    options.tile_stencils = Some(true);
    options
}

/// Its dispatches on the interpreter. There and on wgpu, it must give what the plain loop does.
#[track_caller]
fn dispatches(body: &str, shapes: [[u32; 2]; 2], count: i32) -> u64 {
    let (text, inputs) = (stencil(body), inputs(shapes, count));
    let wanted = frame(&mut session(&text, &inputs, &Processor::Interpreter, &options(false))).unwrap();
    let [_, dispatches] = [&GPU, &Processor::Interpreter].map(|processor| {
        let mut session = session(&text, &inputs, processor, &tiled());
        assert_same(&frame(&mut session).unwrap(), &wanted, &processor.name());
        session.statistics().dispatches
    });
    dispatches
}

fn mixing(edge: &str) -> String {
    format!(
        "a[(i, j)] = 0.5 * u.{edge}((i - 1, j)) + 0.5 * v.{edge}((i, j + 1)) + 0.1 * w[(j, i)];
         b[(i, j)] = 0.6 * u.{edge}(ivec2(i, j) + ivec2(1, -1)) + 0.4 * v[(i, j)];"
    )
}

#[test]
fn edges_are_clamped_or_wrapped_in_every_pass() {
    for body in ["clamped", "wrapped"].map(mixing) {
        for shape in [[1, 1], [3, 70], [16, 32], [37, 49]] {
            assert_eq!(dispatches(&body, [shape; 2], 19), 2 + 3);
        }
    }
}

#[test]
fn counts_and_shapes_that_do_not_suit_run_plainly() {
    let body = mixing("clamped");
    assert_eq!([-9, 0, 7, 8].map(|count| dispatches(&body, [[20, 20]; 2], count)), [0, 0, 7, 1]);
    assert_eq!(dispatches(&body, [[20, 20], [21, 20]], 8), 8);
    assert_eq!(dispatches(&body, [[0, 20]; 2], 8), 0);
}

#[test]
fn a_wider_stencil_takes_fewer_passes_at_a_time() {
    let body = "if i < 2 || j + 1 >= u.shape[1] { continue; } a[(i, j)] = u[(i - 2, j)] - 0.5 * v[(i, j + 1)]; b[(i, j)] += u[(i, j)];";
    assert_eq!(dispatches(body, [[40, 33]; 2], 8), 2);
}

#[test]
fn reads_that_are_not_close_by_run_plainly() {
    assert_eq!(dispatches("a[(i, j)] = u[(j, i)]; b[(i, j)] = v[(i, j)] + u[(i, j)];", [[20, 20]; 2], 8), 8);
}

#[test]
fn a_read_past_the_edge_is_still_a_fault() {
    let text = stencil("a[(i, j)] = if j == 5 { u[(i + 1, j)] } else { v[(i, j)] }; b[(i, j)] = u[(i, j)];");
    for processor in [&GPU, &Processor::Interpreter] {
        let message = session(&text, &inputs([[20, 20]; 2], 8), processor, &tiled()).run().unwrap_err().to_string();
        assert!(message.contains("index (20, 5) is outside `u`") && message.contains("node `step`"), "{message}");
    }
}
