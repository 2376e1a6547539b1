//! The resources of a fused task, each of which stands for one or more of its members'.

use std::rc::Rc;

use super::facts::Facts;
use crate::analysis::{Port, Touch, stores_own_element_first};
use crate::ir::{Bound, SlotId, Task, TaskId};
use crate::plan::TermId;

#[derive(Clone)]
pub(super) struct Cell {
    pub name: Rc<str>,
    pub argument: SlotId,
    pub result: Option<SlotId>,
    pub touch: Touch,
    pub is_array: bool,
    /// Whether it is plain data that each thread works out for itself.
    pub is_repeated: bool,
    /// Whether no thread can see anything but zero of the argument.
    pub is_fresh: bool,
    /// Whether its elements are those at the indices of every member.
    pub is_covered: bool,
    /// Whether a range needs its content before the task starts.
    is_bound: bool,
}

impl Cell {
    pub fn new(id: TaskId, task: &Task, port: &Port, ranges: &[[TermId; 2]], facts: &mut Facts) -> Cell {
        let resource = &task.function.resources[port.resource];
        let is_covered = facts.sizes.spans(ranges, &resource.ty, port.argument);
        let is_overwritten = is_covered && stores_own_element_first(&task.function, port.resource);
        let mut bounds = task.kind.ranges().iter().flat_map(|range| [range.start, range.end]);
        let touch = facts.tasks[id.index()].touches[port.resource.index()];
        Cell {
            name: resource.name.as_str().into(),
            argument: port.argument,
            result: port.result,
            touch: Touch { strays: touch.strays || touch.content && ranges.is_empty(), ..touch },
            is_array: resource.ty.axes() > 0,
            is_repeated: false,
            is_fresh: facts.is_zeroed[port.argument.index()] || is_overwritten,
            is_covered,
            is_bound: bounds.any(|bound| bound == Bound::Content(port.resource)),
        }
    }

    pub fn is_unread(&self, facts: &Facts, spent: &[SlotId]) -> bool {
        self.result.is_some_and(|result| facts.uses(result, spent) == 0)
    }

    /// Whether a variable of each thread can stand for it.
    pub fn is_in_registers(&self, facts: &Facts, spent: &[SlotId]) -> bool {
        let is_private = self.is_array && self.touch.content && !self.touch.strays;
        self.is_repeated || is_private && (self.is_fresh || self.is_covered) && self.is_unread(facts, spent)
    }

    pub fn needs_buffer(&self, facts: &Facts, spent: &[SlotId]) -> bool {
        match self.is_in_registers(facts, spent) {
            true => !self.is_fresh && facts.is_on_device(self.argument),
            false => self.result.is_some() || self.touch.content && facts.is_on_device(self.argument),
        }
    }

    /// One cell for the two, unless a fault would then call an array by the wrong name.
    fn and(&self, later: &Cell) -> Option<Cell> {
        let is_ambiguous = self.touch.named && later.touch.named && self.name != later.name;
        (!is_ambiguous).then(|| Cell {
            name: if later.touch.named { &later.name } else { &self.name }.clone(),
            result: later.result.or(self.result),
            touch: self.touch.and(later.touch),
            is_covered: self.is_covered && later.is_covered,
            is_bound: self.is_bound || later.is_bound,
            ..self.clone()
        })
    }
}

/// Adds the cells of a later group to those of an earlier one.
pub(super) struct Merger<'a> {
    pub cells: Vec<Cell>,
    /// Where each later cell has gone.
    pub places: Vec<usize>,
    /// The reads of slots that merging has saved.
    pub spent: Vec<SlotId>,
    earlier: usize,
    /// Whether one thread runs all of both groups.
    is_serial: bool,
    facts: &'a Facts,
}

impl<'a> Merger<'a> {
    pub fn new(cells: Vec<Cell>, is_serial: bool, facts: &'a Facts) -> Self {
        Self { earlier: cells.len(), cells, places: Vec::new(), spent: Vec::new(), is_serial, facts }
    }

    /// `None` if the groups cannot be one.
    pub fn add(&mut self, cell: &Cell) -> Option<()> {
        let source = self.cells[..self.earlier].iter().position(|one| one.result == Some(cell.argument));
        let partner = match source {
            Some(source) => Some(self.can_feed(&self.cells[source], cell).then_some(source)?),
            None => self.sharer(cell)?,
        };
        self.places.push(partner.unwrap_or(self.cells.len()));
        match partner {
            Some(at) => {
                self.cells[at] = self.cells[at].and(cell)?;
                self.spent.push(cell.argument);
            }
            None => self.cells.push(cell.clone()),
        }
        Some(())
    }

    fn can_share(&self, earlier: &Cell, later: &Cell) -> bool {
        // A handle names a heap as it was when the task started, so even one thread may not take just any.
        let Touch { indirect, strays, .. } = earlier.touch.and(later.touch);
        if self.is_serial { !indirect } else { !strays }
    }

    fn can_feed(&self, source: &Cell, cell: &Cell) -> bool {
        match (source.is_repeated, cell.result) {
            (true, written) => written.is_none() && !cell.touch.indirect && !cell.is_bound,
            (false, None) => self.can_share(source, cell),
            (false, Some(_)) => self.can_share(source, cell) && self.facts.uses(cell.argument, &[]) == 1,
        }
    }

    /// An earlier cell that only reads the same slot, and is to be this one too.
    fn sharer(&self, cell: &Cell) -> Option<Option<usize>> {
        let reads_it = |at: &usize| self.cells[*at].argument == cell.argument && self.cells[*at].result.is_none();
        let mut sharers = (0..self.earlier).filter(reads_it);
        if cell.result.is_none() {
            return Some(sharers.find(|at| self.cells[*at].and(cell).is_some()));
        }
        // Writing an array that another cell reads would cost a copy.
        match (sharers.next().filter(|_| cell.is_array), sharers.next()) {
            (None, _) => Some(None),
            (Some(at), None) if self.can_share(&self.cells[at], cell) && !self.places.contains(&at) => Some(Some(at)),
            _ => None,
        }
    }
}
