//! The graph that runs one kernel for a case.

use weft_graph::check::Offer;
use weft_graph::document::{Argument, Graph, Input, Node};

use crate::directives::{Action, Case};

const NODE: &str = "kernel";

pub fn name(case: &Case) -> String {
    format!("line_{}", case.line)
}

/// It has an input for each port that the case sets, and an output for each result.
pub fn new(case: &Case, kernels: &[Offer]) -> Result<Graph, String> {
    let named = |name: &str| kernels.iter().find(|kernel| kernel.name == name);
    let kernel = named(&case.name).or_else(|| named(&format!("std::{}", case.name)));
    let kernel = kernel.ok_or_else(|| format!("line {}: there is no kernel `{}`", case.line, case.name))?;
    let mut graph = Graph::default();
    for action in &case.actions {
        let (Action::Set(given) | Action::Push(given)) = action else { continue };
        let name = given.path.split('.').next().unwrap_or_default();
        let port = kernel.inputs.iter().find(|port| port.name == name);
        let port = port.ok_or_else(|| format!("line {}: `{}` has no port `{name}`", case.line, case.name))?;
        let declared = port.type_text.trim_start_matches("&mut ").trim_start_matches('&');
        let ty = match (action, &given.ty) {
            (Action::Set(_), Some(ty)) if name == given.path => ty.clone(),
            (Action::Push(_), Some(item)) if name == given.path && !declared.contains("Any") => format!("Heap<{item}>"),
            _ => declared.to_owned(),
        };
        graph.inputs.entry(name.to_owned()).or_insert(Input { ty: Some(ty), ..Input::default() });
    }
    let args = graph.inputs.keys().map(|name| (name.clone(), Argument::Wire(name.clone()))).collect();
    graph.nodes.insert(NODE.to_owned(), Node::Kernel { name: case.name.clone(), args });
    let output = |name: &String| (name.clone(), Argument::Wire(format!("{NODE}.{name}")));
    graph.outputs = kernel.outputs.iter().map(|port| output(&port.name)).collect();
    Ok(graph)
}
