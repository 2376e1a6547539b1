//! The order of a graph's nodes, which wires alone decide. Nothing here recurses, so chains may be any length.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, DfsPostOrder, Reversed};

use crate::document::{Argument, Graph, Node};

pub(super) struct Order<'p> {
    /// Inputs, then nodes, as the document lists them. A node with an input's name is left out.
    pub names: IndexSet<&'p str>,
    /// From each node to what it reads. The weight says whether the wire is a state's `next`.
    reads: DiGraph<(), bool>,
    /// Equal for nodes that depend on each other, through states or not.
    loops: Vec<usize>,
    /// Each after all that it reads in the same frame, as far as cycles allow.
    pub sequence: Vec<&'p str>,
    /// Those that no state closes. Each node reads the next, and the last the first.
    pub cycles: Vec<Vec<&'p str>>,
}

impl<'p> Order<'p> {
    pub fn new(graph: &'p Graph) -> Self {
        let names: IndexSet<_> = graph.inputs.keys().chain(graph.nodes.keys()).map(String::as_str).collect();
        let reads = wires(graph, &names);
        let mut loops = vec![0; names.len()];
        for (number, group) in kosaraju_scc(&reads).iter().enumerate() {
            group.iter().for_each(|member| loops[member.index()] = number);
        }
        // A state comes after its `next` where it can, since that tells its type.
        let mut forward = reads.clone();
        forward.retain_edges(|all, edge| {
            !all[edge]
                || all.edge_endpoints(edge).is_some_and(|(state, next)| loops[state.index()] != loops[next.index()])
        });
        let named = |indices: Vec<NodeIndex>| indices.iter().map(|index| names[index.index()]).collect();
        let cycles = kosaraju_scc(&forward).iter().filter_map(|group| cycle_in(&forward, group)).map(named).collect();
        Self { sequence: named(post_order(&forward)), cycles, names, reads, loops }
    }

    /// Whether each of the two depends on the other.
    pub fn in_one_loop(&self, one: &str, other: &str) -> bool {
        let number = |name| self.names.get_index_of(name).map(|index| self.loops[index]);
        number(one) == number(other)
    }

    pub fn readers(&self, name: &str) -> impl Iterator<Item = &'p str> {
        let reversed = |index| self.reads.neighbors_directed(NodeIndex::new(index), petgraph::Incoming);
        self.names.get_index_of(name).into_iter().flat_map(reversed).map(|reader| self.names[reader.index()])
    }

    /// These nodes and all that depend on them, in this frame or a later one.
    pub fn downstream<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&'p str> {
        let reversed = Reversed(&self.reads);
        let mut search = Dfs::empty(reversed);
        search.stack.extend(names.filter_map(|name| self.names.get_index_of(name)).map(NodeIndex::new));
        std::iter::from_fn(|| search.next(reversed)).map(|index| self.names[index.index()]).collect()
    }
}

/// The input or node at which a wire's path starts.
pub(super) fn source_of(path: &str) -> &str {
    path.split_once('.').map_or(path, |(source, _)| source)
}

fn wires(graph: &Graph, names: &IndexSet<&str>) -> DiGraph<(), bool> {
    let mut reads = DiGraph::new();
    names.iter().for_each(|_| _ = reads.add_node(()));
    let nodes = graph.nodes.iter().filter(|(name, _)| !graph.inputs.contains_key(*name));
    for (reader, (_, node)) in (graph.inputs.len()..).zip(nodes) {
        for (argument, is_next) in arguments(node) {
            if let Argument::Wire(path) = argument
                && let Some(source) = names.get_index_of(source_of(path))
            {
                reads.add_edge(NodeIndex::new(reader), NodeIndex::new(source), is_next);
            }
        }
    }
    reads
}

fn arguments(node: &Node) -> Vec<(&Argument, bool)> {
    let (now, next): (Vec<_>, _) = match node {
        Node::Kernel { args, .. } | Node::Expr { args, .. } | Node::Pack { args, .. } | Node::Call { args, .. } => {
            (args.values().collect(), &None)
        }
        Node::Repeat { count: first, args, .. } | Node::If { when: first, args, .. } => {
            (first.iter().chain(args.values()).collect(), &None)
        }
        Node::Array { shape, fill, .. } => (shape.iter().chain(fill).collect(), &None),
        Node::Heap { items } => (items.iter().collect(), &None),
        Node::State { init, next } => (init.iter().collect(), next),
        Node::Frame => (Vec::new(), &None),
    };
    now.into_iter().map(|argument| (argument, false)).chain(next.iter().map(|argument| (argument, true))).collect()
}

fn post_order(graph: &DiGraph<(), bool>) -> Vec<NodeIndex> {
    let (mut search, mut sequence) = (DfsPostOrder::empty(graph), Vec::new());
    for start in graph.node_indices() {
        search.move_to(start);
        sequence.extend(std::iter::from_fn(|| search.next(graph)));
    }
    sequence
}

/// One cycle in a strongly connected group, if it has any.
pub(super) fn cycle_in<E>(graph: &DiGraph<(), E>, group: &[NodeIndex]) -> Option<Vec<NodeIndex>> {
    let members: HashSet<_> = group.iter().copied().collect();
    let (mut at, mut walk, mut seen) = (*group.iter().min()?, Vec::new(), HashMap::new());
    while !seen.contains_key(&at) {
        seen.insert(at, walk.len());
        walk.push(at);
        at = graph.neighbors(at).find(|next| members.contains(next))?;
    }
    Some(walk.split_off(seen[&at]))
}

/// Such as "`a` reads `b`, which reads `a`".
pub(super) fn list_cycle(names: &[&str], verb: &str) -> String {
    const SHOWN: usize = 12;
    let [first, rest @ ..] = names else { return String::new() };
    let shown: String = rest.iter().take(SHOWN).map(|name| format!("`{name}`, which {verb} ")).collect();
    match rest.len().saturating_sub(SHOWN) {
        0 if rest.is_empty() => format!("`{first}` {verb} itself"),
        0 => format!("`{first}` {verb} {shown}`{first}`"),
        more => format!("`{first}` {verb} {shown}{more} more in turn, and the last of them `{first}`"),
    }
}
