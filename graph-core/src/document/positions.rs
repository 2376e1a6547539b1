use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::entries::{self, Entry, Token};
use crate::{Diagnostic, Excerpt, Source, SourceKind};

/// Where the parts of a document stood in the text that it was read from, if there was one.
///
/// All positions are equal, since they are no part of what a document means.
#[derive(Clone, Default)]
pub struct Positions(Option<Arc<Table>>);

struct Table {
    file: Source,
    line_starts: Vec<usize>,
    root: Entry,
}

impl Positions {
    /// With an error for each key that a map has twice. Text that is not RON may give any positions.
    pub(super) fn scan(file: Source) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let scanned = entries::scan(&file.text);
        let line_starts = [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let table = Table { file, line_starts, root: Entry::default() };
        let (root, duplicates) =
            scanned.map_err(|(message, at)| Diagnostic::new(message).label(table.excerpt(at), ""))?;
        let error = |[first, second]: [Token; 2]| {
            Diagnostic::new(format!("duplicate key `{}`", first.content(&table.file.text)))
                .label(table.excerpt(second.marked(&table.file.text)), "given again here")
                .label(table.excerpt(first.marked(&table.file.text)), "first given here")
                .help("rename or remove one of them")
        };
        let errors = duplicates.into_iter().map(error).collect();
        Ok((Self(Some(Arc::new(Table { root, ..table }))), errors))
    }

    /// Marks the string at this path of fields and keys, or else the last key on the way to it.
    pub(crate) fn excerpt(&self, path: &[&str]) -> Option<Excerpt> {
        let table = self.0.as_ref()?;
        let token = table.along(path).filter_map(|entry| entry.string.or(entry.key)).last()?;
        Some(table.excerpt(token.marked(&table.file.text)))
    }

    /// The line, from 1, on which the string at this path starts, if the file has `text` there without escapes.
    pub(crate) fn line_of_string(&self, path: &[&str], text: &str) -> Option<u32> {
        let table = self.0.as_ref()?;
        let range = table.along(path).nth(path.len() - 1)?.string?.marked(&table.file.text);
        (table.file.text[range.clone()] == *text).then(|| table.line_of(range.start) as u32 + 1)
    }

    /// The text of the `///` lines just above the key at this path.
    pub(crate) fn doc_comment(&self, path: &[&str]) -> Option<String> {
        let table = self.0.as_ref()?;
        let key = table.along(path).nth(path.len() - 1)?.key?.marked(&table.file.text);
        let above = table.file.text[..table.line_starts[table.line_of(key.start)]].lines().rev();
        let mut lines: Vec<_> = above.map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
        lines.reverse();
        Some(lines.join("\n"))
    }
}

impl Table {
    fn along<'a>(&'a self, path: &'a [&str]) -> impl Iterator<Item = &'a Entry> {
        path.iter().scan(&self.root, |entry, name| {
            *entry = entry.child(name, &self.file.text)?;
            Some(*entry)
        })
    }

    /// Counted from 0.
    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// A very long line is cut to the neighbourhood of the mark, so that many errors on it stay cheap.
    fn excerpt(&self, range: Range<usize>) -> Excerpt {
        const CONTEXT: usize = 400;
        let text = &self.file.text;
        let line = self.line_of(range.start);
        let line_end = self.line_starts.get(self.line_of(range.end) + 1).map_or(text.len(), |next| next - 1);
        let start = self.line_starts[line].max(text.floor_char_boundary(range.start.saturating_sub(CONTEXT)));
        let end = line_end.min(text.floor_char_boundary(range.end + CONTEXT));
        Excerpt {
            file: self.file.name.clone(),
            kind: SourceKind::File,
            line: line as u32 + 1,
            offset: start,
            text: text[start..end].to_owned(),
            marked: range.start - start..range.end - start,
        }
    }
}

impl PartialEq for Positions {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Positions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Positions")
    }
}
