//! The tables of heaps, and the global heap.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use weft_codegen::layout::heap::{DISTANCE, ENTRY_WORDS, SHAPE, TAG, UNORM};
use weft_graph::backend::Result;
use weft_graph::types::WireType;

use super::memory::{ALIGNMENT, ENTRY_BYTES, Form, Item, Memory};
use super::pool::{Block, Slab};
use super::stream::Stream;

/// The numbers that stand for types in tables. They outlast a change of module, as the heaps do.
#[derive(Default)]
pub(super) struct Tags(IndexSet<WireType>);

impl Tags {
    pub fn of(&mut self, ty: &WireType) -> u32 {
        1 + self.0.get_index_of(ty).unwrap_or_else(|| self.0.insert_full(ty.clone()).0) as u32
    }

    pub fn ty(&self, tag: u32) -> Option<&WireType> {
        self.0.get_index(tag.checked_sub(1)? as usize)
    }

    pub fn table(&mut self, items: &[Item]) -> Vec<u8> {
        let entry = |(position, item): (u64, &Item)| {
            let mut words = [0; ENTRY_WORDS as usize];
            words[DISTANCE as usize] = ((item.offset - position * ENTRY_BYTES) / ALIGNMENT) as u32;
            words[TAG as usize] = self.of(&item.form.ty);
            words[UNORM as usize] = item.form.unorm.into();
            words[SHAPE as usize..][..item.form.shape().len()].copy_from_slice(item.form.shape());
            words
        };
        (0..).zip(items).flat_map(entry).flat_map(u32::to_le_bytes).collect()
    }
}

/// The heap of these items, with those that are heaps spliced in.
pub(super) fn gathered(ty: &WireType, items: &[&Memory]) -> Form {
    let forms = |memory: &&Memory| match &memory.form.items {
        Some(inner) => inner.iter().map(|item| item.form.clone()).collect(),
        None => vec![memory.form.clone()],
    };
    Form::heap(ty, items.iter().flat_map(forms).collect())
}

/// Writes a heap of the form that [`gathered`] gave.
pub(super) fn fill(
    stream: &mut Stream,
    tags: &mut Tags,
    to: (&Slab, u64),
    form: &Form,
    items: &[&Memory],
) -> Result<()> {
    let table = tags.table(form.items());
    stream.write(to, [table.as_slice()])?;
    let mut end = to.1 + table.len() as u64;
    for item in items {
        let own_table = item.form.items().len() as u64 * ENTRY_BYTES;
        let bytes = item.form.padded_bytes() - own_table;
        let slab = stream.settle(item)?;
        stream.copy((slab, own_table), (to.0, end), bytes)?;
        end += bytes;
    }
    Ok(())
}

/// One buffer with a copy of all that handles name.
#[derive(Default)]
pub(super) struct Global {
    block: Option<Block>,
    /// The end of each copy, by its start.
    taken: BTreeMap<u64, u64>,
}

impl Global {
    /// Its first entry, which the null handle names, is zero.
    pub fn slab(&mut self, stream: &mut Stream) -> Result<&Slab> {
        self.reserve(stream, ENTRY_BYTES)
    }

    fn reserve(&mut self, stream: &mut Stream, bytes: u64) -> Result<&Slab> {
        let size = self.block.as_ref().map_or(0, |block| block.size);
        if size < bytes {
            let larger = stream.block(bytes.max((size + size / 2).min(stream.pool.limit)))?;
            stream.clear((&larger, size), larger.size - size)?;
            self.block.iter().try_for_each(|old| stream.copy((old, 0), (&larger, 0), size))?;
            self.block = Some(larger);
        }
        Ok(self.block.as_ref().expect("it has just been made"))
    }

    /// The first gap that is wide enough.
    fn find(&self, bytes: u64) -> u64 {
        let mut start = ENTRY_BYTES;
        for (next, end) in &self.taken {
            if next - start >= bytes {
                break;
            }
            start = *end;
        }
        start
    }

    pub fn publish(&mut self, stream: &mut Stream, tags: &mut Tags, memory: &Memory) -> Result<u32> {
        let form = gathered(&WireType::MixedHeap, &[memory]);
        let bytes = form.bytes.max(1).next_multiple_of(ENTRY_BYTES);
        let start = self.find(bytes);
        let slab = self.reserve(stream, start + bytes)?;
        if memory.form.items.is_some() {
            let heap = stream.settle(memory)?;
            stream.copy((heap, 0), (slab, start), form.bytes)?;
        } else {
            fill(stream, tags, (slab, start), &form, &[memory])?;
        }
        self.taken.insert(start, start + bytes);
        Ok((start / ENTRY_BYTES) as u32)
    }

    pub fn withdraw(&mut self, handle: u32) {
        self.taken.remove(&(u64::from(handle) * ENTRY_BYTES));
    }
}
