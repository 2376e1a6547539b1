use std::sync::Arc;

use super::jumps::INLINED_BODY;
use super::passing::{Outgoing, Passing};
use super::{Frame, Held, Lowerer};
use crate::ir::{Function, Inline, Op};
use crate::lang::Compiler;
use crate::lang::check::tree::{Body, Expr};
use crate::lang::error::{Error, Result};
use crate::lang::instances::InstanceId;
use crate::lang::items::PRELUDE;
use crate::lang::syntax::ast;
use crate::lang::ty::Unknowns;
use crate::limits::RECURSION_DEPTH;

/// Lowers an instance for arguments that arrive in these ways. Without `whole`, its body only returns zero.
pub(in crate::lang) fn function(
    compiler: &mut Compiler,
    instance: InstanceId,
    passing: &[Passing],
    whole: bool,
) -> Result<Function> {
    let (body, declaration) = (compiler.body(instance)?, compiler.declaration_of(instance));
    let mut lowerer = Lowerer::new(compiler, &declaration.ident.name, declaration.ident.span, &body);
    let mut receive = |(parameter, passing): (&ast::Parameter, _)| {
        lowerer.receive(parameter.name().map_or("argument", |name| name), passing)
    };
    let arguments: Vec<_> = declaration.parameters.iter().zip(passing).map(&mut receive).collect();
    if !whole {
        let result = lowerer.stored_type(&body.result)?;
        let value = result.clone().map(|ty| lowerer.ir.zero(ty));
        lowerer.ir.emit(Op::Return { value });
        return Ok(Function { result, body: lowerer.ir.block, ..lowerer.ir.function });
    }
    lowerer.ir.function.inline = declaration.inline;
    if let Some(depth) = &declaration.recursion_depth {
        lowerer.ir.function.recursion_depth = recursion_depth(lowerer.compiler, instance, depth)?;
    }
    lowerer.bind_parameters(&body, arguments)?;
    lowerer.finish()
}

fn recursion_depth(compiler: &mut Compiler, instance: InstanceId, written: &ast::Expr) -> Result<u32> {
    let (id, arguments) = compiler.instance_key(instance).clone();
    let scope = compiler.function_scope(id, &arguments, &Unknowns::default())?;
    let depth = compiler.evaluate_i32(&scope, written)?;
    let allowed = u32::try_from(depth).ok().filter(|depth| (1..=RECURSION_DEPTH).contains(depth));
    allowed.ok_or_else(|| {
        Error::new(written.span, format!("a recursion depth is from 1 to the limit of {RECURSION_DEPTH}, not {depth}"))
    })
}

/// How a function's arguments arrive if each reference is to something whole. `None` if one is in a tuple.
pub(in crate::lang) fn naturally(compiler: &mut Compiler, body: &Body) -> Option<Vec<Passing>> {
    let passing = |parameter: &crate::lang::check::tree::Parameter| {
        let ty = compiler.wire_type(parameter.ty.referent(), body.value.span).ok()?;
        Some(Passing::of_reference(&ty, parameter.ty.as_reference().is_some_and(|(_, mutable)| mutable)))
    };
    body.parameters.iter().map(passing).collect()
}

impl Lowerer<'_> {
    fn bind_parameters(&mut self, body: &Body, arguments: Vec<Held>) -> Result<()> {
        body.parameters
            .iter()
            .zip(arguments)
            .try_for_each(|(parameter, held)| self.pattern(&parameter.pattern, held).map(drop))
    }

    pub(super) fn call(&mut self, instance: InstanceId, arguments: &[Expr]) -> Result<Held> {
        let body = self.compiler.body(instance)?;
        let arguments = arguments.iter().map(|argument| self.eval(argument)).collect::<Result<Vec<_>>>()?;
        let declared = &self.compiler.items.functions[self.compiler.instance_key(instance).0];
        if declared.module == PRELUDE && declared.ast.inline != Inline::Never {
            return self.inline(&body, arguments);
        }
        let mut call = Outgoing::default();
        let passing = arguments
            .into_iter()
            .zip(&body.parameters)
            .map(|(held, parameter)| self.send(held, &parameter.ty, &mut call));
        let passing = passing.collect::<Result<_>>()?;
        let function = self.compiler.specialised(instance, passing)?;
        let op = Op::Call { function, arguments: call.arguments };
        let result = match self.compiler.program.functions[function].result.clone() {
            Some(ty) => Held::Value(self.ir.define(ty, op)),
            None => {
                self.ir.emit(op);
                Held::Unit
            }
        };
        for (local, place) in call.copies {
            let value = self.ir.get(local);
            self.ir.emit(Op::Store { place, value });
        }
        Ok(result)
    }

    fn inline(&mut self, body: &Arc<Body>, arguments: Vec<Held>) -> Result<Held> {
        let inner = Frame::new(body, self.frame.depth + 1);
        let outer = std::mem::replace(&mut self.frame, inner);
        let result = self.bind_parameters(body, arguments).and_then(|()| match body.has_return {
            true => self.breakable(INLINED_BODY, &body.result, |this| this.eval(&body.value)),
            false => self.eval(&body.value),
        });
        self.frame = outer;
        result
    }
}
