//! The `file` of a called graph's input. Only a program's inputs are read from files, so each graph on the way to it
//! gains an input.

use std::collections::HashSet;

use super::checker::Checker;
use super::wired::Wired;
use super::wiring::Wiring;
use crate::ir::Input;
use crate::project::DefinitionId;

/// A graph, and the position of one of its inputs.
pub(super) type InputId = (DefinitionId, usize);

impl Wiring<'_, '_> {
    /// What is in the input's file, if it has one and is sound.
    pub fn file_of(&mut self, (graph, position): InputId) -> Option<Wired> {
        self.checker.project.definitions[graph].graph().inputs[position].file.as_ref()?;
        if !self.files.contains_key(&(graph, position)) {
            let input = self.checker.program_input((graph, position))?;
            let value = self.builder.fresh(&input.name, &input.ty);
            self.builder.graph.inputs.extend(value.slots());
            self.files.insert((graph, position), value);
        }
        self.files.get(&(graph, position)).cloned()
    }
}

impl Checker<'_> {
    pub fn program_input(&mut self, (graph, position): InputId) -> Option<Input> {
        let definition = &self.project.definitions[graph];
        let (parameter, (name, input)) =
            (&self.interface(graph)[position], definition.graph().inputs.get_index(position)?);
        Some(Input {
            name: name.clone(),
            ty: parameter.own_type()?,
            default: parameter.port.value.clone(),
            file: input.file.as_ref().map(|file| self.project.units[definition.unit].locate(file)),
            range: input.range,
        })
    }

    /// The inputs of a graph that is run, then those that it gains, as `graph::input`.
    pub fn program_inputs(&mut self, graph: DefinitionId, gained: impl Iterator<Item = InputId>) -> Vec<Input> {
        let own = (0..self.interface(graph).len()).filter_map(|position| self.program_input((graph, position)));
        let (mut inputs, mut names) = (Vec::from_iter(own), HashSet::new());
        for id in gained {
            let Some(input) = self.program_input(id) else { continue };
            let mut name = format!("{}::{}", self.project.definitions[id.0].title.replace('.', "_"), input.name);
            while !names.insert(name.clone()) {
                name.push('_');
            }
            inputs.push(Input { name, ..input });
        }
        inputs
    }
}
