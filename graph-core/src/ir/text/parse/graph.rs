use super::cursor::Defined;
use super::{Parsed, Parser};
use crate::Subject;
use crate::ir::{Carried, FrameMember, Graph, Origin, Region, SlotId, State, StateId, Step, StepOp};
use crate::limits::BLOCK_NESTING;
use crate::types::Type;

const STEPS: &[&str] =
    &["const", "allocate", "reserve", "gather", "publish", "launch", "call", "repeat", "if", "recall", "frame"];

/// A graph so far, with its labels.
struct Steps<'a> {
    graph: Graph,
    slots: Defined<'a, SlotId>,
    states: Defined<'a, StateId>,
}

impl<'a> Parser<'a> {
    pub(super) fn graph(&mut self) -> Parsed<()> {
        let graph = Graph { name: self.label('@')?.1.unwrap_or_default(), ..Graph::default() };
        let mut steps = Steps { graph, slots: Defined::new(), states: Defined::new() };
        steps.graph.inputs = self.list(|this| this.new_slot(&mut steps))?;
        self.expect("{")?;
        let mut labels = Vec::new();
        while self.eat("state") {
            let (label, name) = self.label('&')?;
            let state = State { name: name.unwrap_or_default(), ty: self.expect(":")?.wire()?, next: SlotId::new(0) };
            labels.push((label, self.define(&mut steps.states, label, steps.graph.states.push(state))?));
        }
        steps.graph.body = self.region(&mut steps)?;
        for (label, state) in labels {
            steps.graph.states[state].next = self.expect("next")?.expect(label.text)?.expect("=")?.slot(&steps)?;
        }
        self.expect("}")?.program.graphs.push(steps.graph);
        Ok(())
    }

    fn new_slot(&mut self, steps: &mut Steps<'a>) -> Parsed<SlotId> {
        let (label, name) = self.label('%')?;
        let slot = steps.graph.slot(&name.unwrap_or_default(), self.expect(":")?.wire()?);
        self.define(&mut steps.slots, label, slot)
    }

    fn slot(&mut self, steps: &Steps<'a>) -> Parsed<SlotId> {
        self.refer("slot", '%', &steps.slots)
    }

    fn slots(&mut self, steps: &Steps<'a>) -> Parsed<Vec<SlotId>> {
        self.list(|this| this.slot(steps))
    }

    fn region(&mut self, steps: &mut Steps<'a>) -> Parsed<Region> {
        self.nested(BLOCK_NESTING, |this| {
            let mut all = Vec::new();
            while !this.eat("yield") {
                this.step(steps, &mut all)?;
                match all.last_mut().map(|step| &mut step.op) {
                    Some(StepOp::Repeat { body, until, .. }) => {
                        *body = this.expect("{")?.region(steps)?;
                        *until = this.after("until", |this| this.slot(steps))?;
                    }
                    Some(StepOp::Branch { then, otherwise, .. }) => {
                        *then = this.expect("{")?.region(steps)?;
                        *otherwise = this.expect("}")?.expect("else")?.expect("{")?.region(steps)?;
                    }
                    _ => continue,
                }
                this.expect("}")?;
            }
            Ok(Region { steps: all, results: this.slots(steps)? })
        })
    }

    /// Adds a step without the regions inside it. Inlined, it would be on the stack for each of those.
    #[inline(never)]
    fn step(&mut self, steps: &mut Steps<'a>, all: &mut Vec<Step>) -> Parsed<()> {
        let (first, mut results) = (self.peek(), Vec::new());
        while self.sees('%') {
            results.push(self.new_slot(steps)?);
            if !self.eat(",") {
                self.expect("=")?;
            }
        }
        let op = self.step_op(steps, &results)?;
        let origins = std::iter::from_fn(|| self.after("by", |this| this.list(Self::subject).map(Origin)).transpose());
        all.push(Step { results, op, origins: origins.collect::<Parsed<_>>()?, span: self.span(first)? });
        Ok(())
    }

    fn step_op(&mut self, steps: &mut Steps<'a>, results: &[SlotId]) -> Parsed<StepOp> {
        Ok(match self.choice("a step or `yield`", STEPS, |word| word)? {
            "const" => {
                let ty = results.first().and_then(|result| steps.graph.slots[*result].ty.as_plain().cloned());
                let refused = || self.error(self.previous().range(), "a constant needs a result that is plain data");
                let ty = ty.ok_or_else(refused)?;
                StepOp::Constant(self.literal(ty)?)
            }
            "allocate" => StepOp::Allocate { shape: self.slots(steps)?, zeroed: true },
            "reserve" => StepOp::Allocate { shape: self.slots(steps)?, zeroed: false },
            "gather" => StepOp::Gather { items: self.slots(steps)? },
            "publish" => StepOp::Publish { resource: self.slot(steps)? },
            "launch" => {
                let (label, _) = self.label('@')?;
                StepOp::Launch { task: self.find("task", &self.tasks, label)?, arguments: self.slots(steps)? }
            }
            "call" => StepOp::Call { graph: self.graph_label()?, arguments: self.slots(steps)? },
            "repeat" => self.repeat(steps)?,
            "if" => {
                StepOp::Branch { condition: self.slot(steps)?, then: Region::default(), otherwise: Region::default() }
            }
            "recall" => {
                StepOp::Recall { state: self.refer("state", '&', &steps.states)?, init: self.expect(",")?.slot(steps)? }
            }
            _ => StepOp::Frame(self.choice("a member of the frame", &FrameMember::ALL, FrameMember::name)?),
        })
    }

    fn repeat(&mut self, steps: &mut Steps<'a>) -> Parsed<StepOp> {
        let (label, name) = self.label('%')?;
        let index = self.define(&mut steps.slots, label, steps.graph.slot(&name.unwrap_or_default(), Type::I32))?;
        let count = self.expect("to")?.slot(steps)?;
        let carried =
            |this: &mut Self| Ok(Carried { slot: this.new_slot(steps)?, init: this.expect("=")?.slot(steps)? });
        let carried = self.expect("with")?.list(carried)?;
        Ok(StepOp::Repeat { count, index, carried, body: Region::default(), until: None })
    }

    fn subject(&mut self) -> Parsed<Subject> {
        let name = |this: &mut Self| (!this.eat("_")).then(|| this.text()).transpose();
        Ok(Subject { graph: name(self)?, node: name(self.expect(":")?)?, port: self.after(":", Self::text)? })
    }
}
