//! Which shapes, ranges and plain values of a graph are sure to be equal.

use std::collections::HashMap;

use super::{Port, ports, walk_steps};
use crate::ir::{Bound, Graph, Program, SlotId, Step, StepOp, Task};
use crate::plan::symbolic::{Outcome, Summary, Terms, ZERO};
use crate::plan::{Term, TermId};
use crate::types::Scalar;

/// Numbers each scalar and extent with a term over the slots of which nothing more is known.
#[derive(Default)]
pub(crate) struct Sizes {
    pub terms: Terms,
    /// By slot and byte.
    scalars: HashMap<(SlotId, u32), TermId>,
    extents: HashMap<(SlotId, u8), TermId>,
}

impl Sizes {
    pub fn new(program: &Program, graph: &Graph, summaries: &[Summary]) -> Self {
        let mut sizes = Self::default();
        walk_steps(&graph.body, &mut |step| sizes.learn(program, graph, summaries, step));
        sizes
    }

    fn learn(&mut self, program: &Program, graph: &Graph, summaries: &[Summary], step: &Step) {
        match &step.op {
            StepOp::Constant(plain) => {
                if let Some(number) = plain.as_i32() {
                    self.scalars.insert((step.results[0], 0), self.terms.i32(number));
                }
            }
            StepOp::Allocate { shape } => {
                for (axis, extent) in (0..).zip(shape) {
                    let extent = self.number(*extent);
                    self.extents.insert((step.results[0], axis), extent);
                }
            }
            StepOp::Launch { task, arguments } => {
                let summary = &summaries[task.index()];
                for (port, outcome) in
                    ports(&program.tasks[*task].function, arguments, &step.results).iter().zip(&summary.outcomes)
                {
                    let Some(result) = port.result else { continue };
                    for axis in 0..graph.slots[result].ty.axes() {
                        let extent = self.extent(port.argument, axis);
                        self.extents.insert((result, axis), extent);
                    }
                    self.learn_content(summary, outcome, arguments, port.argument, result);
                }
            }
            _ => {}
        }
    }

    fn learn_content(
        &mut self,
        summary: &Summary,
        outcome: &Outcome,
        arguments: &[SlotId],
        argument: SlotId,
        result: SlotId,
    ) {
        match outcome {
            Outcome::Formula(pieces) => {
                let mut ours = HashMap::new();
                for id in summary.terms.slice(pieces.iter().map(|piece| piece.term)) {
                    let term = match summary.terms[id].map_operands(|operand| ours[&operand]) {
                        Term::Read { slot, offset, scalar } => self.scalar(arguments[slot], offset, scalar),
                        Term::Extent(slot, axis) => self.extent(arguments[slot], axis),
                        other => self.terms.add(other),
                    };
                    ours.insert(id, term);
                }
                self.scalars.extend(pieces.iter().map(|piece| ((result, piece.offset), ours[&piece.term])));
            }
            Outcome::Unchanged => {
                let known = self.scalars.get(&(argument, 0)).copied();
                self.scalars.extend(known.map(|term| ((result, 0), term)));
            }
            Outcome::Unknown => {}
        }
    }

    pub fn scalar(&mut self, slot: SlotId, offset: u32, scalar: Scalar) -> TermId {
        *self
            .scalars
            .entry((slot, offset))
            .or_insert_with(|| self.terms.add(Term::Read { slot: slot.index(), offset, scalar }))
    }

    /// The content of a plain `i32`.
    pub fn number(&mut self, slot: SlotId) -> TermId {
        self.scalar(slot, 0, Scalar::I32)
    }

    pub fn extent(&mut self, slot: SlotId, axis: u8) -> TermId {
        *self.extents.entry((slot, axis)).or_insert_with(|| self.terms.add(Term::Extent(slot.index(), axis)))
    }

    /// The start and end of each range of a launch.
    pub fn ranges(&mut self, task: &Task, ports: &[Port]) -> Vec<[TermId; 2]> {
        let argument =
            |resource| ports.iter().find(|port| port.resource == resource).expect("a verified bound").argument;
        let mut term = |bound| match bound {
            Bound::Constant(number) => self.terms.i32(number),
            Bound::Extent { resource, axis } => self.extent(argument(resource), axis),
            Bound::Content(resource) => self.number(argument(resource)),
        };
        task.kind.ranges().iter().map(|range| [range.start, range.end].map(&mut term)).collect()
    }

    /// Whether these ranges are exactly the indices of an array or texture.
    pub fn spans(&mut self, ranges: &[[TermId; 2]], graph: &Graph, slot: SlotId) -> bool {
        let ty = &graph.slots[slot].ty;
        let fits = !ty.is_heap() && !ranges.is_empty() && usize::from(ty.axes()) == ranges.len();
        fits && (0..).zip(ranges).all(|(axis, range)| *range == [ZERO, self.extent(slot, axis)])
    }
}
