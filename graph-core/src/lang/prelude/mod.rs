//! The built-in functions, methods and constants. The `.weft` files here describe each once.
//!
//! They may say more than users' code can: `#[intrinsic(name)]` stands for an [`Intrinsic`], and an
//! `impl` block may be for a whole [`Class`] of types, as it may in `std`. Functions are inlined unless they say not.

mod class;
mod constants;
mod intrinsic;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub(super) use class::Class;
pub(super) use constants::{MATHEMATICAL, associated_constant};
pub(super) use intrinsic::Intrinsic;

use super::syntax::{self, ast::Item};

const FILES: [&str; 4] = [
    include_str!("numbers.weft"),
    include_str!("vectors.weft"),
    include_str!("matrices.weft"),
    include_str!("resources.weft"),
];

/// The items of each file.
pub(super) static ITEMS: LazyLock<[Vec<Item>; 4]> = LazyLock::new(|| {
    FILES.map(|text| {
        let (items, errors) = syntax::items(None, text, true);
        debug_assert!(errors.is_empty(), "{errors:?}");
        items.unwrap_or_default()
    })
});

/// The name, signature and description of everything built in.
pub fn vocabulary() -> Vec<(String, String, String)> {
    let mut found = Vec::new();
    for (text, items) in FILES.iter().zip(&*ITEMS) {
        let written = |span: crate::ir::Span| &text[span.start as usize..span.end as usize];
        let members = |item: &Item| match item {
            Item::Impl(block) => block.items.clone(),
            other => vec![other.clone()],
        };
        for item in items.iter().flat_map(members) {
            match item {
                Item::Function(one) if !one.doc.is_empty() => {
                    found.push((one.ident.name.to_string(), written(one.signature).to_owned(), one.doc.clone()))
                }
                Item::Constant(one) => {
                    let signature = format!("const {}", written(one.ident.span.to(one.ty.span)));
                    found.push((one.ident.name.to_string(), signature, one.doc.clone()));
                }
                _ => {}
            }
        }
    }
    found.extend(
        MATHEMATICAL.iter().map(|(name, value)| (name.to_string(), format!("const {name}: f32"), value.to_string())),
    );
    found
}
