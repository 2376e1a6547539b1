//! Runs weft graphs on wgpu or on the interpreter.

mod error;

pub use error::{Error, Result};
mod device;

pub use device::{Device, DeviceError, DeviceInfo};
