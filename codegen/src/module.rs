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
        let has = |scalar| ty.contains(&|part| part.stored_as() == Some(scalar));
        self.needs.f16 |= has(Scalar::F16);
        let features = [
            (Scalar::F16, self.target.f16, "f16"),
            (Scalar::F64, self.target.f64, "f64"),
            (Scalar::I64, self.target.int64, "64-bit integers"),
            (Scalar::U64, self.target.int64, "64-bit integers"),
        ];
        if let Some((scalar, _, feature)) = features.into_iter().find(|(scalar, present, _)| !present && has(*scalar)) {
            let instead = if scalar.is_float() { "f32" } else { "a 32-bit integer" };
            let refusal = Diagnostic::new(format!("`{scalar}` needs a device with {feature}, which this one lacks"))
                .note("portable shaders have no f16, f64 or 64-bit integers on any device")
                .help(format!("use {instead}, another device (see `weft devices`) or `--device cpu`"));
            self.refuse(refusal, span);
        }
    }
}
