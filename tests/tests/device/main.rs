//! What the wgpu back end promises beyond results: how it uses memory, and how it fails.

mod failures;
mod memory;
mod textures;
mod transfers;

use weft_runtime::value::{Array, Value};
use weft_runtime::{Device, Module, Options, Session, types::Type};

fn device() -> Device {
    Device::open(None, false).unwrap()
}

fn portable_device() -> Device {
    Device::open(None, true).unwrap()
}

/// Compiles a document whose graph `main` has this body.
fn module_with(source: &str, main: &str, options: &Options) -> Module {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.ron");
    let text = format!(r##"Document(version: 1, source: r#"{source}"#, graphs: {{"main": Graph({main})}})"##);
    std::fs::write(&path, text).unwrap();
    Module::load_with(path, "main", options).unwrap_or_else(|error| panic!("{error}"))
}

/// Runs every node in every frame.
fn module(source: &str, main: &str) -> Module {
    let mut options = Options::default();
    options.reuse = false;
    module_with(source, main, &options)
}

/// The kernel `go`, with an input for each of these ports and an output for each of these results.
fn kernel(source: &str, ports: &[(&str, &str)], results: &[&str]) -> Module {
    let inputs: String = ports.iter().map(|(name, ty)| format!(r#""{name}": Input(type: "{ty}"),"#)).collect();
    let args: String = ports.iter().map(|(name, _)| format!(r#""{name}": Wire("{name}"),"#)).collect();
    let outputs: String = results.iter().map(|name| format!(r#""{name}": Wire("step.{name}"),"#)).collect();
    let nodes = format!(r#""step": Kernel(name: "go", args: {{{args}}})"#);
    module(source, &format!("inputs: {{{inputs}}}, nodes: {{{nodes}}}, outputs: {{{outputs}}}"))
}

fn session(device: &Device, module: &Module) -> Session {
    Session::new(&device.clone().into(), module).unwrap()
}

fn integers(numbers: impl IntoIterator<Item = i32>) -> Value {
    let bytes: Vec<_> = numbers.into_iter().flat_map(i32::to_le_bytes).collect();
    Value::Array(Array { element: Type::I32, shape: vec![bytes.len() as u32 / 4], bytes })
}

fn counter() -> Module {
    let source = "#[kernel] fn go(n: i32, #[shape(n)] x: &mut NdArray<i32>) { for i in x { x[i] = i; } }";
    kernel(source, &[("n", "i32")], &["x"])
}

fn doubler() -> Module {
    let source = "#[kernel] fn go(x: &mut NdArray<i32>) { for i in x { x[i] *= 2; } }";
    kernel(source, &[("x", "NdArray<i32>")], &["x"])
}
