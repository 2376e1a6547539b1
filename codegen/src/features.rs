//! Refuses the types that a device lacks.

use indexmap::{IndexMap, IndexSet};
use weft_graph::Diagnostic;
use weft_graph::analysis::reachable;
use weft_graph::ir::{Function, Program, Span, walk};
use weft_graph::types::Scalar;

use crate::Target;

/// The first use of each missing feature. Tasks that the host works out count too, so that whether a
/// graph runs does not depend on where its values happen to lie.
pub(crate) fn missing(program: &Program, target: &Target) -> Vec<Diagnostic> {
    let mut found = IndexMap::new();
    let mut scan = |function: &Function| {
        walk(&function.body, &mut |instruction| {
            let locals = instruction.op.locals().into_iter().map(|local| &function.locals[*local].ty);
            let types = instruction.result.map(|result| &function.values[result].ty).into_iter().chain(locals);
            for (scalar, feature) in types.filter_map(|ty| target.lacks(ty)) {
                let first = found.entry(feature).or_insert((scalar, instruction.span));
                if first.1.source.is_none() {
                    first.1 = instruction.span;
                }
            }
        });
    };
    let tasks = || program.tasks.items().iter().map(|task| &task.function);
    let called: IndexSet<_> = tasks().flat_map(|task| reachable(&program.functions, task)).collect();
    tasks().chain(called.iter().map(|id| &program.functions[*id])).for_each(&mut scan);
    let refusal = |(feature, (scalar, span)): (&str, (Scalar, Span))| {
        let instead = if scalar.is_float() { "`f32`" } else { "a 32-bit integer" };
        Diagnostic::new(format!("`{scalar}` needs a device with {feature}, which this one lacks"))
            .label(span.excerpt(&program.sources), "")
            .note("portable shaders have no f16, f64 or 64-bit integers on any device")
            .help(format!("use {instead}, another device (see `weft devices`) or `--device cpu`"))
    };
    found.into_iter().map(refusal).collect()
}
