//! Writes documents tersely. Wires are given as `"port=path other=path"`.

#[derive(Clone, Default)]
pub struct Graph {
    inputs: String,
    nodes: String,
}

fn wires(pairs: &str) -> String {
    let wire = |pair: &str| pair.split_once('=').map(|(port, path)| format!("{port:?}: Wire({path:?}), ")).unwrap();
    format!("{{{}}}", pairs.split_whitespace().map(wire).collect::<String>())
}

pub fn document(source: &str, graphs: &[(&str, String)]) -> String {
    let graphs: String = graphs.iter().map(|(name, graph)| format!("{name:?}: {graph},\n")).collect();
    format!("Document(version: 1, source: r#\"{source}\"#, graphs: {{\n{graphs}}})")
}

impl Graph {
    /// The inputs are given as `"name: type; other: type"`.
    pub fn new(inputs: &str) -> Self {
        let input = |(name, ty): (&str, &str)| format!("{:?}: Input(type: {:?}), ", name.trim(), ty.trim());
        Self {
            inputs: inputs.split(';').filter_map(|one| one.split_once(':')).map(input).collect(),
            nodes: String::new(),
        }
    }

    pub fn node(mut self, name: &str, node: &str) -> Self {
        self.nodes += &format!("{name:?}: {node},\n");
        self
    }

    pub fn kernel(self, name: &str, kernel: &str, args: &str) -> Self {
        self.node(name, &format!("Kernel(name: {kernel:?}, args: {})", wires(args)))
    }

    pub fn expr(self, name: &str, code: &str, args: &str) -> Self {
        self.node(name, &format!("Expr(code: {code:?}, args: {})", wires(args)))
    }

    pub fn call(self, name: &str, graph: &str, args: &str) -> Self {
        self.node(name, &format!("Call(graph: {graph:?}, args: {})", wires(args)))
    }

    pub fn state(self, name: &str, init: &str, next: &str) -> Self {
        self.node(name, &format!("State(init: Wire({init:?}), next: Wire({next:?}))"))
    }

    /// Runs the graph `pass` as often as the input `count` says.
    pub fn repeat(self, name: &str, until: Option<&str>, args: &str) -> Self {
        self.node(
            name,
            &format!("Repeat(graph: \"pass\", count: Wire(\"count\"), until: {until:?}, args: {})", wires(args)),
        )
    }

    pub fn outputs(self, outputs: &str) -> String {
        format!("Graph(inputs: {{{}}}, nodes: {{\n{}}}, outputs: {})", self.inputs, self.nodes, wires(outputs))
    }

    /// A document with this as its only graph.
    pub fn main(self, source: &str, outputs: &str) -> String {
        document(source, &[("main", self.outputs(outputs))])
    }
}
