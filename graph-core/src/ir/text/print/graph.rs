use super::labels::{Labels, quoted};
use super::types::literal;
use super::{Item, Printer, list};
use crate::Subject;
use crate::ir::{Graph, GraphId, Origin, Region, SlotId, StateId, Step, StepOp};

impl Printer<'_> {
    pub(super) fn graph(&mut self, id: GraphId) {
        let (graph, label) = (&self.program.graphs[id], self.item(Item::Graph(id)));
        Steps { printer: self, graph, slots: Labels::new('%'), states: Labels::new('&') }.print(&label);
    }
}

struct Steps<'p, 'a> {
    printer: &'p mut Printer<'a>,
    graph: &'a Graph,
    slots: Labels<SlotId>,
    states: Labels<StateId>,
}

impl Steps<'_, '_> {
    fn print(mut self, label: &str) {
        let inputs = list(&self.graph.inputs, |input| self.declare(*input));
        self.printer.line(format!("\ngraph {label}({inputs}) {{"));
        for (id, state) in self.graph.states.iter() {
            let line = format!("    state {}: {}", self.state(id), self.printer.types.wire(&state.ty));
            self.printer.line(line);
        }
        self.region(&self.graph.body, None);
        for (id, state) in self.graph.states.iter() {
            let line = format!("    next {} = {}", self.state(id), self.slot(state.next));
            self.printer.line(line);
        }
        self.printer.line("}");
    }

    fn slot(&mut self, id: SlotId) -> String {
        self.slots.label(id, self.graph.slots.get(id).map(|slot| &*slot.name).filter(|name| !name.is_empty()))
    }

    fn slots(&mut self, ids: &[SlotId]) -> String {
        list(ids, |id| self.slot(*id))
    }

    fn state(&mut self, id: StateId) -> String {
        self.states.label(id, self.graph.states.get(id).map(|state| &*state.name))
    }

    fn declare(&mut self, id: SlotId) -> String {
        let ty = self.graph.slots.get(id).map(|slot| self.printer.types.wire(&slot.ty));
        format!("{}: {}", self.slot(id), ty.as_deref().unwrap_or("?"))
    }

    fn region(&mut self, region: &Region, until: Option<SlotId>) {
        self.printer.indent += 1;
        region.steps.iter().for_each(|step| self.step(step));
        let mut line = format!("yield({})", self.slots(&region.results));
        line.extend(until.map(|until| format!(" until {}", self.slot(until))));
        self.printer.line(line);
        self.printer.indent -= 1;
    }

    fn step(&mut self, Step { results, op, origins, span }: &Step) {
        let mut line = list(results, |result| self.declare(*result)) + if results.is_empty() { "" } else { " = " };
        line += &self.op(op);
        line.extend(origins.iter().map(|Origin(nodes)| format!("  by({})", list(nodes, subject))));
        line += &self.printer.span(*span);
        match op {
            StepOp::Repeat { body, until, .. } => {
                self.printer.line(line + " {");
                self.region(body, *until);
            }
            StepOp::Branch { then, otherwise, .. } => {
                self.printer.line(line + " {");
                self.region(then, None);
                self.printer.line("} else {");
                self.region(otherwise, None);
            }
            _ => return self.printer.line(line),
        }
        self.printer.line("}");
    }

    fn op(&mut self, op: &StepOp) -> String {
        match op {
            StepOp::Constant(plain) => format!("const {}", literal(plain)),
            StepOp::Allocate { shape, zeroed: true } => format!("allocate({})", self.slots(shape)),
            StepOp::Allocate { shape, zeroed: false } => format!("reserve({})", self.slots(shape)),
            StepOp::Gather { items } => format!("gather({})", self.slots(items)),
            StepOp::Publish { resource } => format!("publish {}", self.slot(*resource)),
            StepOp::Launch { task, arguments } => {
                format!("launch {}({})", self.printer.item(Item::Task(*task)), self.slots(arguments))
            }
            StepOp::Call { graph, arguments } => {
                format!("call {}({})", self.printer.item(Item::Graph(*graph)), self.slots(arguments))
            }
            StepOp::Repeat { count, index, carried, .. } => {
                let (count, index) = (self.slot(*count), self.slot(*index));
                let carried = list(carried, |one| format!("{} = {}", self.declare(one.slot), self.slot(one.init)));
                format!("repeat {index} to {count} with({carried})")
            }
            StepOp::Branch { condition, .. } => format!("if {}", self.slot(*condition)),
            StepOp::Recall { state, init } => format!("recall {}, {}", self.state(*state), self.slot(*init)),
            StepOp::Frame(member) => format!("frame {}", member.name()),
        }
    }
}

fn subject(Subject { graph, node, port }: &Subject) -> String {
    let names = [graph, node].into_iter().chain(port.is_some().then_some(port));
    names.map(|name| name.as_deref().map_or("_".to_owned(), quoted)).collect::<Vec<_>>().join(":")
}
