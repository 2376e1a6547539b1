use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::source::Excerpt;

/// One error, in the user's own terms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    pub message: String,
    pub subject: Subject,
    /// For a fault, the nodes that run the subject's graph, outermost first.
    pub callers: Vec<Subject>,
    /// The first label is where the error is.
    pub labels: Vec<Label>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub excerpt: Excerpt,
    pub text: String,
}

/// The part of a document that something belongs to. An input counts as a node.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subject {
    pub graph: Option<String>,
    pub node: Option<String>,
    pub port: Option<String>,
}

impl Subject {
    pub fn graph(graph: &str) -> Self {
        Self { graph: Some(graph.to_owned()), ..Self::default() }
    }

    pub fn node(&self, node: &str) -> Self {
        Self { node: Some(node.to_owned()), ..self.clone() }
    }

    pub fn port(&self, port: &str) -> Self {
        Self { port: Some(port.to_owned()), ..self.clone() }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [("graph", &self.graph), ("node", &self.node), ("port", &self.port)];
        let named: Vec<_> =
            parts.iter().filter_map(|(kind, name)| name.as_ref().map(|name| format!("{kind} `{name}`"))).collect();
        f.write_str(&named.join(", "))
    }
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn about(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }

    pub fn label(mut self, excerpt: impl Into<Option<Excerpt>>, text: impl Into<String>) -> Self {
        self.labels.extend(excerpt.into().map(|excerpt| Label { excerpt, text: text.into() }));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the candidate that `name` is most likely a misspelling of, if there is one.
    pub fn did_you_mean<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// The message as rustc would lay it out, with terminal colours if `colour`.
    pub fn render(&self, colour: bool) -> String {
        let mut group = Group::with_title(Level::ERROR.primary_title(&self.message));
        let mut snippets = indexmap::IndexMap::<_, Vec<_>>::new();
        for (position, Label { excerpt, text }) in self.labels.iter().enumerate() {
            // An excerpt may have been read from a file.
            if excerpt.text.get(excerpt.marked.clone()).is_none() {
                continue;
            }
            let kind = if position == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let mark = kind.span(excerpt.marked.clone()).label((!text.is_empty()).then_some(text));
            snippets.entry((&*excerpt.file, excerpt.line, &excerpt.text)).or_default().push(mark);
        }
        for ((file, line, text), marks) in snippets {
            group = group.element(Snippet::source(text).line_start(line as usize).path(file).annotations(marks));
        }
        if self.subject != Subject::default() {
            group = group.element(Level::NOTE.message(format!("in {}", self.subject)));
        }
        group = group.elements(self.notes.iter().map(|note| Level::NOTE.message(note)));
        group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

pub(crate) fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(3).min(name.chars().count().saturating_sub(1));
    let near = |candidate: &&str| *candidate != name && candidate.len().abs_diff(name.len()) <= 2 * allowed;
    let distance = |candidate: &'a str| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate);
    let (best, candidate) = candidates.into_iter().filter(near).map(distance).min()?;
    (best <= allowed).then_some(candidate)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostic {}

/// Every error that one piece of work found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    pub fn render(&self, colour: bool) -> String {
        self.0.iter().map(|one| one.render(colour)).collect::<Vec<_>>().join("\n\n")
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(one: Diagnostic) -> Self {
        Self(vec![one])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

impl std::error::Error for Diagnostics {}
