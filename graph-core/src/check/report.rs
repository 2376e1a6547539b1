use super::Outcome;
use super::outline::Port;
use super::wiring::Wiring;
use crate::ir::Span;
use crate::{Diagnostic, Excerpt, Source, SourceKind};

/// Where in an input, node or output an error is.
#[derive(Clone, Copy)]
pub(super) enum At<'a> {
    /// A field that is no port, such as `code`.
    Field(&'a str),
    /// The argument of a port. `key` is the port's name, or `..`.
    Argument { port: &'a str, key: &'a str },
    /// A key in `args`.
    Key(&'a str),
    /// A port that is a field, such as `count` or `shape.0`.
    FieldPort(&'a str),
}

impl<'a> At<'a> {
    pub const ENTRY: At<'static> = At::Field("");

    pub fn port(port: &'a Port) -> Self {
        if port.in_args { Self::Argument { port: &port.name, key: &port.name } } else { Self::FieldPort(&port.name) }
    }
}

/// Past this many errors in a graph, they get no suggestions, each of which costs a look at every name.
const SUGGESTIONS: usize = 100;

impl Wiring<'_, '_> {
    pub fn report(&mut self, at: At<'_>, error: Diagnostic) {
        let (field, name) = self.entry;
        let (port, below) = match at {
            _ if field == "outputs" => (None, if let At::FieldPort(_) = at { vec!["0"] } else { Vec::new() }),
            At::Field(field) => (None, vec![field]),
            At::Argument { port, key } => (Some(port), vec!["args", key, "0"]),
            At::Key(key) => (Some(key), vec!["args", key]),
            At::FieldPort(port) => (Some(port), port.split('.').chain(["0"]).collect()),
        };
        let path = [&[field, name][..], &below].concat();
        let subject = port.map_or_else(|| self.builder.subject.clone(), |port| self.builder.subject.port(port));
        self.errors.push(place(error, self.definition.excerpt(&path)).about(subject));
        self.outline.broken = true;
    }

    /// Makes a fault of the latest step show this field of the node.
    pub fn place_last_step(&mut self, field: &str) {
        let Some(line) = self.definition.excerpt(&[self.entry.0, self.entry.1, field]) else { return };
        let source = Source::new(&line.file, SourceKind::Fragment, &line.text).starting_at(line.line);
        let source = Some(self.checker.language.compiler.program.sources.push(source));
        if let Some(step) = self.builder.graph.body.steps.last_mut() {
            step.span = Span { source, start: line.marked.start as u32, end: line.marked.end as u32 };
        }
    }

    /// The value, or `None` after reporting the errors.
    pub fn accept<T>(&mut self, at: At<'_>, outcome: Outcome<T>) -> Option<T> {
        self.outline.broken |= outcome.is_err();
        outcome.map_err(|errors| errors.into_iter().for_each(|error| self.report(at, error))).ok()
    }

    pub fn refuse<T>(&mut self, at: At<'_>, error: Diagnostic) -> Option<T> {
        self.accept(at, Err(vec![error]))
    }

    /// Gives help with each error in an expression that is about the name of an input or node.
    pub fn help_with_names<T>(&self, mut outcome: Outcome<T>, help: impl Fn(&str) -> Option<String>) -> Outcome<T> {
        for error in outcome.as_mut().err().into_iter().flatten() {
            let place = error.labels.first().map(|label| &label.excerpt).filter(|at| at.kind == SourceKind::Fragment);
            let name = place.and_then(|at| self.order.names.get(at.text.get(at.marked.clone())?));
            let name = name.filter(|name| error.message.contains(&format!("`{name}`")));
            error.help = name.and_then(|name| help(name)).or(error.help.take());
        }
        outcome
    }

    /// Adds a note to the errors after the first `reported`.
    pub fn note_since(&mut self, reported: usize, note: &str) {
        self.errors[reported..].iter_mut().for_each(|error| error.notes.push(note.to_owned()));
    }

    pub fn may_suggest(&self) -> bool {
        self.errors.len() < SUGGESTIONS
    }
}

/// Points an error at the document's own line. A mark inside an expression moves there with it.
fn place(mut error: Diagnostic, line: Option<Excerpt>) -> Diagnostic {
    let Some(line) = line else { return error };
    let mut moved = false;
    for label in error.labels.iter_mut().filter(|label| label.excerpt.kind == SourceKind::Fragment) {
        let Excerpt { offset, text, marked, .. } = &label.excerpt;
        if line.text[line.marked.clone()].get(*offset..).is_some_and(|string| string.starts_with(text)) {
            let start = line.marked.start + offset;
            label.excerpt = Excerpt { marked: start + marked.start..start + marked.end, ..line.clone() };
            moved = true;
        }
    }
    match (moved, error.labels.is_empty()) {
        (true, _) => error,
        (false, true) => error.label(line, ""),
        (false, false) => error.label(line, "used here"),
    }
}
