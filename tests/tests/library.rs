//! The manual's pages on the standard library and the examples stay true to them.

use std::fs;
use std::path::{Path, PathBuf};

use weft_assets::Asset;
use weft_graph::document::{Document, Graph, Input};

const INTRODUCTION: &str = "\
# The standard library

Every document sees these as `std::name`, and as plain `name` unless it has its own. Wire a graph with
`Call(graph: \"std::sort\", args: {\"x\": Wire(\"heights\")})`, and call a function from any kernel or `Expr`.

An input with no type takes any that makes sense. Arrays may have any length, 0 included, and 1 to 4 axes
unless the description says otherwise. An image is a 2-D array of `f32`, `Vec3` or `Vec4`. A texture
counts as an array of `Vec4`, and `[T; N]` as an array of `T`.

This page is made from the doc comments in [assets/std](../assets/std) by
`WEFT_BLESS=1 cargo test --workspace --test library`.
";

fn manual() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs")
}

fn parse(asset: Asset) -> Document {
    Document::parse(asset.text, asset.name).unwrap()
}

/// Each line that has a doc comment, with the comment, and the last line before it that is not indented.
fn documented(text: &str) -> Vec<(&str, &str, String)> {
    let (mut found, mut doc, mut outer) = (Vec::new(), Vec::new(), "");
    for line in text.lines().filter(|line| !line.trim_start().starts_with("#[")) {
        if let Some(words) = line.trim_start().strip_prefix("/// ") {
            doc.push(words);
            continue;
        }
        if !doc.is_empty() {
            found.push((outer, line, std::mem::take(&mut doc).join(" ")));
        }
        if line.starts_with(char::is_alphabetic) {
            outer = line;
        }
    }
    found
}

fn port(name: &str, input: &Input) -> String {
    let ty = input.ty.as_ref().map(|ty| format!(": {ty}")).unwrap_or_default();
    let default = input.default.as_ref().map(|default| format!(" = {default}")).unwrap_or_default();
    format!("`{name}{ty}{default}`")
}

fn graph_row(name: &str, graph: &Graph, doc: &str) -> String {
    let inputs: Vec<_> = graph.inputs.iter().map(|(name, input)| port(name, input)).collect();
    let outputs: Vec<_> = graph.outputs.keys().map(String::as_str).collect();
    format!("| **`{name}`** | {} | `{}` | {doc} |\n", inputs.join(", "), outputs.join("`, `"))
}

fn graph_table(asset: Asset) -> String {
    let document = parse(asset);
    let rows = documented(asset.text).into_iter().filter_map(|(_, line, doc)| {
        let name = line.trim().strip_prefix('"')?.strip_suffix("\": Graph(")?;
        Some(graph_row(name, &document.graphs[name], &doc))
    });
    format!("| Graph | Inputs | Outputs | Yields |\n|---|---|---|---|\n{}", rows.collect::<String>())
}

fn item_row(outer: &str, line: &str, doc: &str) -> String {
    let signature = line.split(" = ").next().unwrap().trim().trim_end_matches([' ', '{', ',']);
    let name = signature.trim_start_matches("fn ").trim_start_matches("const ");
    let owner = match outer.split(' ').collect::<Vec<_>>()[..] {
        _ if !line.starts_with(' ') => String::new(),
        ["struct", owner, ..] => format!("{owner}."),
        [_, owner, ..] => format!("{owner}::"),
        _ => panic!("`{line}` is in no block"),
    };
    format!("| `{owner}{name}` | {doc} |\n")
}

fn reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for asset in weft_assets::library().filter(|asset| asset.name.ends_with(".ron")) {
        page += &format!("\n## Graphs: {}\n\n{}", asset.name.trim_end_matches(".ron"), graph_table(asset));
    }
    for asset in weft_assets::library().filter(|asset| asset.name.ends_with(".weft")) {
        let rows: String = documented(asset.text).iter().map(|(outer, line, doc)| item_row(outer, line, doc)).collect();
        if !rows.is_empty() {
            page += &format!("\n## Code: {}\n\n| Item | Is |\n|---|---|\n{rows}", asset.name.trim_end_matches(".weft"));
        }
    }
    page
}

#[test]
fn the_reference_is_what_the_doc_comments_say() {
    let page = manual().join("library.md");
    if std::env::var_os("WEFT_BLESS").is_some() {
        fs::write(&page, reference()).unwrap();
    }
    let written = fs::read_to_string(page).unwrap();
    assert!(written.lines().eq(reference().lines()), "docs/library.md is stale: run this test with WEFT_BLESS=1");
}

#[test]
fn every_example_has_a_slider_a_test_and_a_picture_in_the_gallery() {
    let gallery = fs::read_to_string(manual().join("gallery.md")).unwrap();
    assert!(weft_assets::examples().count() >= 12);
    for example in weft_assets::examples() {
        let (name, graphs) = (example.name, parse(example).graphs);
        assert!(graphs["main"].inputs.values().any(|input| input.range.is_some()), "{name} has no slider");
        assert!(graphs.keys().any(|graph| graph.starts_with("test_")), "{name} has no test");
        let picture = format!("gallery/{}", name.replace(".ron", ".jpg"));
        assert!(gallery.contains(&picture) && manual().join(picture).is_file(), "{name} is not in the gallery");
    }
}
