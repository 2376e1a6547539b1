//! Values as words that many threads may read and write at once.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::backend::{BackendError, Result};
use crate::limits::INTERPRETER_BYTES;
use crate::types::{Scalar, WireType};
use crate::value::{Array, Heap, Plain, TexelFormat, Texture, Value};

/// A value that the interpreter holds. It is valid in any interpreter.
pub struct Memory(pub(super) Arc<Buffer>);

/// Plain data, an array, a texture or a heap.
pub(super) struct Buffer {
    pub ty: WireType,
    pub shape: Vec<u32>,
    pub words: Vec<AtomicU32>,
    pub items: Vec<Buffer>,
    /// Texels are always floats here. This says that they came as bytes and have not been written since.
    pub unorm: AtomicBool,
    /// Held to update a scalar of two words.
    wide: Mutex<()>,
    pool: Option<Pool>,
}

impl Buffer {
    fn new(ty: &WireType, shape: &[u32], words: Vec<AtomicU32>, pool: Option<Pool>) -> Self {
        let (ty, shape) = (ty.clone(), shape.to_vec());
        Self { ty, shape, words, items: Vec::new(), unorm: false.into(), wide: Mutex::new(()), pool }
    }

    /// Plain data that lasts only for a dispatch.
    pub fn scratch(ty: &WireType, bytes: &[u8]) -> Self {
        let zeros = std::iter::repeat_with(AtomicU32::default).take(byte_count(ty, &[]).div_ceil(4) as usize);
        let mut buffer = Self::new(ty, &[], zeros.collect(), None);
        buffer.fill(words_of(bytes));
        buffer
    }

    pub fn heap(ty: &WireType, items: Vec<Buffer>) -> Self {
        let mut heap = Self::new(ty, &[items.len() as u32], Vec::new(), None);
        heap.items = items;
        heap
    }

    pub fn bytes(&self) -> u64 {
        byte_count(&self.ty, &self.shape) + self.items.iter().map(Self::bytes).sum::<u64>()
    }

    fn fill(&mut self, words: impl Iterator<Item = u32>) {
        self.words.iter_mut().zip(words).for_each(|(word, bits)| *word.get_mut() = bits);
    }

    #[inline]
    pub fn word(&self, byte: u64) -> u32 {
        self.words.get((byte / 4) as usize).map_or(0, |word| word.load(Relaxed))
    }

    /// Zero past the end.
    #[inline]
    pub fn load(&self, byte: u64, scalar: Scalar) -> u64 {
        let word = u64::from(self.word(byte));
        match scalar.size() {
            4 => word,
            8 => word | u64::from(self.word(byte + 4)) << 32,
            _ if scalar == Scalar::Bool => u64::from(word >> (8 * (byte % 4)) & 0xff != 0),
            size => word >> (8 * (byte % 4)) & ((1 << (8 * size)) - 1),
        }
    }

    #[inline]
    pub fn set_word(&self, byte: u64, bits: u32) {
        if let Some(word) = self.words.get((byte / 4) as usize) {
            word.store(bits, Relaxed);
        }
    }

    /// Does nothing past the end.
    pub fn store(&self, byte: u64, scalar: Scalar, bits: u64) {
        match scalar.size() {
            4 => self.set_word(byte, bits as u32),
            8 => [0, 4].into_iter().for_each(|half| self.set_word(byte + half, (bits >> (8 * half)) as u32)),
            _ => _ = self.update(byte, scalar, |_| bits),
        }
    }

    /// Replaces a scalar atomically, and returns what it was.
    pub fn update(&self, byte: u64, scalar: Scalar, new: impl Fn(u64) -> u64) -> u64 {
        if scalar.size() == 8 {
            let _alone = lock(&self.wide);
            let old = self.load(byte, scalar);
            self.store(byte, scalar, new(old));
            return old;
        }
        let Some(word) = self.words.get((byte / 4) as usize) else {
            return 0;
        };
        let (shift, mask) = (8 * (byte % 4), u32::MAX >> (32 - 8 * scalar.size()));
        let most = if scalar == Scalar::Bool { 1 } else { mask };
        let part = |word: u32| u64::from((word >> shift & mask).min(most));
        let replace = |word: u32| Some(word & !(mask << shift) | (new(part(word)) as u32) << shift);
        word.fetch_update(Relaxed, Relaxed, replace).map_or(0, part)
    }

    pub fn mark_written(&self) {
        self.unorm.store(false, Relaxed);
        self.items.iter().for_each(Self::mark_written);
    }

    pub fn to_value(&self) -> Value {
        let (shape, words) = (self.shape.clone(), self.words.iter().map(|word| word.load(Relaxed)));
        let bytes = || {
            let mut bytes = vec![0; 4 * self.words.len()];
            bytes.as_chunks_mut().0.iter_mut().zip(words.clone()).for_each(|(four, word)| *four = word.to_le_bytes());
            bytes.truncate(self.bytes() as usize);
            bytes
        };
        let items = || self.items.iter().map(Self::to_value).collect();
        match &self.ty {
            WireType::Plain(ty) => Plain::from_bytes(ty.clone(), bytes()).map_or(Value::zero(&self.ty), Value::Plain),
            WireType::Array { element, .. } => Value::Array(Array { element: element.clone(), shape, bytes: bytes() }),
            WireType::Texture { .. } if self.unorm.load(Relaxed) => {
                let bytes = words.map(|word| (f32::from_bits(word) * 255.0).round() as u8).collect();
                Value::Texture(Texture { format: TexelFormat::Unorm8, shape, bytes })
            }
            WireType::Texture { .. } => Value::Texture(Texture { format: TexelFormat::Float, shape, bytes: bytes() }),
            WireType::Heap(item) => Value::Heap(Heap { item: Some(WireType::clone(item)), items: items() }),
            WireType::MixedHeap | WireType::Pack(_) => Value::Heap(Heap { item: None, items: items() }),
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Some(pool) = &self.pool {
            lock(&pool.0).give_back(std::mem::take(&mut self.words));
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn byte_count(ty: &WireType, shape: &[u32]) -> u64 {
    let element = ty.element().map_or(0, |element| element.size());
    shape.iter().fold(element.into(), |bytes: u64, extent| bytes.saturating_mul(u64::from(*extent)))
}

fn words_of(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let (whole, rest) = bytes.as_chunks();
    let last = rest.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte));
    whole.iter().map(|four| u32::from_le_bytes(*four)).chain([last])
}

/// Makes buffers, and takes their words back when they are dropped.
#[derive(Clone, Default)]
pub(super) struct Pool(Arc<Mutex<Stock>>);

#[derive(Default)]
struct Stock {
    /// By length.
    free: HashMap<usize, Vec<Vec<AtomicU32>>>,
    free_words: usize,
    used_words: usize,
    peak_words: usize,
    allocations: u64,
}

impl Stock {
    /// Free words that are kept however few have been in use.
    const SLACK: usize = 1 << 24;

    fn take(&mut self, count: usize) -> Result<Vec<AtomicU32>> {
        let mut words = self.free.get_mut(&count).and_then(Vec::pop).unwrap_or_default();
        self.free_words -= words.len();
        if words.len() != count {
            // Shapes that keep changing would leave ever more lengths behind.
            if self.free_words > self.peak_words + Self::SLACK {
                (self.free, self.free_words) = Default::default();
            }
            let refused = |_| BackendError::Device(format!("there is no memory left for {} bytes", 4 * count));
            words.try_reserve_exact(count).map_err(refused)?;
            self.allocations += 1;
        }
        self.used_words += count;
        self.peak_words = self.peak_words.max(self.used_words);
        words.clear();
        Ok(words)
    }

    fn give_back(&mut self, words: Vec<AtomicU32>) {
        self.used_words -= words.len();
        self.free_words += words.len();
        if !words.is_empty() {
            self.free.entry(words.len()).or_default().push(words);
        }
    }
}

impl Pool {
    /// Words past the end of `content` are zero.
    pub fn make(&self, ty: &WireType, shape: &[u32], content: impl Iterator<Item = u32>) -> Result<Buffer> {
        let bytes = byte_count(ty, shape);
        if bytes > INTERPRETER_BYTES {
            return Err(BackendError::TooLarge { bytes, limit: INTERPRETER_BYTES });
        }
        let count = bytes.div_ceil(4) as usize;
        let mut words = lock(&self.0).take(count)?;
        words.extend(content.take(count).map(AtomicU32::new));
        words.resize_with(count, AtomicU32::default);
        Ok(Buffer::new(ty, shape, words, Some(self.clone())))
    }

    pub fn upload(&self, value: &Value) -> Result<Buffer> {
        let ty = value.ty();
        match value {
            Value::Plain(plain) => self.make(&ty, &[], words_of(plain.bytes())),
            Value::Texture(Texture { format: TexelFormat::Unorm8, shape, bytes }) => {
                let texture = self.make(&ty, shape, bytes.iter().map(|byte| (f32::from(*byte) / 255.0).to_bits()));
                texture.inspect(|texture| texture.unorm.store(true, Relaxed))
            }
            Value::Array(Array { shape, bytes, .. }) | Value::Texture(Texture { shape, bytes, .. }) => {
                self.make(&ty, shape, words_of(bytes))
            }
            Value::Heap(heap) => {
                Ok(Buffer::heap(&ty, heap.items.iter().map(|item| self.upload(item)).collect::<Result<_>>()?))
            }
            Value::Pack(_) => Err(BackendError::Device("a pack is uploaded member by member".to_owned())),
        }
    }

    /// Takes the bytes from their end and gives them back as it goes, so that they are never in memory twice.
    pub fn absorb(&self, Array { element, shape, mut bytes }: Array) -> Result<Buffer> {
        const PIECE_BYTES: usize = 1 << 24;
        let pieces = std::iter::from_fn(|| {
            let start = bytes.len().checked_sub(1)? / PIECE_BYTES * PIECE_BYTES;
            let piece: Vec<_> = words_of(&bytes[start..]).take((bytes.len() - start).div_ceil(4)).collect();
            bytes.truncate(start);
            bytes.shrink_to_fit();
            Some(piece.into_iter().rev())
        });
        let mut buffer = self.make(&WireType::array(element, shape.len() as u8), &shape, pieces.flatten())?;
        buffer.words.reverse();
        Ok(buffer)
    }

    pub fn duplicate(&self, buffer: &Buffer) -> Result<Buffer> {
        let mut copy = self.make(&buffer.ty, &buffer.shape, buffer.words.iter().map(|word| word.load(Relaxed)))?;
        copy.unorm = buffer.unorm.load(Relaxed).into();
        copy.items = buffer.items.iter().map(|item| self.duplicate(item)).collect::<Result<_>>()?;
        Ok(copy)
    }

    /// How often it has asked for memory, and the most bytes that have been in use at once.
    pub fn totals(&self) -> (u64, u64) {
        let stock = lock(&self.0);
        (stock.allocations, 4 * stock.peak_words as u64)
    }
}

/// The global heap, by the first handle of each entry.
#[derive(Default)]
pub(super) struct Published(BTreeMap<u32, Arc<Buffer>>);

impl Published {
    pub fn insert(&mut self, buffer: &Arc<Buffer>) -> Option<u32> {
        let count = |buffer: &Buffer| buffer.items.len().max(1) as u32;
        let end = |(first, buffer): (&u32, &Arc<Buffer>)| first + count(buffer);
        let is_free = |first: &u32| {
            first.checked_add(count(buffer)).is_some_and(|end| self.0.range(*first..end).next().is_none())
        };
        let first = [1].into_iter().chain(self.0.iter().rev().map(end)).find(is_free)?;
        self.0.insert(first, buffer.clone());
        Some(first)
    }

    pub fn remove(&mut self, first: u32) {
        self.0.remove(&first);
    }

    pub fn get(&self, handle: u32) -> Option<&Buffer> {
        let (first, buffer) = self.0.range(..=handle).next_back()?;
        if buffer.ty.is_heap() {
            buffer.items.get((handle - first) as usize)
        } else {
            (handle == *first).then_some(buffer)
        }
    }
}

/// How two registers name a resource.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reference {
    /// A position among the task's resources, or [`Self::GLOBAL`].
    pub root: u32,
    /// A handle, or one more than a position in a heap. Zero names the root itself.
    pub item: u32,
}

impl Reference {
    pub const GLOBAL: u32 = u32::MAX;

    pub fn is_root(self) -> bool {
        self.item == 0 && self.root != Self::GLOBAL
    }
}
