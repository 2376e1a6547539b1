//! Moves the steps that are the same in every pass of a loop before it.
//!
//! They may fault, so unless the loop surely runs, they and the loop go into a branch on its count.

use std::collections::HashSet;

use super::rewrite::main_graph;
use crate::analysis::{Effects, ports, walk_regions_mut};
use crate::ir::{
    Arena, Builtin, Function, Instruction, Op, Parameter, Place, Program, Region, Resource, Slot, SlotId, Span, Step,
    StepOp, Task, TaskKind, Value,
};
use crate::types::Type;

pub(super) fn run(program: &mut Program) {
    let graph = main_graph(&mut program.graphs);
    let mut positive = HashSet::new();
    crate::analysis::walk_steps(&graph.body, &mut |step| {
        if matches!(&step.op, StepOp::Constant(count) if count.as_i32() > Some(0)) {
            positive.insert(step.results[0]);
        }
    });
    let effects = Effects::new(&program.functions);
    let mut hoister = Hoister { tasks: &mut program.tasks, slots: &mut graph.slots, effects, positive };
    walk_regions_mut(&mut graph.body, &mut |region| {
        region.steps = std::mem::take(&mut region.steps).into_iter().flat_map(|step| hoister.hoist(step)).collect();
    });
}

struct Hoister<'a> {
    tasks: &'a mut Arena<Task>,
    slots: &'a mut Arena<Slot>,
    effects: Effects,
    /// Constants above zero.
    positive: HashSet<SlotId>,
}

impl Hoister<'_> {
    /// The steps that replace this one.
    fn hoist(&mut self, mut step: Step) -> Vec<Step> {
        let StepOp::Repeat { count, index, carried, body, .. } = &mut step.op else {
            return vec![step];
        };
        let varying = carried.iter().map(|one| one.slot).chain([*index]).collect();
        let mut moves = self.movable(body, varying).into_iter();
        let (mut moved, staying): (Vec<_>, _) = body.steps.drain(..).partition(|_| moves.next() == Some(true));
        body.steps = staying;
        let harmless = |step: &Step| matches!(step.op, StepOp::Constant(_) | StepOp::Frame(_));
        if self.positive.contains(count) || moved.iter().all(harmless) {
            moved.push(step);
            return moved;
        }
        let (count, inits) = (*count, carried.iter().map(|one| one.init).collect());
        self.guard(count, moved, step, inits)
    }

    fn movable(&self, body: &Region, mut varying: HashSet<SlotId>) -> Vec<bool> {
        let mut moves = Vec::new();
        for step in &body.steps {
            let invariant = !self.prints(step) && !step.reads().iter().any(|slot| varying.contains(slot));
            if !invariant {
                varying.extend(&step.results);
            }
            moves.push(invariant);
        }
        // An array that each pass writes would have to be copied, which is no cheaper than making it.
        let (mut written, mut read_by_moved) = (HashSet::<SlotId>::from_iter(body.results.clone()), HashSet::new());
        for (step, moves) in body.steps.iter().zip(&mut moves).rev() {
            let is_spent = |slot: &SlotId| written.contains(slot) && self.slots[*slot].ty.as_plain().is_none();
            *moves &=
                step.results.iter().any(|slot| read_by_moved.contains(slot)) || !step.results.iter().any(is_spent);
            match &step.op {
                _ if *moves => read_by_moved.extend(step.reads()),
                StepOp::Launch { task, arguments } => {
                    let ports = ports(&self.tasks[*task].function, arguments, &step.results);
                    written.extend(ports.iter().filter(|port| port.result.is_some()).map(|port| port.argument));
                }
                StepOp::Repeat { carried, .. } => written.extend(carried.iter().map(|one| one.init)),
                _ => {}
            }
        }
        moves
    }

    fn prints(&self, step: &Step) -> bool {
        match &step.op {
            StepOp::Launch { task, .. } => self.effects.of(&self.tasks[*task].function.body).prints,
            other => other.regions().flat_map(|region| &region.steps).any(|inner| self.prints(inner)),
        }
    }

    fn guard(&mut self, count: SlotId, mut steps: Vec<Step>, repeat: Step, inits: Vec<SlotId>) -> Vec<Step> {
        let beside = |results, op| Step { results, op, origins: repeat.origins.clone(), span: repeat.span };
        let [unset, runs] = ["runs"; 2].map(|name| self.slots.push(Slot { name: name.into(), ty: Type::BOOL.into() }));
        let results: Vec<_> = repeat.results.iter().map(|slot| self.slots.push(self.slots[*slot].clone())).collect();
        steps.push(beside(results.clone(), repeat.op.clone()));
        let (then, otherwise) = (Region { steps, results }, Region { steps: Vec::new(), results: inits });
        let test = StepOp::Launch { task: self.tasks.push(is_positive()), arguments: vec![count, unset] };
        vec![
            beside(vec![unset], StepOp::Constant(false.into())),
            beside(vec![runs], test),
            beside(repeat.results.clone(), StepOp::Branch { condition: runs, then, otherwise }),
        ]
    }
}

fn is_positive() -> Task {
    let mut function = Function::new("is_positive", Span::default());
    let [count, answer] = [("count", Type::I32, false), ("answer", Type::BOOL, true)]
        .map(|(name, ty, writable)| function.resources.push(Resource { name: name.into(), ty: ty.into(), writable }));
    function.parameters = vec![Parameter::Resource(count), Parameter::Resource(answer)];
    let [number, zero, above] =
        [Type::I32, Type::I32, Type::BOOL].map(|ty| function.values.push(Value { name: None, ty }));
    let ops = [
        (Some(number), Op::Load { place: Place::element(count, Vec::new()) }),
        (Some(zero), Op::Constant(0.into())),
        (Some(above), Op::Builtin { builtin: Builtin::Gt, operands: vec![number, zero] }),
        (None, Op::Store { place: Place::element(answer, Vec::new()), value: above }),
    ];
    function.body = ops.into_iter().map(|(result, op)| Instruction { result, op, span: Span::default() }).collect();
    Task { kind: TaskKind::Serial, function }
}
