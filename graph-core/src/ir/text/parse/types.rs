use std::sync::Arc;

use super::cursor::Defined;
use super::{Parsed, Parser};
use crate::interpret::scalar;
use crate::ir::text::tokens::Token;
use crate::ir::verify::TypeChecker;
use crate::limits::{NESTING, PACK_MEMBERS};
use crate::types::{EnumType, Field, Member, PackType, Scalar, StructType, Type, WireType};
use crate::value::{Number, Plain};

#[derive(Default)]
pub(super) struct Types<'a> {
    declared: Defined<'a, WireType>,
    /// A type is checked at once, since a literal of it is about to be made.
    checker: TypeChecker,
}

impl Parser<'_> {
    pub(super) fn declaration(&mut self, kind: &str) -> Parsed<()> {
        let (label, name) = self.label('!')?;
        let ty = match kind {
            "struct" => {
                let fields = self.list(|this| Ok(Field { name: this.name()?, ty: this.expect(":")?.plain()? }))?;
                Type::Struct(Arc::new(StructType { name: name.unwrap_or_default(), fields })).into()
            }
            "enum" => {
                let variants = self.list(|this| Ok((this.name()?, this.expect(":")?.number()?)))?;
                Type::Enum(Arc::new(EnumType { name: name.unwrap_or_default(), variants })).into()
            }
            _ => {
                let members = self.list(|this| Ok(Member { name: this.name()?, ty: this.expect(":")?.wire()? }))?;
                WireType::Pack(Arc::new(PackType { name, members }))
            }
        };
        if !pack_fits(&ty, 0, &mut 0) {
            let message = format!("this pack has more than {PACK_MEMBERS} members, or nests past {NESTING} levels");
            return Err(self.error(label.range(), message));
        }
        let ty = self.checked(ty, label)?;
        let mut declared = std::mem::take(&mut self.types.declared);
        self.define(&mut declared, label, ty)?;
        self.types.declared = declared;
        Ok(())
    }

    pub(super) fn wire(&mut self) -> Parsed<WireType> {
        // Blocks and types are limited apart.
        let (first, blocks) = (self.peek(), std::mem::take(&mut self.depth));
        let ty = self.any_type();
        self.depth = blocks;
        self.checked(ty?, first)
    }

    pub(super) fn plain(&mut self) -> Parsed<Type> {
        let first = self.peek();
        self.wire().and_then(|ty| self.only_plain(ty, first))
    }

    fn checked(&mut self, ty: WireType, first: Token) -> Parsed<WireType> {
        match self.types.checker.refusal(&ty).filter(|_| !matches!(ty, WireType::Pack(_))) {
            Some(message) => Err(self.error(first.start..self.previous().range().end, message)),
            None => Ok(ty),
        }
    }

    fn only_plain(&self, ty: WireType, first: Token) -> Parsed<Type> {
        match ty {
            WireType::Plain(ty) => Ok(ty),
            _ => Err(self.error(first.start..self.previous().range().end, "expected the type of plain data")),
        }
    }

    fn inner(&mut self) -> Parsed<Type> {
        let first = self.peek();
        self.any_type().and_then(|ty| self.only_plain(ty, first))
    }

    fn any_type(&mut self) -> Parsed<WireType> {
        self.nested(NESTING + 2, |this| {
            if this.sees('!') {
                let label = this.advance();
                return this.find("type", &this.types.declared, label);
            }
            match this.peek().text {
                "(" => Ok(Type::Tuple(this.list(Self::inner)?.into()).into()),
                "[" => {
                    let ty = Type::Array(this.expect("[")?.inner()?.into(), this.expect(";")?.number()?);
                    this.expect("]").map(|_| ty.into())
                }
                "Option" | "Bindless" | "NdArray" | "Heap" => this.generic(),
                name => {
                    let ty = simple(name).ok_or_else(|| this.expected("a type"))?;
                    this.advance();
                    Ok(ty)
                }
            }
        })
    }

    fn generic(&mut self) -> Parsed<WireType> {
        let name = self.advance().text;
        self.expect("<")?;
        let ty = match name {
            "Option" => Type::Option(self.inner()?.into()).into(),
            "Bindless" => Type::Handle(self.any_type()?.into()).into(),
            "NdArray" => WireType::array(self.inner()?, self.after(",", Self::number)?.unwrap_or(1)),
            _ if self.eat("Any") => WireType::MixedHeap,
            _ => WireType::Heap(self.any_type()?.into()),
        };
        self.expect(">").map(|_| ty)
    }

    pub(super) fn literal(&mut self, ty: Type) -> Parsed<Plain> {
        if self.eat("zero") {
            return Ok(Plain::zero(ty));
        }
        let (mut bytes, scalars) = (vec![0; ty.size() as usize], ty.scalars());
        let (count, mut scalars) = (scalars.len(), scalars.into_iter());
        let miscounted = |this: &Self| this.error(this.peek().range(), format!("a `{ty}` has {count} scalars"));
        let mut next = |this: &mut Self| {
            let (offset, of) = scalars.next().ok_or_else(|| miscounted(this))?;
            write_scalar(this.peek().text, of, &mut bytes[offset as usize..])
                .ok_or_else(|| this.expected(&format!("a `{of}`")))?;
            Ok(this.advance())
        };
        let found = if ty.stored_as().is_some() { vec![next(self)?] } else { self.list(next)? };
        if found.len() < count {
            self.position -= 1;
            return Err(miscounted(self));
        }
        Ok(Plain::from_bytes(ty, bytes).expect("they are as many as the type takes"))
    }
}

fn write_scalar(text: &str, of: Scalar, bytes: &mut [u8]) -> Option<()> {
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| digits.len() <= 2 * of.size() as usize) {
        return u64::from_str_radix(digits, 16).ok().map(|bits| scalar::write(of, bits, bytes));
    }
    let number = match of {
        Scalar::Bool => Number::Bool(text.parse().ok()?),
        Scalar::F64 => Number::Float(text.parse().ok()?),
        Scalar::F16 | Scalar::F32 => Number::Float(text.parse::<f32>().ok()?.into()),
        _ => Number::Integer(
            text.parse().ok().filter(|number| of.integer_range().is_some_and(|all| all.contains(number)))?,
        ),
    };
    number.write(of, bytes);
    Some(())
}

/// A type that is one word.
fn simple(name: &str) -> Option<WireType> {
    let sized = |prefix: &str| name.strip_prefix(prefix)?.parse().ok();
    let vector = |of: Scalar| {
        name.strip_prefix(of.vector_prefix())?.strip_prefix("Vec")?.parse().ok().map(|count| Type::Vector(of, count))
    };
    let plain = Scalar::from_name(name).map(Type::Scalar).or_else(|| Scalar::ALL.into_iter().find_map(vector));
    match name {
        "Sampler" => Some(Type::Sampler.into()),
        "Texture2D" => Some(WireType::Texture { axes: 2 }),
        "Texture3D" => Some(WireType::Texture { axes: 3 }),
        _ => plain.or_else(|| sized("Mat").map(Type::Matrix)).map(WireType::Plain),
    }
}

fn pack_fits(ty: &WireType, depth: usize, members: &mut usize) -> bool {
    let WireType::Pack(pack) = ty else { return true };
    *members += pack.members.len();
    depth <= NESTING
        && *members <= PACK_MEMBERS
        && pack.members.iter().all(|one| pack_fits(&one.ty, depth + 1, members))
}
