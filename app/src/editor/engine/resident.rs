//! An array or texture in the memory of the window's device.

use std::ops::Range;
use std::sync::mpsc::channel;

use weft_graph::types::{Scalar, Type};
use weft_graph::value::{Number, Plain, TexelFormat, Value};
use weft_runtime::{Device, Error, View};
use wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};

pub struct Resident {
    pub buffer: wgpu::Buffer,
    pub shape: Vec<u32>,
    /// As it lies in the buffer.
    pub stored: Type,
    /// Whether the stored bytes stand for 0 to 1.
    pub normalised: bool,
}

impl Resident {
    pub fn of_view(view: View) -> Option<Self> {
        Some(Self::new(view.buffer, view.shape, view.ty.element()?, view.texels))
    }

    /// For the interpreter's results, and the items of heaps.
    pub fn upload(device: &Device, value: &Value) -> Result<Option<Self>, Error> {
        let (bytes, shape, element, texels) = match value {
            Value::Array(array) => (&array.bytes, &array.shape, array.element.clone(), None),
            Value::Texture(texture) => (&texture.bytes, &texture.shape, Type::VEC4, Some(texture.format)),
            _ => return Ok(None),
        };
        if bytes.len() as u64 > device.wgpu().limits().max_storage_buffer_binding_size {
            return Err(Error::Device("this value is too large for the window's device to show".to_owned()));
        }
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let buffer = device.wgpu().create_buffer_init(&BufferInitDescriptor { label: None, contents: bytes, usage });
        Ok(Some(Self::new(buffer, shape.clone(), element, texels)))
    }

    fn new(buffer: wgpu::Buffer, shape: Vec<u32>, element: Type, texels: Option<TexelFormat>) -> Self {
        let normalised = texels == Some(TexelFormat::Unorm8);
        Self { buffer, shape, stored: if normalised { Type::Vector(Scalar::U8, 4) } else { element }, normalised }
    }

    pub fn count(&self) -> u64 {
        self.shape.iter().map(|&extent| u64::from(extent)).product()
    }

    fn bytes(&self, device: &Device, elements: Range<u64>) -> Result<Vec<u8>, Error> {
        let (size, end) = (u64::from(self.stored.size()), elements.end.min(self.count()));
        download(device, &self.buffer, elements.start.min(end) * size..end * size)
    }

    /// Reads back only these elements.
    pub fn elements(&self, device: &Device, elements: Range<u64>) -> Result<Vec<Plain>, Error> {
        let element = |bytes: &[u8]| match self.normalised {
            true => {
                Some(Plain::from_numbers(Type::VEC4, bytes.iter().map(|&byte| Number::Float(f64::from(byte) / 255.0))))
            }
            false => Plain::from_bytes(self.stored.clone(), bytes.to_vec()),
        };
        Ok(self.bytes(device, elements)?.chunks(self.stored.size().max(1) as usize).filter_map(element).collect())
    }

    /// The components of these scalars or vectors, one after another.
    pub fn numbers(&self, device: &Device, elements: Range<u64>) -> Result<Vec<f32>, Error> {
        let Some((scalar, _)) = self.stored.components() else { return Ok(Vec::new()) };
        let scale = if self.normalised { 255.0 } else { 1.0 };
        let number = |bytes| (Number::read(scalar, bytes).as_f64() / scale) as f32;
        Ok(self.bytes(device, elements)?.chunks(scalar.size() as usize).map(number).collect())
    }
}

pub fn download(device: &Device, buffer: &wgpu::Buffer, bytes: Range<u64>) -> Result<Vec<u8>, Error> {
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    let words = bytes.start / 4 * 4..bytes.end.next_multiple_of(4);
    let wanted = (bytes.start - words.start) as usize..(bytes.end - words.start) as usize;
    let (sender, receiver) = channel();
    DownloadBuffer::read_buffer(device.wgpu(), device.queue(), &buffer.slice(words), move |read| {
        _ = sender.send(read.map(|read| read[wanted].to_vec()));
    });
    let failed = |error: &dyn std::error::Error| Error::Device(format!("cannot read from the device: {error}"));
    device.wgpu().poll(wgpu::PollType::wait_indefinitely()).map_err(|error| failed(&error))?;
    receiver.recv().map_err(|error| failed(&error))?.map_err(|error| failed(&error))
}
