//! Finds the case files, and the examples in the reference pages.

use std::fs;
use std::path::{Path, PathBuf};

/// Each page with the fence of its examples, and the kind of file that they are.
const PAGES: [(&str, &str, &str); 2] = [("docs/language.md", "```rust", "weft"), ("docs/ir.md", "```ir", "ir")];

pub struct File {
    /// From the root of the repository, with a line if it is a part of a file.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
}

/// It makes the root of the repository the working folder, so that messages have short paths.
pub fn all() -> Vec<File> {
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/..")).unwrap();
    let mut found = PAGES.into_iter().flat_map(examples).collect();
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
        } else if path
            .extension()
            .is_some_and(|extension| ["weft", "ron", "ir"].iter().any(|known| extension == *known))
        {
            found.push(File { name: path.display().to_string(), text: fs::read_to_string(&path).unwrap(), path });
        }
    }
}

/// Each block of code, with the comment that follows it, at the lines that it has in the page.
fn examples((name, fence, extension): (&str, &str, &str)) -> Vec<File> {
    let page = fs::read_to_string(name).expect(name);
    let example = |(at, _): (usize, &str)| {
        let (code, rest) = page[at + fence.len()..].split_once("```").expect("a block ends");
        let comment = rest.trim_start().strip_prefix("<!--").and_then(|comment| comment.split_once("-->"));
        let line = page[..at].lines().count() + 1;
        let text = format!("{}{code}{}", "\n".repeat(line - 1), comment.map_or("", |(directives, _)| directives));
        File { name: format!("{name}:{line}"), path: Path::new(name).with_extension(extension), text }
    };
    page.match_indices(fence).map(example).collect()
}
