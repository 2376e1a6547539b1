//! RON text as tokens, for the positions and comments that `ron` does not give. Any text can be split.

use std::borrow::Cow;

/// Each comment, literal, word and punctuation mark, with the byte at which it starts.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = rest.trim_start();
        let token;
        (token, rest) = start.split_at(token_length(start));
        (!token.is_empty()).then_some((text.len() - start.len(), token))
    })
}

pub(super) fn is_comment(token: &str) -> bool {
    token.starts_with("//") || token.starts_with("/*")
}

/// What a field's name or a string says, and where in the token that is unless it has escapes.
pub(super) fn content(token: &str) -> (Cow<'_, str>, Option<usize>) {
    let Some((start, end)) = token.find('"').zip(token.rfind('"')).filter(|(start, end)| start < end) else {
        let name = token.strip_prefix("r#").unwrap_or(token);
        return (name.into(), Some(token.len() - name.len()));
    };
    if start == 0 && token.contains('\\') {
        return (ron::from_str::<String>(token).map_or(token.into(), Cow::Owned), None);
    }
    (token[start + 1..end].into(), Some(start + 1))
}

/// The bytes in the token that `text` starts with.
fn token_length(text: &str) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || "_#.+-".contains(c);
    let length = match text.chars().next() {
        None => Some(0),
        Some('/') if text.starts_with("//") => text.find('\n'),
        Some('/') if text.starts_with("/*") => block_comment_length(text),
        Some(quote @ ('"' | '\'')) => quoted_length(text, quote),
        Some(first) if is_word(first) => text.find(|c| !is_word(c)).and_then(|end| {
            let (word, rest) = text.split_at(end);
            if !matches!(word.trim_end_matches('#'), "r" | "br") || !rest.starts_with('"') {
                return Some(end);
            }
            let close = format!("\"{}", word.trim_start_matches(['b', 'r']));
            rest[1..].find(&close).map(|at| end + 1 + at + close.len())
        }),
        Some(mark) => Some(mark.len_utf8()),
    };
    length.unwrap_or(text.len())
}

fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut escaped = false;
    let closes = |c: char| {
        let closes = c == quote && !escaped;
        escaped = c == '\\' && !escaped;
        closes
    };
    text[1..].find(closes).map(|at| at + 2)
}

fn block_comment_length(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}
