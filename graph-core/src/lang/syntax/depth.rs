//! Measures how deep a syntax tree could be before anything recurses over it.

use proc_macro2::{Delimiter, TokenStream, TokenTree, token_stream};

use super::Reader;
use crate::lang::error::{Error, Result};
use crate::limits::{EXPRESSION_LENGTH, NESTING};

/// Generous for an unoptimised `syn`.
const STACK_PER_LEVEL: usize = 48 << 10;

struct Level {
    tokens: token_stream::IntoIter,
    /// The depth of the bracket that opened it.
    base: usize,
    /// Operators since the last separator.
    chain: usize,
    /// `<` and `|` whose lists a comma may not have ended.
    open_lists: usize,
    after_block: bool,
}

impl Level {
    fn new(tokens: TokenStream, base: usize) -> Self {
        Self { tokens: tokens.into_iter(), base, chain: 0, open_lists: 0, after_block: false }
    }

    fn count(&mut self, token: &TokenTree) {
        let is_word =
            |words: &[&str]| matches!(token, TokenTree::Ident(ident) if words.iter().any(|word| ident == word));
        let continues = match token {
            TokenTree::Punct(mark) => !matches!(mark.as_char(), '#' | '\''),
            TokenTree::Group(_) => true,
            _ => is_word(&["else", "as"]),
        };
        if std::mem::take(&mut self.after_block) && !continues {
            (self.chain, self.open_lists) = (0, 0);
        }
        match token {
            TokenTree::Punct(mark) => match mark.as_char() {
                ';' => (self.chain, self.open_lists) = (0, 0),
                ',' => self.chain = self.open_lists,
                '#' | ':' => {}
                mark => {
                    self.open_lists += usize::from(matches!(mark, '<' | '|'));
                    self.chain += 1;
                }
            },
            TokenTree::Group(group) => {
                self.after_block = group.delimiter() == Delimiter::Brace;
                self.chain += 1;
            }
            _ => {
                self.chain +=
                    usize::from(is_word(&["as", "return", "break", "if", "match", "while", "for", "yield", "become"]))
            }
        }
    }
}

/// The bytes of stack that parsing needs, or the limit that the text is past.
pub(super) fn stack_needed(reader: &Reader, tokens: &TokenStream) -> Result<usize> {
    let mut levels = vec![Level::new(tokens.clone(), 0)];
    let mut deepest = 0;
    while let Some(level) = levels.last_mut() {
        let Some(token) = level.tokens.next() else {
            levels.pop();
            continue;
        };
        level.count(&token);
        let depth = level.base + level.chain;
        deepest = deepest.max(depth);
        let at = || match &token {
            TokenTree::Group(group) => reader.span(group.span_open()),
            other => reader.span(other.span()),
        };
        if depth > EXPRESSION_LENGTH {
            let message = format!("this expression is past the limit of {EXPRESSION_LENGTH} operators and brackets");
            return Err(Error::new(at(), message).help("split it with `let`"));
        }
        if let TokenTree::Group(group) = &token {
            if levels.len() > NESTING {
                let message = format!("brackets are nested past the limit of {NESTING}");
                return Err(Error::new(at(), message).help("move some of it into a function or a `let`"));
            }
            levels.push(Level::new(group.stream(), depth));
        }
    }
    Ok((deepest + 4) * STACK_PER_LEVEL)
}
