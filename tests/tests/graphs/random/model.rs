//! What a document means, worked out from the document alone and with a copy on every wire.

use std::collections::HashMap;

use weft_graph::document::{Argument, Arguments, Document, Graph, Node};

use super::operations::{Datum, Members, OPERATIONS};

pub struct Model<'d> {
    document: &'d Document,
    frame: i32,
    /// By the path of calls that leads to each.
    states: HashMap<String, Datum>,
}

/// One run of one graph.
struct Run<'d> {
    graph: &'d Graph,
    path: String,
    values: Members,
}

impl<'d> Model<'d> {
    pub fn new(document: &'d Document) -> Self {
        Self { document, frame: -1, states: HashMap::new() }
    }

    pub fn next_frame(&mut self, inputs: &Members) -> Members {
        self.frame += 1;
        self.graph("main", "", inputs)
    }

    fn graph(&mut self, name: &str, path: &str, arguments: &Members) -> Members {
        let graph = &self.document.graphs[name];
        let values = graph.inputs.keys().map(|name| (name.clone(), arguments[name].clone())).collect();
        let run = &mut Run { graph, path: path.to_owned(), values };
        for name in graph.nodes.keys() {
            self.follow(run, name);
        }
        for (name, node) in &graph.nodes {
            if let Node::State { next: Some(next), .. } = node {
                let next = self.argument(run, next);
                self.states.insert(format!("{path}/{name}"), next);
            }
        }
        self.arguments(run, &graph.outputs)
    }

    fn follow(&mut self, run: &mut Run<'d>, path: &str) -> Datum {
        let mut names = path.split('.');
        let source = names.next().unwrap();
        if !run.values.contains_key(source) {
            let value = self.node(run, source);
            run.values.insert(source.to_owned(), value);
        }
        names.fold(&run.values[source], |pack, name| &pack.members()[name]).clone()
    }

    fn argument(&mut self, run: &mut Run<'d>, argument: &Argument) -> Datum {
        match argument {
            Argument::Value(text) => text.parse::<i32>().unwrap().into(),
            Argument::Wire(path) => self.follow(run, path),
        }
    }

    fn arguments(&mut self, run: &mut Run<'d>, args: &Arguments) -> Members {
        let mut own: Members = args.iter().map(|(name, one)| (name.clone(), self.argument(run, one))).collect();
        let spread = own.remove("..").map(|pack| pack.members().clone());
        spread.into_iter().flatten().chain(own).collect()
    }

    fn node(&mut self, run: &mut Run<'d>, name: &str) -> Datum {
        let (graph, path) = (run.graph, format!("{}/{name}", run.path));
        match &graph.nodes[name] {
            Node::Kernel { name: code, args } | Node::Expr { code, args } => operate(code, &self.arguments(run, args)),
            Node::Array { shape, fill, .. } => {
                let fill = fill.as_ref().map_or(0.into(), |fill| self.argument(run, fill));
                Datum::Array(vec![fill.int(); self.argument(run, &shape[0]).int().0 as usize])
            }
            Node::Pack { args, .. } => Datum::Pack(self.arguments(run, args)),
            Node::Heap { items } => {
                let items = items.iter().flat_map(|item| match self.argument(run, item) {
                    Datum::Heap(items) => items,
                    array => vec![array.array().to_vec()],
                });
                Datum::Heap(items.collect())
            }
            Node::Call { graph, args } => {
                let arguments = self.arguments(run, args);
                Datum::Pack(self.graph(graph, &path, &arguments))
            }
            Node::Repeat { graph, count, until, args } => {
                let count = self.argument(run, count.as_ref().unwrap()).int().0;
                let arguments = self.arguments(run, args);
                Datum::Pack(self.repeat(graph, count, until.as_deref(), arguments))
            }
            Node::If { when, then, otherwise, args } => {
                let arguments = self.arguments(run, args);
                let taken = self.argument(run, when.as_ref().unwrap()) == 1.into();
                Datum::Pack(match if taken { Some(then) } else { otherwise.as_ref() } {
                    Some(graph) => self.graph(graph, &path, &arguments),
                    None => self.unrun(then, &arguments),
                })
            }
            Node::State { init, .. } => match self.states.get(&path) {
                Some(kept) => kept.clone(),
                None => self.argument(run, init.as_ref().unwrap()),
            },
            Node::Frame => Datum::Pack([("index".to_owned(), self.frame.into())].into()),
        }
    }

    fn repeat(&mut self, graph: &str, count: i32, until: Option<&str>, mut arguments: Members) -> Members {
        let mut outputs = self.unrun(graph, &arguments);
        for index in 0..count {
            arguments.insert("index".to_owned(), index.into());
            outputs = self.graph(graph, "", &arguments);
            arguments.extend(outputs.clone());
            if until.is_some_and(|name| outputs[name] == 1.into()) {
                break;
            }
        }
        outputs
    }

    /// The outputs of a graph that is not run. Of those without an argument, only `last` is an array.
    fn unrun(&self, graph: &str, arguments: &Members) -> Members {
        let output = |name: &String| {
            let nothing = if name == "last" { Datum::Array(Vec::new()) } else { 0.into() };
            (name.clone(), arguments.get(name).cloned().unwrap_or(nothing))
        };
        self.document.graphs[graph].outputs.keys().map(output).collect()
    }
}

fn operate(code: &str, arguments: &Members) -> Datum {
    let operation = OPERATIONS.iter().find(|operation| operation.code == code).unwrap();
    let given: Vec<_> = operation.ports.iter().map(|(port, _)| arguments[*port].clone()).collect();
    let mut results = (operation.model)(&given);
    if operation.is_expression() {
        return results.remove(0);
    }
    Datum::Pack(operation.results.iter().map(|(name, _)| name.to_string()).zip(results).collect())
}
