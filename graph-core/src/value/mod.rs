//! Values on the host, as bytes in the layout that their types give.

mod constant;
mod format;
mod number;
mod plain;

pub use format::{Notation, Style};
pub use number::Number;
pub use plain::Plain;

use std::sync::Arc;

use crate::types::{Member, PackType, Type, WireType};

/// Whatever a wire can carry.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Plain(Plain),
    Array(Array),
    Texture(Texture),
    Heap(Heap),
    Pack(Pack),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub element: Type,
    pub shape: Vec<u32>,
    /// The elements, last axis fastest.
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub format: TexelFormat,
    /// Rows and columns, after layers if it has three axes.
    pub shape: Vec<u32>,
    pub bytes: Vec<u8>,
}

/// How a texture stores its texels. A kernel sees `Vec4` either way, and writes make it `Float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TexelFormat {
    /// Four bytes, each standing for 0 to 1.
    Unorm8,
    /// Four `f32`.
    Float,
}

impl TexelFormat {
    pub fn size(self) -> u32 {
        match self {
            Self::Unorm8 => 4,
            Self::Float => 16,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Heap {
    /// `None` in a `Heap<Any>`.
    pub item: Option<WireType>,
    pub items: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pack {
    pub name: Option<String>,
    pub members: Vec<(String, Value)>,
}

impl Value {
    pub fn ty(&self) -> WireType {
        match self {
            Self::Plain(plain) => WireType::Plain(plain.ty().clone()),
            Self::Array(array) => WireType::array(array.element.clone(), array.shape.len() as u8),
            Self::Texture(texture) => WireType::Texture { axes: texture.shape.len() as u8 },
            Self::Heap(heap) => heap.item.clone().map_or(WireType::MixedHeap, |item| WireType::Heap(Arc::new(item))),
            Self::Pack(pack) => {
                let member = |(name, value): &(String, Value)| Member { name: name.clone(), ty: value.ty() };
                let members = pack.members.iter().map(member).collect();
                WireType::Pack(Arc::new(PackType { name: pack.name.clone(), members }))
            }
        }
    }

    /// Zero if the type is plain, else empty.
    pub fn zero(ty: &WireType) -> Value {
        let shape = vec![0; usize::from(ty.axes())];
        match ty {
            WireType::Plain(ty) => Self::Plain(Plain::zero(ty.clone())),
            WireType::Array { element, .. } => {
                Self::Array(Array { element: element.clone(), shape, bytes: Vec::new() })
            }
            WireType::Texture { .. } => Self::Texture(Texture { format: TexelFormat::Float, shape, bytes: Vec::new() }),
            WireType::Heap(item) => Self::Heap(Heap { item: Some(WireType::clone(item)), items: Vec::new() }),
            WireType::MixedHeap => Self::Heap(Heap { item: None, items: Vec::new() }),
            WireType::Pack(pack) => Self::Pack(Pack {
                name: pack.name.clone(),
                members: pack.members.iter().map(|member| (member.name.clone(), Self::zero(&member.ty))).collect(),
            }),
        }
    }
}

impl<T: Into<Plain>> From<T> for Value {
    fn from(plain: T) -> Self {
        Self::Plain(plain.into())
    }
}
