//! The loops that decide whether a barrier is reached.
//!
//! A thread that has faulted leaves its loops. The lanes of a workgroup must leave these together, or
//! some would wait for ever. They are found by following each barrier back to all that it depends on.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use weft_graph::ir::{Argument, Block, Function, FunctionId, Instruction, Op, Program};

use crate::survey::Survey;

/// For each parameter of a function, and then for its result, whether a barrier depends on what it
/// leaves there. It is empty if none does.
pub(crate) type Wanted = Vec<bool>;

/// What barriers depend on in one function.
#[derive(Default)]
pub(crate) struct Slice {
    data: HashSet<Argument>,
    /// By their addresses.
    operations: HashSet<*const Op>,
}

impl Slice {
    pub fn contains(&self, op: &Op) -> bool {
        self.operations.contains(&std::ptr::from_ref(op))
    }

    pub fn wanted_of(&self, Instruction { result, op, .. }: &Instruction) -> Wanted {
        let Op::Call { arguments, .. } = op else { return Wanted::new() };
        let lent =
            arguments.iter().map(|argument| matches!(argument, Argument::Local(_)) && self.data.contains(argument));
        let wanted: Wanted =
            lent.chain([result.is_some_and(|result| self.data.contains(&Argument::Value(result)))]).collect();
        if wanted.contains(&true) { wanted } else { Wanted::new() }
    }
}

pub(crate) struct Steering<'a> {
    program: &'a Program,
    survey: &'a Survey<'a>,
    slices: HashMap<(Option<FunctionId>, Wanted), Rc<Slice>>,
}

/// What a jump from here would skip.
#[derive(Clone, Copy)]
struct Ahead {
    in_function: bool,
    in_loop: bool,
    returned_value: bool,
}

impl<'a> Steering<'a> {
    pub fn new(program: &'a Program, survey: &'a Survey<'a>) -> Self {
        Self { program, survey, slices: HashMap::new() }
    }

    /// Of a function, or else of the task.
    pub fn slice(&mut self, id: Option<FunctionId>, wanted: &Wanted) -> Rc<Slice> {
        if let Some(known) = self.slices.get(&(id, wanted.clone())) {
            return Rc::clone(known);
        }
        let function: &Function = id.map_or(&self.survey.task.function, |id| &self.program.functions[id]);
        let mut slice = Slice::default();
        slice.data.extend(
            function.parameters.iter().zip(wanted).filter(|(_, wanted)| **wanted).map(|(one, _)| one.as_argument()),
        );
        let returned_value = wanted.last() == Some(&true);
        let mut size = None;
        while size.replace(slice.data.len() + slice.operations.len()) != Some(slice.data.len() + slice.operations.len())
        {
            self.block(
                &mut slice,
                &function.body,
                Ahead { in_function: returned_value, in_loop: false, returned_value },
            );
        }
        Rc::clone(self.slices.entry((id, wanted.clone())).or_insert(Rc::new(slice)))
    }

    /// Whether any of it is in the slice.
    fn block(&mut self, slice: &mut Slice, block: &Block, ahead: Ahead) -> bool {
        let mut any = false;
        for instruction in block.iter().rev() {
            if self.instruction(slice, instruction, Ahead { in_function: ahead.in_function || any, ..ahead }) {
                slice.operations.insert(&instruction.op);
                any = true;
            }
        }
        any
    }

    fn instruction(&mut self, slice: &mut Slice, instruction: &Instruction, ahead: Ahead) -> bool {
        let op = &instruction.op;
        let has = |argument| slice.data.contains(&argument);
        let is_in = match op {
            Op::Call { function, arguments } => return self.call(slice, instruction, *function, arguments),
            Op::Return { .. } if !ahead.returned_value => return ahead.in_function,
            Op::Barrier | Op::Return { .. } => true,
            Op::Break | Op::Continue => ahead.in_loop,
            Op::If { then, otherwise, .. } => self.block(slice, then, ahead) | self.block(slice, otherwise, ahead),
            Op::Loop { body } | Op::For { body, .. } => {
                let in_loop = slice.contains(op);
                self.block(slice, body, Ahead { in_function: ahead.in_function || in_loop, in_loop, ..ahead })
            }
            Op::Item { item, .. } | Op::Resolve { item, .. } => has(Argument::Resource(*item)),
            Op::Store { .. } | Op::Update { .. } if op.locals().iter().any(|local| has(Argument::Local(**local))) => {
                true
            }
            _ => instruction.result.is_some_and(|result| has(Argument::Value(result))),
        };
        if is_in {
            slice.data.extend(op.operands().into_iter().map(|value| Argument::Value(*value)));
            slice.data.extend(op.locals().into_iter().map(|local| Argument::Local(*local)));
            slice.data.extend(op.resources().into_iter().map(|resource| Argument::Resource(*resource)));
        }
        is_in
    }

    fn call(&mut self, slice: &mut Slice, call: &Instruction, callee: FunctionId, arguments: &[Argument]) -> bool {
        let wanted = slice.wanted_of(call);
        if wanted.is_empty() && !self.survey.is_barrier(&call.op) {
            return false;
        }
        let inner = self.slice(Some(callee), &wanted);
        let pairs = self.program.functions[callee].parameters.iter().zip(arguments);
        slice.data.extend(
            pairs.filter(|(parameter, _)| inner.data.contains(&parameter.as_argument())).map(|(_, argument)| *argument),
        );
        true
    }
}
