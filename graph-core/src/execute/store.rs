//! The values of the slots.

use std::ops::Range;
use std::sync::Arc;

use crate::plan::{Count, Home, Plan, SlotId};

/// The extents of up to four axes.
pub(super) type Shape = [u32; 4];

pub(super) struct Store<M> {
    /// The host's slots, one after another.
    host: Vec<u8>,
    spans: Vec<Range<usize>>,
    memory: Vec<Option<Arc<M>>>,
    /// They outlast the memory.
    pub shapes: Vec<Shape>,
    /// Room for the values that are being handed on.
    lifted: Vec<(Option<Arc<M>>, Shape)>,
    lifted_bytes: Vec<u8>,
}

impl<M> Store<M> {
    pub fn new(plan: &Plan) -> Self {
        let mut end = 0;
        let span = |slot: &crate::plan::Slot| {
            let size = slot.ty.as_plain().filter(|_| slot.home == Home::Host).map_or(0, |ty| ty.size() as usize);
            end += size;
            end - size..end
        };
        let spans = plan.slots.iter().map(span).collect();
        let (memory, shapes) = (vec![None; plan.slots.len()], vec![Shape::default(); plan.slots.len()]);
        Self { host: vec![0; end], spans, memory, shapes, lifted: Vec::new(), lifted_bytes: Vec::new() }
    }

    pub fn bytes(&self, slot: SlotId) -> &[u8] {
        &self.host[self.spans[slot].clone()]
    }

    pub fn bytes_mut(&mut self, slot: SlotId) -> &mut [u8] {
        &mut self.host[self.spans[slot].clone()]
    }

    pub fn memory(&self, slot: SlotId) -> &Arc<M> {
        self.memory[slot].as_ref().expect("a slot holds its memory until its last use")
    }

    pub fn hold(&mut self, slot: SlotId, memory: Arc<M>, shape: &[u32]) {
        self.memory[slot] = Some(memory);
        self.shapes[slot][..shape.len()].copy_from_slice(shape);
    }

    pub fn release(&mut self, slots: &[SlotId]) {
        slots.iter().for_each(|slot| self.memory[*slot] = None);
    }

    /// The bytes of an array or texture.
    pub fn size(&self, plan: &Plan, slot: SlotId) -> u64 {
        let ty = &plan.slots[slot].ty;
        let element = ty.element().filter(|_| ty.axes() > 0).map_or(0, |element| element.size());
        self.shapes[slot][..ty.axes().into()].iter().chain([&element]).map(|factor| u64::from(*factor)).product()
    }

    pub fn count(&self, count: Count) -> i32 {
        match count {
            Count::Constant(number) => number,
            Count::Extent(slot, axis) => self.shapes[slot][usize::from(axis)] as i32,
            Count::Slot(slot) => bytemuck::pod_read_unaligned(self.bytes(slot)),
        }
    }

    /// Gives each of `to` the value of its partner in `from`, all at once, and releases `spent` in between.
    pub fn hand_on(&mut self, from: &[SlotId], spent: &[SlotId], to: &[SlotId]) {
        for slot in from {
            self.lifted.push((self.memory[*slot].clone(), self.shapes[*slot]));
            self.lifted_bytes.extend_from_slice(&self.host[self.spans[*slot].clone()]);
        }
        self.release(spent);
        let mut bytes = self.lifted_bytes.as_slice();
        for (slot, (memory, shape)) in to.iter().zip(self.lifted.drain(..)) {
            (self.memory[*slot], self.shapes[*slot]) = (memory, shape);
            let own;
            (own, bytes) = bytes.split_at(self.spans[*slot].len());
            self.host[self.spans[*slot].clone()].copy_from_slice(own);
        }
        self.lifted_bytes.clear();
    }
}
