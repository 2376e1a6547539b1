//! `weft check`.

use std::path::Path;

use serde_json::json;
use weft_runtime::{Module, Options};

use super::arguments::Check;
use super::terminal::counted;
use super::{Failure, Outcome, Terminal, documents};

pub fn check(options: &Check, terminal: &Terminal) -> Outcome {
    let files = documents::find(&options.paths, &["ron", "weft"])?;
    let mut errors = Vec::new();
    for file in &files {
        // A file that several others import has its errors once.
        let found = check_file(file, options.portable).err().into_iter().flat_map(|failure| failure.errors.0);
        let new: Vec<_> = found.filter(|error| !errors.contains(error)).collect();
        errors.extend(new);
    }
    Failure::unless_empty(errors)?;
    terminal.line(&format!("no errors in {}", counted(files.len(), "file")))?;
    terminal.object(&json!({"errors": []}))
}

fn check_file(file: &Path, portable: bool) -> Outcome {
    let module = if documents::is_lowered(file) {
        Module::load(file)?
    } else {
        let project = documents::load(file)?;
        let mut checked = project.check();
        Failure::unless_empty(checked.diagnostics().to_vec())?;
        if !portable || !project.document().graphs.contains_key("main") {
            return Ok(());
        }
        Module::from_program(checked.lower("main")?, &Options::default())?
    };
    if portable {
        module.exported(None)?;
    }
    Ok(())
}
