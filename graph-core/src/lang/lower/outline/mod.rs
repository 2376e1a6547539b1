//! Makes a graph of tasks from a kernel's segments.

mod crossing;
mod renumber;

use std::collections::HashMap;

use super::Lowerer;
use crate::ir::{Block, Function, Graph, GraphId, ResourceId, SlotId, Span, Step, StepOp, TaskKind, ValueId};
use crate::lang::Compiler;
use crate::lang::error::Result;
use crate::types::WireType;
use crate::value::Plain;

/// A stretch of a kernel. It may use the values and locals of the serial segments before it.
pub(super) enum Segment {
    Serial(Block),
    Allocate {
        resource: ResourceId,
        shape: Vec<ValueId>,
        zeroed: bool,
        span: Span,
    },
    Loop {
        counters: Vec<ValueId>,
        bounds: Vec<[ValueId; 2]>,
        workgroup: Option<(u32, Vec<ResourceId>)>,
        body: Block,
        span: Span,
    },
}

/// A segment that has nothing in common with the others but resources.
enum Closed {
    Allocate { resource: ResourceId, shape: Vec<Operand>, zeroed: bool, span: Span },
    Task(Draft),
}

/// A task whose handles are still those of the whole kernel.
struct Draft {
    kind: TaskKind,
    counters: Vec<ValueId>,
    body: Block,
    span: Span,
}

enum Operand {
    Constant(Plain),
    /// The plain resource that holds it.
    Content(ResourceId),
}

#[derive(Default)]
pub(super) struct Ports {
    pub inputs: Vec<ResourceId>,
    pub defaults: Vec<(ResourceId, Plain)>,
    pub results: Vec<ResourceId>,
}

pub(super) fn outline(mut lowerer: Lowerer, ports: &Ports) -> Result<GraphId> {
    lowerer.end_serial();
    let segments = crossing::close(&mut lowerer);
    let kernel = &lowerer.ir.function;
    let graph = Graph { name: kernel.name.clone(), ..Graph::default() };
    let mut steps = Steps { compiler: lowerer.compiler, kernel, graph, slots: HashMap::new() };
    steps.graph.inputs = ports.inputs.iter().map(|input| steps.renew(*input)).collect();
    for (resource, value) in &ports.defaults {
        steps.set(*resource, StepOp::Constant(value.clone()), kernel.span);
    }
    // Going on after an error finds those of the other tasks too.
    let mut outcome = Ok(());
    for segment in segments {
        outcome = outcome.and(steps.add(segment, &ports.results).map_err(|error| steps.compiler.report(error)));
    }
    outcome?;
    steps.graph.body.results = ports.results.iter().map(|result| steps.slot(*result)).collect();
    Ok(steps.compiler.program.graphs.push(steps.graph))
}

struct Steps<'a> {
    compiler: &'a mut Compiler,
    kernel: &'a Function,
    graph: Graph,
    /// What each resource is by now.
    slots: HashMap<ResourceId, SlotId>,
}

impl Steps<'_> {
    fn renew(&mut self, resource: ResourceId) -> SlotId {
        let declared = &self.kernel.resources[resource];
        let slot = self.graph.slot(&declared.name, declared.ty.clone());
        self.slots.insert(resource, slot);
        slot
    }

    fn push(&mut self, results: Vec<SlotId>, op: StepOp, span: Span) {
        self.graph.body.steps.push(Step { results, op, origins: Vec::new(), span });
    }

    fn set(&mut self, resource: ResourceId, op: StepOp, span: Span) -> SlotId {
        let slot = self.renew(resource);
        self.push(vec![slot], op, span);
        slot
    }

    fn constant(&mut self, value: Plain) -> SlotId {
        let slot = self.graph.slot("extent", value.ty().clone());
        self.push(vec![slot], StepOp::Constant(value), self.kernel.span);
        slot
    }

    /// What nothing has set is zero or empty.
    fn slot(&mut self, resource: ResourceId) -> SlotId {
        let op = match (self.slots.get(&resource), &self.kernel.resources[resource].ty) {
            (Some(slot), _) => return *slot,
            (_, WireType::Plain(ty)) => StepOp::Constant(Plain::zero(ty.clone())),
            (_, ty) if ty.is_heap() => StepOp::Gather { items: Vec::new() },
            (_, ty) => StepOp::Allocate { shape: vec![self.constant(0.into()); ty.axes().into()], zeroed: true },
        };
        self.set(resource, op, self.kernel.span)
    }

    fn add(&mut self, segment: Closed, results: &[ResourceId]) -> Result<()> {
        match segment {
            Closed::Allocate { resource, shape, zeroed, span } => {
                let slot = |extent| match extent {
                    Operand::Constant(value) => self.constant(value),
                    Operand::Content(resource) => self.slot(resource),
                };
                let shape = shape.into_iter().map(slot).collect();
                self.set(resource, StepOp::Allocate { shape, zeroed }, span);
                Ok(())
            }
            Closed::Task(draft) => self.launch(draft, results),
        }
    }

    fn launch(&mut self, draft: Draft, results: &[ResourceId]) -> Result<()> {
        let summary = self.compiler.complete(&draft.body)?;
        // A step runs only if a result needs it, so one that prints or asserts is made to yield them all.
        let exists = |result: &&ResourceId| {
            self.slots.contains_key(result) || self.kernel.resources[**result].ty.as_plain().is_some()
        };
        let pinned: Vec<_> = results.iter().filter(|result| summary.has_effect && exists(result)).copied().collect();
        let span = draft.span;
        let (task, resources) = renumber::task(&self.compiler.program.functions, self.kernel, draft, &pinned);
        self.compiler.check_task(&task, &summary)?;
        let arguments = resources.iter().map(|resource| self.slot(*resource)).collect();
        let written = task
            .function
            .resource_parameters()
            .zip(resources)
            .filter(|(own, _)| task.function.resources[*own].writable);
        let results = written.map(|(_, resource)| self.renew(resource)).collect();
        let task = self.compiler.program.tasks.push(task);
        self.push(results, StepOp::Launch { task, arguments }, span);
        Ok(())
    }
}
