use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Type;

/// The type of what a wire carries.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum WireType {
    Plain(Type),
    /// `NdArray`, with one to four axes.
    Array {
        element: Type,
        axes: u8,
    },
    /// `Vec4` texels on two or three axes, the last of which is the column.
    Texture {
        axes: u8,
    },
    /// A heap of arrays, of textures or of samplers.
    Heap(Arc<WireType>),
    /// `Heap<Any>`: arrays and textures of any types.
    MixedHeap,
    Pack(Arc<PackType>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PackType {
    /// `None` for a pack made from its content.
    pub name: Option<String>,
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub ty: WireType,
}

impl PackType {
    pub fn member(&self, name: &str) -> Option<&WireType> {
        self.members.iter().find(|member| member.name == name).map(|member| &member.ty)
    }
}

impl WireType {
    pub fn array(element: impl Into<Type>, axes: u8) -> Self {
        Self::Array { element: element.into(), axes }
    }

    /// A pack made from its content.
    pub fn pack(members: impl IntoIterator<Item = (String, WireType)>) -> Self {
        let members = members.into_iter().map(|(name, ty)| Member { name, ty }).collect();
        Self::Pack(Arc::new(PackType { name: None, members }))
    }

    pub fn as_plain(&self) -> Option<&Type> {
        match self {
            Self::Plain(ty) => Some(ty),
            _ => None,
        }
    }

    /// The type of an element or texel. Plain data is its own single element.
    pub fn element(&self) -> Option<Type> {
        match self {
            Self::Plain(element) | Self::Array { element, .. } => Some(element.clone()),
            Self::Texture { .. } => Some(Type::VEC4),
            _ => None,
        }
    }

    /// How many numbers its shape has: none for plain data and packs, one for a heap.
    pub fn axes(&self) -> u8 {
        match self {
            Self::Plain(_) | Self::Pack(_) => 0,
            Self::Array { axes, .. } | Self::Texture { axes } => *axes,
            Self::Heap(_) | Self::MixedHeap => 1,
        }
    }

    pub fn is_heap(&self) -> bool {
        matches!(self, Self::Heap(_) | Self::MixedHeap)
    }

    /// All that is not a pack in a value called `name`, in order, with paths such as `scene.view.far`.
    pub fn leaves(&self, name: &str) -> Vec<Member> {
        match self {
            Self::Pack(pack) => {
                pack.members.iter().flat_map(|member| member.ty.leaves(&format!("{name}.{}", member.name))).collect()
            }
            _ => vec![Member { name: name.to_owned(), ty: self.clone() }],
        }
    }

    /// Whether a `Bindless` is anywhere inside.
    pub fn holds_handles(&self) -> bool {
        match self {
            Self::Plain(ty) | Self::Array { element: ty, .. } => ty.contains(&|ty| matches!(ty, Type::Handle(_))),
            Self::Heap(item) => item.holds_handles(),
            Self::Pack(pack) => pack.members.iter().any(|member| member.ty.holds_handles()),
            Self::Texture { .. } | Self::MixedHeap => false,
        }
    }
}

impl From<Type> for WireType {
    fn from(ty: Type) -> Self {
        Self::Plain(ty)
    }
}

impl fmt::Display for WireType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(ty) => write!(f, "{ty}"),
            Self::Array { element, axes: 1 } => write!(f, "NdArray<{element}>"),
            Self::Array { element, axes } => write!(f, "NdArray<{element}, {axes}>"),
            Self::Texture { axes } => write!(f, "Texture{axes}D"),
            Self::Heap(item) => write!(f, "Heap<{item}>"),
            Self::MixedHeap => f.write_str("Heap<Any>"),
            Self::Pack(pack) => match &pack.name {
                Some(name) => f.write_str(name),
                None => {
                    let members: Vec<_> = pack.members.iter().map(|one| format!("{}: {}", one.name, one.ty)).collect();
                    write!(f, "{{{}}}", members.join(", "))
                }
            },
        }
    }
}
