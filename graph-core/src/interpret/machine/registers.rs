use std::ops::Range;

use crate::interpret::code::{Register, Typed, cells};
use crate::interpret::memory::Reference;
use crate::interpret::scalar::{self, Operation, Rows};
use crate::types::Type;
use crate::value::Plain;

/// A row of scalars for each register.
pub(in crate::interpret) struct Registers {
    cells: Vec<u32>,
    pub width: usize,
    /// What recursive calls have pushed.
    saved: Vec<u32>,
    /// How many registers have been copied, filled or saved.
    pub(super) moved: u64,
}

impl Registers {
    pub(super) fn new(count: usize, width: usize) -> Self {
        Self { cells: vec![0; count * width], width, saved: Vec::new(), moved: 0 }
    }

    #[inline]
    pub(super) fn row(&self, register: Register) -> &[u32] {
        &self.cells[register * self.width..][..self.width]
    }

    #[inline]
    pub fn row_mut(&mut self, register: Register) -> &mut [u32] {
        &mut self.cells[register * self.width..][..self.width]
    }

    #[inline]
    pub(super) fn get(&self, register: Register, lane: usize) -> u32 {
        self.cells[register * self.width + lane]
    }

    #[inline]
    pub(super) fn set(&mut self, register: Register, lane: usize, bits: u32) {
        self.cells[register * self.width + lane] = bits;
    }

    #[inline]
    pub(super) fn scalar(&self, (register, of): Typed, lane: usize) -> u64 {
        let high = if of.size() == 8 { self.get(register + 1, lane) } else { 0 };
        u64::from(high) << 32 | u64::from(self.get(register, lane))
    }

    #[inline]
    pub(super) fn set_scalar(&mut self, (register, of): Typed, lane: usize, bits: u64) {
        self.set(register, lane, bits as u32);
        if of.size() == 8 {
            self.set(register + 1, lane, (bits >> 32) as u32);
        }
    }

    #[inline]
    pub(super) fn reference(&self, register: Register, lane: usize) -> Reference {
        Reference { root: self.get(register, lane), item: self.get(register + 1, lane) }
    }

    pub fn plain(&self, first: Register, ty: &Type, lane: usize) -> Plain {
        let mut bytes = vec![0; ty.size() as usize];
        for (register, (offset, of)) in (first..).zip(cells(ty)) {
            scalar::write(of, self.get(register, lane).into(), &mut bytes[offset as usize..]);
        }
        Plain::from_bytes(ty.clone(), bytes).unwrap_or_else(|| Plain::zero(ty.clone()))
    }

    #[inline]
    pub(super) fn apply(&mut self, operation: Rows, to: Register, from: [Register; 3], runs: &[Range<usize>]) {
        let width = self.width;
        let (before, rest) = self.cells.split_at_mut(to * width);
        let (out, after) = rest.split_at_mut(width);
        let row = |from: Register| if from < to { &before[from * width..] } else { &after[(from - to - 1) * width..] };
        let (a, b, c) = (row(from[0]), row(from[1]), row(from[2]));
        for run in runs {
            operation(&mut out[run.clone()], &a[run.start..], &b[run.start..], &c[run.start..]);
        }
    }

    pub(super) fn apply_wide(&mut self, operation: Operation, to: Typed, from: [Typed; 3], runs: &[Range<usize>]) {
        for lane in runs.iter().flat_map(Range::clone) {
            let [a, b, c] = from.map(|operand| self.scalar(operand, lane));
            self.set_scalar(to, lane, (operation.once)(a, b, c));
        }
    }

    #[inline]
    pub(super) fn copy(&mut self, to: Register, from: Register, count: usize, runs: &[Range<usize>]) {
        self.moved += count as u64;
        let (to, from, width) = (to * self.width, from * self.width, self.width);
        for run in runs {
            if run.len() == width {
                return self.cells.copy_within(from..from + count * width, to);
            }
            for row in (0..count).map(|k| k * width + run.start) {
                self.cells.copy_within(from + row..from + row + run.len(), to + row);
            }
        }
    }

    pub(super) fn fill(&mut self, to: Register, count: usize, bits: u32, runs: &[Range<usize>]) {
        self.moved += count as u64;
        for register in to..to + count {
            runs.iter().for_each(|run| self.row_mut(register)[run.clone()].fill(bits));
        }
    }

    pub(super) fn save(&mut self, registers: Range<Register>, lanes: Range<usize>) {
        self.moved += 2 * registers.len() as u64;
        for register in registers {
            self.saved.extend_from_slice(&self.cells[register * self.width..][lanes.clone()]);
        }
    }

    pub(super) fn restore(&mut self, registers: Range<Register>, lanes: Range<usize>) {
        let start = self.saved.len() - registers.len() * lanes.len();
        for (register, row) in registers.zip(self.saved[start..].chunks(lanes.len().max(1))) {
            self.cells[register * self.width..][lanes.clone()].copy_from_slice(row);
        }
        self.saved.truncate(start);
    }
}
