//! Questions about a program. Nothing here changes one.

mod calls;
mod uses;

pub use calls::{callees, reachable, recursive_cycles};
pub use uses::{Use, Uses};
