//! Holds messages against what a file expects of them.

use weft_graph::Diagnostic;

use crate::directives::Mark;

/// Whether a message holds the fragments of `a ... b`, in order.
pub fn matches(message: &str, pattern: &str) -> bool {
    let after = |rest: &str, fragment: &str| rest.find(fragment).map(|at| at + fragment.len());
    pattern.split(" ... ").try_fold(message, |rest, fragment| Some(&rest[after(rest, fragment.trim())?..])).is_some()
}

/// Each error must have a mark of its own, and each mark an error.
pub fn compare(errors: &[Diagnostic], marks: &[Mark], file: &str) -> Result<(), String> {
    let (mut left, mut complaints): (Vec<_>, _) = (errors.iter().collect(), Vec::new());
    let (placed, loose): (Vec<_>, Vec<_>) = marks.iter().partition(|mark| mark.line.is_some());
    for Mark { line, pattern } in placed.into_iter().chain(loose) {
        let fits = |error: &&Diagnostic| {
            (line.is_none() || line_of(error, file) == *line) && matches(&error.to_string(), pattern)
        };
        match left.iter().position(fits) {
            Some(position) => _ = left.remove(position),
            None => complaints.push(format!("line {}: no error says: {pattern}", line.unwrap_or(0))),
        }
    }
    complaints.extend(left.iter().map(|error| format!("not marked: {error}")));
    unless_any(complaints)
}

/// The first of its lines that is in the file.
fn line_of(error: &Diagnostic, file: &str) -> Option<u32> {
    error.labels.iter().find(|label| label.excerpt.file.starts_with(file)).map(|label| label.excerpt.line)
}

pub fn unless_any(complaints: Vec<String>) -> Result<(), String> {
    if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
}
