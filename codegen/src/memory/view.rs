//! Memory as a shader declares it, and positions in it.

use weft_graph::types::{Scalar, Type};

use crate::wgsl::{infix, numeric, operand};

/// An array of *units*, each of one to four words.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub name: String,
    /// `i32`, `u32` or `f32`.
    pub word: Scalar,
    /// Words in a unit.
    pub width: u32,
    pub atomic: bool,
    /// Whether the name is that of a lone unit.
    pub single: bool,
}

/// A number of bytes: the sum of a constant and of `i32` expressions times their strides.
#[derive(Clone, Debug, Default)]
pub(crate) struct Address {
    pub terms: Vec<(String, u32)>,
    pub offset: u32,
    /// Whether it is that of a matrix's column, whose components lie a row apart.
    pub column: bool,
}

/// The one word-sized scalar that a type is made of, or else `u32`.
pub(crate) fn word_of(ty: &Type) -> Scalar {
    let differs =
        |word: Scalar| ty.contains(&|part| part.stored_as().or(matrix_scalar(part)).is_some_and(|s| s != word));
    [Scalar::F32, Scalar::I32].into_iter().find(|word| !differs(*word)).unwrap_or(Scalar::U32)
}

fn matrix_scalar(ty: &Type) -> Option<Scalar> {
    matches!(ty, Type::Matrix(_)).then_some(Scalar::F32)
}

/// The most words that can be moved at once in items of this many bytes.
pub(crate) fn widest(bytes: u32) -> u32 {
    [4, 2].into_iter().find(|width| bytes.is_multiple_of(4 * width)).unwrap_or(1)
}

impl Address {
    pub fn plus(&self, bytes: u32) -> Self {
        Self { offset: self.offset + bytes, ..self.clone() }
    }

    pub fn indexed(mut self, index: &str, stride: u32) -> Self {
        self.terms.push((index.to_owned(), stride));
        self
    }

    /// The bytes from one component, column or item of a `whole` to the next.
    pub fn stride(&self, whole: &Type) -> u32 {
        whole.part_offset(1) * self.spread(whole)
    }

    /// That of a part of the `whole` that lies here.
    pub fn part(&self, whole: &Type, position: u32) -> Self {
        Self { column: matches!(whole, Type::Matrix(_)), ..self.plus(whole.part_offset(position) * self.spread(whole)) }
    }

    /// Each scalar of the `ty` that lies here, with how many bytes further on it is.
    pub fn scalars(&self, ty: &Type) -> Vec<(u32, Scalar)> {
        ty.scalars().into_iter().map(|(offset, scalar)| (offset * self.spread(ty), scalar)).collect()
    }

    fn spread(&self, ty: &Type) -> u32 {
        if self.column { ty.part_count().max(1) } else { 1 }
    }

    /// Whether the constant alone says where it is within units of this size.
    pub fn keeps(&self, unit: u32) -> bool {
        self.terms.iter().all(|(_, stride)| stride.is_multiple_of(unit))
    }

    /// How many whole units lie before it, if it `keeps` them.
    pub fn in_units(&self, unit: u32) -> String {
        let scaled = |(term, stride): &(String, u32)| match stride / unit {
            1 => term.clone(),
            factor => format!("{} * {factor}", operand(term)),
        };
        let mut parts: Vec<_> = self.terms.iter().map(scaled).collect();
        if parts.is_empty() || self.offset >= unit {
            parts.push((self.offset / unit).to_string());
        }
        if parts.len() > 1 {
            parts
                .iter_mut()
                .zip(&self.terms)
                .filter(|(_, term)| term.1 == unit)
                .for_each(|(part, _)| *part = operand(part));
        }
        parts.join(" + ")
    }

    /// The word that it is in.
    pub fn word(&self) -> String {
        if self.keeps(4) { self.in_units(4) } else { format!("i32(u32({}) >> 2u)", self.in_units(1)) }
    }

    /// The bit of its word at which it starts.
    pub fn shift(&self) -> String {
        if self.keeps(4) {
            format!("{}u", self.offset % 4 * 8)
        } else {
            format!("(u32({}) & 3u) * 8u", self.in_units(1))
        }
    }
}

impl View {
    pub fn words(name: String, atomic: bool) -> Self {
        Self { name, word: Scalar::U32, width: 1, atomic, single: false }
    }

    pub fn unit_bytes(&self) -> u32 {
        4 * self.width
    }

    pub fn unit_type(&self) -> Type {
        Type::with_components(self.word, self.width as u8)
    }

    /// The type of its items, as it is declared.
    pub fn item_type(&self) -> String {
        if self.atomic { format!("atomic<{}>", self.word) } else { numeric(self.word, self.width as u8) }
    }

    /// The unit that an address is in, if it keeps units.
    pub fn unit(&self, address: &Address) -> String {
        if self.single { self.name.clone() } else { format!("{}[{}]", self.name, address.in_units(self.unit_bytes())) }
    }

    /// The word that an address is in. The address's terms may be repeated.
    pub fn word(&self, address: &Address) -> String {
        match self.width {
            1 if self.single => self.name.clone(),
            1 => format!("{}[{}]", self.name, address.word()),
            _ if address.keeps(self.unit_bytes()) => format!("{}.{}", self.unit(address), self.component(address)),
            _ if self.single => format!("{}[{}]", self.name, address.word()),
            width => {
                let word = address.word();
                let (unit, rest) = (infix(&word, ">>", &format!("{}u", width.ilog2())), (width - 1).to_string());
                format!("{}[{unit}][{}]", self.name, infix(&word, "&", &rest))
            }
        }
    }

    pub fn component(&self, address: &Address) -> &'static str {
        ["x", "y", "z", "w"][(address.offset / 4 % self.width) as usize]
    }

    pub fn read(&self, place: &str) -> String {
        if self.atomic { format!("atomicLoad(&{place})") } else { place.to_owned() }
    }

    pub fn write(&self, place: &str, value: &str) -> String {
        if self.atomic { format!("atomicStore(&{place}, {value});") } else { format!("{place} = {value};") }
    }

    /// The value at an address as a variable, if it is declared as one. No term is repeated.
    pub fn variable(&self, address: &Address, ty: &Type) -> Option<String> {
        if self.atomic || !address.keeps(self.unit_bytes()) {
            return None;
        }
        let is_unit = *ty == self.unit_type() && !address.column && address.offset.is_multiple_of(self.unit_bytes());
        if is_unit { Some(self.unit(address)) } else { (ty.stored_as() == Some(self.word)).then(|| self.word(address)) }
    }
}
