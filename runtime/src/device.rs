//! Finding and opening a wgpu device.

use std::sync::{Arc, OnceLock};

use serde::Serialize;
use weft_codegen::Target;
use wgpu::{DeviceType, Features};

use crate::gpu::Cache;

/// The features that weft uses where a device has them, with the names that it lists them by.
const FEATURES: [(Features, &str); 8] = [
    (Features::SHADER_F16, "f16"),
    (Features::SHADER_F64, "f64"),
    (Features::SHADER_INT64, "64-bit integers"),
    (Features::SHADER_FLOAT32_ATOMIC, "f32 atomics"),
    (Features::SUBGROUP, "subgroups"),
    (Features::TIMESTAMP_QUERY, "timestamps"),
    (Features::FLOAT32_FILTERABLE, "filtered textures"),
    (BINDING_ARRAYS, "binding arrays"),
];

const BINDING_ARRAYS: Features = Features::TEXTURE_BINDING_ARRAY
    .union(Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING)
    .union(Features::PARTIALLY_BOUND_BINDING_ARRAY);

/// The first release of Mesa's software driver that is known to let long loops run to their end.
const MESA_WITHOUT_LOOP_LIMIT: (u32, u32) = (26, 2);

/// An open wgpu device. Clones share it, and the pipelines compiled for it.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Why the device was lost, once it is.
    lost: Arc<OnceLock<String>>,
    cache: Cache,
}

/// What a device is and what it can do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DeviceInfo {
    pub name: String,
    /// Such as `discrete GPU` or `software`.
    pub kind: String,
    /// Such as `vulkan` or `metal`.
    pub backend: String,
    pub driver: String,
    pub software: bool,
    pub features: Vec<String>,
    pub limits: Vec<(String, u64)>,
}

/// Why no device could be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    #[error("found no GPU: there is no Vulkan, Metal or Direct3D 12 driver")]
    NoAdapter,
    #[error("no device is called `{name}`; there is `{}`", found.join("`, `"))]
    NoSuchName { name: String, found: Vec<String> },
    #[error("the device could not be opened: {0}")]
    Refused(String),
}

impl Device {
    /// The devices of this machine, best first.
    pub fn list() -> Vec<DeviceInfo> {
        let describe =
            |adapter: &wgpu::Adapter| DeviceInfo::new(adapter.get_info(), adapter.features(), &adapter.limits());
        adapters().iter().map(describe).collect()
    }

    /// Opens the best device whose name contains `name`, in any case. If `portable`, it has only
    /// what core WebGPU has, within its default limits.
    pub fn open(name: Option<&str>, portable: bool) -> Result<Device, DeviceError> {
        let adapters = adapters();
        let found: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let name = name.unwrap_or_default();
        let adapter = match found.iter().position(|one| one.to_lowercase().contains(&name.to_lowercase())) {
            Some(position) => &adapters[position],
            None if found.is_empty() => return Err(DeviceError::NoAdapter),
            None => return Err(DeviceError::NoSuchName { name: name.to_owned(), found }),
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&Self::descriptor(adapter, portable)))
            .map_err(|error| DeviceError::Refused(error.to_string()))?;
        let opened = Self::adopt(device, queue);
        let lost = Arc::clone(&opened.0.lost);
        opened.wgpu().set_device_lost_callback(move |_, reason| _ = lost.set(reason));
        Ok(opened)
    }

    /// The features and limits to ask of an adapter for a device that weft is to [`adopt`](Self::adopt).
    pub fn descriptor(adapter: &wgpu::Adapter, portable: bool) -> wgpu::DeviceDescriptor<'static> {
        let mut descriptor = wgpu::DeviceDescriptor { label: Some("weft"), ..Default::default() };
        // The pool keeps buffers for reuse, so the driver's large blocks would only slow the first frame.
        descriptor.memory_hints = wgpu::MemoryHints::MemoryUsage;
        if portable {
            descriptor.required_limits = wgpu::Limits::defaults().or_worse_values_from(&adapter.limits());
        } else {
            let wanted = FEATURES.iter().fold(Features::empty(), |all, (feature, _)| all | *feature);
            descriptor.required_features = adapter.features() & wanted;
            descriptor.required_limits = adapter.limits();
        }
        descriptor
    }

    /// Runs on a device of the caller's, with whatever features it has. Its callbacks are left alone.
    pub fn adopt(device: wgpu::Device, queue: wgpu::Queue) -> Device {
        Device(Arc::new(Shared { device, queue, lost: Arc::default(), cache: Cache::default() }))
    }

    pub fn info(&self) -> DeviceInfo {
        DeviceInfo::new(self.wgpu().adapter_info(), self.wgpu().features(), &self.wgpu().limits())
    }

    /// What shaders for this device may use.
    pub fn target(&self) -> Target {
        let (info, features, limits) = (self.wgpu().adapter_info(), self.wgpu().features(), self.wgpu().limits());
        let mut target = Target::portable();
        target.f16 = features.contains(Features::SHADER_F16);
        target.f64 = features.contains(Features::SHADER_F64 | Features::SHADER_INT64);
        target.int64 = features.contains(Features::SHADER_INT64);
        target.float_atomics = features.contains(Features::SHADER_FLOAT32_ATOMIC);
        target.subgroup_lanes = features.contains(Features::SUBGROUP).then_some(info.subgroup_max_size);
        target.separate_components = info.backend == wgpu::Backend::Vulkan && !features.is_empty();
        target.cuts_loops = cuts_loops(&info.name, &info.driver_info);
        target.storage_buffers = limits.max_storage_buffers_per_shader_stage.min(64);
        if features.contains(Features::FLOAT32_FILTERABLE) {
            target.textures = limits.max_sampled_textures_per_shader_stage.min(64);
        }
        if features.contains(Features::FLOAT32_FILTERABLE | BINDING_ARRAYS) {
            target.heap_textures = limits.max_binding_array_elements_per_shader_stage.min(1 << 16);
        }
        target.uniform_bytes = limits.max_uniform_buffer_binding_size.min(target.uniform_bytes.into()) as u32;
        target.workgroup_lanes = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        target.workgroup_bytes = limits.max_compute_workgroup_storage_size;
        target
    }

    pub fn wgpu(&self) -> &wgpu::Device {
        &self.0.device
    }

    pub fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    /// Why the device was lost, if it was and weft opened it.
    pub(crate) fn loss(&self) -> Option<&str> {
        self.0.lost.get().map(String::as_str)
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.0.cache
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Device").field(&self.wgpu().adapter_info().name).finish()
    }
}

impl DeviceInfo {
    fn new(info: wgpu::AdapterInfo, features: Features, limits: &wgpu::Limits) -> Self {
        let limits = [
            ("bytes in an array", largest_buffer(limits)),
            ("buffers in a shader", limits.max_storage_buffers_per_shader_stage.into()),
            ("lanes in a workgroup", limits.max_compute_invocations_per_workgroup.into()),
            ("shared bytes in a workgroup", limits.max_compute_workgroup_storage_size.into()),
        ];
        let present = FEATURES.iter().filter(|(feature, _)| features.contains(*feature));
        Self {
            kind: ranked(info.device_type).1.to_owned(),
            backend: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
            software: info.device_type == DeviceType::Cpu,
            features: present.map(|(_, name)| (*name).to_owned()).collect(),
            limits: limits.map(|(name, limit)| (name.to_owned(), limit)).into(),
            name: info.name,
        }
    }
}

/// The most bytes that a shader can be given in one buffer.
pub(crate) fn largest_buffer(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(u32::MAX.into()) / 16 * 16
}

fn adapters() -> Vec<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor {
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let instance = wgpu::Instance::new(descriptor.with_env());
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY));
    adapters.sort_by_key(|adapter| ranked(adapter.get_info().device_type).0);
    adapters
}

fn ranked(kind: DeviceType) -> (u8, &'static str) {
    match kind {
        DeviceType::DiscreteGpu => (0, "discrete GPU"),
        DeviceType::IntegratedGpu => (1, "integrated GPU"),
        DeviceType::VirtualGpu => (2, "virtual GPU"),
        DeviceType::Other => (3, "other"),
        DeviceType::Cpu => (4, "software"),
    }
}

fn cuts_loops(name: &str, driver: &str) -> bool {
    let mut numbers = driver.split([' ', '.']).filter_map(|part| part.parse().ok());
    name.starts_with("llvmpipe") && numbers.next().zip(numbers.next()).is_none_or(|at| at < MESA_WITHOUT_LOOP_LIMIT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_older_software_drivers_cut_loops() {
        assert!(cuts_loops("llvmpipe (LLVM 15.0.6, 256 bits)", "Mesa 22.3.6 (LLVM 15.0.6)"));
        assert!(!cuts_loops("llvmpipe (LLVM 21.1.0, 256 bits)", "Mesa 26.2.0 (LLVM 21.1.0)"));
        assert!(!cuts_loops("AMD Radeon RX 6600", "Mesa 22.3.6"));
    }

    #[test]
    fn an_unknown_name_lists_the_devices() {
        let message = Device::open(Some("abacus"), false).unwrap_err().to_string();
        assert!(message.starts_with("no device is called `abacus`; there is `"), "{message}");
        assert!(message.contains(&Device::list()[0].name), "{message}");
    }

    #[test]
    fn a_portable_device_has_only_core_webgpu() {
        let mut target = Device::open(None, true).unwrap().target();
        target.cuts_loops = true;
        assert_eq!(target, Target::portable());
    }
}
