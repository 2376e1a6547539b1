//! NumPy's dtypes and weft's types, each in terms of the other.

use npyz::{DType, Endianness, Field, TypeChar, TypeStr};
use weft_graph::types::{Scalar, Type};
use weft_graph::value::Number;

use crate::files::{Outcome, cell};

/// The axes that a type takes in a file, and what is left of it.
pub fn split_axes(ty: &Type) -> (Vec<u32>, Type) {
    let (mut shape, mut rest) = (Vec::new(), ty.clone());
    while let Some((length, item)) = cell::axis(&rest) {
        shape.push(length);
        rest = item;
    }
    (shape, rest)
}

/// The dtype that lies in memory as the type does. Fields without names are padding.
pub fn describe(ty: &Type) -> Outcome<DType> {
    let plain = |kind: TypeChar, size: u32| -> Outcome<DType> {
        let order = if size == 1 || kind == TypeChar::RawData { '|' } else { '<' };
        Ok(DType::Plain(format!("{order}{kind}{size}").parse()?))
    };
    if let Some(scalar) = ty.stored_as() {
        return plain(kind(scalar), scalar.size());
    }
    if let Some((length, item)) = cell::axis(ty) {
        return Ok(DType::Array(length.into(), Box::new(describe(&item)?)));
    }
    let padding = |size| plain(TypeChar::RawData, size).map(|dtype| Field { name: String::new(), dtype });
    let (mut fields, mut end) = (Vec::new(), 0);
    for (name, offset, part) in cell::named_parts(ty) {
        fields.extend((offset > end).then(|| padding(offset - end)).transpose()?);
        fields.push(Field { name, dtype: describe(&part)? });
        end = offset + part.size();
    }
    fields.extend((ty.size() > end).then(|| padding(ty.size() - end)).transpose()?);
    Ok(DType::Record(fields))
}

fn kind(scalar: Scalar) -> TypeChar {
    match scalar {
        Scalar::Bool => TypeChar::Bool,
        _ if scalar.is_float() => TypeChar::Float,
        _ if scalar.is_signed_integer() => TypeChar::Int,
        _ => TypeChar::Uint,
    }
}

/// The scalar that a dtype names, or for a complex number the vector of its two parts.
pub fn number_type(named: &TypeStr) -> Outcome<Type> {
    let (wanted, count) =
        if named.type_char() == TypeChar::Complex { (TypeChar::Float, 2) } else { (named.type_char(), 1) };
    let matches =
        |&scalar: &Scalar| kind(scalar) == wanted && u64::from(scalar.size() * u32::from(count)) == named.size_field();
    let scalar = Scalar::ALL.into_iter().find(matches);
    Ok(Type::with_components(scalar.ok_or(format!("the dtype `{named}` is no number that weft reads"))?, count))
}

/// Where one number of a file's record lies, and where it goes.
pub struct Slot {
    /// The fields that lead to it, such as `.at[1]`.
    path: String,
    from: usize,
    stored: Scalar,
    big_endian: bool,
    to: usize,
    ty: Type,
}

impl Slot {
    pub fn convert(&self, record: &[u8], element: &mut [u8]) -> Result<(), String> {
        let size = self.stored.size() as usize;
        let mut bytes = [0; 8];
        bytes[..size].copy_from_slice(&record[self.from..][..size]);
        if self.big_endian {
            bytes[..size].reverse();
        }
        cell::store(Number::read(self.stored, &bytes), &self.ty, &mut element[self.to..])
            .map_err(|refused| format!("{} is {refused}", self.path))
    }
}

/// Whether the slots copy every byte of a record of `size` bytes to the same place.
pub fn is_identity(slots: &[Slot], size: usize) -> bool {
    let unchanged = |slot: &Slot| slot.from == slot.to && !slot.big_endian && slot.ty == Type::Scalar(slot.stored);
    // Any byte of a file may stand for `true`, while weft's is 1.
    slots.iter().all(|slot| unchanged(slot) && slot.stored != Scalar::Bool)
        && slots.iter().map(|slot| slot.stored.size() as usize).sum::<usize>() == size
}

/// Finds each number of `ty` in a record of the file.
pub fn slots(dtype: &DType, ty: &Type) -> Outcome<Vec<Slot>> {
    let mut found = Vec::new();
    collect(dtype, ty, Place::default(), &mut found)?;
    Ok(found)
}

#[derive(Default)]
struct Place {
    path: String,
    from: usize,
    to: usize,
}

impl Place {
    fn inside(&self, step: String, from: usize, to: u32) -> Place {
        Place { path: self.path.clone() + &step, from: self.from + from, to: self.to + to as usize }
    }
}

fn collect(dtype: &DType, ty: &Type, place: Place, found: &mut Vec<Slot>) -> Outcome<()> {
    match (dtype, cell::axis(ty)) {
        (DType::Plain(named), _) => {
            let stored = number_type(named)?;
            let big_endian = named.endianness() == Endianness::Big;
            let numbers = stored.scalars();
            let (shape, leaf) = split_axes(ty);
            if shape != split_axes(&stored).0 || leaf.stored_as().is_none() {
                return Err(mismatch(dtype, ty, &place).into());
            }
            for (k, (from, stored)) in (0..).zip(numbers) {
                let Place { path, from, to } = place.inside(String::new(), from as usize, k * leaf.size());
                found.push(Slot { path, from, stored, big_endian, to, ty: leaf.clone() });
            }
            Ok(())
        }
        (DType::Array(count, inner), Some((length, item))) if *count == u64::from(length) => {
            (0..length).try_for_each(|k| {
                collect(inner, &item, place.inside(format!("[{k}]"), k as usize * size(inner), k * item.size()), found)
            })
        }
        (DType::Record(fields), _) if ty.stored_as().is_none() => collect_fields(fields, ty, place, found),
        _ => Err(mismatch(dtype, ty, &place).into()),
    }
}

fn collect_fields(fields: &[Field], ty: &Type, place: Place, found: &mut Vec<Slot>) -> Outcome<()> {
    for (name, to, part) in cell::named_parts(ty) {
        let Some(position) = fields.iter().position(|field| field.name == name) else {
            let names: Vec<_> = fields.iter().map(|field| &field.name[..]).filter(|name| !name.is_empty()).collect();
            return Err(format!("`{ty}` has a field `{name}`, but the file's fields are [{}]", names.join(", ")).into());
        };
        let from = fields[..position].iter().map(|field| size(&field.dtype)).sum();
        collect(&fields[position].dtype, &part, place.inside(format!(".{name}"), from, to), found)?;
    }
    Ok(())
}

fn mismatch(dtype: &DType, ty: &Type, place: &Place) -> String {
    let held = match dtype {
        DType::Plain(named) => format!("one `{named}`"),
        DType::Array(count, _) => format!("{count} items"),
        DType::Record(_) => "a record with named fields".to_owned(),
    };
    match place.path.strip_prefix('.') {
        Some(field) => format!("its field `{field}` is {held}, which does not fit `{ty}`"),
        None if ty.stored_as().is_none() && cell::axis(ty).is_none() => {
            format!("each element is {held}, while `{ty}` takes a structured dtype with its fields' names")
        }
        None => format!("each element is {held}, which does not fit `{ty}`"),
    }
}

/// The header's reader has made sure that it has one.
pub fn size(dtype: &DType) -> usize {
    dtype.num_bytes().unwrap_or_default()
}
