use crate::ir::{Bounds, Builtin, Subgroup, Update};

/// What a prelude function without a body does.
#[derive(Clone, Copy, Debug)]
pub(in crate::lang) enum Intrinsic {
    Builtin(Builtin),
    /// Combines a vector's components from left to right.
    Fold(Builtin),
    /// The result from the operands as its parts.
    Compose,
    /// The result from the parts of the one operand.
    Recompose,
    Splat,
    Bitcast,
    Zero,
    Length,
    Read(Bounds),
    Sample,
    Item,
    Holds,
    Handle,
    Resolve,
    Atomic(Update),
    CompareAndSwap,
    Lane,
    Barrier,
    Subgroup(Subgroup),
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<Intrinsic> {
        if let Some(builtin) = name.strip_prefix("fold_") {
            return Builtin::from_name(builtin).map(Self::Fold);
        }
        if let Some(operation) = name.strip_prefix("subgroup_") {
            return Subgroup::ALL.into_iter().find(|one| one.name() == operation).map(Self::Subgroup);
        }
        if let Some(builtin) = name.strip_prefix("atomic_") {
            let updates = [Update::Add, Update::Sub, Update::And, Update::Or, Update::Xor, Update::Min, Update::Max];
            return updates.into_iter().find(|one| one.builtin() == Builtin::from_name(builtin)).map(Self::Atomic);
        }
        Some(match name {
            "compose" => Self::Compose,
            "recompose" => Self::Recompose,
            "splat" => Self::Splat,
            "bitcast" => Self::Bitcast,
            "zero" => Self::Zero,
            "length" => Self::Length,
            "clamped" => Self::Read(Bounds::Clamped),
            "wrapped" => Self::Read(Bounds::Wrapped),
            "sample" => Self::Sample,
            "item" => Self::Item,
            "holds" => Self::Holds,
            "handle" => Self::Handle,
            "resolve" => Self::Resolve,
            "exchange" => Self::Atomic(Update::Exchange),
            "compare_and_swap" => Self::CompareAndSwap,
            "lane" => Self::Lane,
            "barrier" => Self::Barrier,
            builtin => Self::Builtin(Builtin::from_name(builtin)?),
        })
    }
}
