//! Builds programs without documents or kernel source.
//!
//! The builders work out the type of each result and refuse nothing: [`verify`](super::verify) names
//! whatever does not fit.

mod function;
mod graph;

pub use function::FunctionBuilder;
pub use graph::GraphBuilder;
