//! Updates of memory that other threads update too.

use weft_graph::ir::Update;
use weft_graph::types::{Scalar, Type};

use super::transfer::shifted;
use super::{Address, Transfer, View};
use crate::wgsl::{bit_cast, from_bits, infix, line, numeric, scalars_of, to_bits};

pub(super) fn verb(update: Update) -> &'static str {
    match update {
        Update::ExchangeIf { .. } => "exchange_if",
        other => other.builtin().map_or("exchange", |builtin| builtin.name()),
    }
}

/// WGSL's function for an update of a scalar in memory that is declared as words of this type.
fn native(update: Update, scalar: Scalar, word: Scalar) -> Option<&'static str> {
    let adds = scalar.is_float() == word.is_float();
    Some(match update {
        _ if scalar.size() != 4 => return None,
        Update::Add if adds => "atomicAdd",
        Update::Sub if adds => "atomicSub",
        Update::And => "atomicAnd",
        Update::Or => "atomicOr",
        Update::Xor => "atomicXor",
        Update::Min if scalar == word => "atomicMin",
        Update::Max if scalar == word => "atomicMax",
        Update::Exchange => "atomicExchange",
        _ => return None,
    })
}

/// WGSL's function for each component, if other lanes can make the update.
pub(super) fn side_by_side(view: &View, address: &Address, ty: &Type, update: Update) -> Option<&'static str> {
    let Type::Vector(scalar, _) = ty else { return None };
    native(update, *scalar, view.word).filter(|_| !address.column)
}

impl Transfer<'_> {
    /// Updates scalars of up to 32 bits with the helper's `value` and `expected`. Yields what was there.
    pub(super) fn update_atomically(&mut self, address: &Address, ty: &Type, update: Update) -> String {
        let mut olds = Vec::new();
        for ((offset, scalar), value) in address.scalars(ty).into_iter().zip(scalars_of("value", ty)) {
            let (address, word) = (address.plus(offset), self.view.word);
            let old = match native(update, scalar, word) {
                Some(function) => {
                    let call = format!("{function}(&{}, {})", self.view.word(&address), bit_cast(scalar, word, &value));
                    bit_cast(word, scalar, &call)
                }
                None => self.swap_until_done(&address, scalar, update, value),
            };
            olds.push(format!("old{}", olds.len()));
            line!(self.code, "let {} = {old};", olds[olds.len() - 1]);
        }
        self.declarations.assemble(ty, &mut olds.into_iter())
    }

    /// Has a whole subgroup deal the components of its vectors out, so that neighbouring lanes update
    /// neighbouring words, which memory serves in one go. It yields nothing of use.
    pub(super) fn update_side_by_side(&mut self, address: &Address, ty: &Type, function: &str) {
        let (&Type::Vector(scalar, count), view) = (ty, self.view) else { return };
        self.code.open("if dot(vec4i(countOneBits(subgroupBallot(true))), vec4i(1)) == this_subgroup.y");
        line!(self.code, "let word = {};", address.word());
        for round in 0..count {
            let (turn, part) = (format!("turn{round}"), format!("turn{round} % {count}u"));
            line!(self.code, "let {turn} = u32(this_subgroup.x + {round} * this_subgroup.y);");
            let [word, value] = ["word", "value"].map(|own| format!("subgroupShuffle({own}, {turn} / {count}u)"));
            let value = bit_cast(scalar, view.word, &format!("{value}[{part}]"));
            line!(self.code, "{function}(&{}[{word} + i32({part})], {value});", view.name);
        }
        line!(self.code, "return {};", self.declarations.zero(ty));
        self.code.close();
    }

    fn swap_until_done(&mut self, address: &Address, scalar: Scalar, update: Update, value: String) -> String {
        let (view, ty) = (self.view, numeric(scalar, 1));
        let mut parameters = vec![("word: i32".to_owned(), address.word()), (format!("value: {ty}"), value)];
        if let Update::ExchangeIf { .. } = update {
            parameters.push((format!("expected: {ty}"), "expected".to_owned()));
        }
        let updated = self.declarations.updated(update, &scalar.into(), "old", "value", "expected");
        let (old, wanted) = if scalar.size() == 4 {
            (bit_cast(view.word, scalar, "seen"), bit_cast(scalar, view.word, &updated))
        } else {
            parameters.push(("shift: u32".to_owned(), address.shift()));
            let rest = format!("seen & ~({:#x}u << shift)", u32::MAX >> (32 - 8 * scalar.size()));
            (from_bits(scalar, "seen >> shift"), infix(&rest, "|", &shifted(&to_bits(scalar, &updated), "<<", "shift")))
        };
        let place = format!("&{}[word]", view.name);
        let body = format!(
            "var seen = atomicLoad({place});\n\
             loop {{\n    let old = {old};\n    let wanted = {wanted};\n    \
             if wanted == seen {{ break; }}\n    \
             let swap = atomicCompareExchangeWeak({place}, seen, wanted);\n    \
             if swap.exchanged {{ break; }}\n    seen = swap.old_value;\n}}\n\
             return {old};"
        );
        self.declarations.has_loops = true;
        let (parameters, arguments): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
        let (name, signature) = (format!("{}_{scalar}", verb(update)), format!("({}) -> {ty}", parameters.join(", ")));
        format!("{}({})", self.declarations.helper(&format!("atomic_{name}"), &signature, body), arguments.join(", "))
    }
}
