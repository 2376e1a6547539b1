//! Drives the editor through its widgets, with only a mouse and a keyboard, on a real wgpu device.

mod canvas;
mod code;
mod driver;
mod files;
mod running;

use egui::Key;

use crate::driver::Driver;

#[test]
fn a_kernel_is_added_wired_and_saved_and_runs_the_same_headless() {
    let mut editor = Driver::open(
        r#"Document(version: 1, graphs: {"main": Graph(
            inputs: {"numbers": Input(type: "NdArray<f32>", default: "[1.0, 2.0, 4.5]")},
            nodes: {"total": Call(graph: "sum", args: {"x": Wire("numbers")})},
            outputs: {"total": Wire("total.out")},
        )})"#,
    );
    editor.wait_for("7.5");

    editor
        .type_source("#[kernel] fn grow(x: &mut NdArray<f32>, #[default(2.0)] by: f32) { for i in x { x[i] *= by; } }");
    editor.add("grow");
    editor.drag("Output numbers", "Input grow.x");
    editor.drag("Output grow.x", "Input total.x");
    editor.wait_for("15.0");
    editor.fill("Value grow.by", "3");
    editor.wait_for("22.5");
    editor.command(Key::S);

    let run = std::process::Command::new(env!("CARGO_BIN_EXE_weft")).arg("run").arg(editor.path()).output().unwrap();
    let printed = String::from_utf8(run.stdout).unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    assert!(printed.contains("total") && printed.trim_end().ends_with(" 22.5"), "{printed}");
}
