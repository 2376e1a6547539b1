use super::registers::Registers;
use crate::interpret::code::Register;
use crate::interpret::scalar;
use crate::ir::{Builtin, Subgroup};
use crate::types::Scalar;

/// The most lanes in a subgroup.
const SIZE: usize = 32;

/// One component of an operation. Control flow is uniform, so every lane takes part.
pub(super) fn run(registers: &mut Registers, operation: Subgroup, of: Scalar, to: Register, from: [Register; 2]) {
    let size = SIZE.min(1 << registers.width.trailing_zeros());
    let combine =
        |builtin| move |a: u32, b: u32| scalar::builtin(builtin, of, &[a.into(), b.into()]).unwrap_or(0) as u32;
    for first in (0..registers.width).step_by(size) {
        let [values, sources] = from.map(|register| &registers.row(register)[first..first + size]);
        let total = |builtin| values.iter().copied().reduce(combine(builtin)).unwrap_or(0);
        let mut results = [0; SIZE];
        match operation {
            Subgroup::Size => results.fill(size as u32),
            Subgroup::Lane => results = std::array::from_fn(|lane| lane as u32),
            Subgroup::Add => results.fill(total(Builtin::Add)),
            Subgroup::Min => results.fill(total(Builtin::Min)),
            Subgroup::Max => results.fill(total(Builtin::Max)),
            Subgroup::Any => results.fill(total(Builtin::Or)),
            Subgroup::All => results.fill(total(Builtin::And)),
            Subgroup::Ballot => results.fill(values.iter().rev().fold(0, |bits, truth| bits << 1 | truth)),
            Subgroup::Shuffle => results = std::array::from_fn(|lane| values[sources[lane % size] as usize % size]),
            Subgroup::InclusiveAdd | Subgroup::ExclusiveAdd => {
                let mut sum = 0;
                for (result, value) in results.iter_mut().zip(values) {
                    let before = sum;
                    sum = combine(Builtin::Add)(before, *value);
                    *result = if operation == Subgroup::InclusiveAdd { sum } else { before };
                }
            }
        }
        registers.row_mut(to)[first..first + size].copy_from_slice(&results[..size]);
    }
}
