//! A document as its RON file has it: names and text, nothing resolved.

mod model;
mod positions;
mod read;

pub use model::{Argument, Arguments, Document, Graph, Input, Node};
pub use positions::Positions;
pub use read::VERSION;
