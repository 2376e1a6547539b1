//! Makes a well-typed document from a seed.

use fastrand::Rng;
use weft_graph::document::{Argument, Arguments, Document, Graph, Input, Node};

use super::operations::{Kind, OPERATIONS, Operation};

type Ports = Vec<(String, Kind)>;

const DEPTH: u32 = 2;

/// Its main graph has the inputs `row`, `list` and `k`.
pub fn document(seed: u64) -> Document {
    let mut document = Document { source: include_str!("kernels.weft").to_owned(), ..Document::default() };
    let inputs = ports(&[("row", Kind::Row), ("list", Kind::List), ("k", Kind::Int)]);
    let rng = &mut Rng::with_seed(seed);
    let mut maker = Maker::new(rng, &mut document, &inputs, 0, true);
    maker.grow();
    let kinds: Vec<_> = maker.unread.iter().rev().take(5).map(|(_, kind)| *kind).chain([Kind::Row]).collect();
    let kinds = kinds.into_iter().map(|kind| if kind == Kind::Links { maker.read_links() } else { kind });
    let kinds: Vec<_> = kinds.collect();
    let outputs = kinds.into_iter().enumerate().map(|(number, kind)| (format!("out{number}"), kind)).collect();
    let main = maker.finish(&outputs);
    document.graphs.insert("main".to_owned(), main);
    document
}

fn ports(named: &[(&str, Kind)]) -> Ports {
    named.iter().map(|(name, kind)| (name.to_string(), *kind)).collect()
}

/// Makes one graph.
struct Maker<'a> {
    rng: &'a mut Rng,
    document: &'a mut Document,
    graph: Graph,
    depth: u32,
    may_keep_state: bool,
    /// Every path that a wire may take.
    paths: Ports,
    unread: Ports,
    states: Ports,
}

impl<'a> Maker<'a> {
    fn new(rng: &'a mut Rng, document: &'a mut Document, inputs: &Ports, depth: u32, may_keep_state: bool) -> Self {
        let (graph, paths, unread, states) = Default::default();
        let mut this = Self { rng, document, graph, depth, may_keep_state, paths, unread, states };
        for (name, kind) in inputs {
            // A heap without items has no type of its own.
            let typed = depth == 0 || *kind == Kind::Heap || this.rng.bool();
            let input = Input { ty: typed.then(|| kind.type_name().to_owned()), ..Input::default() };
            this.graph.inputs.insert(name.clone(), input);
            this.offer(name, *kind);
        }
        this
    }

    fn grow(&mut self) {
        for _ in 0..self.rng.u32(1..=12 / (self.depth + 1)) {
            let (kind, nests) = (self.any_kind(), self.depth < DEPTH);
            match self.rng.u32(..20) {
                0 | 1 if nests => self.call(),
                2 | 3 if nests => self.repeat(),
                4 if nests => self.branch(),
                5 | 6 if self.may_keep_state && kind != Kind::Links => self.state(kind),
                7 => self.array(),
                8 => _ = self.add(Node::Frame, &ports(&[("index", Kind::Int)])),
                9 | 10 => self.make(kind),
                _ => {
                    let operation = self.rng.choice(OPERATIONS).unwrap();
                    self.operate(operation);
                }
            }
        }
    }

    fn finish(mut self, outputs: &Ports) -> Graph {
        self.graph.outputs = self.arguments(outputs);
        for (name, kind) in std::mem::take(&mut self.states) {
            let wire = self.pick(kind);
            if let Node::State { next, .. } = &mut self.graph.nodes[&name] {
                *next = Some(wire);
            }
        }
        let mut nodes: Vec<_> = self.graph.nodes.drain(..).collect();
        self.rng.shuffle(&mut nodes);
        Graph { nodes: nodes.into_iter().collect(), ..self.graph }
    }

    fn any_kind(&mut self) -> Kind {
        self.rng.choice(Kind::ALL).unwrap()
    }

    fn offer(&mut self, path: &str, kind: Kind) {
        self.unread.push((path.to_owned(), kind));
        let mut waiting = vec![(path.to_owned(), kind)];
        while let Some((path, kind)) = waiting.pop() {
            waiting.extend(kind.members().iter().map(|(name, kind)| (format!("{path}.{name}"), *kind)));
            self.paths.push((path, kind));
        }
    }

    /// A result without a name is what the node itself yields.
    fn add(&mut self, node: Node, results: &Ports) -> String {
        let name = format!("n{}", self.graph.nodes.len());
        self.graph.nodes.insert(name.clone(), node);
        for (member, kind) in results {
            self.offer(format!("{name}.{member}").trim_end_matches('.'), *kind);
        }
        name
    }

    fn add_value(&mut self, node: Node, kind: Kind) -> String {
        self.add(node, &ports(&[("", kind)]))
    }

    /// Prefers the newest of what nobody reads yet, so that most nodes are needed.
    fn pick(&mut self, port: Kind) -> Argument {
        let fitting = |paths: &Ports| -> Vec<_> {
            paths.iter().filter(|(_, kind)| kind.fits(port)).map(|(path, _)| path.clone()).collect()
        };
        let (all, unread) = (fitting(&self.paths), fitting(&self.unread).pop());
        if port == Kind::Int && (all.is_empty() || self.rng.u32(..5) == 0) {
            return Argument::Value(self.rng.i32(-3..9).to_string());
        }
        let Some(path) = unread.filter(|_| self.rng.u32(..3) > 0).or_else(|| self.rng.choice(all)) else {
            self.make(port);
            return self.pick(port);
        };
        self.unread.retain(|(other, _)| *other != path);
        Argument::Wire(path)
    }

    fn arguments(&mut self, ports: &Ports) -> Arguments {
        ports.iter().map(|(name, kind)| (name.clone(), self.pick(*kind))).collect()
    }

    /// At times some of the arguments come in a pack under `..`.
    fn packed_arguments(&mut self, ports: &Ports) -> Arguments {
        let mut args = self.arguments(ports);
        if self.rng.u32(..6) == 0 {
            let members = args.split_off(self.rng.usize(..args.len()));
            let pack = self.add(Node::Pack { ty: None, args: members }, &Ports::new());
            args.insert("..".to_owned(), Argument::Wire(pack));
        }
        args
    }

    fn make(&mut self, kind: Kind) {
        match kind {
            Kind::Heap => {
                let mut items: Vec<_> = (0..self.rng.u32(1..4)).map(|_| self.pick(Kind::List)).collect();
                if self.paths.iter().any(|(_, kind)| *kind == Kind::Heap) && self.rng.bool() {
                    items.push(self.pick(Kind::Heap));
                    self.rng.shuffle(&mut items);
                }
                self.add_value(Node::Heap { items }, kind);
            }
            Kind::Bundle | Kind::Nest => {
                let mut members = ports(kind.members());
                self.rng.shuffle(&mut members);
                let (ty, args) =
                    (self.rng.bool().then(|| kind.type_name().to_owned()), self.packed_arguments(&members));
                self.add_value(Node::Pack { ty, args }, kind);
            }
            _ => self.operate(OPERATIONS.iter().find(|operation| operation.results[0].1 == kind).unwrap()),
        }
    }

    fn operate(&mut self, operation: &Operation) {
        let (code, args) = (operation.code.to_owned(), self.packed_arguments(&ports(operation.ports)));
        let node =
            if operation.is_expression() { Node::Expr { code, args } } else { Node::Kernel { name: code, args } };
        self.add(node, &ports(operation.results));
    }

    /// Makes what can be an output in place of handles.
    fn read_links(&mut self) -> Kind {
        self.operate(OPERATIONS.iter().find(|operation| operation.code == "chase").unwrap());
        Kind::Row
    }

    /// A number from 0 to 3.
    fn small(&mut self) -> Argument {
        if self.rng.bool() {
            return Argument::Value(self.rng.u32(..4).to_string());
        }
        let args = self.arguments(&ports(&[("a", Kind::Int)]));
        Argument::Wire(self.add(Node::Expr { code: "a & 3".to_owned(), args }, &Ports::new()))
    }

    fn array(&mut self) {
        let (shape, fill) = (vec![self.small()], self.rng.bool().then(|| self.pick(Kind::Int)));
        self.add_value(Node::Array { of: "i32".to_owned(), shape, fill }, Kind::List);
    }

    fn state(&mut self, kind: Kind) {
        let init = Some(self.pick(kind));
        let name = self.add_value(Node::State { init, next: None }, kind);
        self.states.push((name, kind));
    }

    /// Inputs for a graph, and some of them as its outputs.
    fn interface(&mut self) -> (Ports, Ports) {
        let others: Ports = (0..self.rng.u32(..4)).map(|number| (format!("a{number}"), self.any_kind())).collect();
        let inputs = [ports(&[("row", Kind::Row)]), others].concat();
        let mut outputs = inputs.clone();
        self.rng.shuffle(&mut outputs);
        outputs.truncate(self.rng.usize(1..=inputs.len()));
        (inputs, outputs)
    }

    fn inner_graph(&mut self, inputs: &Ports, outputs: &Ports, may_keep_state: bool) -> String {
        let mut maker = Maker::new(self.rng, self.document, inputs, self.depth + 1, may_keep_state);
        maker.grow();
        let graph = maker.finish(outputs);
        let name = format!("g{}", self.document.graphs.len());
        self.document.graphs.insert(name.clone(), graph);
        name
    }

    fn call(&mut self) {
        let (inputs, mut outputs) = self.interface();
        outputs.push(("other".to_owned(), self.any_kind()));
        let graph = self.inner_graph(&inputs, &outputs, self.may_keep_state);
        for _ in 0..self.rng.u32(1..=2) {
            let args = self.packed_arguments(&inputs);
            self.add(Node::Call { graph: graph.clone(), args }, &outputs);
        }
    }

    fn repeat(&mut self) {
        let (mut inputs, mut outputs) = self.interface();
        let args = self.packed_arguments(&inputs);
        let until = self.rng.bool().then(|| "done".to_owned());
        inputs.extend(self.rng.bool().then(|| ("index".to_owned(), Kind::Int)));
        outputs.extend(until.clone().map(|name| (name, Kind::Bool)));
        outputs.extend(self.rng.bool().then(|| ("last".to_owned(), Kind::List)));
        let graph = self.inner_graph(&inputs, &outputs, false);
        let is_long = self.depth == 0 && self.rng.u32(..4) == 0;
        let count = Some(if is_long { Argument::Value(self.rng.u32(4..20).to_string()) } else { self.small() });
        self.add(Node::Repeat { graph, count, until, args }, &outputs);
    }

    fn branch(&mut self) {
        let (inputs, outputs) = self.interface();
        let then = self.inner_graph(&inputs, &outputs, false);
        let otherwise = self.rng.bool().then(|| self.inner_graph(&inputs, &outputs, false));
        let (when, args) = (Some(self.pick(Kind::Bool)), self.packed_arguments(&inputs));
        self.add(Node::If { when, then, otherwise, args }, &outputs);
    }
}
