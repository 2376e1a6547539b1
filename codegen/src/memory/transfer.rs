//! Values to and from the words of memory.

use std::collections::{BTreeMap, HashMap};

use weft_graph::types::{Scalar, Type};

use super::{Address, View};
use crate::wgsl::{Code, Declarations, bit_cast, from_bits, infix, line, part_of, scalars_of, to_bits};

/// Larger values are moved part by part, and arrays in a loop.
const UNROLLED_BYTES: u32 = 256;

/// Writes into the body of a helper. The terms of addresses, and the values stored, may be repeated.
pub(crate) struct Transfer<'a> {
    pub declarations: &'a mut Declarations,
    pub code: &'a mut Code,
    pub view: &'a View,
    variables: u32,
}

/// What a store puts in one word.
#[derive(Default)]
struct Word {
    /// The word as the view has it, if one scalar is all of it.
    whole: Option<String>,
    bits: Vec<String>,
    mask: u32,
}

impl<'a> Transfer<'a> {
    pub fn new(declarations: &'a mut Declarations, code: &'a mut Code, view: &'a View) -> Self {
        Self { declarations, code, view, variables: 0 }
    }

    fn variable(&mut self, stem: &str) -> String {
        self.variables += 1;
        format!("{stem}{}", self.variables)
    }

    pub fn load(&mut self, address: &Address, ty: &Type) -> String {
        if let Some(variable) = self.view.variable(address, ty) {
            return variable;
        }
        if ty.size() > UNROLLED_BYTES {
            let whole = self.variable("whole");
            line!(self.code, "var {whole}: {};", self.declarations.ty(ty));
            self.each_part(address, ty, &whole, &mut |this, address, ty, part| {
                let value = this.load(address, ty);
                line!(this.code, "{part} = {value};");
            });
            return whole;
        }
        let mut units = HashMap::new();
        let scalar = |(offset, scalar)| self.scalar(&address.plus(offset), scalar, &mut units);
        let scalars: Vec<_> = address.scalars(ty).into_iter().map(scalar).collect();
        self.declarations.assemble(ty, &mut scalars.into_iter())
    }

    /// Visits the parts of a large value that are small enough to be moved at once.
    fn each_part(
        &mut self,
        address: &Address,
        ty: &Type,
        whole: &str,
        visit: &mut dyn FnMut(&mut Self, &Address, &Type, &str),
    ) {
        match ty {
            _ if ty.size() <= UNROLLED_BYTES => visit(self, address, ty, whole),
            Type::Array(item, count) => {
                let k = self.variable("k");
                self.declarations.has_loops = true;
                self.code.open(format_args!("for (var {k} = 0; {k} < {count}; {k}++)"));
                self.each_part(&address.clone().indexed(&k, item.size()), item, &format!("{whole}[{k}]"), visit);
                self.code.close();
            }
            _ => (0..).zip(ty.parts()).for_each(|(position, part)| {
                self.each_part(&address.part(ty, position), &part, &part_of(whole, ty, position), visit);
            }),
        }
    }

    /// Reads each unit once, so that the driver has wide loads to make.
    fn word(&mut self, address: &Address, units: &mut HashMap<u32, String>) -> String {
        let view = self.view;
        if view.width == 1 || view.single || !address.keeps(view.unit_bytes()) {
            return view.read(&view.word(address));
        }
        let unit = units.entry(address.offset / view.unit_bytes()).or_insert_with(|| {
            let unit = self.variable("unit");
            line!(self.code, "let {unit} = {};", view.unit(address));
            unit
        });
        format!("{unit}.{}", view.component(address))
    }

    fn scalar(&mut self, address: &Address, scalar: Scalar, units: &mut HashMap<u32, String>) -> String {
        let word = self.view.word;
        let low = self.word(address, units);
        if scalar.size() == 4 {
            return bit_cast(word, scalar, &low);
        }
        let low = bit_cast(word, Scalar::U32, &low);
        if scalar.size() < 4 {
            return from_bits(scalar, &shifted(&low, ">>", &address.shift()));
        }
        let high = bit_cast(word, Scalar::U32, &self.word(&address.plus(4), units));
        from_bits(scalar, &format!("u64({low}) | (u64({high}) << 32u)"))
    }

    pub fn store(&mut self, address: &Address, ty: &Type, value: &str) {
        if let Some(variable) = self.view.variable(address, ty) {
            return line!(self.code, "{variable} = {value};");
        }
        self.each_part(address, ty, value, &mut |this, address, ty, value| {
            if address.keeps(4) {
                return this.store_words(address, ty, value);
            }
            for ((offset, scalar), value) in address.scalars(ty).into_iter().zip(scalars_of(value, ty)) {
                let (address, mask) = (address.plus(offset), format!("{:#x}u", u32::MAX >> (32 - 8 * scalar.size())));
                let [mask, bits] = [mask, to_bits(scalar, &value)].map(|bits| shifted(&bits, "<<", &address.shift()));
                this.store_bits(&address, &mask, &bits);
            }
        });
    }

    /// The words of a small value by their positions, with its padding as zeros.
    fn words(&self, address: &Address, ty: &Type, value: &str) -> BTreeMap<u32, Word> {
        let mut words = BTreeMap::<u32, Word>::new();
        for byte in (address.offset..address.offset + ty.size()).filter(|_| !address.column) {
            words.entry(byte / 4).or_default().mask |= 0xff << (byte % 4 * 8);
        }
        for ((offset, scalar), value) in address.scalars(ty).into_iter().zip(scalars_of(value, ty)) {
            let (at, bits) = (address.plus(offset), to_bits(scalar, &value));
            let word = words.entry(at.offset / 4).or_default();
            match scalar.size() {
                4 => word.whole = Some(bit_cast(scalar, self.view.word, &value)),
                8 => {
                    word.bits.push(format!("u32({bits})"));
                    words
                        .entry(at.offset / 4 + 1)
                        .or_default()
                        .bits
                        .push(format!("u32({})", infix(&bits, ">>", "32u")));
                }
                _ => word.bits.push(shifted(&bits, "<<", &at.shift())),
            }
        }
        words
    }

    fn store_words(&mut self, address: &Address, ty: &Type, value: &str) {
        let view = self.view;
        let at = |position: u32| Address { offset: 4 * position, ..address.clone() };
        let mut whole = Vec::new();
        for (position, word) in self.words(address, ty, value) {
            let bits = word.bits.into_iter().reduce(|all, next| infix(&all, "|", &next)).unwrap_or("0u".to_owned());
            match word.whole {
                Some(text) => whole.push((position, text)),
                None if word.mask == u32::MAX => whole.push((position, bit_cast(Scalar::U32, view.word, &bits))),
                None => self.store_bits(&at(position), &format!("{:#x}u", word.mask), &bits),
            }
        }
        for unit in whole.chunk_by(|a, b| a.0 / view.width == b.0 / view.width) {
            if view.width > 1 && unit.len() == view.width as usize && address.keeps(view.unit_bytes()) {
                let words: Vec<_> = unit.iter().map(|(_, text)| text.clone()).collect();
                let value = self.declarations.compose(&view.unit_type(), &words);
                line!(self.code, "{} = {value};", view.unit(&at(unit[0].0)));
            } else {
                unit.iter().for_each(|(position, text)| self.code.line(view.write(&view.word(&at(*position)), text)));
            }
        }
    }

    /// Part of a word. Only a view of `u32` holds such scalars.
    fn store_bits(&mut self, address: &Address, mask: &str, bits: &str) {
        let word = self.view.word(address);
        if self.view.atomic {
            line!(self.code, "atomicAnd(&{word}, ~({mask}));");
            line!(self.code, "atomicOr(&{word}, {bits});");
        } else {
            line!(self.code, "{word} = {};", infix(&format!("{word} & ~({mask})"), "|", bits));
        }
    }
}

pub(super) fn shifted(bits: &str, direction: &str, shift: &str) -> String {
    if shift == "0u" { bits.to_owned() } else { infix(bits, direction, shift) }
}
