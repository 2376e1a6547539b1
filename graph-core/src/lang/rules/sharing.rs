//! What the threads of a parallel loop may do with the memory that they share.

use crate::analysis::Use;
use crate::ir::{Resource, Span, Task, TaskKind};
use crate::lang::error::{Error, Result};
use crate::types::{Scalar, Type, WireType};

pub(super) fn check(task: &Task, uses: &[Use]) -> Result<()> {
    let shared = if let TaskKind::Workgroup { shared, .. } = &task.kind { shared.as_slice() } else { &[] };
    for id in task.function.resource_parameters().chain(shared.iter().copied()) {
        let (resource, one) = (&task.function.resources[id], &uses[id.index()]);
        let is_outer = resource.ty.as_plain().is_some() && !shared.contains(&id);
        if is_outer {
            outer_variable(resource, one, task.function.span)?;
        }
        let is_reduction = is_outer && one.reduction().is_some();
        if let Some(span) = one.updated.filter(|_| !one.private && !is_reduction) {
            atomic_words(resource, span)?;
        }
    }
    Ok(())
}

fn outer_variable(Resource { name, .. }: &Resource, one: &Use, repeat: Span) -> Result<()> {
    let error = match (one.stored, one.updated, one.loaded) {
        (Some(stored), ..) => Error::new(stored, format!("a parallel loop cannot assign to the outer variable `{name}`"))
            .help("combine into it with `+=`, `atomic_min` or `atomic_max`, declare it inside the loop, or mark the loop `#[serial]`"),
        (_, Some(updated), Some(loaded)) => Error::new(loaded, format!("a parallel loop cannot read the outer variable `{name}`, which it updates"))
            .also(updated, "updated here")
            .help("use what `atomic_add` returns, read it after the loop, or mark the loop `#[serial]`"),
        _ => return Ok(()),
    };
    Err(error.also(repeat, "this loop is parallel"))
}

fn atomic_words(Resource { name, ty, .. }: &Resource, span: Span) -> Result<()> {
    let element = if let WireType::Heap(item) = ty { item.element() } else { ty.element() };
    let is_odd =
        |part: &Type| part.stored_as().is_some_and(|scalar| !matches!(scalar, Scalar::I32 | Scalar::U32 | Scalar::F32));
    match element.filter(|element| element.contains(&is_odd)) {
        Some(element) => Err(Error::new(span, format!("threads may update one element of `{name}` at once, which is atomic only for `i32`, `u32` and `f32`, not for `{element}`"))
            .help("use one of those types, or write `a[i] = a[i] + v` if no two threads share an element")),
        None => Ok(()),
    }
}
