//! Says what is wrong with text that `ron` refuses.

use std::ops::Range;

use ron::error::{Error, Position, SpannedError};

use super::tokens::tokens;
use crate::{Diagnostic, Source};

pub(super) fn explain(error: &SpannedError, source: &Source) -> Diagnostic {
    if source.text.trim().is_empty() {
        return Diagnostic::new(format!("`{}` is empty", source.name))
            .help("the least that a document has is `Document(version: 1, graphs: {})`");
    }
    let end = offset(&source.text, error.span.end);
    let marked = match &error.code {
        Error::NoSuchStructField { .. }
        | Error::NoSuchEnumVariant { .. }
        | Error::DuplicateStructField { .. }
        | Error::ExpectedDifferentStructName { .. } => offset(&source.text, error.span.start)..end,
        _ => next_character(&source.text, end),
    };
    let next = source.text[marked.start..].chars().next();
    let diagnostic = match next {
        Some(mark @ (')' | ']' | '}')) if is_unmatched(&source.text[..marked.end]) => {
            Diagnostic::new(format!("this `{mark}` does not match the last open bracket"))
        }
        _ => word(&error.code),
    };
    let help = next.and_then(stray).or(diagnostic.help.clone());
    Diagnostic { help, ..diagnostic.label(source.excerpt(marked), "") }
}

/// Whether any closing bracket is of another kind than the last one opened.
fn is_unmatched(text: &str) -> bool {
    let mut open = Vec::new();
    tokens(text).any(|(_, token)| {
        let closing = ["(", "[", "{"].iter().position(|mark| *mark == token).map(|kind| [")", "]", "}"][kind]);
        open.extend(closing);
        matches!(token, ")" | "]" | "}") && open.pop() != Some(token)
    })
}

/// Help with a character that a word processor or another format would have here.
fn stray(letter: char) -> Option<String> {
    Some(match letter {
        '\'' | '‘' | '’' | '“' | '”' | '„' => "a string goes in straight double quotes: `\"..\"`".to_owned(),
        '#' => "a comment starts with `//`".to_owned(),
        '=' => "a field is written `name: value`".to_owned(),
        _ if !letter.is_ascii_graphic() && !letter.is_alphanumeric() => {
            format!("the character here is U+{:04X}, which can stand only in a string or a comment", u32::from(letter))
        }
        _ => return None,
    })
}

fn word(error: &Error) -> Diagnostic {
    let within = |outer: &Option<String>| outer.as_ref().map(|outer| format!(" in `{outer}`")).unwrap_or_default();
    let unknown = |message: String, found: &str, expected: &[&str]| {
        let choices = format!("expected one of `{}`", expected.join("`, `"));
        Diagnostic::new(message).note(choices).did_you_mean(found, expected.iter().copied())
    };
    match error {
        Error::NoSuchStructField { expected, found, outer } => {
            unknown(format!("unknown field `{found}`{}", within(outer)), found, expected)
        }
        Error::NoSuchEnumVariant { expected, found, outer } => {
            let kind = outer.as_deref().unwrap_or("value").to_lowercase();
            unknown(format!("unknown kind of {kind} `{found}`"), found, expected)
        }
        Error::MissingStructField { field, outer } => {
            Diagnostic::new(format!("missing field `{field}`{}", within(outer)))
        }
        Error::DuplicateStructField { field, outer } => {
            Diagnostic::new(format!("duplicate field `{field}`{}", within(outer)))
        }
        Error::ExpectedString => Diagnostic::new("expected a string")
            .help("names, types and expressions go in quotes, numbers too: `default: \"0.5\"`, `Value(\"3\")`"),
        Error::ExpectedIdentifier => Diagnostic::new("expected a name without quotes")
            .help("fields are written as in `args: {..}`, and an argument is `Value(\"..\")` or `Wire(\"..\")`"),
        Error::SuggestRawIdentifier(found) if found.parse::<f64>().is_ok() => {
            Diagnostic::new("a number cannot stand here").help(format!("an argument is written `Value(\"{found}\")`"))
        }
        Error::ExpectedStructLike => Diagnostic::new("expected opening `(`")
            .help("a node has round brackets, as in `Frame()`, and so has a `range`, as in `(0, 1)`"),
        Error::InvalidEscape(_) => Diagnostic::new("this `\\` starts no escape")
            .help("write a path with `/`, and other text with backslashes as `r#\"..\"#`"),
        Error::ExpectedStringEnd => Diagnostic::new("this string does not end"),
        Error::Eof => Diagnostic::new("the document ends too early"),
        Error::TrailingCharacters => Diagnostic::new("there is text after the end of the document"),
        other => {
            let text = other.to_string();
            let mut letters = text.chars();
            Diagnostic::new(letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect::<String>())
        }
    }
}

fn offset(text: &str, position: Position) -> usize {
    let line_start: usize = text.split_inclusive('\n').take(position.line - 1).map(str::len).sum();
    text[line_start..].char_indices().nth(position.col - 1).map_or(text.len(), |(column, _)| line_start + column)
}

/// The first character from `start` on that is not blank, or else the end of the last line that has any.
fn next_character(text: &str, start: usize) -> Range<usize> {
    match text[start..].char_indices().find(|(_, letter)| !letter.is_ascii_whitespace()) {
        Some((at, letter)) => start + at..start + at + letter.len_utf8(),
        None => text.trim_end().len()..text.trim_end().len(),
    }
}
