//! Which writes of a function can change which of its reads.

use indexmap::IndexSet;

use super::Purity;
use crate::ir::{Block, Function, LocalId, Op, ResourceId, Root, walk};

/// Memory that overlaps no other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Local(LocalId),
    /// A resource of a task, with its items.
    Resource(ResourceId),
    /// All resources of a function, any two of which its caller may have given the same memory.
    Arguments,
    /// What nothing writes while the task runs.
    Unchanging,
}

pub(crate) struct Aliases {
    /// By resource.
    cells: Vec<Cell>,
    /// Those that another thread may have written after a barrier.
    changing: IndexSet<Cell>,
}

impl Aliases {
    pub fn new(function: &Function, is_task: bool) -> Self {
        let cell = |(id, resource): (_, &crate::ir::Resource)| match (is_task, resource.writable) {
            (true, true) => Cell::Resource(id),
            (true, false) => Cell::Unchanging,
            (false, _) => Cell::Arguments,
        };
        let mut cells: Vec<_> = function.resources.iter().map(cell).collect();
        walk(&function.body, &mut |instruction| match instruction.op {
            Op::Item { item, heap, .. } => cells[item.index()] = cells[heap.index()],
            Op::Resolve { item, .. } => cells[item.index()] = Cell::Unchanging,
            _ => {}
        });
        Self { changing: cells.iter().copied().filter(|cell| *cell != Cell::Unchanging).collect(), cells }
    }

    pub fn cell(&self, root: &Root) -> Cell {
        match root {
            Root::Local(local) => Cell::Local(*local),
            Root::Element { resource, .. } => self.cells[resource.index()],
        }
    }

    /// What the value of an operation depends on, besides its operands.
    pub fn read_by(&self, op: &Op) -> Cell {
        match op {
            Op::Load { place } => self.cell(&place.root),
            Op::Sample { texture, .. } => self.cells[texture.index()],
            _ => Cell::Unchanging,
        }
    }

    /// Without the blocks inside it.
    pub fn written_by(&self, op: &Op, purity: &Purity) -> Vec<Cell> {
        match op {
            Op::Store { place, .. } | Op::Update { place, .. } => vec![self.cell(&place.root)],
            Op::Call { function, .. } if purity.is_pure(*function) => Vec::new(),
            Op::Call { .. } | Op::Barrier => {
                op.locals().into_iter().map(|local| Cell::Local(*local)).chain(self.changing.iter().copied()).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn written_in(&self, block: &Block, purity: &Purity) -> IndexSet<Cell> {
        let mut written = IndexSet::new();
        walk(block, &mut |instruction| written.extend(self.written_by(&instruction.op, purity)));
        written
    }
}
