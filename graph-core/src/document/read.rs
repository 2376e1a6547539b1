use std::ops::Range;

use indexmap::IndexMap;
use ron::error::{Error, Position, SpannedError};
use ron::extensions::Extensions;
use serde::Deserialize;

use super::positions::Duplicate;
use super::{Comments, Document, Graph, Layout, Positions};
use crate::{Diagnostic, Diagnostics, Source, limits};

/// The newest version of the file format.
pub const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(rename = "Document", deny_unknown_fields)]
struct File {
    version: u64,
    #[serde(default)]
    import: Vec<String>,
    #[serde(default)]
    source: String,
    graphs: IndexMap<String, Graph>,
    #[serde(default, deserialize_with = "Layout::read")]
    layout: Layout,
}

/// What every version has.
#[derive(Deserialize)]
#[serde(rename = "Document")]
struct Header {
    version: u64,
}

impl Document {
    /// Reads a document's text. `file_name` is what messages call it.
    pub fn parse(text: &str, file_name: &str) -> Result<Document, Diagnostics> {
        check_file_size(file_name, text.len() as u64)?;
        let source = Source::file(file_name, text);
        let options = ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .with_recursion_limit(limits::NESTING);
        let file: File = options.from_str(&source.text).map_err(|error| {
            // A newer version's fields are no misspellings.
            let header = options.from_str::<Header>(&source.text).ok();
            header.and_then(|header| check_version(header.version, file_name).err()).unwrap_or(explain(&error, &source))
        })?;
        check_version(file.version, file_name)?;
        let (positions, duplicates) =
            Positions::scan(source.clone(), &options).map_err(|error| explain(&error, &source))?;
        if !duplicates.is_empty() {
            return Err(Diagnostics(duplicates.into_iter().map(|key| duplicate(key, &positions)).collect()));
        }
        let comments = Comments::scan(&source.text);
        let File { import, source, graphs, layout, .. } = file;
        Ok(Document { import, source, graphs, layout, comments, positions })
    }
}

pub(crate) fn check_file_size(file_name: &str, bytes: u64) -> Result<(), Diagnostic> {
    if bytes > limits::FILE_BYTES {
        let limit = limits::FILE_BYTES >> 20;
        return Err(Diagnostic::new(format!("`{file_name}` is larger than the limit of {limit} MiB"))
            .help("keep data in a data file, and name that in an input's `file`"));
    }
    Ok(())
}

fn check_version(version: u64, file_name: &str) -> Result<(), Diagnostic> {
    let help = match version {
        0 => "the first version is 1",
        _ if version > VERSION.into() => "it was saved by a newer weft: update weft to open it",
        _ => return Ok(()),
    };
    Err(Diagnostic::new(format!("`{file_name}` has version {version}, and this weft reads version {VERSION}"))
        .help(help))
}

fn duplicate(key: Duplicate, positions: &Positions) -> Diagnostic {
    Diagnostic::new(format!("duplicate key `{}`", key.name))
        .label(positions.mark(key.second), "given again here")
        .label(positions.mark(key.first), "first given here")
        .help("rename or remove one of them")
}

fn explain(error: &SpannedError, source: &Source) -> Diagnostic {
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
    word(&error.code).label(source.excerpt(marked), "")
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
        Error::ExpectedStringEnd => Diagnostic::new("this string does not end"),
        Error::Eof => Diagnostic::new("the document ends too early"),
        Error::TrailingCharacters => Diagnostic::new("there is text after the end of the document"),
        Error::ExceededRecursionLimit => {
            Diagnostic::new(format!("brackets are nested past the limit of {} levels", limits::NESTING / 2))
        }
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
    match text[start..].char_indices().find(|(_, letter)| !letter.is_whitespace()) {
        Some((at, letter)) => start + at..start + at + letter.len_utf8(),
        None => text.trim_end().len()..text.trim_end().len(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Argument, Node};
    use super::*;

    const GOOD: &str = r##"Document(
    version: 1,
    source: r#"
const A: i32 = 1;"#,
    graphs: {
        /// Counts.
        "main": Graph(
            inputs: {"größe": Input(type: "i32", default: Some("2"), range: (1, 5.5))},
            nodes: {"now": Frame(), "sum": Expr(code: "a + 1", args: {"a": Wire("größe")})},
            outputs: {"out": Wire("sum")},
        ),
    },
)"##;

    fn refusal(text: &str) -> String {
        Document::parse(text, "case.ron").unwrap_err().to_string()
    }

    #[track_caller]
    fn assert_refused(from: &str, to: &str, wanted: &[&str]) {
        let message = refusal(&GOOD.replace(from, to));
        assert!(wanted.iter().all(|part| message.contains(part)), "{message}");
    }

    #[test]
    fn reads_the_model_and_its_positions() {
        let document = Document::parse(GOOD, "case.ron").unwrap();
        let main = &document.graphs["main"];
        assert_eq!(main.inputs["größe"].range, Some((1.0, 5.5)));
        assert_eq!(main.inputs["größe"].default.as_deref(), Some("2"));
        assert_eq!(main.nodes["now"], Node::Frame);
        assert_eq!(main.outputs["out"], Argument::Wire("sum".into()));

        let wire = document.positions.excerpt(&["graphs", "main", "nodes", "sum", "args", "a", "0"]).unwrap();
        assert_eq!((wire.line, &wire.text[wire.marked]), (9, "größe"));
        assert_eq!(document.positions.line_of_string(&["source"], &document.source), Some(3));
        assert_eq!(document.positions.doc_comment(&["graphs", "main"]).unwrap(), "Counts.");
    }

    #[test]
    fn the_way_a_file_is_saved_changes_nothing() {
        let clean = Document::parse(GOOD, "case.ron").unwrap();
        let commented = format!("/* a */ {GOOD} // b");
        for text in [format!("\u{feff}{GOOD}"), GOOD.replace('\n', "\r\n"), GOOD.replace("    ", "\t"), commented] {
            assert_eq!(Document::parse(&text, "case.ron").unwrap(), clean);
        }
    }

    #[test]
    fn mistakes_are_shown_at_their_line() {
        assert_refused("args", "agrs", &["unknown field `agrs` in `Expr`", "case.ron:9:", "^^^^", "mean `args`"]);
        assert_refused("Expr", "Exp", &["unknown kind of node `Exp`", "did you mean `Expr`"]);
        assert_refused("\"now\"", "\"sum\"", &["duplicate key `sum`", "case.ron:9:", "first given here"]);
        assert_refused("type: \"i32\"", "type: \"i32\", type: \"f32\"", &["duplicate field `type`", "case.ron:8:"]);
        assert_refused("Some(\"2\")", "2", &["expected a string", "case.ron:8:"]);
        assert_refused("Wire(\"sum\")", "\"sum\"", &["`Wire(\"..\")`", "case.ron:10:"]);
        assert_refused("version: 1,", "", &["missing field `version`"]);
        assert_refused("Frame(),", "Frame()", &["expected comma", "case.ron:9:"]);
        assert!(refusal(" \n").contains("`case.ron` is empty"));
    }

    #[test]
    fn a_newer_version_says_so_whatever_else_is_new() {
        assert_refused("version: 1,", "version: 99,", &["version 99", "newer"]);
        assert_refused("version: 1,", "magic: [], version: 2,", &["version 2", "newer"]);
    }

    #[test]
    fn deep_nesting_is_refused() {
        let deep = format!("version: 1, layout: (future: {}),", "[".repeat(100_000));
        assert_refused("version: 1,", &deep, &["limit"]);
    }
}
