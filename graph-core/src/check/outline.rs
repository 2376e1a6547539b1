//! What an editor shows of a checked document. It is there whatever errors the document has.

use indexmap::IndexMap;

use crate::Excerpt;
use crate::types::WireType;
use crate::value::Plain;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outline {
    /// A graph whose inputs lack types appears as its first use has it.
    pub graphs: IndexMap<String, GraphOutline>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GraphOutline {
    /// Its inputs too, each with one port called `default`.
    pub nodes: IndexMap<String, NodeOutline>,
    pub outputs: IndexMap<String, Option<WireType>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NodeOutline {
    pub inputs: Vec<Port>,
    /// The members of what a kernel, a graph or `Frame` yields, even while `ty` is unknown.
    pub outputs: Vec<Port>,
    /// The type that it yields.
    pub ty: Option<WireType>,
    pub doc: String,
    /// Whether it, or anything that it depends on, has an error.
    pub broken: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Port {
    pub name: String,
    /// If not, it is a field of the node: `count`, `when`, `init`, `next`, `fill`, `shape.0` or `items.0`.
    pub in_args: bool,
    /// As it was declared, with generic parameters. Empty if any type will do.
    pub type_text: String,
    pub ty: Option<WireType>,
    pub required: bool,
    pub writable: bool,
    /// Left unwired, it is a new array.
    pub shaped: bool,
    pub default: Option<String>,
    pub range: Option<(f64, f64)>,
    /// What its `Value(..)` or an input's default comes to.
    pub value: Option<Plain>,
}

/// All that a new node could run.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Catalogue {
    pub kernels: Vec<Offer>,
    pub graphs: Vec<Offer>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Offer {
    /// As a node would write it.
    pub name: String,
    pub doc: String,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
    /// Where it is defined.
    pub excerpt: Option<Excerpt>,
}

impl Port {
    /// A required port in `args`.
    pub(super) fn argument(name: &str, ty: Option<WireType>) -> Self {
        let type_text = ty.as_ref().map(WireType::to_string).unwrap_or_default();
        Self { name: name.to_owned(), in_args: true, type_text, ty, required: true, ..Self::default() }
    }

    /// A required port that is a field of its node.
    pub(super) fn field(name: &str, ty: Option<WireType>) -> Self {
        Self { in_args: false, ..Self::argument(name, ty) }
    }

    pub(super) fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    pub(super) fn members_of(ty: &WireType) -> Vec<Port> {
        let members = super::fit::members(ty).unwrap_or_default();
        members.into_iter().map(|member| Self::argument(&member.name, Some(member.ty))).collect()
    }
}
