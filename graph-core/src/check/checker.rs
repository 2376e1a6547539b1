use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::builder::Builder;
use super::calls::{self, Facts};
use super::files::InputId;
use super::interface::{Parameter, interface};
use super::language::Language;
use super::outline::GraphOutline;
use super::wired::{Wired, slots_of};
use super::wiring::Wiring;
use crate::ir::GraphId;
use crate::project::{DefinitionId, Project, ROOT};
use crate::types::WireType;
use crate::{Diagnostic, Subject};

/// Checks each graph once for each set of input types.
pub(super) struct Checker<'p> {
    pub project: &'p Project,
    pub language: Language,
    pub facts: Vec<Facts>,
    /// How many have been checked so far, against [`limits::PORTS`](crate::limits::PORTS).
    pub ports: usize,
    interfaces: HashMap<DefinitionId, Rc<[Parameter]>>,
    pub instances: IndexMap<(DefinitionId, InputTypes), Rc<Instance>>,
}

/// `None` where an error, or the lack of a caller, hides the type.
pub(super) type InputTypes = Vec<Option<WireType>>;

/// A graph, checked and lowered for some input types.
///
/// A node with an error still yields its type where that is known, from zeros in place of its bad
/// arguments, so that the nodes after it are checked too. The outline says which must not be run.
pub(super) struct Instance {
    pub builder: Builder,
    pub values: HashMap<String, Wired>,
    /// The inputs that it gains after its own.
    pub files: Vec<InputId>,
    pub outputs: IndexMap<String, Output>,
    pub outline: GraphOutline,
    pub errors: Vec<Diagnostic>,
    pub graph: OnceCell<GraphId>,
}

pub(super) struct Output {
    pub value: Option<Wired>,
    pub broken: bool,
}

impl Instance {
    pub fn is_broken(&self) -> bool {
        self.outputs.values().any(|output| output.broken)
    }
}

impl<'p> Checker<'p> {
    /// With the errors that come before any graph's.
    pub fn new(project: &'p Project) -> (Self, Vec<Diagnostic>) {
        let (language, mut errors) = Language::new(project);
        let (facts, call_errors) = calls::analyse(project);
        errors.extend(call_errors);
        (Self { project, language, facts, ports: 0, interfaces: HashMap::new(), instances: IndexMap::new() }, errors)
    }

    pub fn interface(&mut self, graph: DefinitionId) -> Rc<[Parameter]> {
        let make = || interface(&mut self.language, &self.project.definitions[graph]).into();
        self.interfaces.entry(graph).or_insert_with(make).clone()
    }

    pub fn instance(&mut self, graph: DefinitionId, types: InputTypes, caller: Option<&Subject>) -> Rc<Instance> {
        let key = (graph, types);
        if let Some(known) = self.instances.get(&key) {
            return known.clone();
        }
        let mut instance = Wiring::check(self, graph, &key.1);
        let definition = &self.project.definitions[graph];
        let inputs = definition.graph().inputs.iter().zip(&key.1).filter(|((_, input), _)| input.ty.is_none());
        let given: Vec<_> = inputs.filter_map(|((name, _), ty)| Some(format!("`{name}: {}`", ty.as_ref()?))).collect();
        if let Some(caller) = caller.filter(|_| !given.is_empty() && definition.unit == ROOT) {
            let note = format!("run with {} by {caller}", given.join(", "));
            instance.errors.iter_mut().for_each(|error| error.notes.push(note.clone()));
        }
        self.instances.entry(key).or_insert(Rc::new(instance)).clone()
    }

    /// The graph as it is when nobody calls it.
    pub fn standalone(&mut self, graph: DefinitionId) -> Rc<Instance> {
        let types = self.interface(graph).iter().map(Parameter::own_type).collect();
        self.instance(graph, types, None)
    }

    /// The instance's graph in the program and the pack that it yields, if all its outputs are known.
    pub fn callable(&mut self, instance: &Instance) -> Option<(GraphId, WireType)> {
        let outputs = instance.outputs.iter().map(|(name, output)| Some((name.clone(), output.value.clone()?)));
        let result = Wired::pack(None, outputs.collect::<Option<_>>()?);
        let graph = instance.graph.get_or_init(|| {
            let mut graph = instance.builder.graph.clone();
            graph.body.results = slots_of([&result]);
            self.language.compiler.program.graphs.push(graph)
        });
        Some((*graph, result.ty))
    }
}
