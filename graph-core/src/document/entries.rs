//! The fields, map entries and list items of RON text, as a tree of places in that text.

use std::borrow::Cow;
use std::ops::Range;

use super::tokens::{content, is_comment, tokens};
use crate::limits::{DOCUMENT_NESTING, NODES};

#[derive(Clone, Copy)]
pub(super) struct Token {
    start: u32,
    end: u32,
}

impl Token {
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn content(self, text: &str) -> Cow<'_, str> {
        content(&text[self.range()]).0
    }

    /// The bytes of its content, or all of them if it has escapes.
    pub fn marked(self, text: &str) -> Range<usize> {
        let (content, offset) = content(&text[self.range()]);
        offset.map(|offset| self.range().start + offset).map_or(self.range(), |start| start..start + content.len())
    }
}

#[derive(Default)]
pub(super) struct Entry {
    pub key: Option<Token>,
    /// Its value, if that is a string.
    pub string: Option<Token>,
    /// What its brackets hold, sorted by key.
    children: Box<[Entry]>,
}

impl Entry {
    /// Items without keys go by their numbers.
    pub fn child(&self, name: &str, text: &str) -> Option<&Entry> {
        let keyed = self.children.binary_search_by(|child| child.name(text).as_deref().cmp(&Some(name)));
        self.children.get(keyed.ok().or_else(|| name.parse().ok())?)
    }

    fn name<'a>(&self, text: &'a str) -> Option<Cow<'a, str>> {
        Some(self.key?.content(text))
    }
}

/// An open bracket.
#[derive(Default)]
struct Level {
    done: Vec<Entry>,
    entry: Entry,
    /// The entry's latest word or literal.
    word: Option<Token>,
}

/// A limit that the text is past, and where.
type Excess = (String, Range<usize>);

/// The outermost entry, and each pair of equal keys in one bracket. A file's size keeps offsets within `u32`.
pub(super) fn scan(text: &str) -> Result<(Entry, Vec<[Token; 2]>), Excess> {
    let (mut outer, mut level, mut duplicates) = (Vec::new(), Level::default(), Vec::new());
    for (start, word) in tokens(text).filter(|(_, token)| !is_comment(token)) {
        let token = Token { start: start as u32, end: (start + word.len()) as u32 };
        match word {
            "(" | "[" | "{" if outer.len() == DOCUMENT_NESTING => {
                return Err((format!("brackets are nested past the limit of {DOCUMENT_NESTING}"), token.range()));
            }
            "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.adopt(inner.close(text, &mut duplicates), text);
            }
            ":" => level.entry = Entry { key: level.word.take(), ..Entry::default() },
            "," if level.done.len() == NODES => {
                let name = outer.last().and_then(|outer| outer.entry.name(text));
                let name = name.map_or("this list".to_owned(), |name| format!("`{name}`"));
                return Err((format!("{name} has more than the limit of {NODES} entries"), token.range()));
            }
            "," => level.end_entry(),
            _ => (level.word, level.entry.string) = (Some(token), word.contains('"').then_some(token)),
        }
    }
    duplicates.sort_by_key(|[_, second]| second.start);
    Ok((level.entry, duplicates))
}

impl Level {
    fn end_entry(&mut self) {
        let entry = std::mem::take(&mut self.entry);
        if self.word.take().is_some() || entry.key.is_some() || !entry.children.is_empty() {
            self.done.push(entry);
        }
    }

    fn close(mut self, text: &str, duplicates: &mut Vec<[Token; 2]>) -> Vec<Entry> {
        self.end_entry();
        self.done.sort_by_cached_key(|entry| entry.name(text));
        let keys = self.done.windows(2).filter_map(|pair| Some([pair[0].key?, pair[1].key?]));
        duplicates.extend(keys.filter(|[first, second]| first.content(text) == second.content(text)));
        self.done
    }

    /// `Some(..)` is optional, so it leaves no trace.
    fn adopt(&mut self, mut children: Vec<Entry>, text: &str) {
        match children.pop_if(|_| self.word.is_some_and(|word| &text[word.range()] == "Some")) {
            Some(inner) => self.entry = Entry { key: self.entry.key, ..inner },
            None => self.entry.children = children.into(),
        }
    }
}
