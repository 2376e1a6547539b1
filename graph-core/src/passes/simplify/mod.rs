//! Makes each function and task smaller and faster, by itself.

mod compact;
mod dead_code;
mod inline;
mod invariants;
mod unroll;
mod values;

use crate::analysis::{Purity, callees_first};
use crate::ir::{Arena, Block, Function, Op, Program, Span, walk};

/// Unrolling a loop can give constant bounds to those inside it, this many times over.
const UNROLLINGS: usize = 3;
/// Data of this many bytes weighs as much as an instruction.
const INSTRUCTION_BYTES: usize = 128;

struct Context<'a> {
    functions: &'a Arena<Function>,
    purity: &'a Purity,
    /// By function: whether it is done, and in no cycle of calls.
    settled: &'a [bool],
    is_task: bool,
}

pub(super) fn run(program: &mut Program) {
    let functions = &mut program.functions;
    let (mut purity, mut settled) = (Purity::new(functions.len()), vec![false; functions.len()]);
    for (group, recurses) in callees_first(functions, &functions.ids().collect()) {
        for id in group {
            let mut function = std::mem::replace(&mut functions[id], Function::new("", Span::default()));
            simplify(&mut function, &Context { functions, purity: &purity, settled: &settled, is_task: false });
            if !recurses {
                purity.learn(id, &function);
            }
            (functions[id], settled[id.index()]) = (function, !recurses);
        }
    }
    let context = Context { functions, purity: &purity, settled: &settled, is_task: true };
    program.tasks.items_mut().iter_mut().for_each(|task| simplify(&mut task.function, &context));
}

fn simplify(function: &mut Function, context: &Context) {
    let tidy = |function: &mut Function| {
        values::run(function, context);
        dead_code::run(function, context);
    };
    inline::run(function, context);
    tidy(function);
    for _ in 0..UNROLLINGS {
        if unroll::run(function) {
            tidy(function);
        }
    }
    if invariants::run(function, context) {
        tidy(function);
    }
    compact::run(function);
}

/// How many instructions a block has that cost anything. A large constant counts as several.
fn size(block: &Block) -> usize {
    let mut count = 0;
    walk(block, &mut |one| {
        count += match &one.op {
            Op::Constant(plain) => plain.bytes().len() / INSTRUCTION_BYTES,
            Op::Extract { .. } => 0,
            _ => 1,
        }
    });
    count
}
