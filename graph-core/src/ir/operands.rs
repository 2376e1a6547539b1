//! What each operation refers to, so that analyses and passes need not list the operations.

use super::{Argument, Block, Instruction, LocalId, Op, Part, Place, ResourceId, Root, Update, ValueId};

/// Visits every instruction of a block in order, each before the blocks inside it.
pub fn walk<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Instruction)) {
    for instruction in block {
        visit(instruction);
        instruction.op.blocks().for_each(|inner| walk(inner, visit));
    }
}

/// Writes each accessor once, for shared and for mutable references.
macro_rules! accessors {
    ($blocks:ident, $place:ident, $operands:ident, $resources:ident, $locals:ident $(, $mut:tt)?) => {
        pub fn $blocks(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Block> {
            let blocks = match self {
                Op::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
                Op::Loop { body } | Op::For { body, .. } => [Some(body), None],
                _ => [None, None],
            };
            blocks.into_iter().flatten()
        }

        pub fn $place(&$($mut)? self) -> Option<&$($mut)? Place> {
            match self {
                Op::Load { place } | Op::Store { place, .. } | Op::Update { place, .. } => Some(place),
                _ => None,
            }
        }

        /// The values that it reads, without those of the blocks inside it.
        pub fn $operands(&$($mut)? self) -> Vec<&$($mut)? ValueId> {
            fn index_of(part: &$($mut)? Part) -> Option<&$($mut)? ValueId> {
                match part {
                    Part::Indexed { index, .. } => Some(index),
                    Part::Fixed(_) => None,
                }
            }
            fn indices(Place { root, path }: &$($mut)? Place) -> Vec<&$($mut)? ValueId> {
                let element = match root {
                    Root::Element { index, .. } => Some(index),
                    Root::Local(_) => None,
                };
                element.into_iter().flatten().chain(IntoIterator::into_iter(path).filter_map(index_of)).collect()
            }
            match self {
                Op::Compose(operands) | Op::Builtin { operands, .. } | Op::Subgroup { operands, .. } => {
                    IntoIterator::into_iter(operands).collect()
                }
                Op::Print(message) | Op::Fail(message) => IntoIterator::into_iter(&$($mut)? message.values).collect(),
                Op::Splat { value } | Op::Convert { value } | Op::Bitcast { value } => vec![value],
                Op::Extract { value, part } => [value].into_iter().chain(index_of(part)).collect(),
                Op::Load { place } => indices(place),
                Op::Update { place, update: Update::ExchangeIf { expected }, value } => {
                    indices(place).into_iter().chain([expected, value]).collect()
                }
                Op::Store { place, value } | Op::Update { place, value, .. } => {
                    indices(place).into_iter().chain([value]).collect()
                }
                Op::Item { index, .. } | Op::Holds { index, .. } | Op::Handle { index, .. } => vec![index],
                Op::Resolve { handle, .. } => vec![handle],
                Op::Sample { sampler, at, .. } => vec![sampler, at],
                Op::Call { arguments, .. } => IntoIterator::into_iter(arguments)
                    .filter_map(|argument| if let Argument::Value(value) = argument { Some(value) } else { None })
                    .collect(),
                Op::If { condition, .. } => vec![condition],
                Op::For { start, end, .. } => vec![start, end],
                Op::Return { value } => IntoIterator::into_iter(value).collect(),
                Op::Constant(_) | Op::Extent { .. } | Op::Loop { .. } | Op::Break | Op::Continue => Vec::new(),
                Op::Lane | Op::Barrier | Op::TooDeep { .. } | Op::Stage(_) => Vec::new(),
            }
        }

        /// The resources that it uses or defines.
        pub fn $resources(&$($mut)? self) -> Vec<&$($mut)? ResourceId> {
            match self {
                Op::Extent { resource, .. } | Op::Sample { texture: resource, .. } => vec![resource],
                Op::Item { item, heap, .. } => vec![heap, item],
                Op::Holds { heap, .. } | Op::Handle { heap, .. } => vec![heap],
                Op::Resolve { item, .. } => vec![item],
                Op::Call { arguments, .. } => IntoIterator::into_iter(arguments)
                    .filter_map(|argument| if let Argument::Resource(id) = argument { Some(id) } else { None })
                    .collect(),
                other => match other.$place() {
                    Some(Place { root: Root::Element { resource, .. }, .. }) => vec![resource],
                    _ => Vec::new(),
                },
            }
        }

        pub fn $locals(&$($mut)? self) -> Vec<&$($mut)? LocalId> {
            match self {
                Op::Call { arguments, .. } => IntoIterator::into_iter(arguments)
                    .filter_map(|argument| if let Argument::Local(id) = argument { Some(id) } else { None })
                    .collect(),
                other => match other.$place() {
                    Some(Place { root: Root::Local(local), .. }) => vec![local],
                    _ => Vec::new(),
                },
            }
        }
    };
}

impl Op {
    accessors!(blocks, place, operands, resources, locals);
    accessors!(blocks_mut, place_mut, operands_mut, resources_mut, locals_mut, mut);

    pub fn ends_block(&self) -> bool {
        matches!(self, Op::Break | Op::Continue | Op::Return { .. })
    }
}
