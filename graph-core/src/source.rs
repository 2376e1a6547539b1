use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::arena::{Arena, Id};

/// A piece of text that a user wrote: a file, or a string inside a document.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// The file's name, or for text outside any file what to call it, such as `--set gain`.
    pub name: Arc<str>,
    pub kind: SourceKind,
    pub text: Arc<str>,
    /// The line of the file on which `text` starts, from 1.
    pub first_line: u32,
    pub(crate) line_starts: Arc<[u32]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SourceKind {
    /// A whole file.
    File,
    /// The `source` of a document.
    Embedded,
    /// One expression or type.
    Fragment,
    /// Code that comes with weft.
    BuiltIn,
}

impl Source {
    pub fn new(name: &str, kind: SourceKind, text: &str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        Self { name: name.into(), kind, text: text.into(), first_line: 1, line_starts }
    }

    /// A whole file, without its byte order mark and with `\n` between its lines.
    pub fn file(name: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self::new(name, SourceKind::File, &text)
    }

    pub fn starting_at(self, first_line: u32) -> Self {
        Self { first_line, ..self }
    }

    /// How many lines end before this byte.
    pub(crate) fn lines_before(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The lines that hold these bytes of the text. A range that is not in the text marks its start.
    ///
    /// A very long line is cut to the neighbourhood of the range, so that many excerpts of it stay cheap.
    pub fn excerpt(&self, range: Range<usize>) -> Excerpt {
        const CONTEXT: usize = 400;
        let text = &self.text;
        let range = if text.get(range.clone()).is_some() { range } else { 0..0 };
        let lines_before = self.lines_before(range.start);
        let next_line = self.line_starts.get(self.lines_before(range.end) + 1);
        let (start, end) =
            (self.line_starts[lines_before] as usize, next_line.map_or(text.len(), |&at| at as usize - 1));
        let start = start.max(text.floor_char_boundary(range.start.saturating_sub(CONTEXT)));
        let end = end.min(text.floor_char_boundary(range.end + CONTEXT));
        Excerpt {
            file: self.name.clone(),
            kind: self.kind,
            line: self.first_line + lines_before as u32,
            offset: start,
            text: text[start..end].to_owned(),
            marked: range.start - start..range.end - start,
        }
    }
}

/// A range of bytes in one of a program's sources. The default span is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub source: Option<Id<Source>>,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }

    pub fn excerpt(self, sources: &Arena<Source>) -> Option<Excerpt> {
        Some(sources.get(self.source?)?.excerpt(self.start as usize..self.end as usize))
    }
}

/// Whole lines of a source with a part of them marked: all that a message needs to show it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Excerpt {
    pub file: Arc<str>,
    pub kind: SourceKind,
    /// The number of the first line, from 1.
    pub line: u32,
    /// The byte of the source's text at which `text` starts.
    pub offset: usize,
    pub text: String,
    /// Bytes of `text`.
    pub marked: Range<usize>,
}
