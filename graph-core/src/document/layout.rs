//! What only the editor needs of a document. None of it changes a result.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Stands for a graph's outputs where a node's name is expected. It is no identifier, so no node has it.
pub const OUTPUTS: &str = "(outputs)";

/// A position or size on the canvas, in points at normal zoom.
pub type Point = [f32; 2];

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Layout {
    pub graphs: BTreeMap<String, GraphLayout>,
}

impl Layout {
    /// Goes by way of a RON value, so that neither a struct's name nor its kind of brackets matters.
    pub(super) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match ron::Value::deserialize(deserializer)? {
            fields @ ron::Value::Map(_) => {
                fields.into_rust().map_err(|error| D::Error::custom(format!("the `layout` is damaged: {error}")))
            }
            _ => Ok(Self::default()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GraphLayout {
    /// The top left corners of inputs, nodes and [`OUTPUTS`]. The editor places those that are missing.
    pub positions: BTreeMap<String, Point>,
    /// The paths that have a thumbnail on their node.
    pub previews: BTreeSet<String>,
    /// The paths whose members are shown as ports.
    pub unfolded: BTreeSet<String>,
    /// Titled boxes that carry the nodes inside them along.
    pub frames: Vec<Note>,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Note {
    pub text: String,
    pub at: Point,
    pub size: Point,
}
