//! Why a command failed, and the status that it exits with.

use serde_json::json;
use weft_graph::{Diagnostic, Diagnostics};
use weft_runtime::files::FileError;

const WRONG_INPUT: u8 = 1;
const WRONG_USAGE: u8 = 2;

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Failure {
    pub status: u8,
    pub errors: Diagnostics,
}

impl Failure {
    pub fn usage(error: Diagnostic) -> Self {
        Self { status: WRONG_USAGE, errors: error.into() }
    }

    /// Fails with all of these errors, if there are any.
    pub fn unless_empty(errors: Vec<Diagnostic>) -> Outcome {
        if errors.is_empty() { Ok(()) } else { Err(Diagnostics(errors).into()) }
    }

    pub fn note(mut self, note: &str) -> Self {
        self.errors.0.iter_mut().for_each(|error| error.notes.push(note.to_owned()));
        self
    }

    pub fn to_json(&self) -> serde_json::Value {
        self.errors.0.iter().map(error_json).collect()
    }
}

fn error_json(error: &Diagnostic) -> serde_json::Value {
    let place = error.labels.first().map(|label| &label.excerpt);
    json!({
        "message": error.message,
        "file": place.map(|place| &*place.file),
        "line": place.map(|place| place.line),
        "graph": error.subject.graph,
        "node": error.subject.node,
        "port": error.subject.port,
        "rendered": error.render(false),
    })
}

impl From<Diagnostics> for Failure {
    fn from(errors: Diagnostics) -> Self {
        Self { status: WRONG_INPUT, errors }
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Diagnostics::from(error).into()
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Diagnostic::from(error).into()
    }
}

impl From<weft_runtime::Error> for Failure {
    fn from(error: weft_runtime::Error) -> Self {
        Self { status: error.exit_status(), errors: error.diagnostics() }
    }
}
