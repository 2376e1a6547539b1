use weft_graph::backend::Entry;
use weft_graph::ir::Verified;
use weft_graph::{Diagnostic, Diagnostics};

use crate::{Reflection, Target};

/// One task as WGSL. Its entry point is `main`, and one that reduces also has `finish`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shader {
    /// The task's name, in letters, digits and underscores. Several shaders may share it.
    pub name: String,
    pub wgsl: String,
    pub reflection: Reflection,
}

impl Shader {
    /// A shader that was written earlier, as an export holds it.
    pub fn new(name: String, wgsl: String, reflection: Reflection) -> Self {
        Self { name, wgsl, reflection }
    }
}

/// A shader for each entry. It fails if one needs something that the target lacks.
pub fn emit(_program: &Verified, entries: &[Entry], _target: &Target) -> Result<Vec<Shader>, Diagnostics> {
    if entries.is_empty() { Ok(Vec::new()) } else { Err(Diagnostic::new("this build cannot write shaders").into()) }
}
