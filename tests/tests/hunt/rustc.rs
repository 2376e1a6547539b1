//! Runs a function `all(n: i32) -> [i32; _]` both as Rust and as kernel code.

use std::process::Command;

use weft_runtime::{Module, Session};
use weft_tests::Mode;

use crate::differential::Program;

pub struct Table<'a> {
    pub source: &'a str,
    /// `n` runs from 0 up to this.
    pub rows: usize,
    pub columns: usize,
}

impl Table<'_> {
    pub fn by_rustc(&self) -> Result<Vec<i32>, String> {
        let folder = tempfile::tempdir().unwrap();
        let (file, program) = (folder.path().join("table.rs"), folder.path().join("table.exe"));
        let main = format!("fn main() {{ for y in (0..{}).flat_map(all) {{ println!(\"{{y}}\"); }} }}", self.rows);
        std::fs::write(&file, format!("{}{main}", self.source)).unwrap();
        let options = ["--edition=2024", "--cap-lints=allow", "-Coverflow-checks=off", "-o"];
        let compiled = Command::new("rustc").args(options).arg(&program).arg(&file).output().unwrap();
        let ran = if compiled.status.success() { Command::new(&program).output().unwrap() } else { compiled };
        if !ran.status.success() {
            return Err(format!("as Rust it fails:\n{}", String::from_utf8_lossy(&ran.stderr)));
        }
        Ok(String::from_utf8_lossy(&ran.stdout).lines().map(|line| line.parse().unwrap()).collect())
    }

    pub fn by_weft(&self, mode: &Mode) -> Result<Vec<i32>, String> {
        let Self { source, rows, columns } = self;
        let output = format!("#[shape({rows})] y: &mut NdArray<[i32; {columns}]>");
        let source = format!("{source}#[kernel] fn main({output}) {{ for i in y {{ y[i] = all(i); }} }}");
        let graphs = r#""main": Graph(nodes: {"run": Kernel(name: "main")}, outputs: {"y": Wire("run.y")})"#.to_owned();
        let program = Program { source, graphs, frames: Vec::new(), features: Vec::new() }.lower()?;
        let run = || {
            let mut session = Session::new(&mode.processor, &Module::from_program(program, &mode.options)?)?;
            session.run().and_then(|()| session.read_vec("y"))
        };
        run().map_err(|error| format!("with {mode}: {error}"))
    }
}
