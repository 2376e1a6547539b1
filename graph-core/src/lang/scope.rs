use super::items::ModuleId;
use super::syntax::ast::{Generic, Name};
use super::ty::Ty;
use crate::value::Plain;

/// The names that types and constants can use, besides a module's items.
#[derive(Clone)]
pub(super) struct Scope {
    pub module: ModuleId,
    /// Later ones shadow earlier ones.
    names: Vec<(Name, Meaning)>,
}

#[derive(Clone)]
pub(super) enum Meaning {
    /// `Self`, a type parameter or an alias in a block.
    Type(Ty),
    /// A const parameter: its argument and its own type.
    Parameter(Ty, Ty),
    /// A constant in a block.
    Constant(Plain, Ty),
    Broken,
}

impl Scope {
    pub fn new(module: ModuleId) -> Self {
        Self { module, names: Vec::new() }
    }

    pub fn add(&mut self, name: impl Into<Name>, meaning: Meaning) {
        self.names.push((name.into(), meaning));
    }

    pub fn with_generics(mut self, generics: &[Generic], arguments: &[Ty]) -> Self {
        for (generic, argument) in generics.iter().zip(arguments.iter().cloned()) {
            let meaning = match generic.constant {
                Some(scalar) => Meaning::Parameter(argument, Ty::Scalar(scalar)),
                None => Meaning::Type(argument),
            };
            self.add(generic.ident.name.clone(), meaning);
        }
        self
    }

    /// For another body, in which the unknowns of this one mean nothing.
    pub fn without_unknown_types(&self) -> Self {
        let mut scope = self.clone();
        scope.names.retain(|(_, meaning)| !matches!(meaning, Meaning::Type(ty) if !ty.is_known()));
        scope
    }

    pub fn get(&self, name: &str) -> Option<&Meaning> {
        self.names.iter().rev().find(|(known, _)| &**known == name).map(|(_, meaning)| meaning)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| &**name)
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.names.truncate(len);
    }
}
