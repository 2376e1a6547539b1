use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use super::{Comments, Layout, Positions};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub import: Vec<String>,
    pub source: String,
    pub graphs: IndexMap<String, Graph>,
    pub layout: Layout,
    pub comments: Comments,
    /// Reset this after an edit, so that messages do not show the text as it was.
    pub positions: Positions,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Graph {
    #[serde(deserialize_with = "optional")]
    pub inputs: IndexMap<String, Input>,
    #[serde(deserialize_with = "optional")]
    pub nodes: IndexMap<String, Node>,
    #[serde(deserialize_with = "optional")]
    pub outputs: Arguments,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    #[serde(rename = "type")]
    pub ty: Option<String>,
    pub default: Option<String>,
    pub file: Option<String>,
    pub range: Option<(f64, f64)>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub enum Argument {
    /// A constant expression.
    Value(String),
    /// A path: an input or node, then members.
    Wire(String),
}

pub type Arguments = IndexMap<String, Argument>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Node {
    Kernel {
        name: String,
        #[serde(default, deserialize_with = "optional")]
        args: Arguments,
    },
    Expr {
        code: String,
        #[serde(default, deserialize_with = "optional")]
        args: Arguments,
    },
    Array {
        of: String,
        #[serde(default, deserialize_with = "optional")]
        shape: Vec<Argument>,
        fill: Option<Argument>,
    },
    Pack {
        #[serde(rename = "type")]
        ty: Option<String>,
        #[serde(default, deserialize_with = "optional")]
        args: Arguments,
    },
    Heap {
        #[serde(default, deserialize_with = "optional")]
        items: Vec<Argument>,
    },
    Call {
        graph: String,
        #[serde(default, deserialize_with = "optional")]
        args: Arguments,
    },
    Repeat {
        graph: String,
        count: Option<Argument>,
        until: Option<String>,
        #[serde(default, deserialize_with = "optional")]
        args: Arguments,
    },
    If {
        when: Option<Argument>,
        then: String,
        otherwise: Option<String>,
        #[serde(default, deserialize_with = "optional")]
        args: Arguments,
    },
    State {
        init: Option<Argument>,
        next: Option<Argument>,
    },
    #[serde(deserialize_with = "empty_brackets")]
    Frame,
}

/// Makes a variant without fields read as `Frame()`, like every other node.
fn empty_brackets<'de, D: Deserializer<'de>>(_: D) -> Result<(), D::Error> {
    Ok(())
}

/// A field that can be left out can also be written with `Some` or as `None`.
pub(super) fn optional<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(reader: D) -> Result<T, D::Error> {
    Option::deserialize(reader).map(Option::unwrap_or_default)
}
