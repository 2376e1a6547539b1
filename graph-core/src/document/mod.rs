//! A document as its RON file has it: names and text, nothing resolved.

mod model;

pub use model::{Argument, Arguments, Document, Graph, Input, Node};
