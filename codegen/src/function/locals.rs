//! Declares a local where it gets its first value, if it is used only from there to the end of that block.

use weft_graph::ir::{Block, Function, LocalId, Op};

use super::Writer;
use crate::wgsl::line;

#[derive(Clone, Default)]
struct Local {
    /// The variable, once it is declared.
    name: Option<String>,
    is_mentioned: bool,
    /// If its first mention is a store to all of it, the number of the block that has that.
    home: Option<usize>,
}

pub(super) struct Locals(Vec<Local>);

impl Locals {
    pub fn new(function: &Function) -> Self {
        let mut locals = Self(vec![Local::default(); function.locals.len()]);
        locals.scan(&function.body, &mut Vec::new());
        locals
    }

    /// `open` says of each block so far whether it is around this one.
    fn scan(&mut self, block: &Block, open: &mut Vec<bool>) {
        let number = open.len();
        open.push(true);
        for instruction in block {
            let is_whole = matches!(&instruction.op, Op::Store { place, .. } if place.path.is_empty());
            for id in instruction.op.locals() {
                let local = &mut self.0[id.index()];
                local.home = if !local.is_mentioned {
                    is_whole.then_some(number)
                } else {
                    local.home.filter(|home| open[*home])
                };
                local.is_mentioned = true;
            }
            instruction.op.blocks().for_each(|inner| self.scan(inner, open));
        }
        open[number] = false;
    }

    pub fn set(&mut self, local: LocalId, name: String) {
        self.0[local.index()].name = Some(name);
    }

    pub fn get(&self, local: LocalId) -> Option<&str> {
        self.0[local.index()].name.as_deref()
    }
}

impl Writer<'_, '_> {
    /// Declares those that start as zero.
    pub(super) fn declare_locals(&mut self) {
        for (id, local) in self.function.locals.iter() {
            if let Local { name: None, is_mentioned: true, home: None } = self.locals.0[id.index()] {
                self.module.mention(&local.ty);
                let name = self.fresh(&local.name);
                line!(self.code, "var {name}: {};", self.module.declarations.ty(&local.ty));
                self.locals.set(id, name);
            }
        }
    }

    pub(super) fn declare_local(&mut self, id: LocalId, value: &str) {
        let name = self.fresh(&self.function.locals[id].name);
        self.statement(format_args!("var {name} = {value};"));
        self.locals.set(id, name);
    }
}
