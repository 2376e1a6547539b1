//! Evaluation at compile time: an expression is checked and lowered like any other, then interpreted.

use std::sync::Arc;

use super::Compiler;
use super::check::tree::Body;
use super::error::{Error, Reported, Result};
use super::items::ConstId;
use super::scope::Scope;
use super::syntax::ast;
use super::ty::Ty;
use super::{check, lower};
use crate::ir::Op;
use crate::limits::CALL_DEPTH;
use crate::value::Plain;

impl Compiler {
    pub(super) fn evaluate(&mut self, scope: &Scope, expr: &ast::Expr, expected: Option<&Ty>) -> Result<(Plain, Ty)> {
        let body = check::constant(self, scope, expr, expected)?;
        self.run(Arc::new(body), expr)
    }

    pub(super) fn port_value(&mut self, scope: &Scope, expr: &ast::Expr, port: Option<&Ty>) -> Result<(Plain, Ty)> {
        let body = check::port_value(self, scope, expr, port)?;
        self.run(Arc::new(body), expr)
    }

    fn run(&mut self, body: Arc<Body>, expr: &ast::Expr) -> Result<(Plain, Ty)> {
        let ty = self.plain_type(&body.result, expr.span)?;
        let function = lower::constant(self, &body)?;
        if let [first, _] = function.body.as_slice()
            && let Op::Constant(value) = &first.op
            && function.result.is_some()
        {
            return Ok((value.clone(), body.result.clone()));
        }
        self.complete(&function.body)?.outside_workgroups()?;
        let id = self.program.functions.push(function);
        match crate::interpret::evaluate(&self.program.functions, &self.program.sources, id) {
            Ok(value) => Ok((if ty.size() == 0 { Plain::zero(ty) } else { value }, body.result.clone())),
            Err(report) => {
                let mut diagnostic = report.diagnostic(&[], &Default::default());
                diagnostic =
                    diagnostic.label(expr.span.excerpt(&self.program.sources), "while evaluating this constant");
                Err(self.report_diagnostic(diagnostic).into())
            }
        }
    }

    pub(super) fn evaluate_i32(&mut self, scope: &Scope, expr: &ast::Expr) -> Result<i32> {
        Ok(self.evaluate(scope, expr, Some(&Ty::I32))?.0.as_i32().unwrap_or_default())
    }

    /// `arguments` are those of the `impl` block that it is in.
    pub(super) fn constant_item(&mut self, id: ConstId, arguments: &[Ty]) -> Result<(Plain, Ty)> {
        let key = (id, arguments.to_vec());
        if let Some(known) = self.constants.get(&key) {
            return Ok(known.clone()?);
        }
        let declared = &self.items.constants[id];
        let (constant, module, parent) = (declared.ast.clone(), declared.module, declared.parent);
        let value = self.expanding(&constant.ident, |compiler| {
            let scope = compiler.item_scope(module, parent, arguments, &Default::default())?;
            let ty = compiler.ty(&scope, &constant.ty, &mut None)?;
            compiler.evaluate(&scope, &constant.value, Some(&ty))
        });
        let value = value.map_err(|error| self.report(error));
        self.constants.insert(key, value.clone());
        Ok(value?)
    }

    /// Works out what a declaration means, refusing one that needs its own meaning for that.
    pub(super) fn expanding<T>(&mut self, ident: &ast::Ident, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if ident.span.source.is_some() && self.in_progress.contains(&ident.span) {
            return Err(Error::new(ident.span, format!("`{}` is defined in terms of itself", ident.name)));
        }
        if self.in_progress.len() >= CALL_DEPTH {
            return Err(Error::new(
                ident.span,
                format!("definitions depend on each other past the limit of {CALL_DEPTH}"),
            ));
        }
        self.in_progress.push(ident.span);
        let result = super::with_stack(|| work(self));
        self.in_progress.pop();
        result
    }
}

pub(super) type Evaluated = std::result::Result<(Plain, Ty), Reported>;
