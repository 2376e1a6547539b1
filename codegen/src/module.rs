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
    /// Whether what is being written is for the entry point `main_crowded`.
    pub is_crowded: bool,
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
    pub crowded: bool,
    /// The flag in which lanes vote, which must start as zero.
    pub group_faulted: Option<String>,
}

impl Module<'_> {
    pub fn refuse(&mut self, diagnostic: Diagnostic, span: Span) {
        if self.refusal.is_none() {
            self.refusal = Some(diagnostic.label(span.excerpt(&self.program.sources), ""));
        }
    }

    /// Notes that the shader has a value or variable of this type.
    pub fn mention(&mut self, ty: &Type) {
        self.needs.f16 |= self.target.f16 && ty.contains(&|part| part.stored_as() == Some(Scalar::F16));
    }
}
