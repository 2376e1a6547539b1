use std::fs;

use tempfile::TempDir;
use weft_graph::document::Document;
use weft_runtime::{Module, Processor, Session};

/// The whole documents in the manual.
fn examples() -> Vec<&'static str> {
    let blocks = include_str!("../../../docs/documents.md").split("```").filter_map(|block| block.strip_prefix("ron"));
    blocks.filter(|block| block.trim_start().starts_with("Document(")).collect()
}

fn run(bytes: &[u8]) -> Session {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("räkna ut 根.ron");
    fs::write(&path, bytes).unwrap();
    let module = Module::load(&path).unwrap_or_else(|error| panic!("{error}"));
    let mut session = Session::new(&Processor::Interpreter, &module).unwrap();
    session.run().unwrap();
    session
}

#[test]
fn the_manuals_examples_run() {
    let [roots, follower] = examples()[..] else { panic!("each example needs its values here") };
    assert_eq!(
        run(roots.as_bytes()).read_vec::<f32>("root").unwrap().iter().map(|root| root.round()).sum::<f32>(),
        1005.0
    );
    assert_eq!(run(follower.as_bytes()).read("at.x").unwrap(), 0.0_f32.into());
}

#[test]
fn the_way_a_document_is_saved_changes_no_result() {
    let clean = examples()[0];
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n").replace("    ", "\t"));
    let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bare = clean.replace("Document(", "(").replace("Graph(", "(").replace("Input(", "(").replace("\"})", "\",},)");
    let expected = run(clean.as_bytes()).read("root").unwrap();
    for bytes in [wide, windows.into_bytes(), bare.into_bytes(), clean.replace('\n', "\r").into_bytes()] {
        assert_eq!(run(&bytes).read("root").unwrap(), expected);
    }
}

#[test]
fn the_frozen_document_keeps_its_layout() {
    let document = Document::parse(include_str!("../../cases/frozen/version_1.ron"), "version_1.ron").unwrap();
    let layout = &document.layout.graphs["main"];
    assert_eq!(layout.positions["totals"], [450.5, -20.0]);
    assert!(layout.previews.contains("totals.sums") && layout.unfolded.contains("scene"));
    assert_eq!((layout.frames[0].size, layout.notes[0].text.as_str()), ([400.0, 300.0], "Frozen."));
}
