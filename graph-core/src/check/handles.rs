//! A handle lasts until the frame ends, so nothing that outlasts a frame may hold one.

use std::fmt::Display;

use super::checker::Checker;
use crate::Diagnostic;
use crate::analysis::walk_steps;
use crate::ir::{Graph, Step, StepOp};
use crate::types::WireType;

pub(super) fn holds_handles(holder: &str, ty: &dyn Display) -> Diagnostic {
    Diagnostic::new(format!("{holder} cannot hold `{ty}`, since a `Bindless` handle lasts only until the frame ends"))
        .help("keep the resources in a heap, with indices into it, and make the handles anew in each frame")
}

impl Checker<'_> {
    /// The type `Heap<Any>` does not tell whether handles are inside, so a document may put them in
    /// such a heap or keep one in a `State`, but not both.
    pub fn hidden_handles(&self) -> Option<Diagnostic> {
        let find = |test: fn(&Graph, &Step) -> bool| {
            self.instances.iter().find_map(|((definition, _), instance)| {
                let (graph, mut found) = (&instance.builder.graph, None);
                walk_steps(&graph.body, &mut |step| {
                    let is_mixed = step.results.iter().any(|slot| graph.slots[*slot].ty == WireType::MixedHeap);
                    if found.is_none() && is_mixed && test(graph, step) {
                        found = step.origins.first().and_then(|origin| origin.0.first().cloned());
                    }
                });
                Some((&self.project.definitions[*definition], found?))
            })
        };
        let (definition, state) = find(|_, step| matches!(step.op, StepOp::Recall { .. }))?;
        let (_, heap) = find(|graph, step| match &step.op {
            StepOp::Gather { items } => items.iter().any(|item| graph.slots[*item].ty.holds_handles()),
            _ => false,
        })?;
        let error = holds_handles("a `State`", &WireType::MixedHeap)
            .label(definition.excerpt(&["nodes", state.node.as_deref()?]), "")
            .note(format!("handles are put in such a heap in {heap}"));
        Some(error.about(state))
    }
}
