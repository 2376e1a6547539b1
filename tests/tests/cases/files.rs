//! Finds the case files, and the examples in the language reference.

use std::fs;
use std::path::{Path, PathBuf};

const REFERENCE: &str = "docs/language.md";

pub struct File {
    /// From the root of the repository, with a line if it is a part of a file.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
}

impl File {
    pub fn is_document(&self) -> bool {
        self.name.ends_with(".ron")
    }
}

/// It makes the root of the repository the working folder, so that messages have short paths.
pub fn all() -> Vec<File> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    let mut found = examples(&fs::read_to_string(REFERENCE).expect(REFERENCE));
    collect(Path::new("tests/cases"), &mut found);
    found
}

fn collect(folder: &Path, found: &mut Vec<File>) {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| !path.file_name().unwrap().to_string_lossy().starts_with('_'));
    paths.sort();
    for path in paths {
        if path.is_dir() {
            collect(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "weft" || extension == "ron") {
            found.push(File { name: path.display().to_string(), text: fs::read_to_string(&path).unwrap(), path });
        }
    }
}

/// Each block of Rust, with the comment that follows it, at the lines that it has in the page.
fn examples(page: &str) -> Vec<File> {
    let example = |(at, fence): (usize, &str)| {
        let (code, rest) = page[at + fence.len()..].split_once("```").expect("a block ends");
        let comment = rest.trim_start().strip_prefix("<!--").and_then(|comment| comment.split_once("-->"));
        let line = page[..at].lines().count() + 1;
        let text = format!("{}{code}{}", "\n".repeat(line - 1), comment.map_or("", |(directives, _)| directives));
        File { name: format!("{REFERENCE}:{line}"), path: REFERENCE.into(), text }
    };
    page.match_indices("```rust").map(example).collect()
}
