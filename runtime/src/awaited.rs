//! Stands in for the parts that are still being written.

use weft_graph::ir::Program;
use weft_graph::{Diagnostic, Diagnostics};

/// `Project::load(path, library)?.check().lower(graph)`
pub fn lower(_: &std::path::Path, _: &str) -> Result<Program, Diagnostics> {
    Err(Diagnostic::new("documents cannot be lowered yet").into())
}
