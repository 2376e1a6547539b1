//! A document as its RON file has it: names and text, nothing resolved.

mod comments;
#[doc(hidden)]
pub mod edit;
mod entries;
mod layout;
mod mistakes;
mod model;
mod positions;
mod read;
mod tokens;
mod write;

pub use comments::Comments;
pub use layout::{GraphLayout, Layout, Note, OUTPUTS, Point};
pub use model::{Argument, Arguments, Document, Graph, Input, Node};
pub use positions::Positions;
pub(crate) use read::unreadable;
pub use read::{VERSION, read_text};
