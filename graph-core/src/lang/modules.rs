//! Adding modules, and checking all that one declares, whether it is used or not.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::error::{Error, Result};
use super::items::{Def, FnId, Module, ModuleId, Namespace, Structure};
use super::kernels::KernelId;
use super::scope::Scope;
use super::syntax::{self, Parsed, ast::Item};
use super::ty::{Head, Sort, Ty, Unknowns};
use super::{Compiler, lower};
use crate::ir::Id;
use crate::{Source, SourceKind};

impl Compiler {
    /// Reads the sources, which share one set of names.
    pub fn add_module(&mut self, sources: Vec<Source>) -> ModuleId {
        let is_built_in = !sources.is_empty() && sources.iter().all(|source| source.kind == SourceKind::BuiltIn);
        let module = self.items.modules.push(Module::new(is_built_in));
        let texts: Vec<_> =
            sources.into_iter().map(|source| (source.text.clone(), self.program.sources.push(source))).collect();
        let read = |(text, id): &(Arc<str>, _)| {
            if is_built_in { built_in_items(*id, text) } else { syntax::items(Some(*id), text, false) }
        };
        for (items, errors) in syntax::read_all(&texts, read) {
            errors.into_iter().for_each(|error| _ = self.report(error));
            self.declare_all(module, &items.unwrap_or_default());
        }
        module
    }

    pub(super) fn declare_all(&mut self, module: ModuleId, items: &[Item]) {
        for item in items {
            if let Err(error) = self.items.declare(module, item) {
                self.report(error);
            }
        }
    }

    pub fn import(&mut self, into: ModuleId, name: &str, from: ModuleId) {
        self.items.import(into, name, from);
    }

    /// Generic code is checked only where it is used.
    pub fn check_module(&mut self, module: ModuleId) {
        let declared = &self.items.modules[module];
        let named =
            [Namespace::Types, Namespace::Values].into_iter().flat_map(|namespace| declared.names(namespace).values());
        let mut definitions: Vec<_> = named.map(|(def, _)| *def).collect();
        for block in declared.impls.clone() {
            match self.check_impl(block) {
                Ok(()) if self.impl_arity(Some(block)) == 0 => definitions.extend(self.items.members_of(block)),
                outcome => _ = self.conclude(outcome),
            }
        }
        for def in definitions {
            let outcome = self.check_definition(def);
            _ = self.conclude(outcome);
        }
    }

    fn check_impl(&mut self, block: super::items::ImplId) -> Result<()> {
        let (declared, mut unknowns) = (&self.items.impls[block], Unknowns::default());
        let arguments: Vec<_> = (0..self.impl_arity(Some(block))).map(|_| unknowns.fresh(Sort::Anything)).collect();
        self.item_scope(declared.module, Some(block), &arguments, &unknowns).map(drop)
    }

    fn check_definition(&mut self, def: Def) -> Result<()> {
        match def {
            Def::Function(id) if self.items.functions[id].ast.generics.is_empty() => self.check_function(id),
            Def::Constant(id) => self.constant_item(id, &[]).map(drop),
            Def::Enum(id) => self.enum_type(id).map(drop),
            Def::Alias(id) if self.items.aliases[id].ast.generics.is_empty() => self.alias(id, &[]).map(drop),
            Def::Struct(id) => match &self.items.structs[id] {
                Structure::Declared(declared) if declared.ast.generics.is_empty() => {
                    self.wire_type(&Ty::of(Head::Struct(id), []), declared.ast.ident.span).map(drop)
                }
                _ => Ok(()),
            },
            Def::Function(id) => self.check_generic_signature(id),
            Def::Alias(_) | Def::Broken => Ok(()),
        }
    }

    /// The names in it must exist, whatever the arguments are.
    fn check_generic_signature(&mut self, id: FnId) -> Result<()> {
        let declared = self.items.functions[id].ast.clone();
        let stand_in =
            |generic: &syntax::ast::Generic| if generic.constant.is_some() { Ty::Constant(2) } else { Ty::I32 };
        let arguments: Vec<_> = declared.generics.iter().map(stand_in).collect();
        let scope: Scope = self.function_scope(id, &arguments, &Unknowns::default())?;
        let unknown_name = self.function_signature(id, &scope).err().filter(Error::is_unknown_name);
        unknown_name.map_or(Ok(()), Err)
    }

    fn check_function(&mut self, id: FnId) -> Result<()> {
        let (instance, declared) = (self.instance(id, Vec::new(), None)?, self.items.functions[id].ast.clone());
        let body = self.body(instance)?;
        if self.lowered.contains(&instance) {
            return Ok(());
        }
        if declared.is_kernel {
            let types = self.port_types(KernelId(id), &[]);
            let wired =
                types.into_iter().zip(&declared.parameters).map(|(ty, written)| ty.filter(|_| written.shape.is_none()));
            return Ok(self.kernel(KernelId(id), &wired.collect::<Vec<_>>()).map(drop)?);
        }
        let Some(passing) = lower::naturally(self, &body) else { return Ok(()) };
        let function = self.specialised(instance, passing)?;
        self.complete_all(vec![function])
    }
}

/// The editor starts a compiler for each edit, and reading `std` would be most of its work.
fn built_in_items(id: Id<Source>, text: &Arc<str>) -> Parsed<Vec<Item>> {
    type Latest = HashMap<Id<Source>, (Arc<str>, Parsed<Vec<Item>>)>;
    static LATEST: LazyLock<Mutex<Latest>> = LazyLock::new(Mutex::default);
    let latest = || LATEST.lock().unwrap_or_else(PoisonError::into_inner);
    let known = latest().get(&id).filter(|(known, _)| known == text).map(|(_, parsed)| parsed.clone());
    known.unwrap_or_else(|| {
        let parsed = syntax::items(Some(id), text, true);
        latest().insert(id, (text.clone(), parsed.clone()));
        parsed
    })
}
