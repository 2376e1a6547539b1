//! Users' names as WGSL identifiers that hide nothing.

use std::collections::{HashMap, HashSet};

use naga::keywords::wgsl::{BUILTIN_IDENTIFIER_SET, RESERVED_SET};

/// What every shader may declare. Helpers use these without asking.
const OURS: &[&str] = &[
    "main",
    "main_crowded",
    "finish",
    "args",
    "Arguments",
    "Item",
    "reports",
    "fault",
    "fault_values",
    "stage",
    "SITES",
    "this_lane",
    "this_subgroup",
    "global_heap",
    "sampler_linear_clamp",
    "sampler_linear_repeat",
    "sampler_nearest_clamp",
    "sampler_nearest_repeat",
];
const LONGEST: usize = 48;

/// Letters, digits and single underscores, starting with a letter.
pub(crate) fn identifier(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut joined = words.join("_");
    joined.truncate(LONGEST);
    if joined.starts_with(|c: char| c.is_ascii_alphabetic()) { joined } else { format!("v{joined}") }
}

fn is_reserved(name: &str) -> bool {
    // `naga` lists neither its own types nor aliases such as `vec3f`.
    let sides =
        name.strip_prefix("vec").or(name.strip_prefix("mat")).and_then(|rest| rest.strip_suffix(['f', 'i', 'u']));
    let is_alias = sides.is_some_and(|sides| sides.starts_with(['2', '3', '4'])) || name == "binding_array";
    is_alias || RESERVED_SET.contains(name) || BUILTIN_IDENTIFIER_SET.contains(name) || OURS.contains(&name)
}

/// The names of a function's variables or a struct's members.
#[derive(Default)]
pub(crate) struct Scope {
    taken: HashSet<String>,
    /// How many names have been tried for each stem.
    tried: HashMap<String, u32>,
}

impl Scope {
    pub fn member(&mut self, name: &str) -> String {
        self.claim(name, |name| RESERVED_SET.contains(name))
    }

    fn claim(&mut self, name: &str, is_hidden: impl Fn(&str) -> bool) -> String {
        let stem = identifier(name);
        let tried = self.tried.entry(stem.clone()).or_default();
        loop {
            *tried += 1;
            let name = if *tried == 1 { stem.clone() } else { format!("{stem}_{tried}") };
            if !is_hidden(&name) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Names {
    globals: Scope,
    /// Those of all functions so far, which may yet refer to a new global.
    locals: HashSet<String>,
}

impl Names {
    pub fn global(&mut self, name: &str) -> String {
        self.globals.claim(name, |name| is_reserved(name) || self.locals.contains(name))
    }

    pub fn local(&mut self, scope: &mut Scope, name: &str) -> String {
        let name = scope.claim(name, |name| is_reserved(name) || self.globals.taken.contains(name));
        self.locals.insert(name.clone());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_an_identifier() {
        assert_eq!(
            ["scene.view.far", "Pair<f32>", "__x", "0", "größe", "*/"].map(identifier),
            ["scene_view_far", "Pair_f32", "x", "v0", "gr_e", "v"]
        );
    }

    #[test]
    fn names_avoid_keywords_and_each_other() {
        let (mut names, mut scope) = (Names::default(), Scope::default());
        assert_eq!([names.global("min"), names.global("step_size")], ["min_2", "step_size"]);
        assert_eq!(names.local(&mut scope, "step_size"), "step_size_2");
        assert_eq!([names.global("step_size"), names.global("vec3f")], ["step_size_3", "vec3f_2"]);
    }
}
