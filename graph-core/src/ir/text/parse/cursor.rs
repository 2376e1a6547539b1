//! Reading tokens, and saying what was expected instead.

use std::collections::HashMap;
use std::ops::Range;
use std::str::FromStr;

use super::{Parsed, Parser};
use crate::Diagnostic;
use crate::ir::Id;
use crate::ir::text::Words;
use crate::ir::text::tokens::{Kind, Token};

/// The things of one kind that have been defined so far, by label.
pub(super) type Defined<'a, T> = HashMap<&'a str, T>;

impl<'a> Parser<'a> {
    pub(super) fn peek(&self) -> Token<'a> {
        self.tokens[self.position]
    }

    pub(super) fn previous(&self) -> Token<'a> {
        self.tokens[self.position.saturating_sub(1)]
    }

    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.position += usize::from(token.kind != Kind::End);
        token
    }

    pub(super) fn error(&self, at: Range<usize>, message: impl Into<String>) -> Box<Diagnostic> {
        Diagnostic::new(message).label(self.source.excerpt(at), "").into()
    }

    pub(super) fn expected(&self, what: &str) -> Box<Diagnostic> {
        let token = self.peek();
        let found =
            if token.kind == Kind::End { "the end of the text".to_owned() } else { format!("`{}`", token.text) };
        self.error(token.range(), format!("expected {what}, found {found}"))
    }

    /// For a word that is none of `known`.
    pub(super) fn unknown<'k>(&self, what: &str, known: impl IntoIterator<Item = &'k str>) -> Box<Diagnostic> {
        self.expected(what).did_you_mean(self.peek().text, known).into()
    }

    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.position += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<&mut Self> {
        if self.eat(text) { Ok(self) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// What follows a word, if that word comes next.
    pub(super) fn after<T>(&mut self, word: &str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(word).then(|| read(self)).transpose()
    }

    pub(super) fn word<T: Copy>(&mut self, words: Words<T>) -> Option<T> {
        words.iter().find(|(word, _)| self.eat(word)).map(|(_, variant)| *variant)
    }

    pub(super) fn choice<T: Copy>(&mut self, what: &str, all: &[T], name: impl Fn(T) -> &'static str) -> Parsed<T> {
        let found = all.iter().copied().find(|one| self.eat(name(*one)));
        found.ok_or_else(|| self.unknown(what, all.iter().map(|one| name(*one))))
    }

    pub(super) fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let kind = std::any::type_name::<T>();
        let number = self.peek().text.parse().map_err(|_| self.expected(&format!("a number that fits `{kind}`")))?;
        self.advance();
        Ok(number)
    }

    pub(super) fn text(&mut self) -> Parsed<String> {
        if self.peek().kind != Kind::Text {
            return Err(self.expected("a string"));
        }
        let token = self.advance();
        self.unquote(token.text, token)
    }

    fn unquote(&self, text: &str, token: Token) -> Parsed<String> {
        ron::from_str(text)
            .map_err(|error| self.error(token.range(), format!("this string cannot be read: {}", error.code)))
    }

    /// A field's name, bare or quoted.
    pub(super) fn name(&mut self) -> Parsed<String> {
        if self.peek().kind == Kind::Word { Ok(self.advance().text.to_owned()) } else { self.text() }
    }

    /// Items in round brackets.
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(item(self)?);
            if !self.eat(",") && self.peek().text != ")" {
                return Err(self.expected("`,` or `)`"));
            }
        }
        Ok(items)
    }

    pub(super) fn nested<T>(&mut self, limit: usize, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limit {
            return Err(self.error(self.peek().range(), format!("this nests past the limit of {limit}")));
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }

    pub(super) fn sees(&self, sigil: char) -> bool {
        self.peek().kind == Kind::Label && self.peek().text.starts_with(sigil)
    }

    /// A label and the name in it. A number is no name.
    pub(super) fn label(&mut self, sigil: char) -> Parsed<(Token<'a>, Option<String>)> {
        if !self.sees(sigil) {
            return Err(self.expected(&format!("a name that starts with `{sigil}`")));
        }
        let token = self.advance();
        let name = &token.text[1..];
        let name = name.trim_end_matches(|digit: char| digit.is_ascii_digit()).strip_suffix('#').unwrap_or(name);
        match name.chars().next() {
            Some('"') => Ok((token, Some(self.unquote(name, token)?))),
            Some('0'..='9') | None => Ok((token, None)),
            Some(_) => Ok((token, Some(name.to_owned()))),
        }
    }

    pub(super) fn define<T: Clone>(&self, defined: &mut Defined<'a, T>, label: Token<'a>, thing: T) -> Parsed<T> {
        match defined.insert(label.text, thing.clone()) {
            None => Ok(thing),
            Some(_) => Err(self.error(label.range(), format!("`{}` is defined twice", label.text))),
        }
    }

    pub(super) fn find<T: Clone>(&self, what: &str, defined: &Defined<'a, T>, label: Token<'a>) -> Parsed<T> {
        defined.get(label.text).cloned().ok_or_else(|| {
            let error = self.error(label.range(), format!("there is no {what} `{}`", label.text));
            error.did_you_mean(label.text, defined.keys().copied()).into()
        })
    }

    pub(super) fn refer<T>(&mut self, what: &str, sigil: char, defined: &Defined<'a, Id<T>>) -> Parsed<Id<T>> {
        let (label, _) = self.label(sigil)?;
        self.find(what, defined, label)
    }
}
