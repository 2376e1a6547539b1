//! The canonical form of a document, which the editor saves and `weft fmt` writes.

#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeSet;

use super::{Argument, Arguments, Document, Graph, GraphLayout, Input, Node, Note, Point, VERSION};
use tree::{Tree, quoted, raw};

impl Document {
    /// The document in canonical form, comments included. Reading that and writing it again changes nothing.
    pub fn to_ron(&self) -> String {
        let graphs = Tree::map(self.graphs.iter().map(|(name, one)| (name, graph(one))));
        let layouts = self.layout.graphs.iter().map(|(name, one)| (name, graph_layout(one)));
        let layouts = Tree::map(layouts.filter(|(_, layout)| !layout.is_empty())).one_entry_a_line();
        let fields = [
            ("version", Some(Tree::literal(VERSION.to_string()))),
            ("import", Some(Tree::list(self.import.iter().map(string)))),
            ("source", (!self.source.is_empty()).then(|| Tree::literal(raw(&self.source)))),
            ("graphs", Some(graphs.one_entry_a_line())),
            ("layout", (!layouts.is_empty()).then(|| Tree::record("", [("graphs", Some(layouts))]))),
        ];
        Tree::record("Document", fields).one_entry_a_line().print(&self.comments)
    }
}

fn graph(graph: &Graph) -> Tree {
    let inputs = Tree::map(graph.inputs.iter().map(|(name, one)| (name, input(one)))).one_entry_a_line();
    let nodes = Tree::map(graph.nodes.iter().map(|(name, one)| (name, node(one)))).one_entry_a_line();
    let fields = [("inputs", Some(inputs)), ("nodes", Some(nodes)), ("outputs", arguments(&graph.outputs))];
    Tree::record("Graph", fields).one_entry_a_line()
}

fn input(input: &Input) -> Tree {
    let fields = [
        ("type", input.ty.as_ref().map(string)),
        ("default", input.default.as_ref().map(string)),
        ("file", input.file.as_ref().map(string)),
        ("range", input.range.map(|(low, high)| Tree::literal(format!("({}, {})", number(low), number(high))))),
    ];
    Tree::record("Input", fields)
}

fn node(node: &Node) -> Tree {
    let text = |text: &String| Some(string(text));
    let maybe_text = |text: &Option<String>| text.as_ref().map(string);
    let maybe = |one: &Option<Argument>| one.as_ref().map(argument);
    let list = |items: &[Argument]| Some(Tree::list(items.iter().map(argument)));
    match node {
        Node::Kernel { name, args } => Tree::record("Kernel", [("name", text(name)), ("args", arguments(args))]),
        Node::Expr { code, args } => Tree::record("Expr", [("code", text(code)), ("args", arguments(args))]),
        Node::Array { of, shape, fill } => {
            Tree::record("Array", [("of", text(of)), ("shape", list(shape)), ("fill", maybe(fill))])
        }
        Node::Pack { ty, args } => Tree::record("Pack", [("type", maybe_text(ty)), ("args", arguments(args))]),
        Node::Heap { items } => Tree::record("Heap", [("items", list(items))]),
        Node::Call { graph, args } => Tree::record("Call", [("graph", text(graph)), ("args", arguments(args))]),
        Node::Repeat { graph, count, until, args } => Tree::record(
            "Repeat",
            [("graph", text(graph)), ("count", maybe(count)), ("until", maybe_text(until)), ("args", arguments(args))],
        ),
        Node::If { when, then, otherwise, args } => Tree::record(
            "If",
            [
                ("when", maybe(when)),
                ("then", text(then)),
                ("otherwise", maybe_text(otherwise)),
                ("args", arguments(args)),
            ],
        ),
        Node::State { init, next } => Tree::record("State", [("init", maybe(init)), ("next", maybe(next))]),
        Node::Frame => Tree::record("Frame", []),
    }
}

fn arguments(arguments: &Arguments) -> Option<Tree> {
    Some(Tree::map(arguments.iter().map(|(name, one)| (name, argument(one)))))
}

fn argument(argument: &Argument) -> Tree {
    Tree::literal(match argument {
        Argument::Value(code) => format!("Value({})", quoted(code)),
        Argument::Wire(path) => format!("Wire({})", quoted(path)),
    })
}

fn graph_layout(layout: &GraphLayout) -> Tree {
    let paths = |paths: &BTreeSet<String>| Some(Tree::list(paths.iter().map(string)));
    let notes = |notes: &[Note]| Some(Tree::list(notes.iter().map(note)).one_entry_a_line());
    let positions = Tree::map(layout.positions.iter().map(|(name, at)| (name, point(*at))));
    let fields = [
        ("positions", Some(positions.one_entry_a_line())),
        ("previews", paths(&layout.previews)),
        ("unfolded", paths(&layout.unfolded)),
        ("frames", notes(&layout.frames)),
        ("notes", notes(&layout.notes)),
    ];
    Tree::record("", fields).one_entry_a_line()
}

fn note(note: &Note) -> Tree {
    let text = Tree::literal(format!("{:?}", note.text));
    Tree::record("", [("text", Some(text)), ("at", Some(point(note.at))), ("size", Some(point(note.size)))])
}

fn point([x, y]: Point) -> Tree {
    Tree::literal(format!("({}, {})", number(x), number(y)))
}

fn number(number: impl std::fmt::Debug) -> String {
    format!("{number:?}").trim_end_matches(".0").to_owned()
}

fn string(text: impl AsRef<str>) -> Tree {
    Tree::literal(quoted(text.as_ref()))
}
