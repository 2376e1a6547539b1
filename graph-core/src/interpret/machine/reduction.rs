//! Updates that a machine gathers for itself, so that threads do not queue for one word. Floats are
//! summed as `f64`, which makes a sum of `f32` more accurate than a tree would.

use super::Root;
use super::access::NOWHERE;
use crate::interpret::memory::Buffer;
use crate::interpret::scalar;
use crate::ir::Builtin;
use crate::types::Scalar;

/// A tally for each of the task's resources that has needed one.
#[derive(Default)]
pub(in crate::interpret) struct Deferred(Vec<Option<Tally>>);

impl Deferred {
    pub(super) fn tally(&mut self, root: usize, buffer: &Buffer) -> &mut Tally {
        if self.0.len() <= root {
            self.0.resize_with(root + 1, || None);
        }
        self.0[root].get_or_insert_with(|| Tally::new(buffer))
    }

    /// Joins what several machines gathered before applying it, so that each sum is rounded once.
    pub fn apply(all: impl Iterator<Item = Deferred>, roots: &[Root]) {
        let mut total = Deferred::default();
        for (root, tally) in all.flat_map(|one| one.0.into_iter().enumerate()) {
            let buffer = roots[root].buffer;
            for (byte, pending) in tally.into_iter().flat_map(Tally::into_pending) {
                total.tally(root, buffer).add(buffer, byte, pending);
            }
        }
        for (tally, root) in total.0.into_iter().zip(roots) {
            tally.into_iter().flat_map(Tally::into_pending).for_each(|(byte, one)| one.apply(root.buffer, byte));
        }
    }
}

pub(super) struct Tally {
    /// One for each `1 << shift` bytes, the size of the smallest scalar.
    cells: Vec<Option<Pending>>,
    shift: u32,
}

#[derive(Clone, Copy)]
struct Pending {
    builtin: Builtin,
    /// What the memory holds.
    scalar: Scalar,
    /// An `f64` if that is a float.
    bits: u64,
}

impl Pending {
    fn new(builtin: Builtin, scalar: Scalar, bits: u64) -> Self {
        let one = Self { builtin, scalar, bits };
        let bits = one.widen(bits);
        match builtin {
            Builtin::Sub => Self { builtin: Builtin::Add, scalar, bits: one.compute(Builtin::Neg, bits, 0) },
            _ => Self { bits, ..one },
        }
    }

    fn widen(self, bits: u64) -> u64 {
        match self.scalar {
            Scalar::F32 => f64::from(f32::from_bits(bits as u32)).to_bits(),
            Scalar::F16 => scalar::convert(Scalar::F16, Scalar::F64, bits),
            _ => bits,
        }
    }

    fn compute(self, builtin: Builtin, a: u64, b: u64) -> u64 {
        match (builtin, self.scalar.is_float()) {
            (Builtin::Add, true) => (f64::from_bits(a) + f64::from_bits(b)).to_bits(),
            (_, true) => scalar::builtin(builtin, Scalar::F64, &[a, b]).unwrap_or(0),
            (_, false) => scalar::builtin(builtin, self.scalar, &[a, b]).unwrap_or(0),
        }
    }

    fn with(self, other: Pending) -> Self {
        Self { bits: self.compute(self.builtin, self.bits, other.bits), ..self }
    }

    fn apply(self, buffer: &Buffer, byte: u64) {
        buffer.update(byte, self.scalar, |old| {
            let new = self.compute(self.builtin, self.widen(old), self.bits);
            if self.scalar.is_float() { scalar::convert(Scalar::F64, self.scalar, new) } else { new }
        });
    }
}

impl Tally {
    fn new(buffer: &Buffer) -> Self {
        let scalars = buffer.ty.element().map(|element| element.scalars()).unwrap_or_default();
        let shift = scalars.iter().map(|(_, scalar)| scalar.size().ilog2()).min().unwrap_or(0);
        Self { cells: vec![None; (buffer.bytes() >> shift) as usize], shift }
    }

    fn into_pending(self) -> impl Iterator<Item = (u64, Pending)> {
        (0..).zip(self.cells).filter_map(move |(cell, pending): (u64, _)| Some((cell << self.shift, pending?)))
    }

    fn add(&mut self, buffer: &Buffer, byte: u64, new: Pending) {
        match self.cells.get_mut((byte >> self.shift) as usize) {
            Some(Some(old)) if old.builtin == new.builtin => *old = old.with(new),
            Some(cell) => cell.replace(new).into_iter().for_each(|old| old.apply(buffer, byte)),
            None => {}
        }
    }

    pub(super) fn add_all(
        &mut self,
        buffer: &Buffer,
        builtin: Builtin,
        scalar: Scalar,
        offset: u64,
        addresses: &[u64],
        operand: impl Fn(usize) -> u64,
    ) {
        let mut first = 0;
        for alike in addresses.chunk_by(|a, b| a == b) {
            let these = (first..first + alike.len()).map(&operand);
            first += alike.len();
            let sum = if (builtin, scalar) == (Builtin::Add, Scalar::F32) {
                let sum: f64 = these.map(|bits| f64::from(f32::from_bits(bits as u32))).sum();
                Some(Pending { builtin, scalar, bits: sum.to_bits() })
            } else {
                these.map(|bits| Pending::new(builtin, scalar, bits)).reduce(Pending::with)
            };
            sum.filter(|_| alike[0] < NOWHERE).inspect(|sum| self.add(buffer, alike[0] + offset, *sum));
        }
    }

    /// Applies what is pending for one scalar, which a thread is about to look at.
    pub(super) fn flush(&mut self, buffer: &Buffer, byte: u64) {
        if let Some(pending) = self.cells.get_mut((byte >> self.shift) as usize).and_then(Option::take) {
            pending.apply(buffer, byte);
        }
    }
}
