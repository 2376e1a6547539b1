//! The one layout of plain data, for shaders, uploads and files alike: little-endian, `repr(C)`
//! aligned by its scalars, a `bool` in one byte and a matrix row by row.

use super::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// A multiple of `align`. It saturates, so an oversized type can be measured and refused.
    pub size: u32,
    pub align: u32,
}

fn round_up(offset: u32, align: u32) -> u32 {
    offset.checked_next_multiple_of(align).unwrap_or(u32::MAX)
}

impl Type {
    pub fn layout(&self) -> Layout {
        let repeated = |item: Layout, count: u32| Layout { size: item.size.saturating_mul(count), ..item };
        let of = |scalar: Scalar| Layout { size: scalar.size(), align: scalar.size() };
        match self {
            Type::Scalar(scalar) => of(*scalar),
            Type::Enum(_) | Type::Handle(_) | Type::Sampler => of(Scalar::U32),
            Type::Vector(scalar, count) => repeated(of(*scalar), u32::from(*count)),
            Type::Matrix(side) => repeated(of(Scalar::F32), u32::from(*side).pow(2)),
            Type::Array(item, count) => repeated(item.layout(), *count),
            Type::Tuple(_) | Type::Struct(_) | Type::Option(_) => {
                let (mut end, mut align) = (0, 1);
                for part in self.parts().map(|part| part.layout()) {
                    end = round_up(end, part.align).saturating_add(part.size);
                    align = align.max(part.align);
                }
                Layout { size: round_up(end, align), align }
            }
        }
    }

    pub fn size(&self) -> u32 {
        self.layout().size
    }

    /// The byte at which a part starts. A matrix's column is not contiguous: its components lie a
    /// whole row apart.
    pub fn part_offset(&self, index: u32) -> u32 {
        match self {
            Type::Matrix(_) => 4 * index,
            Type::Vector(scalar, _) => scalar.size() * index,
            Type::Array(item, _) => item.size() * index,
            _ => {
                let (mut start, mut end) = (0, 0);
                for part in self.parts().take(index as usize + 1).map(|part| part.layout()) {
                    start = round_up(end, part.align);
                    end = start + part.size;
                }
                start
            }
        }
    }

    /// Whether it has bytes that are no scalar's. A store need not write them, and they end up in files.
    pub(crate) fn has_padding(&self) -> bool {
        match self {
            Type::Array(item, _) => item.has_padding(),
            _ => self.scalars().iter().map(|(_, scalar)| scalar.size()).sum::<u32>() != self.size(),
        }
    }

    /// Every scalar inside with its byte offset, in the order of the parts: a matrix column by column.
    pub fn scalars(&self) -> Vec<(u32, Scalar)> {
        let mut found = Vec::new();
        self.collect_scalars(0, &mut found);
        found
    }

    fn collect_scalars(&self, start: u32, found: &mut Vec<(u32, Scalar)>) {
        if let Some(scalar) = self.stored_as() {
            found.push((start, scalar));
        } else if let Type::Matrix(side) = *self {
            let side = u32::from(side);
            found.extend((0..side * side).map(|k| (start + 4 * (k % side * side + k / side), Scalar::F32)));
        } else {
            for (index, part) in (0..).zip(self.parts()) {
                part.collect_scalars(start + self.part_offset(index), found);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_aligned_by_their_scalars() {
        let ty = Type::Tuple([Type::BOOL, Type::Vector(Scalar::F32, 3), Scalar::F64.into(), Scalar::U8.into()].into());
        assert_eq!([0, 1, 2, 3].map(|index| ty.part_offset(index)), [0, 4, 16, 24]);
        assert_eq!(ty.layout(), Layout { size: 32, align: 8 });
    }

    #[test]
    fn a_matrix_lies_row_by_row() {
        let offsets: Vec<_> = Type::Matrix(2).scalars().iter().map(|(offset, _)| *offset).collect();
        assert_eq!(offsets, [0, 8, 4, 12]);
    }
}
