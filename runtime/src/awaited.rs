//! Stands in for the parts that are still being written.

use weft_graph::ir::Program;
use weft_graph::{Diagnostic, Diagnostics};

/// `Project::load(path, library)?.check().lower(graph)`
pub fn lower(_: &std::path::Path, _: &str) -> Result<Program, Diagnostics> {
    Err(Diagnostic::new("documents cannot be lowered yet").into())
}

#[rustfmt::skip]
pub mod gpu {
    use weft_graph::backend::{Backend, BackendError, Dispatch, Result, Statistics};
    use weft_graph::types::WireType;
    use weft_graph::value::{TexelFormat, Value};

    pub struct Gpu;
    pub enum Memory {}
    fn absent<T>() -> Result<T> { Err(BackendError::Device("there is no GPU back end yet".to_owned())) }
    pub fn prepare(_: &crate::Device, _: &[weft_codegen::Shader]) -> Result<()> { absent() }
    impl Memory { pub fn buffer(&self) -> Option<(wgpu::Buffer, Option<TexelFormat>)> { None } }
    impl Gpu {
        pub fn new(_: &crate::Device) -> Self { Self }
        pub fn cancelled_by(self, _: std::sync::Arc<std::sync::atomic::AtomicBool>) -> Self { self }
        pub fn load(&mut self, _: &[weft_codegen::Shader], _: &[WireType]) -> Result<()> { absent() }
        pub fn adopt(&mut self, _: &wgpu::Buffer, _: &WireType, _: &[u32]) -> Result<Memory> { absent() }
    }
    impl Backend for Gpu {
        type Memory = Memory;
        fn allocate(&mut self, _: &WireType, _: &[u32], _: bool) -> Result<Memory> { absent() }
        fn upload(&mut self, _: &Value) -> Result<Memory> { absent() }
        fn download(&mut self, _: &Memory) -> Result<Value> { absent() }
        fn duplicate(&mut self, _: &Memory) -> Result<Memory> { absent() }
        fn gather(&mut self, _: &WireType, _: &[&Memory]) -> Result<Memory> { absent() }
        fn publish(&mut self, _: &Memory) -> Result<u32> { absent() }
        fn withdraw(&mut self, _: u32) {}
        fn dispatch(&mut self, _: Dispatch<'_, Memory>) -> Result<()> { absent() }
        fn submit(&mut self) -> Result<()> { absent() }
        fn finish(&mut self) -> Result<()> { absent() }
        fn take_prints(&mut self) -> (Vec<weft_graph::fault::Report>, u64) { Default::default() }
        fn shape(_: &Memory) -> &[u32] { &[] }
        fn statistics(&self) -> Statistics { Statistics::default() }
    }
}

#[rustfmt::skip]
pub mod files {
    use std::path::Path;
    use weft_graph::{Diagnostic, types::WireType, value::Value};

    fn absent<T>() -> Result<T, Box<Diagnostic>> { Err(Diagnostic::new("there are no data files yet").into()) }
    pub fn is_data_path(_: &Path) -> bool { false }
    pub fn read(_: &Path, _: &WireType) -> Result<Value, Diagnostic> { absent().map_err(|error| *error) }
    #[derive(Default)]
    pub struct Batch;
    impl Batch {
        pub fn add_bytes(&mut self, _: &Path, _: &[u8]) -> Result<(), Diagnostic> { absent().map_err(|error| *error) }
        pub fn commit(self) -> Result<(), Diagnostic> { absent().map_err(|error| *error) }
    }
}
