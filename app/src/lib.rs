//! The `weft` program: a node-graph editor for GPU compute, and its command line.
//!
//! To run graphs from a program of your own, use the crate `weft-runtime`.

#[doc(hidden)]
pub mod cli;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod editor;
