//! The standard library and the examples pass their own tests.

use crate::scratch::{Scratch, exits};

const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../assets");

fn succeeds_on_the_assets(line: &str) {
    exits(Scratch::new().command(line).arg(ASSETS), 0);
}

#[test]
fn their_tests_pass_on_the_interpreter() {
    succeeds_on_the_assets("test --device cpu");
}

#[test]
fn their_tests_pass_on_a_gpu() {
    succeeds_on_the_assets("test --device gpu");
}

#[test]
fn they_are_in_canonical_form() {
    succeeds_on_the_assets("fmt --check");
}
