//! Checks every rule that the IR documents, so that back ends need check none.

mod calls;
mod function;
mod graph;
mod operation;
mod types;

use std::ops::Deref;
use std::sync::Arc;

pub(super) use types::Types as TypeChecker;

use super::{Program, Span};
use crate::Diagnostic;
use crate::limits::BLOCK_NESTING;
use crate::types::WireType;

/// A program that [`verify`] has accepted. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Verified(Arc<Program>);

impl Verified {
    /// The program, to be changed and verified again.
    pub fn into_program(self) -> Program {
        Arc::unwrap_or_clone(self.0)
    }
}

impl Deref for Verified {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.0
    }
}

/// Fails with the first rule that the program breaks.
pub fn verify(program: Program) -> Result<Verified, Diagnostic> {
    match check(&program) {
        Ok(()) => Ok(Verified(Arc::new(program))),
        Err(flaw) => {
            let diagnostic = Diagnostic::new(format!("invalid IR: {}", flaw.message));
            Err(diagnostic.label(flaw.span.excerpt(&program.sources), ""))
        }
    }
}

/// Fails if a type breaks a rule or a limit.
pub(crate) fn verify_type(ty: &WireType) -> Result<(), String> {
    ty.leaves("").iter().try_for_each(|leaf| types::Types::default().wire(&leaf.ty).map_err(|flaw| flaw.message))
}

fn check(program: &Program) -> Check {
    let mut types = types::Types::default();
    // A call is checked against its callee's parameters, and a launch against its task's.
    let tasks = program.tasks.items().iter().map(|task| &task.function);
    for one in program.functions.items().iter().chain(tasks) {
        function::declarations(one, &mut types).map_err(|flaw| flaw.within(&one.name, one.span))?;
    }
    for one in program.functions.items() {
        function::check(program, one, &mut types).map_err(|flaw| flaw.within(&one.name, one.span))?;
    }
    for task in program.tasks.items() {
        let one = &task.function;
        function::check_task(program, task, &mut types).map_err(|flaw| flaw.within(&one.name, one.span))?;
    }
    calls::check(program)?;
    graph::check_all(program, &mut types)
}

#[derive(Debug)]
struct Flaw {
    message: String,
    span: Span,
}

type Check<T = ()> = Result<T, Flaw>;

impl Flaw {
    fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), span: Span::default() }
    }

    /// The innermost span wins.
    fn at(self, span: Span) -> Self {
        if self.span.source.is_some() { self } else { Self { span, ..self } }
    }

    fn within(self, name: &str, span: Span) -> Self {
        Self { message: format!("in `{name}`, {}", self.message), ..self }.at(span)
    }
}

macro_rules! require {
    ($rule:expr, $($message:tt)+) => {
        if !$rule {
            return Err($crate::ir::verify::Flaw::new(format!($($message)+)));
        }
    };
}
use require;

fn missing(what: &str) -> Flaw {
    Flaw::new(format!("it refers to a {what} that does not exist"))
}

fn same_count(what: &str, expected: usize, found: usize) -> Check {
    require!(expected == found, "the number of {what} should be {expected}, but is {found}");
    Ok(())
}

fn same_type(name: &str, expected: &WireType, found: &WireType) -> Check {
    require!(expected == found, "`{name}` should be a `{expected}`, but is a `{found}`");
    Ok(())
}

/// Which items of an arena are defined, and which of those are in sight.
struct Scope {
    states: Vec<Sight>,
    visible: Vec<usize>,
    /// The length of `visible` where each open block starts.
    blocks: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sight {
    Undefined,
    Visible,
    Ended,
}

impl Scope {
    fn new(count: usize) -> Self {
        Self { states: vec![Sight::Undefined; count], visible: Vec::new(), blocks: Vec::new() }
    }

    fn define(&mut self, index: usize, name: &str) -> Check {
        require!(self.states[index] == Sight::Undefined, "`{name}` is defined twice");
        self.states[index] = Sight::Visible;
        self.visible.push(index);
        Ok(())
    }

    fn see(&self, index: usize, name: &str) -> Check {
        require!(self.states[index] != Sight::Undefined, "`{name}` is used before it is defined");
        require!(self.states[index] != Sight::Ended, "`{name}` is used outside the block that defines it");
        Ok(())
    }

    fn open(&mut self) -> Check {
        require!(self.blocks.len() < BLOCK_NESTING, "blocks nest past the limit of {BLOCK_NESTING}");
        self.blocks.push(self.visible.len());
        Ok(())
    }

    fn close(&mut self) {
        for index in self.visible.drain(self.blocks.pop().unwrap_or(0)..) {
            self.states[index] = Sight::Ended;
        }
    }
}
