//! Values on the device, and how they lie in buffers.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use weft_codegen::layout::heap::ENTRY_WORDS;
use weft_graph::types::WireType;
use weft_graph::value::{Array, Heap, Plain, TexelFormat, Texture, Value};

use super::pool::{Block, Slab, Ticket, unique};

/// Everything starts on a multiple of this, and is padded to one.
pub(super) const ALIGNMENT: u64 = 16;
pub(super) const ENTRY_BYTES: u64 = 4 * ENTRY_WORDS as u64;

/// All about a value but its content.
#[derive(Clone)]
pub(super) struct Form {
    pub ty: WireType,
    extents: [u32; 4],
    /// Whether it is a texture with a byte for each channel.
    pub unorm: bool,
    /// Those of a heap.
    pub items: Option<Arc<[Item]>>,
    /// Without the padding at its end.
    pub bytes: u64,
}

#[derive(Clone)]
pub(super) struct Item {
    pub form: Form,
    /// From the start of the heap.
    pub offset: u64,
}

impl Form {
    pub fn new(ty: &WireType, shape: &[u32], unorm: bool) -> Self {
        let element = if unorm { TexelFormat::Unorm8.size() } else { ty.element().map_or(0, |one| one.size()) };
        let bytes = shape.iter().fold(element.into(), |bytes: u64, extent| bytes.saturating_mul((*extent).into()));
        let extents = std::array::from_fn(|axis| shape.get(axis).copied().unwrap_or(0));
        Self { ty: ty.clone(), extents, unorm, items: None, bytes }
    }

    pub fn heap(ty: &WireType, forms: Vec<Form>) -> Self {
        let count = forms.len();
        let mut end = count as u64 * ENTRY_BYTES;
        let place = |form: Form| {
            let offset = end;
            end += form.padded_bytes();
            Item { form, offset }
        };
        let items = Some(forms.into_iter().map(place).collect());
        Self { items, bytes: end, ..Self::new(ty, &[count as u32], false) }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Array(array) => Self::new(&value.ty(), &array.shape, false),
            Value::Texture(texture) => Self::new(&value.ty(), &texture.shape, texture.format == TexelFormat::Unorm8),
            Value::Heap(heap) => Self::heap(&value.ty(), heap.items.iter().map(Self::of).collect()),
            Value::Plain(_) | Value::Pack(_) => Self::new(&value.ty(), &[], false),
        }
    }

    pub fn shape(&self) -> &[u32] {
        &self.extents[..usize::from(self.ty.axes()).min(4)]
    }

    pub fn items(&self) -> &[Item] {
        self.items.as_deref().unwrap_or_default()
    }

    pub fn padded_bytes(&self) -> u64 {
        self.bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(u64::MAX)
    }

    pub fn texels(&self) -> Option<TexelFormat> {
        let format = if self.unorm { TexelFormat::Unorm8 } else { TexelFormat::Float };
        matches!(self.ty, WireType::Texture { .. }).then_some(format)
    }

    pub fn has_unorm(&self) -> bool {
        self.unorm || self.items().iter().any(|item| item.form.unorm)
    }

    /// The same with floats for all texels.
    pub fn widened(&self) -> Self {
        match &self.items {
            Some(items) => Self::heap(&self.ty, items.iter().map(|item| item.form.widened()).collect()),
            None => Self::new(&self.ty, self.shape(), false),
        }
    }

    pub fn value(&self, mut bytes: Vec<u8>) -> Value {
        bytes.truncate(self.bytes as usize);
        let shape = self.shape().to_vec();
        let item = |item: &Item| item.form.value(bytes[item.offset as usize..][..item.form.bytes as usize].to_vec());
        let heap = |ty: Option<&WireType>| Heap { item: ty.cloned(), items: self.items().iter().map(item).collect() };
        match (&self.ty, self.texels()) {
            (_, Some(format)) => Value::Texture(Texture { format, shape, bytes }),
            (WireType::Array { element, .. }, _) => Value::Array(Array { element: element.clone(), shape, bytes }),
            (WireType::Plain(ty), _) => {
                Plain::from_bytes(ty.clone(), bytes).unwrap_or_else(|| Plain::zero(ty.clone())).into()
            }
            (WireType::Heap(item), _) => Value::Heap(heap(Some(item))),
            _ => Value::Heap(heap(None)),
        }
    }
}

/// The bytes of anything but a heap or a pack.
pub(super) fn content(value: &Value) -> &[u8] {
    match value {
        Value::Plain(plain) => plain.bytes(),
        Value::Array(Array { bytes, .. }) | Value::Texture(Texture { bytes, .. }) => bytes,
        Value::Heap(_) | Value::Pack(_) => &[],
    }
}

/// A value that the device holds.
pub(crate) struct Memory {
    pub(super) form: Form,
    pub(super) home: Home,
    stamp: AtomicU64,
}

pub(super) enum Home {
    Buffer(Block),
    /// It is never written, and gets a copy in a buffer only when something needs one.
    Image(Arc<Image>, OnceLock<Block>),
}

/// One of the device's own textures.
pub(super) struct Image {
    pub view: wgpu::TextureView,
    pub ticket: Ticket,
}

impl Memory {
    pub(super) fn new(form: Form, block: Block) -> Self {
        Self { form, home: Home::Buffer(block), stamp: unique().into() }
    }

    pub(super) fn in_image(form: Form, image: Arc<Image>) -> Self {
        Self { form, home: Home::Image(image, OnceLock::new()), stamp: unique().into() }
    }

    pub(super) fn slab(&self) -> Option<&Slab> {
        match &self.home {
            Home::Buffer(block) => Some(block),
            Home::Image(_, copy) => copy.get().map(|block| &**block),
        }
    }

    pub(super) fn image(&self) -> Option<&Image> {
        if let Home::Image(image, _) = &self.home { Some(image) } else { None }
    }

    /// Stands for the content: a copy with the same stamp is still good.
    pub(super) fn stamp(&self) -> u64 {
        self.stamp.load(Ordering::Relaxed)
    }

    pub(super) fn mark_written(&self) {
        self.stamp.store(unique(), Ordering::Relaxed);
    }

    /// Where an array or texture lies, and how a texture's texels are stored.
    pub fn buffer(&self) -> Option<(wgpu::Buffer, Option<TexelFormat>)> {
        self.slab().filter(|_| self.form.items.is_none()).map(|slab| (slab.buffer.clone(), self.form.texels()))
    }
}
