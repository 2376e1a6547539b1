//! Questions about a program. Nothing here changes one.

mod calls;
mod effects;
mod overwritten;
mod sizes;
mod steps;
mod uses;

pub use calls::{callees, cycles_among, reachable, recursive_cycles};
pub(crate) use effects::Effects;
pub(crate) use overwritten::overwritten;
pub(crate) use sizes::Sizes;
pub use steps::walk_steps;
pub(crate) use steps::{Port, ports, walk_regions_mut};
pub use uses::{Use, Uses};
