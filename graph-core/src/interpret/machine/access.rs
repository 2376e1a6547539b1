//! Reads and writes of locals and elements. An index is checked even if it is said to be proved, so
//! that a wrong proof shows.

use std::ops::Range;

use super::Machine;
use super::reports::numbers;
use crate::interpret::code::{Element, Path, Register, Update, Variable, scalar_width};
use crate::interpret::memory::Buffer;
use crate::ir::Bounds;

/// The address of an access that has faulted. It stays past every end whatever offset is added.
pub(super) const NOWHERE: u64 = 1 << 62;

impl<'a> Machine<'a> {
    fn first_register(&self, variable: &Variable) -> Register {
        let lent = variable.lent.zip(self.lanes.active.first());
        variable.path.offset + lent.map_or(0, |(pointer, run)| self.registers.get(pointer, run.start) as usize)
    }

    #[inline]
    pub(super) fn read(&mut self, to: Register, count: usize, from: &Variable) {
        let first = self.first_register(from);
        if from.path.steps.is_empty() {
            return self.registers.copy(to, first, count, &self.lanes.padded);
        }
        self.registers.moved += count as u64;
        self.locate_variable(first, &from.path);
        for lane in self.lanes.each() {
            let from = self.addresses[lane];
            for k in 0..count {
                let bits = if from < NOWHERE { self.registers.get(from as usize + k, lane) } else { 0 };
                self.registers.set(to + k, lane, bits);
            }
        }
    }

    #[inline]
    pub(super) fn write(&mut self, to: &Variable, count: usize, from: Register) {
        let first = self.first_register(to);
        if to.path.steps.is_empty() {
            return self.registers.copy(first, from, count, &self.lanes.active);
        }
        self.registers.moved += count as u64;
        self.locate_variable(first, &to.path);
        for lane in self.lanes.each().filter(|lane| self.addresses[*lane] < NOWHERE) {
            for k in 0..count {
                self.registers.set(self.addresses[lane] as usize + k, lane, self.registers.get(from + k, lane));
            }
        }
    }

    fn locate_variable(&mut self, first: Register, path: &Path) {
        for position in 0..self.lanes.active.len() {
            let run = self.lanes.active[position].clone();
            self.addresses[run.clone()].fill(first as u64);
            self.follow(path, run);
        }
    }

    fn follow(&mut self, path: &Path, run: Range<usize>) {
        for step in &path.steps {
            let indices = self.registers.row(step.index);
            for lane in run.clone() {
                if u64::from(indices[lane]) < step.count {
                    self.addresses[lane] += u64::from(indices[lane]) * step.stride;
                } else {
                    self.addresses[lane] = NOWHERE;
                    self.reports.fault(&step.site, &self.registers, lane, || numbers([indices[lane]]));
                }
            }
        }
    }

    /// Visits the active lanes in runs that name one resource.
    pub(super) fn by_resource(
        &mut self,
        resource: Register,
        mut visit: impl FnMut(&mut Self, Option<&'a Buffer>, Range<usize>),
    ) {
        for position in 0..self.lanes.active.len() {
            let Range { mut start, end } = self.lanes.active[position];
            while start < end {
                let first = self.registers.reference(resource, start);
                // Only items differ from lane to lane.
                let differing = || (start..end).position(|lane| self.registers.reference(resource, lane) != first);
                let count = if first.is_root() { None } else { differing() }.unwrap_or(end - start);
                visit(self, self.environment.buffer(first), start..start + count);
                start += count;
            }
        }
    }

    pub(super) fn extent(&mut self, to: Register, resource: Register, axis: usize) {
        self.by_resource(resource, |this, buffer, run| {
            this.registers.row_mut(to)[run].fill(buffer.map_or(0, |buffer| buffer.shape[axis]));
        });
    }

    /// Finds the byte at which each lane's access starts.
    fn locate(&mut self, element: &Element, buffer: Option<&Buffer>, run: Range<usize>) {
        let shape = buffer.map_or(&[0; 4][..element.index.len()], |buffer| &buffer.shape);
        let addresses = &mut self.addresses[run.clone()];
        addresses.fill(element.path.offset as u64);
        let (mut stride, mut inside) = (element.size, true);
        for (index, extent) in element.index.iter().zip(shape).rev() {
            inside &= advance(addresses, &self.registers.row(*index)[run.clone()], *extent, stride, element.bounds);
            stride = stride.wrapping_mul(u64::from(*extent));
        }
        if !inside {
            self.fault_outside(element, shape, run.clone());
        }
        self.follow(&element.path, run);
    }

    #[cold]
    fn fault_outside(&mut self, element: &Element, shape: &[u32], run: Range<usize>) {
        let extents = || shape.iter().copied();
        for lane in run {
            let index = || element.index.iter().map(|index| self.registers.get(*index, lane));
            if index().zip(extents()).any(|(index, extent)| index >= extent) {
                self.addresses[lane] = NOWHERE;
                let count = element.site.kind.value_types().len();
                let values = || numbers(index().chain(extents()).take(count));
                self.reports.fault(&element.site, &self.registers, lane, values);
            }
        }
    }

    pub(super) fn load(&mut self, to: Register, from: &Element) {
        let same_for_all = from.index.is_empty() && from.path.steps.is_empty();
        self.by_resource(from.resource, |this, buffer, run| {
            if !same_for_all {
                this.locate(from, buffer, run.clone());
            }
            for (register, &(offset, scalar)) in (to..).zip(&from.cells) {
                let (row, offset) = (&mut this.registers.row_mut(register)[run.clone()], u64::from(offset));
                let addresses = &this.addresses[run.clone()];
                match buffer {
                    None => row.fill(0),
                    Some(buffer) if same_for_all => {
                        row.fill(buffer.load(from.path.offset as u64 + offset, scalar) as u32)
                    }
                    Some(buffer) if scalar.size() == 4 => {
                        row.iter_mut().zip(addresses).for_each(|(cell, at)| *cell = buffer.word(at + offset));
                    }
                    Some(buffer) => {
                        row.iter_mut()
                            .zip(addresses)
                            .for_each(|(cell, at)| *cell = buffer.load(at + offset, scalar) as u32);
                    }
                }
            }
        });
    }

    pub(super) fn store(&mut self, to: &Element, from: Register) {
        self.by_resource(to.resource, |this, buffer, run| {
            this.locate(to, buffer, run.clone());
            let Some(buffer) = buffer else { return };
            for (register, &(offset, scalar)) in (from..).zip(&to.cells) {
                let writes = this.addresses[run.clone()].iter().zip(&this.registers.row(register)[run.clone()]);
                match scalar.size() {
                    4 => writes.for_each(|(at, bits)| buffer.set_word(at + u64::from(offset), *bits)),
                    _ => writes.for_each(|(at, bits)| buffer.store(at + u64::from(offset), scalar, u64::from(*bits))),
                }
            }
        });
    }

    pub(super) fn update(&mut self, update: &Update) {
        let Update { place, scalar, operation, deferrable, old, operand, expected } = update;
        self.by_resource(place.resource, |this, buffer, run| {
            this.locate(place, buffer, run.clone());
            let Some(buffer) = buffer else {
                return this.registers.fill(*old, place.cells.len(), 0, &[run]);
            };
            let root = this.registers.reference(place.resource, run.start);
            let gathers = root.is_root() && this.environment.roots[root.root as usize].only_updated;
            let mut tally = gathers.then(|| this.deferred.tally(root.root as usize, buffer));
            for (k, &(offset, _)) in place.cells.iter().enumerate().step_by(scalar_width(*scalar)) {
                let [old, operand, expected] = [old, operand, expected].map(|first| (first + k, *scalar));
                let (offset, addresses) = (u64::from(offset), &this.addresses[run.clone()]);
                if let (Some(tally), Some(builtin)) = (&mut tally, deferrable) {
                    let operands = |lane| this.registers.scalar(operand, run.start + lane);
                    tally.add_all(buffer, *builtin, *scalar, offset, addresses, operands);
                    continue;
                }
                for (lane, at) in run.clone().zip(addresses) {
                    tally.iter_mut().for_each(|tally| tally.flush(buffer, at + offset));
                    let (b, c) = (this.registers.scalar(operand, lane), this.registers.scalar(expected, lane));
                    let found = buffer.update(at + offset, *scalar, |a| (operation.once)(a, b, c));
                    this.registers.set_scalar(old, lane, found);
                }
            }
        });
    }
}

/// Moves each address along one axis, and says whether all stay inside it.
fn advance(addresses: &mut [u64], indices: &[u32], extent: u32, stride: u64, bounds: Bounds) -> bool {
    let steps = addresses.iter_mut().zip(indices);
    let go = |at: &mut u64, index: u32| *at = at.wrapping_add(u64::from(index).wrapping_mul(stride));
    let length = extent as i32;
    match bounds {
        _ if length <= 0 => return false,
        Bounds::Clamped => steps.for_each(|(at, index)| go(at, (*index as i32).clamp(0, length - 1) as u32)),
        Bounds::Wrapped => steps.for_each(|(at, index)| {
            go(at, if *index < extent { *index } else { (*index as i32).rem_euclid(length) as u32 });
        }),
        Bounds::Checked | Bounds::Proved => {
            steps.for_each(|(at, index)| go(at, *index));
            // A negative index has its high bit set, so it is above every extent.
            return indices.iter().fold(true, |inside, index| inside & (*index < extent));
        }
    }
    true
}
