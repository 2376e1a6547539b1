//! Which graphs run which. None of this depends on types, so it is settled before any node is checked.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::order::{cycle_in, list_cycle};
use crate::document::Node;
use crate::project::{Definition, DefinitionId, Project};
use crate::{Diagnostic, Subject, limits};

#[derive(Clone, Default)]
pub(super) struct Facts {
    /// It is in a cycle or past a limit, or runs a graph that is.
    pub refused: bool,
    pub called: bool,
    /// A `State` in it, or in a graph that it runs.
    pub state: Option<Subject>,
    depth: usize,
    nodes: usize,
}

/// A node that runs a graph, and the field that names that graph.
type Use<'p> = (&'p str, &'static str);

/// The facts about each definition, and the errors.
pub(super) fn analyse(project: &Project) -> (Vec<Facts>, Vec<Diagnostic>) {
    let calls = call_graph(project);
    let definition = |index: NodeIndex| &project.definitions[DefinitionId::new(index.index())];
    let (mut facts, mut errors) = (vec![Facts::default(); project.definitions.len()], Vec::new());
    for group in kosaraju_scc(&calls) {
        let Some(cycle) = cycle_in(&calls, &group) else {
            let callees = calls.neighbors(group[0]).map(|callee| &facts[callee.index()]);
            facts[group[0].index()] = measure(definition(group[0]), callees, &mut errors);
            continue;
        };
        group.iter().for_each(|member| facts[member.index()].refused = true);
        let names: Vec<_> = cycle.iter().map(|&member| definition(member).title.as_str()).collect();
        let error = Diagnostic::new(format!("graphs form a cycle: {}", list_cycle(&names, "runs")))
            .help("a graph cannot run itself; a `Repeat` node runs one many times");
        let first = calls.find_edge(cycle[0], cycle[1 % cycle.len()]).map(|edge| calls[edge]);
        errors.extend(first.map(|at| blame(error, definition(cycle[0]), at)));
    }
    calls.raw_edges().iter().for_each(|edge| facts[edge.target().index()].called = true);
    (facts, errors)
}

fn call_graph(project: &Project) -> DiGraph<(), Use<'_>> {
    let mut calls = DiGraph::new();
    project.definitions.ids().for_each(|_| _ = calls.add_node(()));
    for (caller, definition) in project.definitions.iter() {
        for (name, node) in &definition.graph().nodes {
            for (field, callee) in graphs_run_by(node) {
                if let Ok(callee) = project.find_graph(definition.unit, callee) {
                    calls.add_edge(
                        NodeIndex::new(caller.index()),
                        NodeIndex::new(callee.index()),
                        (name.as_str(), field),
                    );
                }
            }
        }
    }
    calls
}

fn graphs_run_by(node: &Node) -> Vec<(&'static str, &String)> {
    match node {
        Node::Call { graph, .. } | Node::Repeat { graph, .. } => vec![("graph", graph)],
        Node::If { then, otherwise, .. } => {
            [("then", then)].into_iter().chain(otherwise.iter().map(|graph| ("otherwise", graph))).collect()
        }
        _ => Vec::new(),
    }
}

fn measure<'a>(
    definition: &Definition,
    callees: impl Iterator<Item = &'a Facts>,
    errors: &mut Vec<Diagnostic>,
) -> Facts {
    let (graph, subject) = (definition.graph(), Subject::graph(&definition.title));
    let state = graph.nodes.iter().find(|(_, node)| matches!(node, Node::State { .. }));
    let state = state.map(|(name, _)| subject.node(name));
    let mut facts = Facts { state, depth: 1, nodes: graph.inputs.len() + graph.nodes.len(), ..Facts::default() };
    for callee in callees {
        facts.refused |= callee.refused;
        facts.state = facts.state.or_else(|| callee.state.clone());
        facts.depth = facts.depth.max(callee.depth + 1);
        facts.nodes = facts.nodes.saturating_add(callee.nodes);
    }
    let message = if facts.depth > limits::GRAPH_DEPTH {
        format!("graphs run one another past the limit of {} levels", limits::GRAPH_DEPTH)
    } else if facts.nodes > limits::NODES {
        format!("this graph has more than the limit of {} nodes, with those of the graphs that it runs", limits::NODES)
    } else {
        return facts;
    };
    if !facts.refused {
        let excerpt = definition.excerpt(&[]);
        errors.push(Diagnostic::new(message).label(excerpt, "").about(subject));
    }
    Facts { refused: true, ..facts }
}

fn blame(error: Diagnostic, definition: &Definition, (node, field): Use<'_>) -> Diagnostic {
    let excerpt = definition.excerpt(&["nodes", node, field]);
    error.label(excerpt, "").about(Subject::graph(&definition.title).node(node))
}
