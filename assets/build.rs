//! Cargo tracks the files that `include_dir!` embedded, but not those added to its folders later.

fn main() {
    println!("cargo::rerun-if-changed=std");
    println!("cargo::rerun-if-changed=examples");
}
