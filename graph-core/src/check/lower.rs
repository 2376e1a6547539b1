//! From a checked graph to a program that runs it.

use super::checker::Checker;
use super::handles::holds_handles;
use super::order::source_of;
use super::wired::{Wired, slots_of};
use crate::ir::{Output, Program};
use crate::project::DefinitionId;
use crate::{Diagnostic, Subject};

impl Checker<'_> {
    /// What keeps a graph from being run directly, though it could be called.
    pub fn unsettable_inputs(&mut self, graph: DefinitionId) -> Vec<Diagnostic> {
        let definition = &self.project.definitions[graph];
        let parameters = self.interface(graph);
        let errors = parameters.iter().filter(|parameter| !parameter.broken).filter_map(|parameter| {
            let name = &parameter.port.name;
            let error = match parameter.own_type() {
                Some(ty) if ty.holds_handles() => holds_handles("an input of the graph that is run", &ty),
                Some(_) => return None,
                None => Diagnostic::new(format!("the input `{name}` needs a `type`"))
                    .note("only a graph that is called may leave out its inputs' types"),
            };
            let excerpt = definition.excerpt(&["inputs", name]);
            Some(error.label(excerpt, "").about(Subject::graph(&definition.title).node(name)))
        });
        errors.collect()
    }

    /// A program with each of the graph's outputs, and each extra path, that depends on nothing broken.
    pub fn lower(&mut self, graph: DefinitionId, extra: &[(&str, &str)]) -> Program {
        let instance = self.standalone(graph);
        let mut builder = instance.builder.clone();
        let sound = instance.outputs.iter().filter(|(_, output)| !output.broken);
        let mut outputs: indexmap::IndexMap<&str, Wired> =
            sound.filter_map(|(name, output)| Some((name.as_str(), output.value.clone()?))).collect();
        for &(name, path) in extra {
            let source = source_of(path);
            builder.subject = Subject::graph(&builder.graph.name).node(source);
            let start = instance.values.get(source).filter(|_| !instance.outline.nodes[source].broken);
            if let Some(value) = start.and_then(|start| builder.follow(&mut self.language, start, path).ok()) {
                outputs.entry(name).or_insert(value);
            }
        }
        builder.graph.body.results = slots_of(outputs.values());

        let mut program = self.language.compiler.program.clone();
        program.main = Some(program.graphs.push(builder.graph));
        program.inputs = self.program_inputs(graph, instance.files.iter().copied());
        program.outputs =
            outputs.into_iter().map(|(name, value)| Output { name: name.to_owned(), ty: value.ty }).collect();
        program
    }
}
