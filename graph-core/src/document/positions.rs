use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::{Excerpt, Source, SourceKind};

/// Where the parts of a document stood in the text that it was read from, if there was one.
///
/// All positions are equal, since they are no part of what a document means.
#[derive(Clone, Default)]
pub struct Positions(Option<Arc<Table>>);

struct Table {
    file: Source,
    line_starts: Vec<usize>,
    root: Place,
}

/// A RON value. Items of lists and tuples are its children under their numbers.
#[derive(Default)]
struct Place {
    key: Option<Range<usize>>,
    /// The content of a string without escapes.
    string: Option<Range<usize>>,
    children: HashMap<String, Place>,
}

/// A key that one map has twice.
pub(super) struct Duplicate {
    pub name: String,
    pub first: Option<Range<usize>>,
    pub second: Option<Range<usize>>,
}

impl Positions {
    pub(super) fn scan(file: Source, options: &ron::Options) -> ron::error::SpannedResult<(Self, Vec<Duplicate>)> {
        let mut duplicates = Vec::new();
        let scanner = Scanner { text: &file.text, duplicates: &mut duplicates };
        let (root, _) = options.from_str_seed(&file.text, scanner)?;
        let line_starts = [0].into_iter().chain(file.text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Ok((Self(Some(Arc::new(Table { file, line_starts, root }))), duplicates))
    }

    /// Marks the string at this path of fields and keys, or else the last key on the way to it.
    pub(crate) fn excerpt(&self, path: &[&str]) -> Option<Excerpt> {
        let table = self.0.as_ref()?;
        let range = table.along(path).filter_map(|place| place.string.clone().or(place.key.clone())).last()?;
        Some(table.excerpt(range))
    }

    pub(super) fn mark(&self, range: Option<Range<usize>>) -> Option<Excerpt> {
        Some(self.0.as_ref()?.excerpt(range?))
    }

    /// The line, from 1, on which the string at this path starts, if the file has `text` there without escapes.
    pub(crate) fn line_of_string(&self, path: &[&str], text: &str) -> Option<u32> {
        let table = self.0.as_ref()?;
        let range = table.along(path).nth(path.len() - 1)?.string.clone()?;
        (table.file.text[range.clone()] == *text).then(|| table.line_of(range.start) as u32 + 1)
    }

    /// The text of the `///` lines just above the key at this path.
    pub(crate) fn doc_comment(&self, path: &[&str]) -> Option<String> {
        let table = self.0.as_ref()?;
        let key = table.along(path).nth(path.len() - 1)?.key.clone()?;
        let above = table.file.text[..table.line_starts[table.line_of(key.start)]].lines().rev();
        let mut lines: Vec<_> = above.map_while(|line| line.trim().strip_prefix("///")).map(str::trim).collect();
        lines.reverse();
        Some(lines.join("\n"))
    }
}

impl Table {
    fn along<'a>(&'a self, path: &'a [&str]) -> impl Iterator<Item = &'a Place> {
        path.iter().scan(&self.root, |place, name| {
            *place = place.children.get(*name)?;
            Some(*place)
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

/// `ron` gives no spans, but it lends names and strings straight from the text, and their addresses tell.
struct Scanner<'a> {
    text: &'a str,
    duplicates: &'a mut Vec<Duplicate>,
}

/// A value, and what it says if it is a name or a string.
type Scanned = (Place, Option<String>);

impl Scanner<'_> {
    fn inner(&mut self) -> Scanner<'_> {
        Scanner { text: self.text, duplicates: self.duplicates }
    }
}

impl<'de> DeserializeSeed<'de> for Scanner<'_> {
    type Value = Scanned;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Scanned, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! skip {
    ($($method:ident($($ty:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $ty)?) -> Result<Scanned, E> {
            Ok(Scanned::default())
        }
    )*};
}

impl<'de> Visitor<'de> for Scanner<'_> {
    type Value = Scanned;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    skip!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_bytes(&[u8])
    );

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Scanned, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_str<E>(self, string: &str) -> Result<Scanned, E> {
        let start = string.as_ptr().addr().checked_sub(self.text.as_ptr().addr());
        let range = start.map(|start| start..start + string.len()).filter(|range| range.end < self.text.len());
        Ok((Place { string: range, ..Place::default() }, Some(string.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Scanned, A::Error> {
        let mut children = HashMap::new();
        while let Some((item, _)) = items.next_element_seed(self.inner())? {
            children.insert(children.len().to_string(), item);
        }
        Ok((Place { children, ..Place::default() }, None))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Scanned, A::Error> {
        let mut children = HashMap::new();
        while let Some((key, name)) = entries.next_key_seed(self.inner())? {
            let (value, _) = entries.next_value_seed(self.inner())?;
            let Some(name) = name else { continue };
            if let Some(first) = children.insert(name.clone(), Place { key: key.string.clone(), ..value }) {
                self.duplicates.push(Duplicate { name, first: first.key, second: key.string });
            }
        }
        Ok((Place { children, ..Place::default() }, None))
    }
}
