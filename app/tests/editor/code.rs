use egui::Key;

use crate::driver::{Driver, document};

const MAIN: &str = r#"inputs: {"one": Input(type: "f32", default: "5.0"), "other": Input(type: "f32", default: "2.0")},
    nodes: {"less": Kernel(name: "less", args: {"a": Wire("one"), "b": Wire("other")})},
    outputs: {"out": Wire("less.out")}"#;

fn subtracting() -> Driver {
    let mut editor = Driver::open(&document("#[kernel] fn less(a: f32, b: f32) -> f32 { a - b }", MAIN));
    editor.wait_for("3.0");
    editor
}

fn retype(editor: &mut Driver, source: &str) {
    editor.click("Kernel source");
    editor.command(Key::A);
    editor.write(source);
    editor.settle();
}

#[test]
fn ports_follow_the_signature_by_name() {
    let mut editor = subtracting();
    retype(&mut editor, "#[kernel] fn less(b: f32, #[default(1.0)] c: f32, a: f32) -> f32 { a - b - c }");
    editor.wait_for("2.0");
    assert!(
        editor.at("Input less.b").y < editor.at("Input less.c").y
            && editor.at("Input less.c").y < editor.at("Input less.a").y
    );

    retype(&mut editor, "#[kernel] fn less(a: f32) -> f32 { a }");
    editor.wait_for("1 error");
    editor.drag_between(editor.at("Input less.b"), editor.blank());
    editor.wait_for("5.0");
}

#[test]
fn the_last_good_version_runs_while_the_code_is_broken() {
    let mut editor = subtracting();
    editor.type_source(" fn (");
    editor.wait_for("The last good version is running.");
    assert!(editor.texts().contains(&"3.0".to_owned()) && editor.shows("Output less.out"));
    editor.command(Key::Z);
    editor.wait_until("no errors", |editor| !editor.shows("error") && !editor.shows("last good"));
}

#[test]
fn a_click_on_an_error_selects_its_place_in_the_code() {
    let mut editor = subtracting();
    retype(&mut editor, "#[kernel] fn less(a: f32, b: f32) -> f32 { a * bogus }");
    editor.click("1 error");
    let message = editor.texts().into_iter().find(|text| text.starts_with("error") && text.contains("bogus")).unwrap();
    editor.click(&message);
    editor.write("b");
    editor.wait_for("10.0");
}

#[test]
fn a_word_is_completed_and_a_new_line_is_indented() {
    let mut editor = subtracting();
    editor.type_source(" fn unit(v: Vec2) -> Vec2 {");
    editor.press(Key::Enter);
    editor.write("v.normal");
    editor.press(Key::Tab);
    editor.write("()");
    editor.press(Key::Enter);
    editor.write("}");
    assert!(editor.document().source.ends_with("{\n    v.normalize()\n}"), "{}", editor.document().source);
}

#[test]
fn a_new_kernel_runs_at_once_and_shows_its_shader() {
    let mut editor = Driver::open(&document("", ""));
    editor.add("New kernel");
    editor.write("out[at] = 7.0;");
    editor.settle();
    editor.drag("Output compute.out", "Input Outputs.new output");
    editor.wait_for("min 7   max 7");
    editor.click("WGSL");
    editor.wait_for_part("@compute");
    editor.click("IR");
    editor.wait_for_part("task ");
}

#[test]
fn an_import_that_another_program_changes_is_reloaded() {
    let mut editor = Driver::open(&document("", MAIN).replace("source:", r#"import: ["less.weft"], source:"#));
    assert!(editor.shows("error"));
    std::fs::write(editor.file("less.weft"), "#[kernel] fn less(a: f32, b: f32) -> f32 { a / b }").unwrap();
    editor.wait_for("2.5");
}

#[test]
fn selected_lines_are_indented_and_commented_out() {
    let mut editor = subtracting();
    retype(&mut editor, "one\n\n  two\n");
    editor.command(Key::A);
    editor.press(Key::Tab);
    assert_eq!(editor.document().source, "    one\n\n      two\n");
    editor.command(Key::Slash);
    assert_eq!(editor.document().source, "    // one\n\n    //   two\n");
    editor.command(Key::Slash);
    editor.press_with(egui::Modifiers::SHIFT, Key::Tab);
    assert_eq!(editor.document().source, "one\n\n  two\n");
}

#[test]
fn a_pasted_kernel_that_differs_from_its_namesake_gets_another_name() {
    let mut adding = Driver::open(&document("#[kernel] fn less(a: f32, b: f32) -> f32 { a + b }", MAIN));
    adding.select(&["less"]);
    adding.send(egui::Event::Copy);
    let mut editor = subtracting();
    editor.send(egui::Event::Paste(adding.clipboard.clone()));
    editor.settle();
    editor.assert_has(&["fn less(a: f32, b: f32) -> f32 { a - b }", "fn less2(", r#""less2": Kernel(name: "less2""#]);
    editor.press(Key::V);
    editor.wait_for("7.0");
}
