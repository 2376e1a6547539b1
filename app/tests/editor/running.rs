use egui::{Event, Key, PointerButton, vec2};

use crate::driver::{Driver, document};

const COUNTER: &str = r#"nodes: {
        "count": State(init: Value("100"), next: Wire("more")),
        "more": Expr(code: "count + 1", args: {"count": Wire("count")}),
    },
    outputs: {"count": Wire("count")}"#;

const GRID: &str = "#[kernel] fn grid(#[shape(4, 8)] out: &mut NdArray<f32, 2>) {
    for (i, j) in out { out[(i, j)] = (10 * i + j) as f32; }
}";

#[test]
fn it_plays_pauses_steps_and_resets() {
    let mut editor = Driver::open(&document("", COUNTER));
    editor.wait_for("110");
    editor.click("Button: Play or pause");
    editor.click("Button: Reset to the first frame");
    editor.wait_for("100");
    editor.press(Key::Period);
    editor.press(Key::Period);
    editor.wait_for("102");
    editor.fill("Code of more", "count + 10");
    editor.press(Key::Period);
    editor.wait_for("113");
}

#[test]
fn a_paused_editor_asks_for_no_frames() {
    let mut editor = Driver::open(&document("", COUNTER));
    editor.press(Key::Space);
    editor.harness.run_steps(60);
    assert!(!editor.harness.ctx.has_requested_repaint(), "{:?}", editor.harness.ctx.repaint_causes());
}

#[test]
fn a_fault_stops_the_run_and_a_mend_starts_it_again() {
    let source = "#[kernel] fn pick(x: &NdArray<f32>, at: i32) -> f32 { println!(\"at {}\", at); x[at] }";
    let main = r#"nodes: {"pick": Kernel(name: "pick", args: {"x": Value("[1.5, 2.5]"), "at": Value("0")})},
        outputs: {"out": Wire("pick.out")}"#;
    let mut editor = Driver::open(&document(source, main));
    editor.wait_for("1.5");
    editor.fill("Value pick.at", "7");
    editor.wait_for_part("Stopped: ");
    editor.command(Key::Num2);
    assert!(editor.shows("node `pick`") && editor.shows("at 0"));
    editor.fill("Value pick.at", "1");
    editor.wait_for("2.5");
    assert!(!editor.shows("Stopped"));
}

#[test]
fn the_viewer_summarises_probes_and_saves_an_array() {
    let main = r#"nodes: {"grid": Kernel(name: "grid")}, outputs: {"out": Wire("grid.out")}"#;
    let mut editor = Driver::open(&document(GRID, main));
    editor.wait_for("min 0   max 37");
    let picture = editor.rect("Picture");
    editor.send(Event::PointerMoved(picture.center() + vec2(1.5, 0.5) * picture.width() / 8.0));
    editor.wait_for("(2, 5)  25.0");
    for name in ["view.png", "view.csv"] {
        editor.palette("Save what");
        editor.enter(&editor.file(name).to_string_lossy());
        editor.wait_for(&format!("Saved {}", editor.file(name).display()));
    }
    assert!(std::fs::read(editor.file("view.png")).unwrap().starts_with(b"\x89PNG"));
    assert!(std::fs::read_to_string(editor.file("view.csv")).unwrap().contains("37"));
}

#[test]
fn a_port_tells_its_type_and_shape_on_hover() {
    let mut editor = Driver::open(&document(GRID, r#"nodes: {"grid": Kernel(name: "grid")}"#));
    editor.send(Event::PointerMoved(editor.at("Output grid.out")));
    editor.wait_for("grid.out: NdArray<f32, 2>   4 × 8");
}

#[test]
fn the_viewer_feeds_the_mouse_to_the_frame() {
    let main = r#"nodes: {
            "frame": Frame(),
            "grid": Kernel(name: "grid"),
            "lit": Expr(code: "if f.pressed { (f.mouse.x * 4.0).round() } else { x * 0.0 }", args: {"f": Wire("frame"), "x": Wire("grid.out")}),
        },
        outputs: {"out": Wire("lit")}"#;
    let mut editor = Driver::open(&document(GRID, main));
    editor.wait_for("Picture");
    let at = editor.rect("Picture").lerp_inside(vec2(0.74, 0.51));
    editor.button(at, PointerButton::Primary, true);
    editor.wait_for("(2, 5)  3.0");
}

#[test]
fn the_first_node_that_makes_a_nan_is_found() {
    let main = r#"nodes: {
            "frame": Frame(),
            "grid": Kernel(name: "grid"),
            "later": Expr(code: "x + 1.0", args: {"x": Wire("root")}),
            "root": Expr(code: "(x + 2.5 - n as f32).sqrt()", args: {"x": Wire("grid.out"), "n": Wire("frame.index")}),
        },
        outputs: {"out": Wire("later")}"#;
    let mut editor = Driver::open(&document(GRID, main));
    editor.palette("NaN");
    editor.wait_for("`root` is the first to hold a NaN: 1 in frame 3");
    editor.wait_for("1 NaN");
}

#[test]
fn measuring_lists_the_nodes() {
    let mut editor =
        Driver::open(&document(GRID, r#"nodes: {"rows": Kernel(name: "grid")}, outputs: {"out": Wire("rows.out")}"#));
    editor.press(Key::M);
    editor.wait_for("rows");
    editor.wait_for_part("% of copy speed");
    assert!(editor.shows(" ms, 0.0 MB"));
}

#[test]
fn an_input_has_the_value_last_given_however_it_got_there() {
    let main = r#"inputs: {"n": Input(type: "i32", default: "1")}, outputs: {"n": Wire("n")}"#;
    let mut editor = Driver::open(&document("const FIVE: i32 = 5;", main));
    for (typed, shown) in [("20", "20"), ("FIVE * 6", "30"), ("40", "40"), ("4.5", "1 error"), ("50", "50")] {
        editor.fill("Value n", typed);
        editor.wait_for(shown);
    }
    (0..2).for_each(|_| editor.command(Key::Z));
    editor.wait_for("40");
    editor.fill("Value n", " ");
    editor.wait_for_part("has no value");
}

#[test]
fn an_endless_kernel_is_stopped_by_mending_it() {
    let source = "#[kernel] fn spin(step: i32) -> i32 { let mut n = 0; while n != 7 { n += step; } n }";
    let main =
        r#"nodes: {"spin": Kernel(name: "spin", args: {"step": Value("1")})}, outputs: {"out": Wire("spin.out")}"#;
    let mut editor = Driver::open_on(&document(source, main), weft_runtime::Processor::Interpreter);
    editor.click("Value spin.step");
    editor.write("0");
    editor.tap(egui::Modifiers::NONE, Key::Enter);
    let start = std::time::Instant::now();
    editor.wait_until("that it has run for long", |_| start.elapsed().as_secs() > 8);
    assert!(!editor.editor().is_settled());
    editor.command(Key::Z);
    editor.wait_for("7");
}

#[test]
fn a_fault_in_the_library_marks_the_nodes_that_lead_to_it() {
    let mut editor = Driver::open(
        r#"Document(version: 1, graphs: {
            "main": Graph(nodes: {"outer": Call(graph: "inner")}, outputs: {"out": Wire("outer.out")}),
            "inner": Graph(
                nodes: {"pick": Call(graph: "gather", args: {"x": Value("[1.0, 2.0]"), "indices": Value("[5]")})},
                outputs: {"out": Wire("pick.out")},
            ),
        })"#,
    );
    let message = "index 5 is outside `x`, whose length is 2";
    editor.select(&["outer"]);
    editor.wait_for(message);
    editor.command(Key::Num2);
    editor.click(&format!("error: {message}"));
    editor.wait_for(message);
    assert!(editor.shows("Node pick") && editor.shows("out[at] = x[indices[at]]"));
}

#[test]
fn a_table_scrolls_through_millions_of_structs() {
    let source = "struct Body { mass: f32, id: i32 }
        #[kernel] fn bodies(#[shape(2000000)] out: &mut NdArray<Body>) { for i in out { out[i].id = 3 * i; } }";
    let main = r#"nodes: {"bodies": Kernel(name: "bodies")}, outputs: {"out": Wire("bodies.out")}"#;
    let mut editor = Driver::open(&document(source, main));
    editor.wait_for("index, mass, id");
    editor.wait_for("2, 0.0, 6");
    editor.drag_by("Rows", vec2(0.0, 400.0));
    editor.wait_for("1999999, 0.0, 5999997");
}
