//! Follows what locals and elements hold.

use indexmap::IndexSet;

use super::Values;
use crate::analysis::Cell;
use crate::ir::{Bounds, Op, Parameter, Part, Place, Root, Update, ValueId};
use crate::types::Type;
use crate::value::Plain;

/// A larger value is followed only while no part of it is written.
const PARTS: u32 = 16;
/// A larger local is read where it lies, rather than as a constant of zeros.
const ZERO_BYTES: u32 = 256;

impl Values<'_> {
    /// It is 0 until the cell is written.
    pub(super) fn version(&self, cell: Cell) -> u32 {
        self.versions.get(&cell).copied().unwrap_or(0)
    }

    pub(super) fn forget(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.clock += 1;
        for cell in cells.into_iter().collect::<IndexSet<_>>() {
            self.versions.insert(cell, self.clock);
        }
    }

    /// Unlike the others, they do not start as zeros.
    pub(super) fn forget_lent(&mut self) {
        let lent = |one: &Parameter| if let Parameter::Local(local) = one { Some(Cell::Local(*local)) } else { None };
        self.forget(self.function.parameters.iter().filter_map(lent).collect::<Vec<_>>());
    }

    /// What a place is known to hold without reading it.
    pub(super) fn held(&mut self, place: &Place) -> Option<ValueId> {
        let ty = self.function.place_type(place)?;
        if let Some(value) = self.known.get(&self.key(Op::Load { place: place.clone() }, &ty)) {
            return Some(*value);
        }
        let cell = self.aliases.cell(&place.root);
        if matches!(cell, Cell::Local(_)) && self.version(cell) == 0 && place.is_fixed() && ty.size() <= ZERO_BYTES {
            return Some(self.literal(Plain::zero(ty)));
        }
        let (part @ Part::Fixed(_), path) = place.path.split_last()? else { return None };
        let whole = self.held(&Place { root: place.root.clone(), path: path.to_vec() })?;
        Some(self.value(ty, Op::Extract { value: whole, part: *part }))
    }

    pub(super) fn store(&mut self, place: Place, value: ValueId) {
        let (is_local, whole) = (matches!(place.root, Root::Local(_)), Place { path: Vec::new(), ..place.clone() });
        if is_local && self.held(&place) == Some(value) {
            return;
        }
        let before = (is_local && !place.path.is_empty()).then(|| self.held(&whole)).flatten();
        let after = before.and_then(|before| self.with_part(before, &place.path, value));
        self.effect(None, Op::Store { place: place.clone(), value });
        // A store that faults leaves nothing to find.
        let is_proved = matches!(place.root, Root::Element { bounds: Bounds::Proved, .. }) && place.path.is_empty();
        let stored = (is_proved || place.is_fixed()).then_some((place, value));
        for (place, value) in stored.into_iter().chain(after.map(|after| (whole, after))) {
            self.known.insert(self.key(Op::Load { place }, &Type::BOOL), value);
        }
    }

    fn with_part(&mut self, whole: ValueId, path: &[Part], new: ValueId) -> Option<ValueId> {
        let ty = self.ty(whole).clone();
        let (position, path) = match path {
            [] => return Some(new),
            [Part::Fixed(position), path @ ..] if ty.part_count() <= PARTS => (*position as usize, path),
            _ => return None,
        };
        let part = |(k, ty)| self.value(ty, Op::Extract { value: whole, part: Part::Fixed(k) });
        let mut parts: Vec<_> = (0..).zip(ty.parts()).map(part).collect();
        parts[position] = self.with_part(parts[position], path, new)?;
        Some(self.value(ty, Op::Compose(parts)))
    }

    pub(super) fn update(&mut self, place: Place, update: Update, value: ValueId, result: Option<ValueId>) {
        let ty = self.ty(value).clone();
        let is_plain = matches!(place.root, Root::Local(_)) && ty.components().is_some();
        let Some((builtin, old)) =
            update.builtin().filter(|_| is_plain).and_then(|with| Some((with, self.held(&place)?)))
        else {
            return self.effect(result, Op::Update { place, update, value });
        };
        result.inspect(|result| self.replace(*result, old));
        let new = self.value(ty, Op::Builtin { builtin, operands: vec![old, value] });
        self.store(place, new);
    }

    /// Makes each constant index of a part that exists a fixed one.
    pub(super) fn fix_indices(&self, op: &mut Op) {
        let (mut whole, path) = match op {
            Op::Extract { value, part } => (Some(self.ty(*value).clone()), std::slice::from_mut(part)),
            _ => match op.place_mut().filter(|place| !place.path.is_empty()) {
                Some(Place { root, path }) => {
                    (self.function.place_type(&Place { root: root.clone(), path: Vec::new() }), &mut path[..])
                }
                None => return,
            },
        };
        for part in path {
            let Some(ty) = whole else { return };
            let position = match *part {
                Part::Fixed(position) => Some(position),
                Part::Indexed { index, .. } => self.constant(index).and_then(Plain::as_i32).map(|index| index as u32),
            };
            let position = position.filter(|position| *position < ty.part_count());
            *part = position.map_or(*part, Part::Fixed);
            whole = ty.part(position.unwrap_or(0));
        }
    }
}
