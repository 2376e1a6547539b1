//! The mistakes of a document that is being edited.

use fastrand::Rng;
use weft_graph::document::{Argument, Document, Node};

/// The document with an error in one node.
pub fn damaged(document: &Document, seed: u64) -> Document {
    let (mut document, mut rng) = (document.clone(), Rng::with_seed(seed));
    let nodes: Vec<_> = document.graphs.values_mut().flat_map(|graph| graph.nodes.values_mut()).collect();
    let node = rng.choice(nodes).unwrap();
    let wrong = match rng.u32(..3) {
        0 => Argument::Wire("missing".to_owned()),
        1 => Argument::Wire("row.missing".to_owned()),
        _ => Argument::Value("1 +".to_owned()),
    };
    match node {
        Node::Kernel { name, .. } | Node::Call { graph: name, .. } | Node::If { then: name, .. } if rng.bool() => {
            *name = "missing".to_owned();
        }
        Node::Repeat { count: field, .. }
        | Node::If { when: field, .. }
        | Node::Array { fill: field, .. }
        | Node::State { init: field, .. }
            if rng.bool() =>
        {
            *field = Some(wrong);
        }
        Node::State { next, .. } => *next = rng.bool().then_some(wrong),
        Node::Heap { items } | Node::Array { shape: items, .. } => items[0] = wrong,
        Node::Kernel { args, .. }
        | Node::Expr { args, .. }
        | Node::Pack { args, .. }
        | Node::Call { args, .. }
        | Node::Repeat { args, .. }
        | Node::If { args, .. } => *rng.choice(args.values_mut()).unwrap() = wrong,
        Node::Frame => *node = Node::State { init: None, next: None },
    }
    document
}
