//! Turns recursion into a loop with an explicit stack, since shaders cannot recurse.
//!
//! Each function that is called from outside its cycle becomes a machine that runs the whole cycle.
//! The cycle's functions are cut into segments at their recursive calls, and the machine's loop runs
//! the segment that its `next` names. A call pushes only the locals that are read after it.

mod crossing;
mod instances;
mod jumps;
mod live;
mod machine;
mod segments;

use std::collections::{HashMap, HashSet};

use crate::Diagnostic;
use crate::analysis::{callees, recursive_cycles};
use crate::ir::{Function, Verified, verify};

/// The same program, with the same tasks and function numbers, in which no function reaches itself.
pub fn without_recursion(program: &Verified) -> Result<Verified, Diagnostic> {
    let cycles = recursive_cycles(&program.functions);
    if cycles.is_empty() {
        return Ok(program.clone());
    }
    let cycle_of: HashMap<_, _> =
        cycles.iter().enumerate().flat_map(|(cycle, members)| members.iter().map(move |id| (*id, cycle))).collect();
    let mut entries: HashSet<_> = program.tasks.items().iter().flat_map(|task| callees(&task.function)).collect();
    for (caller, function) in program.functions.iter() {
        entries.extend(callees(function).into_iter().filter(|callee| cycle_of.get(callee) != cycle_of.get(&caller)));
    }
    let mut lowered = program.clone().into_program();
    for cycle in &cycles {
        for id in cycle {
            let function = &program.functions[*id];
            lowered.functions[*id] = if entries.contains(id) {
                let refused = |error: Diagnostic| error.label(function.span.excerpt(&program.sources), "");
                let instances = instances::find(&program.functions, cycle, *id).map_err(refused)?;
                machine::build(&program.functions, &instances).map_err(refused)?
            } else {
                Function::new(&function.name, function.span)
            };
        }
    }
    verify(lowered)
}
