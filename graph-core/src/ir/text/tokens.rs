use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword, a type's name or a number.
    Word,
    /// With its quotes and escapes.
    Text,
    /// A sigil, a name that may be quoted, and perhaps `#` and a number.
    Label,
    Mark,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(super) fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '.')
}

/// The last is [`Kind::End`]. What is no token is a mark that the parser does not expect.
pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut all, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let (kind, length) = match first {
            '/' if rest.starts_with("//") => {
                rest = rest[run(rest, |letter| letter != '\n')..].trim_start();
                continue;
            }
            '"' => (Kind::Text, quoted(rest)),
            '%' | '&' | '$' | '@' | '!' => (Kind::Label, label(rest)),
            '-' if rest.starts_with("->") => (Kind::Mark, 2),
            _ if first == '-' || is_name_letter(first) => {
                (Kind::Word, run(rest, |letter| letter == '-' || is_name_letter(letter)))
            }
            _ => (Kind::Mark, first.len_utf8()),
        };
        all.push(Token { kind, text: &rest[..length], start: text.len() - rest.len() });
        rest = rest[length..].trim_start();
    }
    all.push(Token { kind: Kind::End, text: "", start: text.trim_end().len() });
    all
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|letter| !belongs(letter)).unwrap_or(text.len())
}

/// A string that is not closed ends with its line.
fn quoted(text: &str) -> usize {
    let mut escaped = true;
    for (at, letter) in text.char_indices() {
        match letter {
            '\n' => return at,
            '"' if !escaped => return at + 1,
            _ => escaped = letter == '\\' && !escaped,
        }
    }
    text.len()
}

fn label(text: &str) -> usize {
    let name = &text[1..];
    let end = 1 + if name.starts_with('"') { quoted(name) } else { run(name, is_name_letter) };
    end + text[end..].strip_prefix('#').map_or(0, |number| 1 + run(number, |digit| digit.is_ascii_digit()))
}
