//! Text to syntax trees, through `syn`. Rust outside the subset is named and refused here.

pub mod ast;
mod attribute;
mod depth;
mod expr;
mod format_string;
mod item;
mod macros;
mod pattern;
mod statement;
mod ty;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

pub(super) use self::item::all_distinct;
use super::error::{Error, Result};
use crate::Source;
use crate::ir::{Id, Span};

/// What was read, as far as it could be, and what was wrong with it.
pub(super) type Parsed<T> = (Option<T>, Vec<Error>);

/// Reads a file. Items are parsed one by one, so that an error in one hides none in another.
pub(super) fn items(source: Option<Id<Source>>, text: &str, is_built_in: bool) -> Parsed<Vec<ast::Item>> {
    read(source, text, |reader, tokens| {
        reader.is_built_in = is_built_in;
        let mut items = Vec::new();
        for tokens in split_items(tokens) {
            let name = declared_name(&tokens).map(|name| reader.ident(name));
            let last = tokens.last().map(|token| reader.span(token.span())).unwrap_or_default();
            let parsed = syn::parse2::<syn::File>(tokens.into_iter().collect());
            match parsed.map_err(|error| reader.syntax_error(&error, last)) {
                Ok(file) => items.extend(file.items.iter().filter_map(|item| reader.item(item))),
                Err(error) => {
                    reader.errors.push(error);
                    items.extend(name.map(ast::Item::Broken));
                }
            }
        }
        Ok(items)
    })
}

/// Reads several files at once. These are threads of their own, since the interpreter may be keeping the pool busy.
pub(super) fn read_all<F: Sync, T: Send>(files: &[F], read: impl Fn(&F) -> T + Sync) -> Vec<T> {
    let Some((first, others)) = files.split_first() else { return Vec::new() };
    std::thread::scope(|scope| {
        let threads: Vec<_> = others.iter().map(|file| scope.spawn(|| read(file))).collect();
        let others =
            threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        [read(first)].into_iter().chain(others).collect()
    })
}

/// Reads an expression, which statements may precede.
pub(super) fn expression(source: Id<Source>, text: &str) -> Parsed<ast::Expr> {
    read(Some(source), text, |reader, tokens| {
        let whole = reader.whole();
        let statements = syn::parse::Parser::parse2(syn::Block::parse_within, tokens);
        match statements.map_err(|error| reader.syntax_error(&error, whole))?.as_slice() {
            [] => Err(Error::new(whole, "expected an expression, found nothing")),
            [syn::Stmt::Expr(only, None)] => Ok(reader.expr(only)),
            statements => Ok(ast::Expr { kind: reader.statements(None, statements), span: whole }),
        }
    })
}

pub(super) fn ty(source: Id<Source>, text: &str) -> Parsed<ast::Type> {
    read(Some(source), text, |reader, tokens| {
        let ty = syn::parse2(tokens).map_err(|error| reader.syntax_error(&error, reader.whole()))?;
        reader.ty(&ty)
    })
}

fn read<T>(
    source: Option<Id<Source>>,
    text: &str,
    parse: impl FnOnce(&mut Reader, TokenStream) -> Result<T>,
) -> Parsed<T> {
    let mut reader = Reader { source, text, is_built_in: false, errors: Vec::new() };
    let result = reader.tokens().and_then(|tokens| {
        let stack = depth::stack_needed(&reader, &tokens)?;
        stacker::maybe_grow(stack, stack, || parse(&mut reader, tokens))
    });
    proc_macro2::extra::invalidate_current_thread_spans();
    (result.map_err(|error| reader.errors.push(error)).ok(), reader.errors)
}

/// An item ends at a `;`, or at braces that are neither part of a value nor a generic argument.
fn split_items(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let is_mark = |token: Option<&TokenTree>, marks: &str| matches!(token, Some(TokenTree::Punct(mark)) if marks.contains(mark.as_char()));
    let (mut items, mut item) = (Vec::new(), Vec::new());
    let (mut has_value, mut is_function) = (false, false);
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        if let TokenTree::Ident(word) = &token {
            is_function |= word == "fn" || word == "struct" || word == "impl";
            has_value |= word == "const" || word == "static" || word == "use" || word == "type";
        }
        let is_braces = matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
        let is_argument = is_mark(item.last(), "<,") && is_mark(tokens.peek(), ",>");
        let ends = is_mark(Some(&token), ";") || (is_braces && !is_argument && (is_function || !has_value));
        item.push(token);
        if ends || tokens.peek().is_none() {
            items.push(std::mem::take(&mut item));
            (has_value, is_function) = (false, false);
        }
    }
    items.retain(|item| !(item.len() == 1 && is_mark(item.first(), ";")));
    items
}

fn declared_name(tokens: &[TokenTree]) -> Option<&syn::Ident> {
    tokens.windows(2).find_map(|pair| match pair {
        [TokenTree::Ident(word), TokenTree::Ident(name)] if name != "fn" => {
            ["fn", "struct", "enum", "const", "type"].iter().any(|keyword| word == keyword).then_some(name)
        }
        _ => None,
    })
}

struct Reader<'a> {
    /// `None` for the prelude, which messages never show.
    source: Option<Id<Source>>,
    text: &'a str,
    is_built_in: bool,
    errors: Vec<Error>,
}

impl Reader<'_> {
    fn tokens(&self) -> Result<TokenStream> {
        self.text.parse().map_err(|error: proc_macro2::LexError| {
            let start = self.span(error.span()).start;
            let first = self.text.get(start as usize..).and_then(|rest| rest.chars().next());
            let message = match first {
                Some(open @ ('(' | '[' | '{')) => format!("this `{open}` is never closed"),
                Some(close @ (')' | ']' | '}')) => {
                    format!("this `{close}` does not match the last bracket that was opened")
                }
                Some('"') => "this string is never closed".to_owned(),
                Some('/') => "this comment is never closed".to_owned(),
                Some(other) if !other.is_ascii_alphanumeric() => format!("`{other}` cannot stand here in Rust"),
                _ => "this is not a valid name or number".to_owned(),
            };
            Error::new(
                Span { source: self.source, start, end: start + first.map_or(0, char::len_utf8) as u32 },
                message,
            )
        })
    }

    fn whole(&self) -> Span {
        Span { source: self.source, start: 0, end: self.text.len() as u32 }
    }

    fn span(&self, span: proc_macro2::Span) -> Span {
        let range = span.byte_range();
        Span { source: self.source, start: range.start as u32, end: range.end as u32 }
    }

    /// This prints the node, so it is for errors and small nodes only.
    fn span_of(&self, node: &impl Spanned) -> Span {
        self.span(node.span())
    }

    fn text_at(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    fn ident(&self, ident: &syn::Ident) -> ast::Ident {
        ast::Ident { name: ident.unraw().to_string().into(), span: self.span(ident.span()) }
    }

    /// An error at the end of the input has no span of its own, and gets `last`.
    fn syntax_error(&self, error: &syn::Error, last: Span) -> Error {
        let span = self.span(error.span());
        Error::new(if span.end == 0 { last } else { span }, error.to_string())
    }

    fn unsupported(&self, node: &impl Spanned, what: &str, instead: &str) -> Error {
        Error::unsupported(self.span_of(node), what, instead)
    }
}
