//! `weft check`, `fmt`, `test`, `new` and `completions`.

use crate::scratch::{Scratch, assert_mentions};

#[test]
fn check_reports_the_errors_of_all_files() {
    let scratch = Scratch::new();
    assert_mentions(&scratch.succeeds("check ."), &["no errors"]);
    scratch.edit("scale.ron", "total == 15.0", "totl == 15.0");
    scratch.write("lib/bad.weft", "fn half(x: f32) -> i32 { x / 2.0 }");
    scratch.fails("check .", 1, &["`totl`", "graph `test_total`, node `right`", "bad.weft:1", "i32"]);
}

#[test]
fn fmt_settles_and_keeps_comments_and_meaning() {
    let scratch = Scratch::new();
    scratch.edit("scale.ron", "    version: 1,", "version:1, // the first");
    let (untidy, result) = (scratch.read("scale.ron"), scratch.succeeds("run scale.ron --device cpu"));
    scratch.fails("fmt scale.ron --check", 1, &["scale.ron", "line 3"]);
    assert_eq!(scratch.read("scale.ron"), untidy);
    scratch.succeeds("fmt scale.ron");
    scratch.succeeds("fmt scale.ron --check");
    assert_mentions(&scratch.read("scale.ron"), &["// Multiplies", "// the first", "    version: 1,"]);
    assert_eq!(scratch.succeeds("run scale.ron --device cpu"), result);
}

#[test]
fn fmt_leaves_a_broken_document_alone() {
    let scratch = Scratch::new();
    scratch.write("broken.ron", "Document(version: 1, grahps: {})");
    scratch.fails("fmt broken.ron", 1, &["grahps"]);
    assert_eq!(scratch.read("broken.ron"), "Document(version: 1, grahps: {})");
}

#[test]
fn a_test_passes_only_if_its_outputs_are_true() {
    let scratch = Scratch::new();
    assert_mentions(&scratch.succeeds("test ."), &["test_total", "1 passed, 0 failed"]);
    scratch.edit("scale.ron", "total == 15.0", "total == 16.0");
    assert_mentions(&scratch.fails("test scale.ron", 1, &["`right` is false"]).out, &["0 passed, 1 failed"]);
    scratch.edit("scale.ron", "total == 16.0", "total");
    scratch.fails("test scale.ron", 1, &["must be `bool`"]);
    scratch.fails("test count.ron", 1, &["no graph named `test_*`"]);
}

#[test]
fn a_new_document_is_tidy_and_runs() {
    let scratch = Scratch::new();
    scratch.succeeds("new mine/waves");
    scratch.succeeds("fmt mine/waves.ron --check");
    scratch.succeeds("test mine");
    assert_mentions(&scratch.succeeds("run mine/waves.ron --set size=8"), &["image", "shape [8, 8]"]);
    scratch.fails("new scale.ron", 1, &["already exists"]);
}

#[test]
fn every_example_is_copied_with_all_that_it_uses() {
    let scratch = Scratch::new();
    let examples = scratch.json("new --list")["examples"].take();
    assert!(!examples.as_object().unwrap().is_empty());
    for name in examples.as_object().unwrap().keys() {
        scratch.succeeds(&format!("new {name}/copy.ron --example {name}"));
        scratch.succeeds(&format!("check {name}/copy.ron"));
    }
}

#[test]
fn help_and_completions_know_the_commands() {
    let scratch = Scratch::new();
    assert_mentions(&scratch.succeeds("run --help"), &["Examples:", "--save"]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(&scratch.succeeds(&format!("completions {shell}")), &["export", "heap-group"]);
    }
}
