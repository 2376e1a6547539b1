use super::Checker;
use super::places::root_of;
use super::tree::{Expr, Kind, Pattern, Statement};
use crate::ir::{Builtin, Span};
use crate::lang::error::{Error, Result};
use crate::lang::syntax::ast::{self, ExprKind};
use crate::lang::ty::{Head, Ty};

impl Checker<'_> {
    pub(super) fn assign(&mut self, place: &ast::Expr, value: &ast::Expr, span: Span) -> Result<Expr> {
        let value = self.expr(value);
        self.assign_checked(place, value, span)
    }

    fn assign_checked(&mut self, place: &ast::Expr, value: Expr, span: Span) -> Result<Expr> {
        let (places, head) = match &place.kind {
            ExprKind::Tuple(places) => (places, Head::Tuple),
            ExprKind::Array(places) => (places, Head::Array),
            _ if place.as_name().is_some_and(|name| &**name == "_") => return Ok(discarded(value)),
            _ => {
                if let Some(variable) = place.as_name().and_then(|name| self.variable_named(name)) {
                    self.unassigned.remove(&variable);
                }
                let place = self.expr(place);
                self.require_assignable(&place)?;
                let value = self.coerce(value, &place.ty)?;
                self.require_assignable(&place)?;
                return Ok(Expr::new(Kind::Assign(None, Box::new(place), Box::new(value)), Ty::unit(), span));
            }
        };
        let item = self.fresh();
        let types: Vec<_> =
            places.iter().map(|_| if head == Head::Tuple { self.fresh() } else { item.clone() }).collect();
        let whole = if head == Head::Tuple {
            Ty::Applied(head, types.clone().into())
        } else {
            Ty::array(item, places.len() as i32)
        };
        let value = self.coerce(value, &whole)?;
        let all = self.temporary(whole, value.span);
        let mut statements =
            vec![Statement::Let { pattern: Pattern::Bind(all, Box::new(Pattern::Wild)), value, otherwise: None }];
        for ((position, place), ty) in (0..).zip(places).zip(types) {
            let part = self.variable(all, place.span).within(|all| Kind::Part(all, position), ty);
            statements.push(Statement::Expr(self.assign_checked(place, part, span)?));
        }
        Ok(Expr::new(Kind::Block { label: None, statements, tail: None }, Ty::unit(), span))
    }

    pub(super) fn compound_assign(
        &mut self,
        operator: Builtin,
        place: &ast::Expr,
        value: &ast::Expr,
        span: Span,
    ) -> Result<Expr> {
        let (value, place) = (self.operand(value), self.expr(place));
        self.require_assignable(&place)?;
        let result = self.operator_result(operator, &place, &value, span)?;
        self.unify_at(value.span, &place.ty, &result)?;
        Ok(Expr::new(Kind::Assign(Some(operator), Box::new(place), Box::new(value)), Ty::unit(), span))
    }

    fn require_assignable(&mut self, place: &Expr) -> Result<()> {
        let ty = self.unknowns.deep(&place.ty);
        let text = self.compiler.text_at(place.span);
        if ty.as_reference().is_some_and(|(to, _)| self.compiler.is_plain(to)) {
            let error = Error::new(place.span, format!("the reference `{text}` cannot be reassigned"));
            return Err(error.help(format!("write `*{text}` to change what it refers to")));
        }
        if !self.compiler.is_plain(&ty) {
            let error = Error::new(place.span, format!("a `{}` cannot be reassigned", self.show(&ty)));
            return Err(error.help("assign to its elements, or name another with `let`"));
        }
        match &root_of(place).kind {
            _ if ty == Ty::Broken => Ok(()),
            Kind::Variable(_) | Kind::Deref(_) | Kind::Shape(_) => self.require_mutable(place),
            Kind::Swizzle(..) => {
                Err(Error::new(place.span, "a swizzle cannot be assigned to").help("assign each component"))
            }
            _ => Err(Error::new(place.span, "this cannot be assigned to")
                .label("it is a value, not a variable or a part of one")),
        }
    }
}

fn discarded(value: Expr) -> Expr {
    value.within(|value| Kind::Block { label: None, statements: vec![Statement::Expr(*value)], tail: None }, Ty::unit())
}
