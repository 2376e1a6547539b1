use std::collections::HashSet;

use petgraph::graph::{DiGraph, NodeIndex};

use super::types::{Types, is_array_or_texture};
use super::{Check, Flaw, Scope, missing, require, same_count, same_type};
use crate::ir::{Carried, Graph, GraphId, Program, Region, Slot, SlotId, Span, StateId, Step, StepOp, TaskId};
use crate::types::{Member, Type, WireType};

pub(super) fn check_all(program: &Program, types: &mut Types) -> Check {
    let named = |graph: &Graph, flaw: Flaw| flaw.within(&graph.name, Span::default());
    for graph in program.graphs.items() {
        declarations(graph, types).map_err(|flaw| named(graph, flaw))?;
    }
    // Each edge says whether the call is inside a repeat or branch.
    let mut calls = DiGraph::<(), bool>::new();
    program.graphs.ids().for_each(|_| _ = calls.add_node(()));
    for (id, graph) in program.graphs.iter() {
        let (slots, recalled) = (Scope::new(graph.slots.len()), HashSet::new());
        let mut steps = Steps { program, graph, types, slots, recalled, calls: Vec::new() };
        steps.check().map_err(|flaw| named(graph, flaw))?;
        for (callee, nested) in steps.calls {
            calls.add_edge(NodeIndex::new(id.index()), NodeIndex::new(callee.index()), nested);
        }
    }
    check_calls(program, &calls)?;
    check_interface(program, types)
}

fn declarations(graph: &Graph, types: &mut Types) -> Check {
    graph.slots.items().iter().try_for_each(|slot| types.wire(&slot.ty))?;
    graph.inputs.iter().chain(&graph.body.results).try_for_each(|id| declared(graph, *id).map(drop))?;
    let mut names = HashSet::new();
    for state in graph.states.items() {
        types.wire(&state.ty)?;
        require!(names.insert(&state.name), "two states are called `{}`", state.name);
        require!(!state.ty.holds_handles(), "the state `{}` holds a handle, which lasts only a frame", state.name);
    }
    Ok(())
}

fn declared(graph: &Graph, slot: SlotId) -> Check<&Slot> {
    graph.slots.get(slot).ok_or_else(|| missing("slot"))
}

fn check_calls(program: &Program, calls: &DiGraph<(), bool>) -> Check {
    use petgraph::visit::EdgeRef;
    let graph = |node: NodeIndex| &program.graphs.items()[node.index()];
    let order = petgraph::algo::toposort(calls, None)
        .map_err(|cycle| Flaw::new(format!("the graph `{}` calls itself", graph(cycle.node_id()).name)))?;
    let mut stateful = vec![false; order.len()];
    for caller in order.into_iter().rev() {
        stateful[caller.index()] = !graph(caller).states.is_empty();
        for call in calls.edges(caller) {
            let (has_state, callee) = (stateful[call.target().index()], &graph(call.target()).name);
            require!(!(has_state && *call.weight()), "`{callee}` has state, but is called in a repeat or branch");
            stateful[caller.index()] |= has_state;
        }
    }
    Ok(())
}

fn check_interface(program: &Program, types: &mut Types) -> Check {
    let inputs = program.inputs.iter().map(|input| (&input.name, &input.ty));
    let inputs = leaves("inputs", inputs, types)?;
    let outputs = leaves("outputs", program.outputs.iter().map(|output| (&output.name, &output.ty)), types)?;
    for input in &program.inputs {
        if let (Some(default), WireType::Plain(ty)) = (&input.default, &input.ty) {
            types.plain(default.ty())?;
            require!(
                default.ty() == ty,
                "the default of `{}` should be a `{ty}`, not a `{}`",
                input.name,
                default.ty()
            );
        }
    }
    let Some(main) = program.main else {
        return Ok(());
    };
    let main = program.graphs.get(main).ok_or_else(|| missing("main graph"))?;
    for (what, leaves, slots) in [("inputs", inputs, &main.inputs), ("results", outputs, &main.body.results)] {
        same_count(&format!("{what} of `{}`", main.name), leaves.len(), slots.len())?;
        leaves.iter().zip(slots).try_for_each(|(leaf, slot)| same_type(&leaf.name, &main.slots[*slot].ty, &leaf.ty))?;
    }
    Ok(())
}

fn leaves<'a>(
    what: &str,
    values: impl Iterator<Item = (&'a String, &'a WireType)>,
    types: &mut Types,
) -> Check<Vec<Member>> {
    let (mut names, mut all) = (HashSet::new(), Vec::new());
    for (name, ty) in values {
        require!(names.insert(name), "two {what} are called `{name}`");
        all.extend(ty.leaves(name));
    }
    all.iter().try_for_each(|leaf| types.wire(&leaf.ty))?;
    Ok(all)
}

struct Steps<'a> {
    program: &'a Program,
    graph: &'a Graph,
    types: &'a mut Types,
    slots: Scope,
    recalled: HashSet<StateId>,
    calls: Vec<(GraphId, bool)>,
}

impl<'a> Steps<'a> {
    fn check(&mut self) -> Check {
        self.graph.inputs.iter().try_for_each(|input| self.define(*input).map(drop))?;
        self.region(&self.graph.body)?;
        for (id, state) in self.graph.states.iter() {
            require!(self.recalled.contains(&id), "no step recalls the state `{}`", state.name);
            self.expect(state.next, &state.ty)?;
        }
        Ok(())
    }

    fn define(&mut self, id: SlotId) -> Check<&'a Slot> {
        let slot = declared(self.graph, id)?;
        self.slots.define(id.index(), &slot.name).map(|()| slot)
    }

    fn slot(&self, id: SlotId) -> Check<&'a Slot> {
        let slot = declared(self.graph, id)?;
        self.slots.see(id.index(), &slot.name).map(|()| slot)
    }

    fn expect(&self, id: SlotId, ty: &WireType) -> Check {
        self.slot(id).and_then(|slot| same_type(&slot.name, ty, &slot.ty))
    }

    fn expect_all(&self, what: &str, slots: &[SlotId], types: &[WireType]) -> Check {
        same_count(what, types.len(), slots.len())?;
        slots.iter().zip(types).try_for_each(|(slot, ty)| self.expect(*slot, ty))
    }

    fn is_nested(&self) -> bool {
        !self.slots.blocks.is_empty()
    }

    /// The types that it yields.
    fn region(&mut self, region: &Region) -> Check<Vec<WireType>> {
        region.steps.iter().try_for_each(|step| self.step(step).map_err(|flaw| flaw.at(step.span)))?;
        region.results.iter().map(|result| Ok(self.slot(*result)?.ty.clone())).collect()
    }

    fn step(&mut self, step: &Step) -> Check {
        let yielded = match &step.op {
            StepOp::Launch { task, arguments } => self.launch(*task, arguments)?,
            StepOp::Call { graph, arguments } => self.call(*graph, arguments)?,
            StepOp::Repeat { count, index, carried, body, until } => {
                self.expect(*count, &Type::I32.into())?;
                self.repeat(*index, carried, body, *until)?
            }
            StepOp::Branch { condition, then, otherwise } => self.branch(*condition, then, otherwise)?,
            single => {
                same_count("results", 1, step.results.len())?;
                vec![self.single(single, &declared(self.graph, step.results[0])?.ty)?]
            }
        };
        step.results.iter().try_for_each(|result| self.define(*result).map(drop))?;
        self.expect_all("results", &step.results, &yielded)
    }

    fn single(&mut self, op: &StepOp, declared: &WireType) -> Check<WireType> {
        match op {
            StepOp::Constant(plain) => return self.types.plain(plain.ty()).map(|()| plain.ty().clone().into()),
            StepOp::Frame(member) => return Ok(member.ty().into()),
            StepOp::Recall { state, init } => return self.recall(*state, *init),
            StepOp::Publish { resource } => {
                let Slot { name, ty } = self.slot(*resource)?;
                require!(is_array_or_texture(ty), "`{name}` is a `{ty}`, to which there can be no handle");
                return Ok(Type::Handle(ty.clone().into()).into());
            }
            StepOp::Allocate { shape, .. } => {
                require!(is_array_or_texture(declared), "a `{declared}` cannot be allocated");
                self.expect_all("axes", shape, &vec![Type::I32.into(); declared.axes().into()])?;
            }
            StepOp::Gather { items } => {
                require!(declared.is_heap(), "gathering makes a heap, not a `{declared}`");
                items.iter().try_for_each(|item| gathered(declared, self.slot(*item)?))?;
            }
            _ => {}
        }
        Ok(declared.clone())
    }

    fn recall(&mut self, id: StateId, init: SlotId) -> Check<WireType> {
        let state = self.graph.states.get(id).ok_or_else(|| missing("state"))?;
        require!(!self.is_nested(), "the state `{}` is recalled in a repeat or branch", state.name);
        require!(self.recalled.insert(id), "the state `{}` is recalled twice", state.name);
        self.expect(init, &state.ty).map(|()| state.ty.clone())
    }

    fn launch(&self, task: TaskId, arguments: &[SlotId]) -> Check<Vec<WireType>> {
        let function = &self.program.tasks.get(task).ok_or_else(|| missing("task"))?.function;
        let parameters = || function.resource_parameters().map(|id| &function.resources[id]);
        let types: Vec<_> = parameters().map(|resource| resource.ty.clone()).collect();
        self.expect_all(&format!("arguments to `{}`", function.name), arguments, &types)?;
        Ok(parameters().filter(|resource| resource.writable).map(|resource| resource.ty.clone()).collect())
    }

    fn call(&mut self, id: GraphId, arguments: &[SlotId]) -> Check<Vec<WireType>> {
        let callee = self.program.graphs.get(id).ok_or_else(|| missing("graph"))?;
        let types = |slots: &[SlotId]| slots.iter().map(|slot| callee.slots[*slot].ty.clone()).collect::<Vec<_>>();
        self.expect_all(&format!("arguments to `{}`", callee.name), arguments, &types(&callee.inputs))?;
        self.calls.push((id, self.is_nested()));
        Ok(types(&callee.body.results))
    }

    fn repeat(
        &mut self,
        index: SlotId,
        carried: &[Carried],
        body: &Region,
        until: Option<SlotId>,
    ) -> Check<Vec<WireType>> {
        let types = carried.iter().map(|one| Ok(self.slot(one.init)?.ty.clone())).collect::<Check<Vec<_>>>()?;
        self.slots.open()?;
        let slots = carried.iter().map(|one| one.slot);
        for (slot, ty) in slots.zip(&types).chain([(index, &Type::I32.into())]) {
            self.define(slot)?;
            self.expect(slot, ty)?;
        }
        self.region(body)?;
        self.expect_all("results of the body", &body.results, &types)?;
        until.into_iter().try_for_each(|until| self.expect(until, &Type::BOOL.into()))?;
        self.slots.close();
        Ok(types)
    }

    fn branch(&mut self, condition: SlotId, then: &Region, otherwise: &Region) -> Check<Vec<WireType>> {
        self.expect(condition, &Type::BOOL.into())?;
        self.slots.open()?;
        let types = self.region(then)?;
        self.slots.close();
        self.slots.open()?;
        self.region(otherwise)?;
        self.expect_all("results of the second branch", &otherwise.results, &types)?;
        self.slots.close();
        Ok(types)
    }
}

fn gathered(heap: &WireType, Slot { name, ty }: &Slot) -> Check {
    let item = if let WireType::Heap(item) = ty { item } else { ty };
    let fits = match heap {
        WireType::Heap(wanted) => **wanted == *item,
        _ => is_array_or_texture(item) || *item == WireType::MixedHeap,
    };
    require!(fits, "`{name}` is a `{ty}`, which cannot go in a `{heap}`");
    Ok(())
}
