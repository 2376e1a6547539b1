//! RON as a tree that lays itself out in lines.

use indexmap::IndexMap;

use crate::document::comments::{Comment, Comments, Place};

const WIDTH: usize = 120;
const INDENT: usize = 4;

#[derive(Default)]
pub struct Tree {
    /// The key and its colon, if it has one.
    lead: String,
    /// A whole literal, or up to the opening bracket.
    open: String,
    entries: IndexMap<String, Tree>,
    close: &'static str,
    one_entry_a_line: bool,
    above: Vec<String>,
    beside: Option<String>,
    inside: Vec<String>,
    below: Vec<String>,
}

/// A string literal, raw where that saves escapes.
pub fn quoted(text: &str) -> String {
    if text.contains(['\n', '"', '\\']) { raw(text) } else { format!("{text:?}") }
}

/// A raw string literal, unless the text has characters that would not be seen in one.
pub fn raw(text: &str) -> String {
    if text.contains(|c: char| c.is_control() && c != '\n' && c != '\t') {
        return format!("{text:?}");
    }
    let longest = text.split('"').skip(1).map(|after| after.bytes().take_while(|&byte| byte == b'#').count()).max();
    let fence = "#".repeat(longest.unwrap_or(0) + 1);
    format!("r{fence}\"{text}\"{fence}")
}

impl Tree {
    pub fn literal(text: String) -> Self {
        Self { open: text, ..Self::default() }
    }

    /// `name(field: value, ..)`, without the fields that are `None` or empty.
    pub fn record<const N: usize>(name: &str, fields: [(&str, Option<Tree>); N]) -> Self {
        let field = |(key, value): (&str, Option<Tree>)| {
            let value = value.filter(|value| key == "graphs" || !value.is_empty())?;
            Some((key.to_owned(), Self { lead: format!("{key}: "), ..value }))
        };
        Self::group(&format!("{name}("), fields.into_iter().filter_map(field), ")")
    }

    pub fn map<'a>(entries: impl Iterator<Item = (&'a String, Tree)>) -> Self {
        Self::group("{", entries.map(|(key, value)| (key.clone(), Self { lead: format!("{key:?}: "), ..value })), "}")
    }

    pub fn list(items: impl Iterator<Item = Tree>) -> Self {
        Self::group("[", items.enumerate().map(|(position, item)| (position.to_string(), item)), "]")
    }

    fn group(open: &str, entries: impl Iterator<Item = (String, Tree)>, close: &'static str) -> Self {
        Self { open: open.to_owned(), entries: entries.collect(), close, ..Self::default() }
    }

    pub fn one_entry_a_line(self) -> Self {
        Self { one_entry_a_line: !self.entries.is_empty(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        !self.close.is_empty() && self.entries.is_empty()
    }

    /// The text of a whole file.
    pub fn print(mut self, comments: &Comments) -> String {
        comments.0.iter().for_each(|comment| self.attach(comment, &comment.path));
        let mut text = String::new();
        self.write(&mut text, 0, "");
        text
    }

    /// A comment on something that is not written goes above the nearest thing around it.
    fn attach(&mut self, comment: &Comment, path: &[String]) {
        let text = comment.text.clone();
        match (path.split_first(), comment.place) {
            (Some((key, rest)), _) if self.entries.contains_key(key) => self.entries[key].attach(comment, rest),
            (None, Place::Beside) if self.beside.is_none() => self.beside = Some(text),
            (None, Place::Inside) if !self.close.is_empty() => self.inside.push(text),
            (None, Place::Below) => self.below.push(text),
            _ => self.above.push(text),
        }
    }

    /// `None` if something inside needs a line of its own.
    fn on_one_line(&self) -> Option<String> {
        let inline = |entry: &Tree| entry.on_one_line().filter(|_| entry.above.is_empty() && entry.beside.is_none());
        if self.one_entry_a_line || !self.inside.is_empty() || self.open.contains('\n') {
            return None;
        }
        let entries = self.entries.values().map(inline).collect::<Option<Vec<_>>>()?;
        Some(format!("{}{}{}{}", self.lead, self.open, entries.join(", "), self.close))
    }

    fn write(&self, text: &mut String, indent: usize, comma: &str) {
        let margin = " ".repeat(indent);
        let lines = |text: &mut String, comments: &[String], indent: usize| {
            text.extend(comments.iter().map(|comment| format!("{:indent$}{comment}\n", "")));
        };
        lines(text, &self.above, indent);
        match self.on_one_line().filter(|line| indent + line.chars().count() < WIDTH) {
            Some(line) => text.extend([margin, line]),
            None if self.entries.is_empty() && self.inside.is_empty() => {
                text.extend([&margin, &self.lead, &self.open, self.close]);
            }
            None => {
                text.extend([&margin, &self.lead, &self.open, "\n"]);
                self.entries.values().for_each(|entry| entry.write(text, indent + INDENT, ","));
                lines(text, &self.inside, indent + INDENT);
                text.extend([&margin, self.close]);
            }
        }
        text.push_str(comma);
        text.extend(self.beside.iter().flat_map(|comment| [" ", comment]));
        text.push('\n');
        lines(text, &self.below, indent);
    }
}
