//! Questions about a program. Nothing here changes one.

mod calls;
mod uses;

pub use calls::{callees, cycles_among, reachable, recursive_cycles};
pub use uses::{Use, Uses};
