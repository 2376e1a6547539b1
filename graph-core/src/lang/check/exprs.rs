//! The kinds of expression, and those that build a value from parts.

use super::blocks::Position;
use super::finish::Obligation;
use super::places::COMPONENTS;
use super::tree::{Expr, Kind, Schedule};
use super::{Checker, Join};
use crate::ir::Span;
use crate::lang::error::{Error, Reported, Result};
use crate::lang::syntax::all_distinct;
use crate::lang::syntax::ast::{self, ExprKind, Ident, Name};
use crate::lang::ty::{Head, Sort, Ty};
use crate::lang::wire::oversized;
use crate::lang::with_stack;
use crate::types::Scalar;

/// After so many, the rest of a body is not looked at.
const ERRORS_A_BODY: usize = 100;

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let checked =
            if self.errors < ERRORS_A_BODY { with_stack(|| self.try_expr(expr)) } else { Err(Reported.into()) };
        let checked = checked.and_then(|checked| {
            if self.unknowns.is_oversized(&checked.ty) { Err(oversized(expr.span)) } else { Ok(checked) }
        });
        let checked = self.recover(checked, expr.span);
        if matches!(checked.ty, Ty::Never | Ty::Broken) {
            self.unassigned.clear();
        }
        checked
    }

    fn try_expr(&mut self, ast::Expr { kind, span }: &ast::Expr) -> Result<Expr> {
        let span = *span;
        match kind {
            ExprKind::Bool(truth) => Ok(Expr::new(Kind::Constant((*truth).into()), Ty::BOOL, span)),
            ExprKind::Integer(number, suffix) => {
                let ty = self.literal_type(*suffix, Sort::Integer);
                Ok(self.integer(*number, ty, span))
            }
            ExprKind::Float(digits, suffix) => {
                let ty = self.literal_type(*suffix, Sort::Float);
                Ok(self.float(digits.clone(), ty, span))
            }
            ExprKind::Text(_) => {
                Err(Error::unsupported(span, "strings", "use numbers or an enum, and `println!` for text"))
            }
            ExprKind::Path(path) => self.path(path),
            ExprKind::Tuple(items) => Ok(self.tuple(items, span)),
            ExprKind::Array(items) => self.array(items, span),
            ExprKind::Repeat(item, length) => self.repeat(item, length, span),
            ExprKind::Struct { path, fields, base } => self.struct_literal(path, fields, base.as_deref(), span),
            ExprKind::Field(base, name) => self.field(base, name, span),
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::Call(path, arguments) => self.call(path, arguments, span),
            ExprKind::Method(name, arguments) => self.method(name, arguments, span),
            ExprKind::Borrow { mutable, of } => {
                let of = self.operand(of);
                Ok(Expr { span, ..self.borrow(of, *mutable)? })
            }
            ExprKind::Deref(of) => self.deref(of, span),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span),
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            ExprKind::Lazy(operator, left, right) => {
                let (left, right) =
                    (Box::new(self.truth(left)), Box::new(self.perhaps(|checker| checker.truth(right))));
                Ok(Expr::new(Kind::Lazy(*operator, left, right), Ty::BOOL, span))
            }
            ExprKind::Assign(None, place, value) => self.assign(place, value, span),
            ExprKind::Assign(Some(operator), place, value) => self.compound_assign(*operator, place, value, span),
            ExprKind::Cast(value, ty) => self.cast(value, ty, span),
            ExprKind::Range { .. } => Err(Error::new(span, "a range can only be what a `for` loop runs over")),
            ExprKind::Block { label: None, statements, tail } => {
                Ok(self.block(statements, tail.as_deref(), Position::Inner, span))
            }
            ExprKind::Block { label: Some(label), statements, tail } => {
                Ok(self.labelled_block(label, statements, tail.as_deref(), span))
            }
            ExprKind::If { arms, otherwise } => Ok(self.if_chain(arms, otherwise.as_deref(), span)),
            ExprKind::Let(..) => {
                Err(Error::new(span, "`let` can only be a statement, or a condition of `if` or `while`"))
            }
            ExprKind::Match(value, arms) => Ok(self.match_arms(value, arms, span)),
            ExprKind::Loop { label, condition, body } => {
                Ok(self.repeated(label.as_ref(), condition.as_deref(), body, span))
            }
            ExprKind::For(repeat) => self.for_loop(repeat, Schedule::Serial, span),
            ExprKind::Break(label, value) => self.break_out(label.as_ref(), value.as_deref(), span),
            ExprKind::Continue(label) => self.continue_loop(label.as_ref(), span),
            ExprKind::Return(value) => self.return_value(value.as_deref(), span),
            ExprKind::Print(pieces, values) => {
                Ok(Expr::new(Kind::Print(pieces.clone(), self.shown(values)), Ty::unit(), span))
            }
            ExprKind::Fail(pieces, values) => {
                Ok(Expr::new(Kind::Fail(pieces.clone(), self.shown(values)), Ty::Never, span))
            }
            ExprKind::Broken => Err(Reported.into()),
        }
    }

    fn literal_type(&mut self, suffix: Option<Scalar>, sort: Sort) -> Ty {
        suffix.map_or_else(|| self.unknowns.fresh(sort), Ty::Scalar)
    }

    pub(super) fn integer(&mut self, number: i128, ty: Ty, span: Span) -> Expr {
        if !(0..128).contains(&number) {
            self.later(span, Obligation::HoldsInteger(ty.clone(), number));
        }
        Expr::new(Kind::Integer(number), ty, span)
    }

    pub(super) fn float(&mut self, digits: Name, ty: Ty, span: Span) -> Expr {
        self.later(span, Obligation::HoldsFloat(ty.clone(), digits.clone()));
        Expr::new(Kind::Float(digits), ty, span)
    }

    pub(super) fn truth(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.operand(expr);
        self.fit(value, &Ty::BOOL)
    }

    fn shown(&mut self, values: &[ast::Expr]) -> Vec<Expr> {
        let show = |value: &ast::Expr| {
            let value = self.operand(value);
            self.later(value.span, Obligation::Printable(value.ty.clone()));
            value
        };
        values.iter().map(show).collect()
    }

    fn tuple(&mut self, items: &[ast::Expr], span: Span) -> Expr {
        let item = |item| {
            let (item, ty) = (self.expr(item), self.fresh());
            self.fit(item, &ty)
        };
        let items: Vec<_> = items.iter().map(item).collect();
        let ty = Ty::Applied(Head::Tuple, items.iter().map(|item| item.ty.clone()).collect());
        built(items, ty, span)
    }

    fn array(&mut self, items: &[ast::Expr], span: Span) -> Result<Expr> {
        if items.is_empty() {
            return Err(Error::new(span, "a fixed array needs at least one item"));
        }
        let mut join = Join { ty: Some(self.fresh()), written: false, first: Some(items[0].span) };
        let item = |item| {
            let item = self.expr(item);
            let item = self.join(&mut join, item, "items");
            self.fit(item, join.ty.as_ref().unwrap_or(&Ty::Broken))
        };
        let items: Vec<_> = items.iter().map(item).collect();
        let ty = Ty::array(items[0].ty.clone(), items.len() as i32);
        self.later(span, Obligation::Plain(ty.clone()));
        Ok(built(items, ty, span))
    }

    fn repeat(&mut self, item: &ast::Expr, length: &ast::Expr, span: Span) -> Result<Expr> {
        let ty = self.fresh();
        let item = self.expect(item, &ty);
        if let Some(name) = length.as_name().filter(|name| self.variable_named(name).is_some()) {
            let error = Error::new(
                length.span,
                format!("the length of a fixed array must be a constant, and `{name}` is a variable"),
            );
            return Err(error.help("use a `const`, or an `NdArray` parameter"));
        }
        let ty = Ty::of(Head::Array, [ty, self.compiler.array_length(&self.scope, length)?]);
        self.later(span, Obligation::Plain(ty.clone()));
        Ok(Expr::new(Kind::Repeat(Box::new(item)), ty, span))
    }

    /// The struct that a literal or a pattern names, with the names and types of its fields.
    pub(super) fn struct_named(&mut self, path: &ast::Path) -> Result<(Ty, Vec<(Name, Ty)>)> {
        let ty = self.compiler.named_type(&self.scope, &path.segments, &mut Some(&mut self.unknowns))?;
        if let Ty::Vector(scalar, count) = ty {
            return Ok((
                ty,
                COMPONENTS[..count.into()].iter().map(|name| (Name::from(*name), Ty::Scalar(scalar))).collect(),
            ));
        }
        let Ty::Applied(Head::Struct(id), arguments) = &ty else {
            return Err(Error::new(path.span, format!("`{}` is not a struct", self.show(&ty))));
        };
        let types = self.compiler.field_types(*id, arguments)?;
        let fields = self.compiler.items.field_names(*id).into_iter().map(Name::from).zip(types).collect();
        Ok((ty, fields))
    }

    pub(super) fn position_of(&self, name: &Ident, owner: &Ty, fields: &[(Name, Ty)]) -> Result<usize> {
        fields.iter().position(|(known, _)| *known == name.name).ok_or_else(|| {
            let names: Vec<_> = fields.iter().map(|(name, _)| &**name).collect();
            self.no_field(name, owner, &names)
        })
    }

    /// The fields that a literal or a pattern leaves out, if any.
    pub(super) fn missing_fields<T>(fields: &[(Name, Ty)], given: &[(Ident, T)]) -> Option<String> {
        let missing =
            fields.iter().map(|(name, _)| &**name).filter(|name| given.iter().all(|(ident, _)| *ident.name != **name));
        Some(missing.collect::<Vec<_>>().join("`, `")).filter(|names| !names.is_empty())
    }

    fn struct_literal(
        &mut self,
        path: &ast::Path,
        given: &[(Ident, ast::Expr)],
        base: Option<&ast::Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (ty, fields) = self.struct_named(path)?;
        self.refuse_argpack(&ty, path.span)?;
        all_distinct(given.iter().map(|(name, _)| name))?;
        let mut parts = Vec::new();
        for (name, value) in given {
            let position = self.position_of(name, &ty, &fields)?;
            parts.push((position as u32, self.expect(value, &fields[position].1)));
        }
        if let Some(missing) = Self::missing_fields(&fields, given).filter(|_| base.is_none()) {
            let error = Error::new(path.span, format!("this `{}` is missing `{missing}`", self.show(&ty)));
            return Err(error.help("give every field, or end with `..base` or `..Default::default()`"));
        }
        let base = base.map(|base| {
            let base = self.operand(base);
            Box::new(self.fit(base, &ty))
        });
        self.later(span, Obligation::Plain(ty.clone()));
        Ok(Expr::new(Kind::Build { parts, base }, ty, span))
    }

    pub(super) fn refuse_argpack(&self, ty: &Ty, span: Span) -> Result<()> {
        if self.compiler.is_plain(ty) {
            return Ok(());
        }
        let error = Error::new(span, format!("the argpack `{}` cannot be made in kernel code", self.show(ty)));
        Err(error.help("make it with a `Pack` node, or pass its members one by one"))
    }
}

pub(super) fn built(parts: Vec<Expr>, ty: Ty, span: Span) -> Expr {
    Expr::new(Kind::Build { parts: (0..).zip(parts).collect(), base: None }, ty, span)
}
