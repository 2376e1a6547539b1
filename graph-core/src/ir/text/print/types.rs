use super::labels::{Labels, bare_or_quoted};
use super::list;
use crate::interpret::scalar;
use crate::types::{Scalar, Type, WireType};
use crate::value::{Number, Plain};

/// Declares each struct, enum and pack when it is first met, after those inside it.
pub(super) struct Types {
    pub declarations: String,
    labels: Labels<WireType>,
}

impl Types {
    pub fn new() -> Self {
        Self { declarations: String::new(), labels: Labels::new('!') }
    }

    pub fn plain(&mut self, ty: &Type) -> String {
        match ty {
            Type::Array(item, count) => format!("[{}; {count}]", self.plain(item)),
            Type::Tuple(items) => format!("({})", list(items.iter(), |item| self.plain(item))),
            Type::Option(content) => format!("Option<{}>", self.plain(content)),
            Type::Handle(resource) => format!("Bindless<{}>", self.wire(resource)),
            Type::Struct(declared) => self.declared("struct", ty.clone().into(), Some(&declared.name), |this| {
                list(&declared.fields, |field| format!("{}: {}", bare_or_quoted(&field.name), this.plain(&field.ty)))
            }),
            Type::Enum(declared) => self.declared("enum", ty.clone().into(), Some(&declared.name), |_| {
                list(&declared.variants, |(name, number)| format!("{}: {number}", bare_or_quoted(name)))
            }),
            Type::Scalar(_) | Type::Vector(..) | Type::Matrix(_) | Type::Sampler => ty.to_string(),
        }
    }

    pub fn wire(&mut self, ty: &WireType) -> String {
        match ty {
            WireType::Plain(ty) => self.plain(ty),
            WireType::Array { element, axes: 1 } => format!("NdArray<{}>", self.plain(element)),
            WireType::Array { element, axes } => format!("NdArray<{}, {axes}>", self.plain(element)),
            WireType::Heap(item) => format!("Heap<{}>", self.wire(item)),
            WireType::Pack(pack) => self.declared("pack", ty.clone(), pack.name.as_deref(), |this| {
                list(&pack.members, |member| format!("{}: {}", bare_or_quoted(&member.name), this.wire(&member.ty)))
            }),
            WireType::Texture { .. } | WireType::MixedHeap => ty.to_string(),
        }
    }

    fn declared(
        &mut self,
        kind: &str,
        ty: WireType,
        name: Option<&str>,
        parts: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.labels.get(&ty).unwrap_or_else(|| {
            let parts = parts(self);
            let label = self.labels.label(ty, name);
            self.declarations += &format!("{kind} {label}({parts})\n");
            label
        })
    }
}

/// Its scalars in the order of [`Type::scalars`].
pub(super) fn literal(plain: &Plain) -> String {
    let scalar = |(offset, of): (u32, Scalar)| {
        let bytes = &plain.bytes()[offset as usize..];
        match Number::read(of, bytes) {
            Number::Bool(truth) => truth.to_string(),
            Number::Integer(integer) => integer.to_string(),
            Number::Float(float) if float.is_nan() => format!("{:#x}", scalar::read(of, bytes)),
            Number::Float(float) if of == Scalar::F64 => format!("{float:?}"),
            Number::Float(float) => format!("{:?}", float as f32),
        }
    };
    match plain.ty().stored_as() {
        Some(of) => scalar((0, of)),
        None if plain.bytes().iter().all(|byte| *byte == 0) => "zero".to_owned(),
        None => format!("({})", list(plain.ty().scalars(), scalar)),
    }
}
