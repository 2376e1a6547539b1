use std::collections::HashMap;
use std::sync::Arc;

use super::{Check, require};
use crate::limits::{NESTING, TYPE_BYTES};
use crate::types::{Type, WireType};

/// Remembers the types with parts that have passed, by address, since many values share each. It holds
/// on to them, so that no address is used again.
#[derive(Default)]
pub(in crate::ir) struct Types(HashMap<(*const (), Option<u32>), (Extent, Type)>);

#[derive(Clone, Copy)]
struct Extent {
    /// Parts at the bottom, those that take no bytes included.
    leaves: u64,
    depth: usize,
}

impl Types {
    /// Why no slot may have this type.
    pub fn refusal(&mut self, ty: &WireType) -> Option<String> {
        self.wire(ty).err().map(|flaw| flaw.message)
    }

    pub(super) fn plain(&mut self, ty: &Type) -> Check {
        self.measure(ty, 0).map(drop)
    }

    /// Anything but a pack.
    pub(super) fn wire(&mut self, ty: &WireType) -> Check {
        self.wire_at(ty, 0)
    }

    fn wire_at(&mut self, ty: &WireType, depth: usize) -> Check {
        match ty {
            WireType::Plain(plain) => self.measure(plain, depth).map(drop)?,
            WireType::Array { element, axes } => {
                self.measure(element, depth)?;
                require!((1..=4).contains(axes), "an array has 1 to 4 axes, not {axes}");
            }
            WireType::Texture { axes } => require!((2..=3).contains(axes), "a texture has 2 or 3 axes, not {axes}"),
            WireType::Heap(item) => {
                let fits = is_array_or_texture(item) || **item == WireType::Plain(Type::Sampler);
                require!(fits, "a heap holds only arrays, textures or samplers");
                self.wire_at(item, depth)?;
            }
            WireType::MixedHeap => {}
            WireType::Pack(_) => require!(false, "only the program's inputs and outputs may be packs"),
        }
        Ok(())
    }

    fn measure(&mut self, ty: &Type, depth: usize) -> Check<Extent> {
        require!(depth <= NESTING, "a type nests past the limit of {NESTING}");
        let key = match ty {
            Type::Array(item, count) => (Arc::as_ptr(item).cast(), Some(*count)),
            Type::Option(content) => (Arc::as_ptr(content).cast(), None),
            Type::Tuple(items) => (Arc::as_ptr(items).cast(), None),
            Type::Struct(declared) => (Arc::as_ptr(declared).cast(), None),
            _ => return self.simple(ty, depth),
        };
        let extent = match self.0.get(&key) {
            Some((known, _)) => *known,
            None => self.compound(ty, depth)?,
        };
        require!(depth + extent.depth <= NESTING, "a type nests past the limit of {NESTING}");
        self.0.insert(key, (extent, ty.clone()));
        Ok(extent)
    }

    fn simple(&mut self, ty: &Type, depth: usize) -> Check<Extent> {
        match ty {
            Type::Vector(_, side) | Type::Matrix(side) => {
                require!((2..=4).contains(side), "a vector or matrix has 2 to 4 parts, not {side}");
            }
            Type::Handle(resource) => {
                require!(is_array_or_texture(resource), "a handle names only an array or a texture");
                self.wire_at(resource, depth + 1)?;
            }
            _ => {}
        }
        Ok(Extent { leaves: 1, depth: 0 })
    }

    fn compound(&mut self, ty: &Type, depth: usize) -> Check<Extent> {
        let (distinct, repeats) = if let Type::Array(_, count) = ty { (1, *count) } else { (usize::MAX, 1) };
        require!(repeats > 0, "a fixed array has at least one item");
        let mut whole = Extent { leaves: 0, depth: 0 };
        for part in ty.parts().take(distinct) {
            let part = self.measure(&part, depth + 1)?;
            whole.leaves += part.leaves.max(1) * u64::from(repeats);
            whole.depth = whole.depth.max(part.depth + 1);
        }
        let fits = whole.leaves <= u64::from(TYPE_BYTES) && ty.size() <= TYPE_BYTES;
        require!(fits, "a type is larger than the limit of {TYPE_BYTES} bytes");
        Ok(whole)
    }
}

pub(super) fn is_array_or_texture(ty: &WireType) -> bool {
    matches!(ty, WireType::Array { .. } | WireType::Texture { .. })
}
