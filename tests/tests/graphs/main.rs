//! What one case file cannot say about documents: tests that need many files, large ones or the outline.

mod costs;
mod documents;
mod imports;
mod limits;
mod outline;
mod random;

use std::path::Path;

use weft_graph::Project;
use weft_graph::document::Document;

/// A document without imports or a standard library.
fn project(text: &str) -> Project {
    Project::new(Document::parse(text, "case.ron").unwrap(), Path::new("case.ron"), [])
}

fn document(source: &str, graphs: &str) -> String {
    format!("Document(version: 1, source: r#\"{source}\"#, graphs: {{\n{graphs}\n}})")
}

/// Each as it is shown.
fn errors(project: &Project) -> Vec<String> {
    project.check().diagnostics().iter().map(ToString::to_string).collect()
}

#[track_caller]
fn assert_one_error(project: &Project, wanted: &[&str]) {
    let errors = errors(project);
    assert!(errors.len() == 1 && wanted.iter().all(|part| errors[0].contains(part)), "{}", errors.join("\n\n"));
}
