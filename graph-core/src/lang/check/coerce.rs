//! Making an expression fit the type that its place expects.

use super::tree::{Expr, Kind};
use super::{Checker, Join};
use crate::ir::Span;
use crate::lang::error::{Error, Result};
use crate::lang::syntax::ast;
use crate::lang::ty::{Head, Sort, Ty};
use crate::types::Scalar;

impl Checker<'_> {
    pub(super) fn expect(&mut self, expr: &ast::Expr, expected: &Ty) -> Expr {
        let found = self.expr(expr);
        self.fit(found, expected)
    }

    pub(super) fn fit(&mut self, expr: Expr, expected: &Ty) -> Expr {
        let span = expr.span;
        let fitted = self.coerce(expr, expected);
        self.recover(fitted, span)
    }

    /// An expression with its references followed.
    pub(super) fn operand(&mut self, expr: &ast::Expr) -> Expr {
        let found = self.expr(expr);
        self.dereferenced(found)
    }

    pub(super) fn dereferenced(&self, mut expr: Expr) -> Expr {
        while let Some((to, _)) = self.shallow(&expr.ty).as_reference() {
            expr = expr.within(Kind::Deref, to.clone());
        }
        expr
    }

    /// Whether it is a resource or an argpack, which only a reference can carry.
    pub(super) fn is_named(&self, expr: &Expr) -> bool {
        let ty = self.shallow(&expr.ty);
        let unknown_item = matches!((&expr.kind, &ty), (Kind::HeapItem(..), Ty::Unknown(_)));
        unknown_item || self.compiler.is_passed_by_name(&ty)
    }

    /// What a variable or a tuple holds for it.
    pub(super) fn carried(&mut self, expr: Expr, mutable: bool) -> Expr {
        if !self.is_named(&expr) {
            return expr;
        }
        let mutable = (mutable || !self.is_bare_parameter(&expr)) && self.require_mutable(&expr).is_ok();
        let ty = expr.ty.clone().reference(mutable);
        expr.within(Kind::Borrow, ty)
    }

    pub(super) fn borrow(&mut self, expr: Expr, mutable: bool) -> Result<Expr> {
        if mutable {
            self.require_mutable(&expr)?;
        }
        let ty = expr.ty.clone().reference(mutable);
        Ok(expr.within(Kind::Borrow, ty))
    }

    pub(super) fn coerce(&mut self, expr: Expr, expected: &Ty) -> Result<Expr> {
        let (found, wanted) = (self.shallow(&expr.ty), self.shallow(expected));
        if found == Ty::Never {
            return Ok(expr.within(Kind::Diverge, expected.clone()));
        }
        let span = expr.value_span();
        if let Ty::Applied(Head::Index, axes) = &wanted {
            return self.index_for(self.dereferenced(expr), &axes[0]);
        }
        let expr = match wanted.as_reference() {
            Some((to, mutable)) if found.as_reference().is_some() || self.is_named(&expr) => {
                let place = self.dereferenced(expr);
                if !self.unknowns.unify(&place.ty, to.referent()) {
                    return Err(self.mismatch(span, &wanted, &found));
                }
                return self.borrow(place, mutable);
            }
            None if self.unknowns.sort(&wanted) == Some(Sort::Anything) => self.carried(expr, false),
            _ => expr,
        };
        if self.unknowns.unify(&expr.ty, &wanted) { Ok(expr) } else { Err(self.mismatch(span, &wanted, &found)) }
    }

    pub(super) fn unify_at(&mut self, span: Span, expected: &Ty, found: &Ty) -> Result<()> {
        if self.unknowns.unify(expected, found) { Ok(()) } else { Err(self.mismatch(span, expected, found)) }
    }

    pub(super) fn mismatch(&self, span: Span, expected: &Ty, found: &Ty) -> Error {
        let error = Error::new(span, format!("expected `{}`, found `{}`", self.show(expected), self.show(found)));
        self.with_conversion(error, span, expected, found)
    }

    /// Adds how to write the expression at `span` so that it has the expected type, if there is a way.
    pub(super) fn with_conversion(&self, error: Error, span: Span, expected: &Ty, found: &Ty) -> Error {
        let text = Some(self.compiler.text_at(span)).filter(|text| text.len() <= 40 && !text.contains('\n'));
        let text = text.filter(|text| !text.is_empty()).unwrap_or("..");
        let atom =
            if text.contains(' ') && !text.ends_with([')', ']']) { format!("({text})") } else { text.to_owned() };
        let (wanted, have) = (self.unknowns.assumed(expected), self.unknowns.assumed(found));
        let name = self.show(&wanted);
        let written = match (&wanted, &have) {
            (Ty::Scalar(to), _) if to.is_float() && text.parse::<i64>().is_ok() => format!("{text}.0"),
            (Ty::Scalar(Scalar::Bool), Ty::Scalar(from)) => {
                format!("{atom} != 0{}", if from.is_float() { ".0" } else { "" })
            }
            (Ty::Scalar(Scalar::Bool), Ty::Vector(Scalar::Bool, _)) => format!("{atom}.all()` or `{atom}.any()"),
            (Ty::Scalar(_), Ty::Scalar(_) | Ty::Applied(Head::Enum(_), _)) => format!("{atom} as {name}"),
            (Ty::Vector(_, ours), Ty::Vector(_, theirs)) if ours == theirs => {
                format!("{atom}.as_{}()", name.to_lowercase())
            }
            (Ty::Vector(_, ours), Ty::Vector(_, theirs)) if ours < theirs => {
                format!("{atom}.{}()", &"xyz"[..usize::from(*ours)])
            }
            (Ty::Vector(..), Ty::Vector(..)) => format!("{atom}.extend(..)"),
            (Ty::Vector(..), Ty::Scalar(_)) => format!("{name}::splat({text})"),
            (Ty::Applied(Head::Reference { mutable }, _), _) if have.as_reference().is_none() => {
                format!("&{}{atom}", if *mutable { "mut " } else { "" })
            }
            (_, Ty::Applied(Head::Reference { .. }, to)) if self.unknowns.could_unify(&to[0], expected) => {
                format!("*{atom}")
            }
            (Ty::Applied(Head::Option, content), _) if self.unknowns.could_unify(&content[0], found) => {
                format!("Some({text})")
            }
            (_, Ty::Applied(Head::Option, content)) if self.unknowns.could_unify(&content[0], expected) => {
                format!("{atom}.unwrap_or(..)` or `if let Some(..) = {text}")
            }
            _ if have == Ty::unit() => {
                return error.help("a block that ends in `;`, or an `if` without `else`, yields nothing");
            }
            _ => return error,
        };
        error.help(format!("write `{written}`"))
    }

    /// Makes one more branch, break or return agree with those before it.
    pub(super) fn join(&mut self, join: &mut Join, expr: Expr, what: &str) -> Expr {
        if self.shallow(&expr.ty) == Ty::Never {
            return expr;
        }
        let Some(expected) = join.ty.clone() else {
            let expr = self.carried(expr, false);
            (join.ty, join.first) = (Some(expr.ty.clone()), Some(expr.value_span()));
            return expr;
        };
        let (span, found) = (expr.value_span(), expr.ty.clone());
        let fitted = self.coerce(expr, &expected).map_err(|error| match join.first.filter(|_| !join.written) {
            Some(first) => {
                let (one, other) = (self.show(&expected), self.show(&found));
                let error = Error::new(span, format!("these {what} disagree: expected `{one}`, found `{other}`"));
                let error = error.label(format!("this is `{other}`")).also(first, format!("this is `{one}`"));
                self.with_conversion(error, span, &expected, &found)
            }
            None => error,
        });
        self.recover(fitted, span)
    }

    pub(super) fn returned(&mut self, join: &mut Join, expr: Expr) -> Expr {
        if join.written
            && join.ty == Some(Ty::unit())
            && !self.unknowns.could_unify(&expr.ty, &Ty::unit())
            && expr.ty != Ty::Never
        {
            let (span, found) = (expr.value_span(), self.show(&self.unknowns.assumed(&expr.ty)));
            let error = Error::new(span, format!("expected `()`, found `{found}`"));
            return self.recover(
                Err(error.help(format!("give the function the return type `-> {found}`, or end this with `;`"))),
                span,
            );
        }
        self.join(join, expr, "returns")
    }
}
