//! One pass over one graph, which checks its nodes and lowers them.

use std::cell::OnceCell;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::builder::Builder;
use super::checker::{Checker, InputTypes, Instance, Output};
use super::files::InputId;
use super::interface::Parameter;
use super::nodes::States;
use super::order::{Order, list_cycle, source_of};
use super::outline::{GraphOutline, NodeOutline, Port};
use super::report::At;
use super::wired::{Wired, pack_size};
use crate::document::Argument;
use crate::project::{Definition, DefinitionId};
use crate::types::WireType;
use crate::{Diagnostic, Subject, limits};

pub(super) struct Wiring<'c, 'p> {
    pub checker: &'c mut Checker<'p>,
    pub definition: &'p Definition,
    pub order: &'c Order<'p>,
    pub builder: Builder,
    /// What inputs and nodes yield. One whose type is unknown is absent.
    pub values: HashMap<String, Wired>,
    /// What is in the files of the graphs that this one runs.
    pub files: IndexMap<InputId, Wired>,
    pub states: States<'p>,
    pub errors: Vec<Diagnostic>,
    /// The field of the graph and the key in it that are being checked.
    pub entry: (&'static str, &'p str),
    /// The outline of that entry.
    pub outline: NodeOutline,
    outlines: IndexMap<String, NodeOutline>,
}

impl<'c, 'p> Wiring<'c, 'p> {
    pub fn check(checker: &mut Checker<'p>, graph: DefinitionId, types: &InputTypes) -> Instance {
        let definition = &checker.project.definitions[graph];
        let (order, parameters) = (Order::new(definition.graph()), checker.interface(graph));
        let mut states = States::default();
        loop {
            let mut wiring = Wiring::new(checker, definition, &order, states);
            if order.names.len() > limits::NODES {
                return wiring.finish(IndexMap::new());
            }
            wiring.check_names();
            parameters.iter().zip(types).enumerate().for_each(|(at, (parameter, ty))| wiring.input(at, parameter, ty));
            wiring.nodes();
            match wiring.close_states() {
                Some(revised) => states = revised,
                None => {
                    let outputs = wiring.outputs();
                    return wiring.finish(outputs);
                }
            }
        }
    }

    fn new(checker: &'c mut Checker<'p>, definition: &'p Definition, order: &'c Order<'p>, states: States<'p>) -> Self {
        let mut builder = Builder::default();
        builder.graph.name = definition.title.clone();
        let outlines = order.names.iter().map(|&name| (name.to_owned(), NodeOutline::default())).collect();
        let (values, files, errors, entry, outline) = Default::default();
        Self { checker, definition, order, builder, values, files, states, errors, entry, outline, outlines }
    }

    /// Does some work on behalf of an input, a node or an output. It returns whether that is broken.
    pub fn within(&mut self, field: &'static str, name: &'p str, work: impl FnOnce(&mut Self)) -> bool {
        let graph = Subject::graph(&self.definition.title);
        let is_node = field != "outputs";
        self.entry = (field, name);
        self.builder.subject = if is_node { graph.node(name) } else { graph.port(name) };
        self.outline = if is_node { std::mem::take(&mut self.outlines[name]) } else { NodeOutline::default() };
        work(self);
        let broken = self.outline.broken;
        if is_node {
            self.outlines[name] = std::mem::take(&mut self.outline);
        }
        broken
    }

    fn check_names(&mut self) {
        let graph = self.definition.graph();
        for name in graph.inputs.keys() {
            self.within("inputs", name, |this| this.check_name(At::ENTRY, name));
        }
        for name in graph.nodes.keys() {
            self.within("nodes", name, |this| {
                this.check_name(At::ENTRY, name);
                if graph.inputs.contains_key(name) {
                    let error = Diagnostic::new(format!("`{name}` is the name of both an input and a node"));
                    this.report(At::ENTRY, error.help("wires could not tell them apart: rename one"));
                }
            });
        }
        for cycle in &self.order.cycles {
            let error = Diagnostic::new(format!("wires form a cycle: {}", list_cycle(cycle, "reads")))
                .help("only a `State` node closes a cycle, by yielding its `next` a frame later");
            self.within("nodes", cycle[0], |this| this.report(At::ENTRY, error));
        }
    }

    pub fn check_name(&mut self, at: At<'_>, name: &str) {
        let mut letters = name.chars();
        let starts_well = letters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first));
        if !starts_well || !letters.all(unicode_ident::is_xid_continue) {
            let error = Diagnostic::new(format!("the name `{name}` is not an identifier"));
            self.report(at, error.help("a name has letters, digits and `_`, and does not start with a digit"));
        }
    }

    fn input(&mut self, position: usize, parameter: &Parameter, ty: &Option<WireType>) {
        self.within("inputs", self.order.names[position], |this| {
            for (field, error) in &parameter.errors {
                this.report(At::Field(field), error.clone());
            }
            this.outline.broken |= parameter.broken;
            let default = Port { name: "default".to_owned(), in_args: false, ty: ty.clone(), ..parameter.port.clone() };
            this.outline.inputs.push(default.optional());
            let value = ty.as_ref().map(|ty| this.builder.fresh(this.entry.1, ty));
            this.builder.graph.inputs.extend(value.iter().flat_map(Wired::slots));
            this.define(value);
        });
    }

    fn nodes(&mut self) {
        let graph = self.definition.graph();
        for &name in self.order.sequence.iter().filter(|&&name| !graph.inputs.contains_key(name)) {
            self.within("nodes", name, |this| {
                let value = if this.is_exhausted() { None } else { this.node(&graph.nodes[name]) };
                this.define(value);
            });
        }
    }

    fn is_exhausted(&self) -> bool {
        self.checker.ports > limits::PORTS
    }

    /// Counts a port or a result against the limit that bounds the work of checking.
    pub fn count_port(&mut self, ty: Option<&WireType>) {
        if self.is_exhausted() {
            return;
        }
        self.checker.ports += 1 + ty.and_then(|ty| pack_size(ty).ok()).unwrap_or(0);
        if self.is_exhausted() {
            let error = Diagnostic::new(format!("the document is past the limit of {} ports", limits::PORTS));
            self.report(At::ENTRY, error.note("each member of a pack counts, at every node that takes or yields it"));
        }
    }

    fn define(&mut self, value: Option<Wired>) {
        self.count_port(value.as_ref().map(|value| &value.ty));
        self.outline.broken |= value.is_none();
        self.outline.ty = value.as_ref().map(|value| value.ty.clone());
        self.values.extend(value.map(|value| (self.entry.1.to_owned(), value)));
    }

    fn outputs(&mut self) -> IndexMap<String, Output> {
        let broken = self.outlines.iter().filter(|(_, node)| node.broken).map(|(name, _)| name.as_str());
        for name in self.order.downstream(broken) {
            self.outlines[name].broken = true;
        }
        let graph = self.definition.graph();
        let output = |(name, argument): (&'p String, &'p Argument)| {
            let mut value = None;
            let broken = self.within("outputs", name, |this| {
                this.check_name(At::ENTRY, name);
                if !this.is_exhausted() {
                    value = this.supply_field(Port::field(name, None), Some(argument));
                }
                this.outline.broken |= value.is_none();
            });
            let source = if let Argument::Wire(path) = argument { self.outlines.get(source_of(path)) } else { None };
            (name.clone(), Output { value, broken: broken || source.is_some_and(|node| node.broken) })
        };
        graph.outputs.iter().map(output).collect()
    }

    fn finish(mut self, outputs: IndexMap<String, Output>) -> Instance {
        let position = |error: &Diagnostic| self.order.names.get_index_of(error.subject.node.as_deref()?);
        self.errors.sort_by_cached_key(|error| position(error).unwrap_or(usize::MAX));
        let ty =
            |(name, output): (&String, &Output)| (name.clone(), output.value.as_ref().map(|value| value.ty.clone()));
        let outline = GraphOutline { nodes: self.outlines, outputs: outputs.iter().map(ty).collect() };
        Instance {
            builder: self.builder,
            values: self.values,
            files: self.files.into_keys().collect(),
            outputs,
            outline,
            errors: self.errors,
            graph: OnceCell::new(),
        }
    }
}
