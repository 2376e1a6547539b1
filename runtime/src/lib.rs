//! Runs weft graphs on wgpu or on the interpreter.
//!
//! A [`Module`] is a compiled document or a loaded export. A [`Session`] runs one on a [`Processor`],
//! which may be the caller's own wgpu [`Device`].
//!
//! ```no_run
//! use weft_runtime::{Module, Processor, Session};
//!
//! let mut session = Session::new(&Processor::best(), &Module::load("relax.ron")?)?;
//! session.set_slice("plate", &[2, 2], &[0.0_f32, 1.0, 1.0, 0.0])?;
//! session.set("limit", 100)?;
//! session.run()?;
//! let heat: Vec<f32> = session.read_vec("heat")?;
//! # Ok::<(), weft_runtime::Error>(())
//! ```

mod device;
mod element;
mod error;
mod export;
pub mod files;
mod frame;
mod gpu;
mod module;
mod options;
mod path;
mod processor;
mod session;

pub use device::{Device, DeviceError, DeviceInfo};
pub use element::Element;
pub use error::{Error, Result};
pub use export::{Export, is_export};
pub use frame::Frame;
pub use module::{Module, NodeShader};
pub use options::Options;
pub use processor::Processor;
pub use session::{Canceller, NodeTime, Print, Prints, Session, View};
pub use weft_graph::backend::Statistics;
pub use weft_graph::{Diagnostic, Diagnostics, Subject, ir, types, value};
pub use wgpu;
