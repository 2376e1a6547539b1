//! Outputs as `weft run` prints them: plain values whole, and arrays in a line.

use serde_json::{Value as Json, json};
use weft_graph::types::{Scalar, Type};
use weft_graph::value::{Array, Number, Plain, TexelFormat, Value};

/// An array with no more numbers than this is shown whole.
const FEW_NUMBERS: usize = 16;

/// A line for each member of a pack, and one for anything else.
pub fn lines(name: &str, value: &Value) -> Vec<String> {
    let ty = value.ty();
    let line = match value {
        Value::Pack(pack) => {
            return pack.members.iter().flat_map(|(member, value)| lines(&format!("{name}.{member}"), value)).collect();
        }
        Value::Plain(plain) => format!("{name} = {plain}"),
        Value::Heap(heap) => format!("{name}: {ty} of {}", super::terminal::counted(heap.items.len(), "item")),
        Value::Array(array) => match spelt_out(array) {
            Some(whole) => format!("{name}: {ty} = {whole}"),
            None => format!("{name}: {ty}, shape {:?}{}", array.shape, Spread::of(value).text()),
        },
        Value::Texture(texture) => format!("{name}: {ty}, shape {:?}{}", texture.shape, Spread::of(value).text()),
    };
    vec![line]
}

pub fn json(value: &Value) -> Json {
    let described = |shape: &[u32]| {
        let mut object = json!({"type": value.ty().to_string(), "shape": shape});
        Spread::of(value).fields().into_iter().for_each(|(name, number)| object[name] = plain_json(&number));
        object
    };
    match value {
        Value::Plain(plain) => plain_json(plain),
        Value::Pack(pack) => pack.members.iter().map(|(name, member)| (name.clone(), json(member))).collect(),
        Value::Heap(heap) => json!({"type": value.ty().to_string(), "shape": [heap.items.len()]}),
        Value::Texture(texture) => described(&texture.shape),
        Value::Array(array) => {
            let mut object = described(&array.shape);
            if let Some(whole) = spelt_out(array) {
                object["values"] = plain_json(&whole);
            }
            object
        }
    }
}

/// JSON has no NaN or infinity, so they are strings. A matrix is its rows, as in a file.
fn plain_json(plain: &Plain) -> Json {
    let ty = plain.ty();
    let parts = || (0..ty.part_count()).filter_map(|index| plain.part(index)).map(|part| plain_json(&part));
    match ty {
        Type::Struct(declared) => declared.fields.iter().map(|field| field.name.clone()).zip(parts()).collect(),
        Type::Option(_) if plain.bytes()[0] == 0 => Json::Null,
        Type::Option(_) => parts().next_back().unwrap_or_default(),
        Type::Matrix(side) => {
            (0..usize::from(*side)).map(|row| parts().map(|column| column[row].clone()).collect::<Json>()).collect()
        }
        Type::Vector(..) | Type::Array(..) | Type::Tuple(_) => parts().collect(),
        _ => {
            let text = plain.to_string();
            serde_json::from_str(&text).unwrap_or(Json::String(text))
        }
    }
}

/// A small array as the fixed array that makes it.
fn spelt_out(array: &Array) -> Option<Plain> {
    let count = array.bytes.len().checked_div(array.element.size() as usize)?;
    if count == 0 || count.saturating_mul(array.element.scalars().len()) > FEW_NUMBERS {
        return None;
    }
    let ty = array.shape.iter().rev().fold(array.element.clone(), |item, &length| Type::Array(item.into(), length));
    Plain::from_bytes(ty, array.bytes.clone())
}

/// What can be said of all the numbers in an array or texture, if they are of one type.
#[derive(Default)]
struct Spread {
    /// Without the NaNs.
    count: u64,
    sum: f64,
    nans: u64,
    ends: Option<[Plain; 2]>,
}

impl Spread {
    fn of(value: &Value) -> Spread {
        match value {
            Value::Texture(texture) if texture.format == TexelFormat::Unorm8 => {
                Self::of_floats(texture.bytes.iter().map(|&byte| f32::from(byte) / 255.0))
            }
            Value::Texture(texture) => Self::of_bytes(Scalar::F32, &texture.bytes),
            Value::Array(array) => {
                let mut item = &array.element;
                while let Type::Array(inner, _) = item {
                    item = inner;
                }
                let scalar = if let Type::Matrix(_) = item {
                    Some(Scalar::F32)
                } else {
                    item.components().map(|(scalar, _)| scalar)
                };
                scalar.map(|scalar| Self::of_bytes(scalar, &array.bytes)).unwrap_or_default()
            }
            _ => Spread::default(),
        }
    }

    fn of_bytes(scalar: Scalar, bytes: &[u8]) -> Spread {
        if scalar == Scalar::F32 {
            return Self::of_floats(bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)));
        }
        Self::of_numbers(scalar, bytes.chunks_exact(scalar.size() as usize).map(|bytes| Number::read(scalar, bytes)))
    }

    fn of_floats(floats: impl Iterator<Item = f32>) -> Spread {
        Self::of_numbers(Scalar::F32, floats.map(|float| Number::Float(float.into())))
    }

    fn of_numbers(scalar: Scalar, numbers: impl Iterator<Item = Number>) -> Spread {
        let (mut spread, mut ends) = (Spread::default(), None);
        for number in numbers {
            let float = number.as_f64();
            if float.is_nan() {
                spread.nans += 1;
                continue;
            }
            spread.count += 1;
            spread.sum += float;
            let [least, most] = ends.get_or_insert([number; 2]);
            if number < *least {
                *least = number;
            } else if number > *most {
                *most = number;
            }
        }
        Spread { ends: ends.map(|ends| ends.map(|end| Plain::from_numbers(scalar.into(), [end]))), ..spread }
    }

    fn fields(self) -> Vec<(&'static str, Plain)> {
        let mut fields = Vec::new();
        if let Some([least, most]) = self.ends {
            let mean = self.sum / self.count as f64;
            let mean = if least.ty().size() < 8 { Plain::from(mean as f32) } else { Plain::from(mean) };
            fields.extend([("min", least), ("max", most), ("mean", mean)]);
        }
        fields.extend((self.nans > 0).then(|| ("nans", self.nans.into())));
        fields
    }

    fn text(self) -> String {
        let field =
            |(name, number)| if name == "nans" { format!(", {number} NaN") } else { format!(", {name} {number}") };
        self.fields().into_iter().map(field).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn floats(numbers: &[f32]) -> Value {
        let bytes = bytemuck::cast_slice(numbers).to_vec();
        Value::Array(Array { element: Type::F32, shape: vec![numbers.len() as u32], bytes })
    }

    #[test]
    fn a_long_array_is_summed_up_without_its_nans() {
        let value = floats(&[[0.1; 8], [0.5; 8], [f32::NAN; 8]].concat());
        assert_eq!(lines("x", &value), ["x: NdArray<f32>, shape [24], min 0.1, max 0.5, mean 0.3, 8 NaN"]);
        let wanted = json!({"type": "NdArray<f32>", "shape": [24], "min": 0.1, "max": 0.5, "mean": 0.3, "nans": 8});
        assert_eq!(json(&value), wanted);
    }

    #[test]
    fn a_short_array_is_shown_whole() {
        let value = floats(&[1.5, f32::INFINITY]);
        assert_eq!(lines("x", &value), ["x: NdArray<f32> = [1.5, inf]"]);
        assert_eq!(json(&value)["values"], json!([1.5, "inf"]));
        assert_eq!(lines("x", &floats(&[])), ["x: NdArray<f32>, shape [0]"]);
    }

    #[test]
    fn a_matrix_is_its_rows() {
        let by_columns = Plain::from_numbers(Type::Matrix(2), [1.0, 2.0, 3.0, 4.0].map(Number::Float));
        assert_eq!(plain_json(&by_columns), json!([[1.0, 3.0], [2.0, 4.0]]));
    }
}
