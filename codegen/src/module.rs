//! What the functions of one shader share.

use weft_graph::Diagnostic;
use weft_graph::ir::{Program, Span};
use weft_graph::types::{Scalar, Type};

use crate::Target;
use crate::arguments::Arguments;
use crate::memory::Memories;
use crate::reports::Reports;
use crate::wgsl::Declarations;

pub(crate) struct Module<'a> {
    pub program: &'a Program,
    pub target: &'a Target,
    pub declarations: Declarations,
    pub arguments: Arguments,
    pub memories: Memories,
    pub reports: Reports,
    pub needs: Needs,
    /// The first reason why the target cannot run the task.
    pub refusal: Option<Diagnostic>,
}

/// What the functions leave for the entry point and the head of the shader to provide.
#[derive(Default)]
pub(crate) struct Needs {
    pub f16: bool,
    pub lane: bool,
    pub subgroup: bool,
    pub items: bool,
    pub group_faulted: bool,
}

impl Module<'_> {
    pub fn refuse(&mut self, diagnostic: Diagnostic, span: Span) {
        if self.refusal.is_none() {
            self.refusal = Some(diagnostic.label(span.excerpt(&self.program.sources), ""));
        }
    }

    /// Notes that the code at `span` has a value of this type.
    pub fn require(&mut self, ty: &Type, span: Span) {
        self.needs.f16 |= ty.contains(&|part| part.stored_as() == Some(Scalar::F16));
        if let Some((scalar, feature)) = self.target.lacks(ty) {
            let instead = if scalar.is_float() { "f32" } else { "a 32-bit integer" };
            let refusal = Diagnostic::new(format!("`{scalar}` needs a device with {feature}, which this one lacks"))
                .note("portable shaders have no f16, f64 or 64-bit integers on any device")
                .help(format!("use {instead}, another device (see `weft devices`) or `--device cpu`"));
            self.refuse(refusal, span);
        }
    }
}
