//! Runs weft graphs on wgpu or on the interpreter.

mod error;

pub use error::{Error, Result};
