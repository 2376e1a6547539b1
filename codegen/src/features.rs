//! Refuses the types that a device lacks.

use std::collections::HashSet;

use indexmap::IndexMap;
use weft_graph::Diagnostic;
use weft_graph::analysis::{reachable, walk_steps};
use weft_graph::ir::{Function, Origin, Program, Span, StepOp, TaskId, walk};
use weft_graph::types::Scalar;

use crate::Target;

/// The first use of each missing feature. Tasks that the host works out count too, so that whether a
/// graph runs does not depend on where its values happen to lie.
pub(crate) fn missing(program: &Program, target: &Target) -> Vec<Diagnostic> {
    let mut found = IndexMap::new();
    let mut scan = |task: TaskId, function: &Function| {
        walk(&function.body, &mut |instruction| {
            let locals = instruction.op.locals().into_iter().map(|local| &function.locals[*local].ty);
            let types = instruction.result.map(|result| &function.values[result].ty).into_iter().chain(locals);
            for (scalar, feature) in types.filter_map(|ty| target.lacks(ty)) {
                let first = found.entry(feature).or_insert((scalar, instruction.span, task));
                if first.1.source.is_none() {
                    *first = (scalar, instruction.span, task);
                }
            }
        });
    };
    let mut seen = HashSet::new();
    for (id, task) in program.tasks.iter() {
        let called =
            reachable(&program.functions, &task.function).into_iter().filter(|function| seen.insert(*function));
        [&task.function].into_iter().chain(called.map(|id| &program.functions[id])).for_each(|one| scan(id, one));
    }
    let refusal = |(feature, (scalar, span, task)): (&str, (Scalar, Span, TaskId))| {
        let instead = if scalar.is_float() { "`f32`" } else { "a 32-bit integer" };
        origin_of(program, task).blame(
            Diagnostic::new(format!("`{scalar}` needs a device with {feature}, which this one lacks"))
                .label(span.excerpt(&program.sources), "")
                .note("portable shaders have no f16, f64 or 64-bit integers on any device")
                .help(format!("use {instead}, another device (see `weft devices`) or `--device cpu`")),
        )
    };
    found.into_iter().map(refusal).collect()
}

/// A node that launches the task.
fn origin_of(program: &Program, wanted: TaskId) -> Origin {
    let mut origin = None;
    for graph in program.graphs.items() {
        walk_steps(&graph.body, &mut |step| {
            if origin.is_none() && matches!(step.op, StepOp::Launch { task, .. } if task == wanted) {
                origin = step.origins.first().cloned();
            }
        });
    }
    origin.unwrap_or_default()
}
