use weft_graph::types::Type;
use weft_graph::value::{Array, Number, Plain, TexelFormat, Texture, Value};

/// How `found` differs from `wanted`, if it does. A float may be off by `tolerance`, times its size
/// if that is above 1. A texture counts as an array of `Vec4`.
pub fn difference(found: &Value, wanted: &Value, tolerance: f64) -> Option<String> {
    let within = |place: String, found, wanted| Some(format!("{place}{}", difference(found, wanted, tolerance)?));
    match (found, wanted) {
        (Value::Texture(found), _) => difference(&texels(found), wanted, tolerance),
        (_, Value::Texture(wanted)) => difference(found, &texels(wanted), tolerance),
        _ if found.ty() != wanted.ty() => Some(format!(" is a `{}`, not a `{}`", found.ty(), wanted.ty())),
        (Value::Plain(found), Value::Plain(wanted)) => plain(found, wanted, tolerance),
        (Value::Array(found), Value::Array(wanted)) => array(found, wanted, tolerance),
        (Value::Heap(found), Value::Heap(wanted)) if found.items.len() != wanted.items.len() => {
            Some(format!(" has {} items, not {}", found.items.len(), wanted.items.len()))
        }
        (Value::Heap(found), Value::Heap(wanted)) => {
            (0..).zip(&found.items).zip(&wanted.items).find_map(|((k, a), b)| within(format!("[{k}]"), a, b))
        }
        (Value::Pack(found), Value::Pack(wanted)) => {
            found.members.iter().zip(&wanted.members).find_map(|((name, a), (_, b))| within(format!(".{name}"), a, b))
        }
        _ => unreachable!("values of one type are of one kind"),
    }
}

fn plain(found: &Plain, wanted: &Plain, tolerance: f64) -> Option<String> {
    let near = |pair: (Number, Number)| match pair {
        (Number::Float(a), Number::Float(b)) if b.is_finite() => (a - b).abs() <= tolerance * b.abs().max(1.0),
        (Number::Float(a), Number::Float(b)) if b.is_nan() => a.is_nan(),
        (a, b) => a == b,
    };
    let same = found == wanted || found.numbers().into_iter().zip(wanted.numbers()).all(near);
    (!same).then(|| format!(" is {found}, not {wanted}"))
}

fn array(found: &Array, wanted: &Array, tolerance: f64) -> Option<String> {
    if found.shape != wanted.shape {
        return Some(format!(" has the shape {:?}, not {:?}", found.shape, wanted.shape));
    }
    let size = found.element.size().max(1) as usize;
    let element = |bytes: &[u8]| Plain::from_bytes(found.element.clone(), bytes.to_vec());
    let pairs = found.bytes.chunks(size).zip(wanted.bytes.chunks(size)).enumerate().filter(|(_, (a, b))| a != b);
    let mut wrong =
        pairs.filter_map(|(k, (a, b))| Some(format!("[{k}]{}", plain(&element(a)?, &element(b)?, tolerance)?)));
    let first = wrong.next()?;
    Some(format!("{first}, and {} more of its {} elements differ", wrong.count(), found.bytes.len() / size))
}

fn texels(Texture { format, shape, bytes }: &Texture) -> Value {
    let bytes = match format {
        TexelFormat::Unorm8 => bytes.iter().flat_map(|byte| (f32::from(*byte) / 255.0).to_le_bytes()).collect(),
        _ => bytes.clone(),
    };
    Value::Array(Array { element: Type::VEC4, shape: shape.clone(), bytes })
}
