//! Runs the files under `tests/cases/` and the examples of the reference pages.
//! `tests/cases/README.md` says how to write one.
//!
//! `cargo test --workspace --test cases -- [--cpu] [PART_OF_A_PATH]...`

mod directives;
mod errors;
mod files;
mod kernel_graph;
mod run;

use std::ffi::OsStr;
use std::process::ExitCode;

use weft_graph::document::Document;
use weft_graph::{Project, Source, ir};
use weft_tests::{Mode, failures, modes, project};

use directives::{Case, Script};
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
    let script = Script::read(&file.text)?;
    if script.marks.is_empty() == script.cases.is_empty() {
        return Err("a file has either cases or errors".to_owned());
    }
    let project = match file.path.extension().and_then(OsStr::to_str) {
        Some("ir") => return test_ir(file, &script, modes),
        Some("ron") => match Document::parse(&script.text, &file.name) {
            Ok(document) => project(document, &file.path),
            Err(found) => return errors::compare(&found.0, &script.marks, &file.name),
        },
        _ => return test_kernels(file, &script, modes),
    };
    test_graphs(&project, file, &script, modes, |case| case.name.clone())
}

fn test_kernels(file: &File, script: &Script, modes: &[Mode]) -> Result<(), String> {
    let mut document = Document { source: script.text.clone(), ..Document::default() };
    let alone = project(document.clone(), &file.path);
    let mut checked = alone.check();
    if script.cases.is_empty() || !checked.diagnostics().is_empty() {
        return errors::compare(checked.diagnostics(), &script.marks, &file.path.to_string_lossy());
    }
    let kernels = checked.catalogue().kernels;
    for case in &script.cases {
        document.graphs.insert(kernel_graph::name(case), kernel_graph::new(case, &kernels)?);
    }
    test_graphs(&project(document, &file.path), file, script, modes, kernel_graph::name)
}

fn test_graphs(
    project: &Project,
    file: &File,
    script: &Script,
    modes: &[Mode],
    graph: fn(&Case) -> String,
) -> Result<(), String> {
    let mut checked = project.check();
    errors::compare(checked.diagnostics(), &script.marks, &file.name)?;
    each_case(script, |case| {
        let program = checked.lower(&graph(case)).map_err(|errors| errors.to_string())?;
        run::everywhere(&mut checked, program, case, modes)
    })
}

fn test_ir(file: &File, script: &Script, modes: &[Mode]) -> Result<(), String> {
    let program = match ir::parse(&Source::file(&file.name, &script.text)).and_then(ir::verify) {
        Ok(program) => errors::compare(&[], &script.marks, &file.name).map(|()| program.into_program())?,
        Err(error) => return errors::compare(&[error], &script.marks, &file.name),
    };
    let empty = project(Document::default(), &file.path);
    each_case(script, |case| run::everywhere(&mut empty.check(), program.clone(), case, modes))
}

fn each_case(script: &Script, mut test: impl FnMut(&Case) -> Result<(), String>) -> Result<(), String> {
    let failure = |case: &Case| Some(format!("case `{}` (line {}): {}", case.name, case.line, test(case).err()?));
    errors::unless_any(script.cases.iter().filter_map(failure).collect())
}
