use std::collections::BTreeSet;

use super::segments::Segment;
use crate::ir::{Block, LocalId, Op, Place, Root};

/// For each segment, the locals whose content at its start may yet be read.
pub(super) fn at_starts(segments: &[Segment]) -> Vec<BTreeSet<LocalId>> {
    let mut live = vec![BTreeSet::new(); segments.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (position, segment) in segments.iter().enumerate().rev() {
            let after: BTreeSet<_> = segment.successors().iter().flat_map(|next| &live[*next]).copied().collect();
            let before = before(&segment.body, after.clone(), &after);
            changed |= before != live[position];
            live[position] = before;
        }
    }
    live
}

/// `beyond` is all that may be live wherever a `Break` or `Continue` leads.
fn before(block: &Block, mut live: BTreeSet<LocalId>, beyond: &BTreeSet<LocalId>) -> BTreeSet<LocalId> {
    for instruction in block.iter().rev() {
        match &instruction.op {
            Op::Store { place: Place { root: Root::Local(local), path }, .. } if path.is_empty() => {
                _ = live.remove(local)
            }
            Op::If { then, otherwise, .. } => {
                live = &before(then, live.clone(), beyond) | &before(otherwise, live, beyond)
            }
            Op::Loop { body } | Op::For { body, .. } => live = &before(body, live.clone(), &live) | &live,
            Op::Break | Op::Continue => live.clone_from(beyond),
            Op::Return { .. } => live.clear(),
            op => live.extend(op.locals()),
        }
    }
    live
}
