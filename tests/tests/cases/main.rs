//! Runs the files under `tests/cases/` and the examples of the language reference.
//! `tests/cases/README.md` says how to write one.
//!
//! `cargo test --workspace --test cases -- [--cpu] [PART_OF_A_PATH]...`

mod directives;
mod errors;
mod files;
mod kernel_graph;
mod run;

use std::process::ExitCode;

use weft_graph::document::Document;
use weft_tests::{Mode, failures, modes, project};

use directives::Script;
use files::File;

fn main() -> ExitCode {
    let (flags, filters): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with('-'));
    let mut files = files::all();
    files.retain(|file| filters.is_empty() || filters.iter().any(|filter| file.name.contains(filter)));
    let modes = modes(!files.is_empty() && !flags.iter().any(|flag| flag == "--cpu"));
    let failed = failures(&files, |file| file.name.clone(), |file| test(file, &modes));
    failed.iter().for_each(|name| println!("FAILED {name}"));
    println!(
        "case files: {} passed, {} failed, each in {} ways",
        files.len() - failed.len(),
        failed.len(),
        modes.len()
    );
    if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn test(file: &File, modes: &[Mode]) -> Result<(), String> {
    let Script { text, marks, cases } = Script::read(&file.text)?;
    if marks.is_empty() == cases.is_empty() {
        return Err("a file has either cases or errors".to_owned());
    }
    let mut document = match file.is_document() {
        true => match Document::parse(&text, &file.name) {
            Ok(document) => document,
            Err(found) => return errors::compare(&found.0, &marks, &file.name),
        },
        false => Document { source: text, ..Document::default() },
    };
    if !file.is_document() {
        let alone = project(document.clone(), &file.path);
        let mut checked = alone.check();
        if cases.is_empty() || !checked.diagnostics().is_empty() {
            return errors::compare(checked.diagnostics(), &marks, &file.name);
        }
        let kernels = checked.catalogue().kernels;
        for case in &cases {
            document.graphs.insert(kernel_graph::name(case), kernel_graph::new(case, &kernels)?);
        }
    }
    let project = project(document, &file.path);
    let mut checked = project.check();
    errors::compare(checked.diagnostics(), &marks, &file.name)?;
    let failed = cases.iter().filter_map(|case| {
        let graph = if file.is_document() { case.name.clone() } else { kernel_graph::name(case) };
        let why = run::everywhere(&mut checked, &graph, case, modes).err()?;
        Some(format!("case `{}` (line {}): {why}", case.name, case.line))
    });
    errors::unless_any(failed.collect())
}
