//! Random well-typed kernels over the breadth of the language.

mod expression;
mod generator;
mod operation;
mod program;
mod statement;
mod tasks;

pub use program::generate;
