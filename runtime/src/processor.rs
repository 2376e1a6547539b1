use crate::{Device, DeviceError, Error, Result};

/// What runs the kernels.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Processor {
    /// The host's cores, with no driver.
    Interpreter,
    /// Any wgpu device, a software one too.
    Gpu(Device),
}

impl Processor {
    /// The best device there is, or the interpreter if there is none.
    pub fn best() -> Self {
        Device::open(None, false).map_or(Self::Interpreter, Self::Gpu)
    }

    /// `auto`, `gpu`, `cpu` or a part of a device's name, as `--device` takes them.
    pub fn select(name: &str, portable: bool) -> Result<Self> {
        let wanted = Some(name).filter(|name| !matches!(*name, "auto" | "gpu"));
        if name == "cpu" {
            return Ok(Self::Interpreter);
        }
        match Device::open(wanted, portable) {
            Err(DeviceError::NoAdapter) if name == "auto" => Ok(Self::Interpreter),
            opened => Ok(Self::Gpu(opened?)),
        }
    }

    /// The device's name, or `cpu` for the interpreter.
    pub fn name(&self) -> String {
        self.device().map_or("cpu".to_owned(), |device| device.info().name)
    }

    /// `None` for the interpreter.
    pub fn device(&self) -> Option<&Device> {
        match self {
            Self::Interpreter => None,
            Self::Gpu(device) => Some(device),
        }
    }
}

impl From<Device> for Processor {
    fn from(device: Device) -> Self {
        Self::Gpu(device)
    }
}

impl From<DeviceError> for Error {
    fn from(error: DeviceError) -> Self {
        Self::Device(error.to_string())
    }
}
