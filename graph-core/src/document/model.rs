use indexmap::IndexMap;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub import: Vec<String>,
    pub source: String,
    pub graphs: IndexMap<String, Graph>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub inputs: IndexMap<String, Input>,
    pub nodes: IndexMap<String, Node>,
    pub outputs: Arguments,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    pub ty: Option<String>,
    pub default: Option<String>,
    pub file: Option<String>,
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// A constant expression.
    Value(String),
    /// A path: an input or node, then members.
    Wire(String),
}

pub type Arguments = IndexMap<String, Argument>;

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Kernel { name: String, args: Arguments },
    Expr { code: String, args: Arguments },
    Array { of: String, shape: Vec<Argument>, fill: Option<Argument> },
    Pack { ty: Option<String>, args: Arguments },
    Heap { items: Vec<Argument> },
    Call { graph: String, args: Arguments },
    Repeat { graph: String, count: Option<Argument>, until: Option<String>, args: Arguments },
    If { when: Option<Argument>, then: String, otherwise: Option<String>, args: Arguments },
    State { init: Option<Argument>, next: Option<Argument> },
    Frame,
}
