use std::collections::HashMap;
use std::hash::Hash;

use crate::ir::text::tokens::is_name_letter;

/// Gives each thing of one kind a label of its own, when it is first mentioned.
pub(super) struct Labels<K> {
    sigil: char,
    given: HashMap<K, String>,
    /// How many things have each name. Those with none are numbered.
    counts: HashMap<Option<String>, usize>,
}

impl<K: Eq + Hash> Labels<K> {
    pub fn new(sigil: char) -> Self {
        Self { sigil, given: HashMap::new(), counts: HashMap::new() }
    }

    pub fn get(&self, key: &K) -> Option<String> {
        self.given.get(key).cloned()
    }

    pub fn label(&mut self, key: K, name: Option<&str>) -> String {
        let fresh = || {
            let count = *self.counts.entry(name.map(str::to_owned)).and_modify(|count| *count += 1).or_default();
            match name.map(bare_or_quoted) {
                None => format!("{}{count}", self.sigil),
                Some(name) if count == 0 => format!("{}{name}", self.sigil),
                Some(name) => format!("{}{name}#{count}", self.sigil),
            }
        };
        self.given.entry(key).or_insert_with(fresh).clone()
    }
}

pub(super) fn bare_or_quoted(name: &str) -> String {
    let bare = name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_name_letter);
    if bare { name.to_owned() } else { quoted(name) }
}

pub(super) fn quoted(text: &str) -> String {
    format!("{text:?}")
}
