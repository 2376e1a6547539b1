//! The types of plain data ([`Type`]) and of whatever a wire can carry ([`WireType`]).
//!
//! Types are compared by structure and print as the kernel language writes them.

mod layout;
mod plain;
mod scalar;
mod wire;

pub use layout::Layout;
pub use plain::{EnumType, Field, Sampler, StructType, Type};
pub use scalar::Scalar;
pub use wire::{Member, PackType, WireType};
