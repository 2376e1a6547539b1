//! Every lane of a workgroup must reach a barrier or a subgroup operation together.

use std::collections::HashMap;

use super::calls::waiting;
use crate::ir::{Arena, Argument, Block, Function, FunctionId, Instruction, Op, Parameter, Root, Span, Subgroup, Task};
use crate::lang::error::{Error, Result};

/// Where something came to differ between lanes, if it may.
type Varies = Option<Span>;

pub(super) fn check(functions: &Arena<Function>, task: &Task) -> Result<()> {
    let function = &task.function;
    let mut walk = Walk::new(function);
    for (id, resource) in function.resources.iter() {
        walk.resources[id.index()] = (resource.writable && resource.ty.as_plain().is_some()).then_some(function.span);
    }
    Analysis { functions, calls: HashMap::new() }.settle(&mut walk, None)
}

struct Analysis<'a> {
    functions: &'a Arena<Function>,
    /// By which arguments vary, and then control flow: whether each argument does afterwards, and then the result.
    calls: HashMap<(FunctionId, Vec<bool>), Vec<bool>>,
}

struct Walk<'a> {
    function: &'a Function,
    values: Vec<Varies>,
    locals: Vec<Varies>,
    /// For plain data its content, and for other resources which one it is.
    resources: Vec<Varies>,
    result: Varies,
    changed: bool,
}

/// Jumps out of a block that only some lanes take.
#[derive(Clone, Copy, Default)]
struct Exits {
    from_loop: Varies,
    from_function: Varies,
}

impl Exits {
    fn or(self, other: Exits) -> Exits {
        Exits {
            from_loop: self.from_loop.or(other.from_loop),
            from_function: self.from_function.or(other.from_function),
        }
    }

    fn any(self) -> Varies {
        self.from_loop.or(self.from_function)
    }
}

impl<'a> Walk<'a> {
    fn new(function: &'a Function) -> Self {
        let [values, locals, resources] =
            [function.values.len(), function.locals.len(), function.resources.len()].map(|count| vec![None; count]);
        Self { function, values, locals, resources, result: None, changed: true }
    }

    fn of(&mut self, argument: Argument) -> &mut Varies {
        match argument {
            Argument::Value(value) => &mut self.values[value.index()],
            Argument::Local(local) => &mut self.locals[local.index()],
            Argument::Resource(resource) => &mut self.resources[resource.index()],
        }
    }

    fn taint(&mut self, what: Argument, cause: Varies) {
        if self.of(what).is_none() && cause.is_some() {
            *self.of(what) = cause;
            self.changed |= matches!(what, Argument::Local(_));
        }
    }

    /// Whether something that the operation reads varies.
    fn inputs(&self, op: &Op) -> Varies {
        let values = op.operands().into_iter().map(|value| self.values[value.index()]);
        let locals = op.locals().into_iter().map(|local| self.locals[local.index()]);
        values
            .chain(locals)
            .chain(op.resources().into_iter().map(|resource| self.resources[resource.index()]))
            .flatten()
            .next()
    }
}

impl Analysis<'_> {
    fn settle(&mut self, walk: &mut Walk, control: Varies) -> Result<()> {
        while std::mem::take(&mut walk.changed) {
            self.block(walk, &walk.function.body, control)?;
        }
        Ok(())
    }

    fn block(&mut self, walk: &mut Walk, block: &Block, control: Varies) -> Result<Exits> {
        let mut exits = Exits::default();
        for instruction in block {
            exits = exits.or(crate::lang::with_stack(|| self.instruction(walk, instruction, control.or(exits.any())))?);
        }
        Ok(exits)
    }

    fn instruction(
        &mut self,
        walk: &mut Walk,
        Instruction { result, op, span }: &Instruction,
        control: Varies,
    ) -> Result<Exits> {
        let only_asks = matches!(op, Op::Subgroup { operation: Subgroup::Size | Subgroup::Lane, .. });
        if let Some((what, cause)) = waiting(op).zip(control).filter(|_| !only_asks) {
            let error = Error::new(
                *span,
                format!("{what} is in control flow that is not uniform: some lanes may not reach it"),
            );
            let help = "let the branches and loops around it depend only on constants, plain parameters, shapes and the group's index";
            return Err(error.also(cause, "this may differ from lane to lane").help(help));
        }
        let (inputs, here) = (walk.inputs(op), Some(*span));
        let varies = match op {
            Op::If { then, otherwise, .. } => {
                let control = control.or(inputs);
                return Ok(self.block(walk, then, control)?.or(self.block(walk, otherwise, control)?));
            }
            Op::For { counter, body, .. } => {
                walk.taint(Argument::Value(*counter), inputs);
                return self.repeated(walk, body, control.or(inputs));
            }
            Op::Loop { body } => return self.repeated(walk, body, control),
            Op::Break | Op::Continue => return Ok(Exits { from_loop: control, from_function: None }),
            Op::Return { .. } => {
                walk.result = walk.result.or(inputs).or(control);
                return Ok(Exits { from_loop: None, from_function: control });
            }
            Op::Call { function, arguments } => self.call(walk, *function, arguments, control, *span)?,
            Op::Item { item, .. } | Op::Resolve { item, .. } => {
                walk.taint(Argument::Resource(*item), inputs);
                None
            }
            Op::Store { place, .. } | Op::Update { place, .. } | Op::Load { place } => match &place.root {
                Root::Local(local) if !matches!(op, Op::Load { .. }) => {
                    walk.taint(Argument::Local(*local), inputs.or(control));
                    inputs
                }
                Root::Element { resource, index, .. }
                    if !index.is_empty() || walk.resources[resource.index()].is_some() =>
                {
                    here
                }
                _ => inputs,
            },
            Op::Subgroup { operation: Subgroup::Size, .. } => None,
            Op::Lane | Op::Subgroup { .. } | Op::Sample { .. } => here,
            _ => inputs,
        };
        result.iter().for_each(|result| walk.taint(Argument::Value(*result), varies));
        Ok(Exits::default())
    }

    /// Once some lanes have left a round, the later rounds are not uniform either.
    fn repeated(&mut self, walk: &mut Walk, body: &Block, control: Varies) -> Result<Exits> {
        let mut exits = self.block(walk, body, control)?;
        if control.is_none() && exits.any().is_some() {
            exits = self.block(walk, body, exits.any())?;
        }
        Ok(Exits { from_loop: None, ..exits })
    }

    fn call(
        &mut self,
        walk: &mut Walk,
        callee: FunctionId,
        arguments: &[Argument],
        control: Varies,
        span: Span,
    ) -> Result<Varies> {
        let before: Vec<_> = arguments.iter().map(|argument| *walk.of(*argument)).collect();
        let key = (callee, before.iter().chain([&control]).map(Option::is_some).collect::<Vec<_>>());
        if !self.calls.contains_key(&key) {
            // A recursive call finds the worst case.
            self.calls.insert(key.clone(), vec![true; arguments.len() + 1]);
            let mut inner = Walk::new(&self.functions[callee]);
            let parameters = || self.functions[callee].parameters.iter().copied().map(Parameter::as_argument);
            parameters().zip(&before).for_each(|(parameter, varies)| *inner.of(parameter) = *varies);
            let parameters: Vec<_> = parameters().collect();
            self.settle(&mut inner, control)?;
            let result = inner.result.is_some();
            self.calls.insert(
                key.clone(),
                parameters.into_iter().map(|parameter| inner.of(parameter).is_some()).chain([result]).collect(),
            );
        }
        let cause = before.into_iter().flatten().next().or(Some(span));
        let after = &self.calls[&key];
        for (argument, _) in
            arguments.iter().zip(after).filter(|(argument, varies)| **varies && matches!(argument, Argument::Local(_)))
        {
            walk.taint(*argument, cause);
        }
        Ok(cause.filter(|_| after[arguments.len()]))
    }
}
