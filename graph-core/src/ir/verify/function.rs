//! The definitions and control flow of functions and tasks.

use std::borrow::Cow;
use std::collections::HashSet;

use super::types::Types;
use super::{Check, Scope, missing, require};
use crate::ir::{
    Block, Bound, Function, Instruction, Op, Parameter, Program, Resource, ResourceId, Task, TaskKind, ValueId,
};
use crate::limits::{RECURSION_DEPTH, WORKGROUP_LANES};
use crate::types::{Type, WireType};

/// What others may rely on before the body is checked: sound types, and parameters that exist.
pub(super) fn declarations(function: &Function, types: &mut Types) -> Check {
    let values = function.values.items().iter().map(|value| &value.ty);
    let locals = function.locals.items().iter().map(|local| &local.ty);
    values.chain(locals).chain(&function.result).try_for_each(|ty| types.plain(ty))?;
    function.resources.items().iter().try_for_each(|resource| types.wire(&resource.ty))?;
    let mut lent = HashSet::new();
    for parameter in &function.parameters {
        let exists = match *parameter {
            Parameter::Value(value) => function.values.get(value).is_some(),
            Parameter::Local(local) => function.locals.get(local).is_some() && lent.insert(local),
            Parameter::Resource(resource) => function.resources.get(resource).is_some(),
        };
        require!(exists, "a parameter does not exist or is listed twice");
    }
    let depth = function.recursion_depth;
    require!((1..=RECURSION_DEPTH).contains(&depth), "the recursion depth is {depth}, not 1 to {RECURSION_DEPTH}");
    Ok(())
}

pub(super) fn check(program: &Program, function: &Function, types: &mut Types) -> Check {
    Body::new(program, function, types)?.finish()
}

pub(super) fn check_task(program: &Program, task: &Task, types: &mut Types) -> Check {
    let function = &task.function;
    let mut body = Body::new(program, function, types)?;
    let ranges = task.kind.ranges();
    let fits = |(position, parameter): (usize, &Parameter)| match *parameter {
        Parameter::Value(value) => position < ranges.len() && function.values[value].ty == Type::I32,
        Parameter::Resource(_) => position >= ranges.len(),
        Parameter::Local(_) => false,
    };
    let fits = function.parameters.len() >= ranges.len() && function.parameters.iter().enumerate().all(fits);
    require!(fits, "a task's parameters must be an `i32` for each range, and then resources");
    require!(function.result.is_none(), "a task returns nothing");
    ranges.iter().flat_map(|range| [range.start, range.end]).try_for_each(|bound| body.bound(bound))?;
    match &task.kind {
        TaskKind::Serial => {}
        TaskKind::Parallel(ranges) => require!((1..=4).contains(&ranges.len()), "a parallel task has 1 to 4 ranges"),
        TaskKind::Workgroup { lanes, shared, .. } => {
            require!(
                (1..=WORKGROUP_LANES).contains(lanes),
                "a workgroup has 1 to {WORKGROUP_LANES} lanes, not {lanes}"
            );
            for &resource in shared {
                let Resource { name, ty, .. } = body.define_resource(resource)?;
                require!(ty.as_plain().is_some(), "the shared `{name}` should be plain data, but is a `{ty}`");
            }
        }
    }
    body.finish()
}

pub(super) struct Body<'a> {
    pub(super) program: &'a Program,
    pub(super) function: &'a Function,
    pub(super) types: &'a mut Types,
    values: Scope,
    resources: Scope,
    /// For each loop around the instruction, whether a `Break` has left it.
    loops: Vec<bool>,
}

impl<'a> Body<'a> {
    fn new(program: &'a Program, function: &'a Function, types: &'a mut Types) -> Check<Self> {
        let (values, resources) = (Scope::new(function.values.len()), Scope::new(function.resources.len()));
        let mut body = Self { program, function, types, values, resources, loops: Vec::new() };
        for parameter in &function.parameters {
            match *parameter {
                Parameter::Value(value) => body.define(value).map(drop)?,
                Parameter::Resource(resource) => body.define_resource(resource).map(drop)?,
                Parameter::Local(_) => {}
            }
        }
        Ok(body)
    }

    fn finish(mut self) -> Check {
        let falls_through = self.block(&self.function.body, None)?;
        require!(!falls_through || self.function.result.is_none(), "a path reaches the end without returning a value");
        Ok(())
    }

    pub(super) fn declared(&self, id: ValueId) -> Check<(&'a str, &'a Type)> {
        let value = self.function.values.get(id).ok_or_else(|| missing("value"))?;
        Ok((value.name.as_deref().unwrap_or("(unnamed)"), &value.ty))
    }

    fn define(&mut self, id: ValueId) -> Check<&'a Type> {
        let (name, ty) = self.declared(id)?;
        self.values.define(id.index(), name).map(|()| ty)
    }

    pub(super) fn value(&self, id: ValueId) -> Check<&'a Type> {
        let (name, ty) = self.declared(id)?;
        self.values.see(id.index(), name).map(|()| ty)
    }

    pub(super) fn expect(&self, id: ValueId, expected: &Type, role: &str) -> Check {
        let found = self.value(id)?;
        let named = || self.function.values[id].name.as_ref().map_or(Cow::from(""), |name| format!(" `{name}`").into());
        require!(found == expected, "the {role}{} should be a `{expected}`, but is a `{found}`", named());
        Ok(())
    }

    pub(super) fn define_resource(&mut self, id: ResourceId) -> Check<&'a Resource> {
        let resource = self.function.resources.get(id).ok_or_else(|| missing("resource"))?;
        self.resources.define(id.index(), &resource.name).map(|()| resource)
    }

    pub(super) fn resource(&self, id: ResourceId) -> Check<&'a Resource> {
        let resource = self.function.resources.get(id).ok_or_else(|| missing("resource"))?;
        self.resources.see(id.index(), &resource.name).map(|()| resource)
    }

    pub(super) fn axis(&self, resource: ResourceId, axis: u8) -> Check {
        let Resource { name, ty, .. } = self.resource(resource)?;
        require!(axis < ty.axes(), "`{name}` is a `{ty}`, which has no axis {axis}");
        Ok(())
    }

    fn bound(&self, bound: Bound) -> Check {
        match bound {
            Bound::Constant(_) => Ok(()),
            Bound::Extent { resource, axis } => self.axis(resource, axis),
            Bound::Content(resource) => {
                let Resource { name, ty, .. } = self.resource(resource)?;
                super::same_type(name, &WireType::Plain(Type::I32), ty)
            }
        }
    }

    /// Whether a path may reach its end.
    fn block(&mut self, block: &Block, counter: Option<ValueId>) -> Check<bool> {
        self.values.open()?;
        self.resources.open()?;
        if let Some(counter) = counter {
            self.define(counter)?;
            self.expect(counter, &Type::I32, "counter")?;
        }
        let mut reached = true;
        for (position, instruction) in block.iter().enumerate() {
            let last = position + 1 == block.len();
            reached &= self.instruction(instruction, last).map_err(|flaw| flaw.at(instruction.span))?;
        }
        self.values.close();
        self.resources.close();
        Ok(reached)
    }

    /// Whether a path may go on after it.
    fn instruction(&mut self, instruction: &Instruction, last: bool) -> Check<bool> {
        let op = &instruction.op;
        require!(last || !op.ends_block(), "`break`, `continue` and `return` must end their block");
        require!(!self.loops.is_empty() || !matches!(op, Op::Break | Op::Continue), "there is no loop to leave");
        self.operation(op, instruction.result)?;
        if let Some(result) = instruction.result {
            self.define(result)?;
        }
        Ok(match op {
            Op::If { then, otherwise, .. } => self.block(then, None)? | self.block(otherwise, None)?,
            Op::Loop { body } => self.repeated(body, None)?,
            Op::For { counter, body, .. } => self.repeated(body, Some(*counter)).map(|_| true)?,
            Op::Break => self.loops.last_mut().map(|left| *left = true).is_none(),
            _ => !op.ends_block(),
        })
    }

    /// Whether a `Break` leaves it.
    fn repeated(&mut self, body: &Block, counter: Option<ValueId>) -> Check<bool> {
        self.loops.push(false);
        self.block(body, counter)?;
        Ok(self.loops.pop() == Some(true))
    }
}
