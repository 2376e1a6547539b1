//! Stands in for the parts that are still being written.

use weft_graph::ir::Program;
use weft_graph::{Diagnostic, Diagnostics};

/// `Project::load(path, library)?.check().lower(graph)`
pub fn lower(_: &std::path::Path, _: &str) -> Result<Program, Diagnostics> {
    Err(Diagnostic::new("documents cannot be lowered yet").into())
}

#[rustfmt::skip]
pub mod files {
    use std::path::Path;
    use weft_graph::{Diagnostic, types::WireType, value::Value};

    fn absent<T>() -> Result<T, Box<Diagnostic>> { Err(Diagnostic::new("there are no data files yet").into()) }
    pub fn is_data_path(_: &Path) -> bool { false }
    pub fn read(_: &Path, _: &WireType) -> Result<Value, Diagnostic> { absent().map_err(|error| *error) }
    #[derive(Default)]
    pub struct Batch;
    impl Batch {
        pub fn add_bytes(&mut self, _: &Path, _: &[u8]) -> Result<(), Diagnostic> { absent().map_err(|error| *error) }
        pub fn commit(self) -> Result<(), Diagnostic> { absent().map_err(|error| *error) }
    }
}
