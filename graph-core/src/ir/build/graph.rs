use crate::Subject;
use crate::ir::{
    Carried, FrameMember, Graph, GraphId, Input, Origin, Output, Program, Region, Slot, SlotId, Span, State, StateId,
    Step, StepOp, TaskId,
};
use crate::types::{Type, WireType};
use crate::value::Plain;

/// Builds a [`Graph`] of a program, one step after another. [`StepOp`] says what each does.
#[derive(Debug)]
pub struct GraphBuilder<'p> {
    program: &'p mut Program,
    graph: Graph,
    origins: Vec<Origin>,
    span: Span,
}

impl<'p> GraphBuilder<'p> {
    /// The program holds the tasks and graphs that this one is to run.
    pub fn new(program: &'p mut Program, name: &str) -> Self {
        let graph = Graph { name: name.to_owned(), ..Graph::default() };
        Self { program, graph, origins: Vec::new(), span: Span::default() }
    }

    /// Adds it to the program, for other graphs to call.
    pub fn finish(mut self, results: &[SlotId]) -> GraphId {
        self.graph.body.results = results.to_vec();
        self.program.graphs.push(self.graph)
    }

    /// Makes it the graph that a frame runs. Its inputs become the program's, under their names.
    pub fn finish_main(mut self, outputs: &[(&str, SlotId)]) {
        let input = |Slot { name, ty }| Input { name, ty, default: None, file: None, range: None };
        self.program.inputs = self.graph.inputs.iter().map(|slot| input(self.graph.slots[*slot].clone())).collect();
        self.program.outputs =
            outputs.iter().map(|(name, slot)| Output { name: (*name).to_owned(), ty: self.slot(*slot).ty }).collect();
        self.graph.body.results = outputs.iter().map(|(_, slot)| *slot).collect();
        self.program.main = Some(self.program.graphs.push(self.graph));
    }

    /// Makes the steps that follow work for a node of this name, which faults and timings then give.
    pub fn node(&mut self, name: &str) -> &mut Self {
        self.origins = vec![Origin(vec![Subject::graph(&self.graph.name).node(name)])];
        self
    }

    /// Gives the steps that follow this span.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.span = span;
        self
    }

    pub fn input(&mut self, name: &str, ty: impl Into<WireType>) -> SlotId {
        let slot = self.graph.slot(name, ty);
        self.graph.inputs.push(slot);
        slot
    }

    pub fn constant(&mut self, name: &str, constant: impl Into<Plain>) -> SlotId {
        let constant = constant.into();
        self.single(name, constant.ty().clone().into(), StepOp::Constant(constant))
    }

    pub fn allocate(&mut self, name: &str, ty: WireType, shape: &[SlotId]) -> SlotId {
        self.single(name, ty, StepOp::Allocate { shape: shape.to_vec(), zeroed: true })
    }

    pub fn gather(&mut self, name: &str, heap: WireType, items: &[SlotId]) -> SlotId {
        self.single(name, heap, StepOp::Gather { items: items.to_vec() })
    }

    pub fn publish(&mut self, name: &str, resource: SlotId) -> SlotId {
        self.single(name, Type::Handle(self.slot(resource).ty.into()).into(), StepOp::Publish { resource })
    }

    pub fn frame(&mut self, member: FrameMember) -> SlotId {
        self.single(member.name(), member.ty().into(), StepOp::Frame(member))
    }

    /// Yields a slot for each writable parameter of the task.
    pub fn launch(&mut self, task: TaskId, arguments: &[SlotId]) -> Vec<SlotId> {
        let functions = self.program.tasks.get(task).map(|task| &task.function).into_iter();
        let parameters = functions.flat_map(|one| one.resource_parameters().filter_map(|id| one.resources.get(id)));
        let written =
            parameters.filter(|one| one.writable).map(|one| Slot { name: one.name.clone(), ty: one.ty.clone() });
        self.step(written.collect(), StepOp::Launch { task, arguments: arguments.to_vec() })
    }

    pub fn call(&mut self, graph: GraphId, arguments: &[SlotId]) -> Vec<SlotId> {
        let callee = self.program.graphs.get(graph).into_iter();
        let results = callee.flat_map(|one| one.body.results.iter().filter_map(|slot| one.slots.get(*slot).cloned()));
        self.step(results.collect(), StepOp::Call { graph, arguments: arguments.to_vec() })
    }

    /// `body` is given the pass's index and the carried slots. It returns their next values, and
    /// perhaps a `bool` that stops the loop.
    pub fn repeat(
        &mut self,
        count: SlotId,
        init: &[SlotId],
        body: impl FnOnce(&mut Self, SlotId, &[SlotId]) -> (Vec<SlotId>, Option<SlotId>),
    ) -> Vec<SlotId> {
        let (index, mut until) = (self.graph.slot("index", Type::I32), None);
        let slots: Vec<_> = self.like(init).into_iter().map(|slot| self.graph.slots.push(slot)).collect();
        let body = self.region(|this| {
            let (next, stop) = body(this, index, &slots);
            until = stop;
            next
        });
        let carried = slots.iter().zip(init).map(|(&slot, &init)| Carried { slot, init }).collect();
        self.step(self.like(init), StepOp::Repeat { count, index, carried, body, until })
    }

    pub fn branch(
        &mut self,
        condition: SlotId,
        then: impl FnOnce(&mut Self) -> Vec<SlotId>,
        otherwise: impl FnOnce(&mut Self) -> Vec<SlotId>,
    ) -> Vec<SlotId> {
        let (then, otherwise) = (self.region(then), self.region(otherwise));
        self.step(self.like(&then.results), StepOp::Branch { condition, then, otherwise })
    }

    /// A state and its value in this frame. It stays as it is unless [`advance`](Self::advance) is called.
    pub fn state(&mut self, name: &str, init: SlotId) -> (StateId, SlotId) {
        let (state, ty) = (StateId::new(self.graph.states.len()), self.slot(init).ty);
        let current = self.single(name, ty.clone(), StepOp::Recall { state, init });
        (self.graph.states.push(State { name: name.to_owned(), ty, next: current }), current)
    }

    /// Says what a state holds in the next frame.
    pub fn advance(&mut self, state: StateId, next: SlotId) {
        if let Some(state) = self.graph.states.items_mut().get_mut(state.index()) {
            state.next = next;
        }
    }

    /// A slot that does not exist is the verifier's to refuse.
    fn slot(&self, slot: SlotId) -> Slot {
        self.graph.slots.get(slot).cloned().unwrap_or_else(|| Slot { name: String::new(), ty: Type::unit().into() })
    }

    fn like(&self, slots: &[SlotId]) -> Vec<Slot> {
        slots.iter().map(|slot| self.slot(*slot)).collect()
    }

    fn region(&mut self, build: impl FnOnce(&mut Self) -> Vec<SlotId>) -> Region {
        let outer = (std::mem::take(&mut self.graph.body), self.origins.clone(), self.span);
        let results = build(self);
        let steps = std::mem::take(&mut self.graph.body.steps);
        (self.graph.body, self.origins, self.span) = outer;
        Region { steps, results }
    }

    fn single(&mut self, name: &str, ty: WireType, op: StepOp) -> SlotId {
        self.step(vec![Slot { name: name.to_owned(), ty }], op)[0]
    }

    fn step(&mut self, results: Vec<Slot>, op: StepOp) -> Vec<SlotId> {
        let results: Vec<_> = results.into_iter().map(|slot| self.graph.slots.push(slot)).collect();
        self.graph.body.steps.push(Step {
            results: results.clone(),
            op,
            origins: self.origins.clone(),
            span: self.span,
        });
        results
    }
}
