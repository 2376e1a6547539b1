//! Which shapes, ranges and plain values of a graph are sure to be equal.

use std::collections::HashMap;

use super::{Port, ports};
use crate::ir::{Bound, Carried, Graph, Program, Region, SlotId, Step, StepOp, Task};
use crate::plan::symbolic::{Outcome, Summary, Terms, ZERO};
use crate::plan::{Term, TermId};
use crate::types::{Scalar, WireType};

/// Numbers each scalar and extent with a term over the slots of which nothing more is known.
#[derive(Default)]
pub(crate) struct Sizes {
    pub terms: Terms,
    /// By slot and byte.
    scalars: HashMap<(SlotId, u32), TermId>,
    extents: HashMap<(SlotId, u8), TermId>,
}

/// Each wrong supposition costs a look at a loop's body, and so at all the loops inside it.
const SUPPOSITIONS: usize = 2;
const SUPPOSED_LOOPS: usize = 3;

#[derive(Clone, Copy)]
struct Context<'a> {
    program: &'a Program,
    graph: &'a Graph,
    summaries: &'a [Summary],
    /// How many loops are around the step.
    loops: usize,
}

impl Sizes {
    pub fn new(program: &Program, graph: &Graph, summaries: &[Summary]) -> Self {
        let mut sizes = Self::default();
        sizes.learn_region(Context { program, graph, summaries, loops: 0 }, &graph.body);
        sizes
    }

    fn learn_region(&mut self, context: Context, region: &Region) {
        region.steps.iter().for_each(|step| self.learn(context, step));
    }

    /// Supposes that each carried array keeps its shape, until the body shows that it does not.
    fn learn_repeat(&mut self, context: Context, carried: &[Carried], body: &Region, results: &[SlotId]) {
        let axes =
            |position: usize| (0..context.graph.slots[results[position]].ty.axes()).map(move |axis| (position, axis));
        let mut kept: Vec<_> = (0..carried.len()).flat_map(axes).filter(|_| context.loops < SUPPOSED_LOOPS).collect();
        for round in 1.. {
            for (position, axis) in (0..carried.len()).flat_map(axes) {
                self.extents.remove(&(carried[position].slot, axis));
                self.extents.remove(&(results[position], axis));
            }
            for &(position, axis) in &kept {
                let extent = self.extent(carried[position].init, axis);
                self.extents.extend([carried[position].slot, results[position]].map(|slot| ((slot, axis), extent)));
            }
            self.learn_region(Context { loops: context.loops + 1, ..context }, body);
            let supposed = kept.len();
            kept.retain(|&(at, axis)| self.extent(body.results[at], axis) == self.extent(carried[at].init, axis));
            if kept.len() == supposed {
                break;
            }
            if round == SUPPOSITIONS {
                kept.clear();
            }
        }
    }

    fn learn(&mut self, context: Context, step: &Step) {
        let Context { program, graph, summaries, .. } = context;
        match &step.op {
            StepOp::Constant(plain) => {
                if let Some(number) = plain.as_i32() {
                    self.scalars.insert((step.results[0], 0), self.terms.i32(number));
                }
            }
            StepOp::Allocate { shape, .. } => {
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
            StepOp::Repeat { carried, body, .. } => self.learn_repeat(context, carried, body, &step.results),
            other => other.regions().for_each(|region| self.learn_region(context, region)),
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
    pub fn spans(&mut self, ranges: &[[TermId; 2]], ty: &WireType, slot: SlotId) -> bool {
        let fits = !ty.is_heap() && !ranges.is_empty() && usize::from(ty.axes()) == ranges.len();
        fits && (0..).zip(ranges).all(|(axis, range)| *range == [ZERO, self.extent(slot, axis)])
    }
}
