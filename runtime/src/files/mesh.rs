//! The triangles of an `.obj` file.

use std::sync::Arc;

use weft_graph::types::{Scalar, Type};
use weft_graph::value::{Array, Value};

use super::Outcome;

pub fn triangle() -> Type {
    Type::Array(Arc::new(Type::Vector(Scalar::F32, 3)), 3)
}

pub fn read(text: &str) -> Outcome<Value> {
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    let text = statements(text);
    let mut rest = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut rest, &options, |_| Ok(Default::default()));
    let (models, _) = loaded.map_err(|error| match (error, stray_face(&text)) {
        // This comes up when an object ends, which may be far from the face.
        (tobj::LoadError::FaceVertexOutOfBounds, Some(line)) => {
            format!("line {line}: the face names a vertex that the file does not have")
        }
        _ => format!("line {}: {error}", text[..text.len() - rest.len()].lines().count()),
    })?;
    let mut bytes = Vec::new();
    for mesh in models.iter().map(|model| &model.mesh) {
        let corners = mesh.indices.iter().flat_map(|&vertex| &mesh.positions[3 * vertex as usize..][..3]);
        bytes.extend(corners.flat_map(|coordinate| coordinate.to_le_bytes()));
    }
    if bytes.is_empty() {
        return Err("it has no faces".into());
    }
    let count = u32::try_from(bytes.len() / triangle().size() as usize)?;
    Ok(Value::Array(Array { element: triangle(), shape: vec![count], bytes }))
}

/// The text without comments, and with each continued statement on its last line.
fn statements(text: &str) -> String {
    let (mut whole, mut begun) = (String::new(), String::new());
    for line in text.lines().map(|line| line.split('#').next().unwrap_or(line).trim_end()) {
        begun.extend([line.trim_end_matches('\\'), " "]);
        if !line.ends_with('\\') {
            whole.extend(begun.drain(..));
        }
        whole.push('\n');
    }
    whole
}

fn stray_face(text: &str) -> Option<usize> {
    let mut vertices = 0;
    let is_stray = |line: &str| {
        let mut words = line.split_whitespace();
        let keyword = words.next();
        vertices += u64::from(keyword == Some("v"));
        let mut corners = words.filter_map(|corner| corner.split('/').next()?.parse::<i64>().ok());
        keyword == Some("f") && corners.any(|corner| !(1..=vertices).contains(&corner.unsigned_abs()))
    };
    text.lines().position(is_stray).map(|position| position + 1)
}
