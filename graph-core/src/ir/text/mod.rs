//! The text form, which `Display` prints and [`parse`] reads. `docs/ir.md` gives its grammar.
//!
//! It keeps all that a program says but the numbers of its values, slots and sources, and whichever
//! of those nothing refers to.

mod parse;
mod print;
mod tokens;

pub use parse::parse;

use super::{Bounds, Inline, Update};
use crate::SourceKind;
use crate::value::Notation;

/// The words for an enum's variants, for both directions.
type Words<T> = &'static [(&'static str, T)];

const BOUNDS: Words<Bounds> = &[("proved", Bounds::Proved), ("clamped", Bounds::Clamped), ("wrapped", Bounds::Wrapped)];
const INLINE: Words<Inline> = &[("inline", Inline::Always), ("never_inline", Inline::Never)];
const UPDATES: Words<Update> = &[
    ("add", Update::Add),
    ("sub", Update::Sub),
    ("and", Update::And),
    ("or", Update::Or),
    ("xor", Update::Xor),
    ("min", Update::Min),
    ("max", Update::Max),
    ("exchange", Update::Exchange),
];
const NOTATIONS: Words<Notation> = &[
    ("display", Notation::Display),
    ("exponent", Notation::Exponent),
    ("hex", Notation::Hex),
    ("binary", Notation::Binary),
];
const SOURCE_KINDS: Words<SourceKind> = &[
    ("file", SourceKind::File),
    ("embedded", SourceKind::Embedded),
    ("fragment", SourceKind::Fragment),
    ("built_in", SourceKind::BuiltIn),
];
