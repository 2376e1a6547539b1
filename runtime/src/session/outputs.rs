//! Reads a session's outputs, or shows where they lie on the device.

use weft_graph::Diagnostic;
use weft_graph::backend::Backend;
use weft_graph::execute::{Executor, Held};
use weft_graph::types::{Scalar, Type, WireType};
use weft_graph::value::{Pack, Plain, TexelFormat, Value};

use super::Session;
use super::engine::{Engine, with_executor};
use crate::element::is_made_of;
use crate::path::{Found, Side};
use crate::{Element, Result};

/// An array or texture on the device. Work submitted to the device's queue sees the frame's result
/// in it until the next frame starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct View {
    /// Holds the elements from its start, last axis fastest. It allows `STORAGE` and `COPY_SRC`, and
    /// must not be written.
    pub buffer: wgpu::Buffer,
    pub ty: WireType,
    pub shape: Vec<u32>,
    /// How a texture's texels are stored.
    pub texels: Option<TexelFormat>,
}

impl Session {
    /// An output of the last frame, or a member of one. It waits for the frame.
    pub fn read(&mut self, path: &str) -> Result<Value> {
        let Found { ty, leaves, scalars, .. } = self.module.0.outputs.find(path)?;
        self.wait()?;
        let values: Vec<_> = with_executor!(&mut self.engine, |executor| {
            let download = |leaf| Ok(executor.download(held(executor, path, leaf)?)?);
            leaves.map(download).collect::<Result<_>>()
        })?;
        Ok(match (scalars, ty, values.as_slice()) {
            (Some(scalars), WireType::Plain(ty), [Value::Plain(whole)]) => {
                Plain::from_numbers(ty, whole.numbers().drain(scalars)).into()
            }
            (_, ty, _) => assemble(&ty, &mut values.into_iter()),
        })
    }

    /// The numbers of an array, a texture or plain data, last axis fastest.
    pub fn read_vec<T: Element>(&mut self, path: &str) -> Result<Vec<T>> {
        let value = self.read(path)?;
        let (element, bytes) = match &value {
            Value::Plain(plain) => (plain.ty().clone(), plain.bytes()),
            Value::Array(array) => (array.element.clone(), &array.bytes[..]),
            Value::Texture(texture) if texture.format == TexelFormat::Float => (Type::VEC4, &texture.bytes[..]),
            Value::Texture(texture) if T::SCALAR == Scalar::F32 && is_made_of::<T>(&Type::VEC4) => {
                let floats: Vec<_> = texture.bytes.iter().map(|byte| f32::from(*byte) / 255.0).collect();
                return Ok(bytemuck::pod_collect_to_vec(&floats));
            }
            _ => (Type::unit(), &[][..]),
        };
        if element.is_unit() || !is_made_of::<T>(&element) {
            let (ty, wanted) = (value.ty(), std::any::type_name::<T>());
            let message = format!("the output `{path}` is `{ty}`, which cannot be read as `{wanted}`");
            return Err(Side::Output.error(path, Diagnostic::new(message)));
        }
        Ok(bytemuck::pod_collect_to_vec(bytes))
    }

    /// The length of each axis of an output, or of a heap. Plain data and packs have no axes.
    pub fn shape(&self, path: &str) -> Result<Vec<u32>> {
        match self.module.0.outputs.find(path)? {
            found if found.ty.axes() == 0 => Ok(Vec::new()),
            found => with_executor!(&self.engine, |executor| shape(executor, path, found.leaves.start)),
        }
    }

    /// An output where it lies, with no copy and no waiting. It is `None` on the interpreter, for
    /// anything but an array or texture, and for a texture input that is passed on and lies in no buffer.
    pub fn view(&self, path: &str) -> Result<Option<View>> {
        let Found { ty, leaves, .. } = self.module.0.outputs.find(path)?;
        let (Engine::Gpu(executor, _), WireType::Array { .. } | WireType::Texture { .. }) = (&self.engine, &ty) else {
            return Ok(None);
        };
        let Held::Device(memory) = held(executor, path, leaves.start)? else { return Ok(None) };
        if executor.backend.holds_back_frame() {
            let early = Diagnostic::new(format!("the output `{path}` is of a frame that has only been queued"));
            return Err(Side::Output.error(path, early.help("wait for the frame, or run it with `start`")));
        }
        let shape = crate::gpu::Gpu::shape(&memory).to_vec();
        Ok(memory.buffer().map(|(buffer, texels)| View { buffer, ty, shape, texels }))
    }
}

fn held<B: Backend>(executor: &Executor<B>, path: &str, leaf: usize) -> Result<Held<B::Memory>> {
    let early = || Diagnostic::new(format!("the output `{path}` has no value yet")).help("run a frame first");
    executor.output(leaf).ok_or_else(|| Side::Output.error(path, early()))
}

fn shape<B: Backend>(executor: &Executor<B>, path: &str, leaf: usize) -> Result<Vec<u32>> {
    Ok(match held(executor, path, leaf)? {
        Held::Host(_) => Vec::new(),
        Held::Device(memory) => B::shape(&memory).to_vec(),
    })
}

fn assemble(ty: &WireType, leaves: &mut impl Iterator<Item = Value>) -> Value {
    let WireType::Pack(pack) = ty else {
        return leaves.next().unwrap_or_else(|| Value::zero(ty));
    };
    let members = pack.members.iter().map(|member| (member.name.clone(), assemble(&member.ty, leaves))).collect();
    Value::Pack(Pack { name: pack.name.clone(), members })
}
