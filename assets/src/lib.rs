//! The standard library and the examples of weft, embedded in the program.

use std::io;
use std::path::Path;

use include_dir::{Dir, include_dir};

static LIBRARY: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/std");
static EXAMPLES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/examples");

/// An embedded document or kernel source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Asset {
    /// The file's name, such as `sort.weft`.
    pub name: &'static str,
    pub text: &'static str,
}

/// The standard library, by name. Its `.weft` files make one module, which the graphs in its `.ron`
/// files see.
pub fn library() -> impl Iterator<Item = Asset> {
    texts(&LIBRARY)
}

/// The example documents, by name.
pub fn examples() -> impl Iterator<Item = Asset> {
    texts(&EXAMPLES).filter(|asset| asset.name.ends_with(".ron"))
}

/// Writes the examples into a new or empty folder, with the sources and data files that they name.
pub fn unpack_examples(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    EXAMPLES.extract(folder)
}

fn texts(folder: &'static Dir<'static>) -> impl Iterator<Item = Asset> {
    folder.files().filter_map(|file| {
        let name = file.path().to_str().filter(|name| name.ends_with(".weft") || name.ends_with(".ron"))?;
        Some(Asset { name, text: file.contents_utf8()? })
    })
}
