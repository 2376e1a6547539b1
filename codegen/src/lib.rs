//! Turns weft's IR into WGSL that a person can read, with the reflection that it takes to run it.

mod grid;
pub mod layout;
mod reflection;
mod shader;
mod spirv;
mod target;

pub use grid::{Grid, Launch};
pub use reflection::{Argument, Buffer, Content, Loops, Reflection, Source};
pub use shader::{Shader, emit};
pub use target::Target;
