//! The uniform buffer, which holds only what the shader reads.

use indexmap::IndexMap;
use weft_graph::types::Layout;

use crate::wgsl::{Code, Scope, line};
use crate::{Argument, Source};

#[derive(Default)]
pub(crate) struct Arguments {
    members: IndexMap<Source, Member>,
    scope: Scope,
    end: u32,
}

struct Member {
    name: String,
    ty: String,
    offset: u32,
}

impl Arguments {
    pub fn signed(&mut self, source: Source, name: &str) -> String {
        self.member(source, name, "i32", Layout { size: 4, align: 4 })
    }

    pub fn unsigned(&mut self, source: Source, name: &str) -> String {
        self.member(source, name, "u32", Layout { size: 4, align: 4 })
    }

    /// `layout` is what WGSL gives `ty`.
    pub fn member(&mut self, source: Source, name: &str, ty: &str, layout: Layout) -> String {
        let member = self.members.entry(source).or_insert_with(|| {
            let offset = self.end.next_multiple_of(layout.align);
            self.end = offset + layout.size;
            Member { name: self.scope.member(name), ty: ty.to_owned(), offset }
        });
        format!("args.{}", member.name)
    }

    pub fn bytes(&self) -> u32 {
        self.end.max(1).next_multiple_of(16)
    }

    pub fn declare(&self, group: u32, code: &mut Code) {
        code.open("struct Arguments");
        for Member { name, ty, .. } in self.members.values() {
            line!(code, "{name}: {ty},");
        }
        if self.members.is_empty() {
            code.line("nothing: u32,");
        }
        code.close();
        line!(code, "@group({group}) @binding(0) var<uniform> args: Arguments;");
    }

    pub fn reflect(self) -> Vec<Argument> {
        self.members.into_iter().map(|(source, member)| Argument { offset: member.offset, source }).collect()
    }
}
