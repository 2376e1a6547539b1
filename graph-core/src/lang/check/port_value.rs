//! Constants that people type into ports and after `--set`.

use super::Checker;
use super::tree::Body;
use crate::lang::Compiler;
use crate::lang::error::Result;
use crate::lang::scope::Scope;
use crate::lang::syntax::ast::{self, ExprKind};
use crate::lang::ty::{Head, Ty};

/// Its literals take their types from the port if they can. Whoever asked says whether it fits.
pub(in crate::lang) fn port_value(
    compiler: &mut Compiler,
    scope: &Scope,
    expr: &ast::Expr,
    port: Option<&Ty>,
) -> Result<Body> {
    let mut checker = Checker::new(compiler, scope.clone(), None);
    checker.is_constant = true;
    let port = match port.map(|port| (port.head(), port.arguments())) {
        Some((Some(Head::NdArray), [element, Ty::Constant(axes)])) => {
            Some((0..*axes).fold(element.clone(), |item, _| Ty::of(Head::Array, [item, checker.fresh()])))
        }
        _ => port.cloned(),
    };
    let mut expr = expr.clone();
    port.iter().for_each(|port| make_floats(&mut expr, port));
    let value = checker.operand(&expr);
    if let Some(port) = port {
        checker.unknowns.unify(&value.ty, &port);
    }
    let result = value.ty.clone();
    checker.finish(Vec::new(), value, &result)
}

/// People type `2` where they mean `2.0`. In arithmetic that would change the meaning, so only whole items count.
fn make_floats(expr: &mut ast::Expr, port: &Ty) {
    match (&mut expr.kind, port) {
        (ExprKind::Integer(whole, None), Ty::Scalar(scalar)) if scalar.is_float() => {
            expr.kind = ExprKind::Float(whole.to_string().into(), None);
        }
        (ExprKind::Array(items), Ty::Applied(Head::Array, array)) => {
            items.iter_mut().for_each(|item| make_floats(item, &array[0]))
        }
        (ExprKind::Tuple(items), Ty::Applied(Head::Tuple, types)) => {
            items.iter_mut().zip(types.iter()).for_each(|(item, ty)| make_floats(item, ty))
        }
        _ => {}
    }
}
