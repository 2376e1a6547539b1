use super::Reader;
use super::ast::{Expr, ExprKind, Pattern, PatternKind};
use crate::lang::error::Result;

impl Reader<'_> {
    pub(super) fn pattern(&mut self, pattern: &syn::Pat) -> Result<Pattern> {
        let kind = match pattern {
            syn::Pat::Paren(inner) => return self.pattern(&inner.pat),
            syn::Pat::Wild(_) => PatternKind::Wild,
            syn::Pat::Rest(_) => PatternKind::Rest,
            syn::Pat::Ident(syn::PatIdent { by_ref: Some(_), .. }) => {
                return Err(self.unsupported(pattern, "`ref` patterns", "match on `&value` or `&mut value`"));
            }
            syn::Pat::Ident(syn::PatIdent { subpat: Some((_, rest)), .. }) if matches!(**rest, syn::Pat::Rest(_)) => {
                return Err(self.unsupported(
                    pattern,
                    "names for the rest of an array",
                    "write `..`, and index the array",
                ));
            }
            syn::Pat::Ident(name) => {
                let inner = name.subpat.as_ref().map(|(_, inner)| self.pattern(inner).map(Box::new)).transpose()?;
                let (ident, mutable) = (self.ident(&name.ident), name.mutability.is_some());
                return Ok(Pattern { span: ident.span, kind: PatternKind::Name { ident, mutable, inner } });
            }
            syn::Pat::Lit(literal) => PatternKind::Constant(Box::new(self.literal(&literal.lit)?)),
            syn::Pat::Path(syn::ExprPath { qself: None, path, .. }) => {
                let path = self.path(path)?;
                PatternKind::Constant(Box::new(Expr { span: path.span, kind: ExprKind::Path(path) }))
            }
            syn::Pat::Range(range) => PatternKind::Range {
                start: self.optional(&range.start),
                end: self.optional(&range.end),
                inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Pat::Tuple(tuple) => PatternKind::Tuple(self.patterns(&tuple.elems)?),
            syn::Pat::Slice(slice) => PatternKind::Array(self.patterns(&slice.elems)?),
            syn::Pat::Or(or) => PatternKind::Or(self.patterns(&or.cases)?),
            syn::Pat::TupleStruct(call) => {
                PatternKind::TupleStruct(self.path(&call.path)?, self.patterns(&call.elems)?)
            }
            syn::Pat::Reference(reference) => PatternKind::Reference(Box::new(self.pattern(&reference.pat)?)),
            syn::Pat::Struct(structure) => {
                let fields =
                    structure.fields.iter().map(|field| Ok((self.member(&field.member), self.pattern(&field.pat)?)));
                let fields = fields.collect::<Result<_>>()?;
                PatternKind::Struct { path: self.path(&structure.path)?, fields, rest: structure.rest.is_some() }
            }
            other => return Err(self.unsupported(other, "such patterns", "bind a name and test it with `if`")),
        };
        Ok(Pattern { kind, span: self.span_of(pattern) })
    }

    fn patterns<'p>(&mut self, patterns: impl IntoIterator<Item = &'p syn::Pat>) -> Result<Vec<Pattern>> {
        patterns.into_iter().map(|pattern| self.pattern(pattern)).collect()
    }
}
