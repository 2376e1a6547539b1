//! Statements, one to a line, so that a failing program can be cut down by lines.

use weft_graph::types::{Scalar, Type};

use super::generator::{Access, Generator};

const DEPTH: u32 = 2;

impl Generator {
    /// They may declare variables.
    pub fn statements(&mut self, most: u32, nesting: u32) -> String {
        (0..self.random.u32(1..=most)).map(|_| self.statement(nesting) + "\n").collect()
    }

    fn block(&mut self, nesting: u32) -> String {
        self.scoped(|this| format!("{{\n{}}}", this.statements(3, nesting)))
    }

    fn statement(&mut self, nesting: u32) -> String {
        let found = match (self.random.u8(..16), nesting.checked_sub(1)) {
            (0 | 1, Some(inner)) => Some(self.branch(inner)),
            (2 | 3, Some(inner)) => Some(self.repetition(inner)),
            (4 | 5, _) => self.exit(),
            (6 | 7, _) => self.call_statement(),
            (8, _) => Some(self.destructuring()),
            (9..14, _) => self.assignment(),
            _ => None,
        };
        found.unwrap_or_else(|| self.declaration())
    }

    pub fn declaration(&mut self) -> String {
        let (name, ty) = (self.name("v"), self.ty(2));
        let (value, written) =
            (self.expression(&ty, DEPTH), if self.one_in(2) { format!(": {ty}") } else { String::new() });
        self.declare(&name, &ty, Access::Write);
        format!("let mut {name}{written} = {value};")
    }

    fn destructuring(&mut self) -> String {
        let (names, part) = ([self.name("v"), self.name("v")], self.ty(0));
        let (pattern, whole) = match self.random.bool() {
            true => (format!("({}, {})", names[0], names[1]), Type::Tuple([part.clone(), part.clone()].into())),
            false => (format!("[{}, _, {}]", names[0], names[1]), Type::Array(part.clone().into(), 3)),
        };
        let value = self.expression(&whole, DEPTH);
        names.iter().for_each(|name| self.declare(name, &part, Access::Read));
        format!("let {pattern} = {value};")
    }

    fn assignment(&mut self) -> Option<String> {
        let written: Vec<_> = self.scope.variables.iter().filter(|one| one.access == Access::Write).collect();
        let mut ty = self.random.choice(written)?.ty.clone();
        while ty.part_count() > 0 && !matches!(ty, Type::Option(_)) && self.random.bool() {
            ty = ty.part(self.random.u32(..ty.part_count()))?;
        }
        let place = self.place(&ty, true, 1)?;
        let template = match (&ty, ty.components()) {
            (_, Some((scalar, _))) if scalar.is_integer() => {
                self.pick(&[" = $;", " += $;", " -= $;", " *= $;", " ^= $;", " |= $;"])
            }
            (_, Some((Scalar::Bool, _))) => self.pick(&[" = $;", " &= $;", " ^= $;"]),
            (Type::Struct(declared), _) if self.one_in(2) => {
                return Some(place + &self.fill(".set($);", &declared.fields[0].ty, DEPTH));
            }
            (Type::Array(..), _) if self.one_in(3) => ".reverse();",
            _ => " = $;",
        };
        Some(place + &self.fill(template, &ty, DEPTH))
    }

    /// What is lent is a variable of its own, or within a cycle the function's own parameter.
    fn call_statement(&mut self) -> Option<String> {
        let position = self.callable(|_| true)?;
        let (function, name) = (self.functions[position].clone(), self.name("v"));
        let (mut before, mut lent) = (String::new(), None);
        let call = self.scoped(|this| match &function.lent {
            Some(_) if this.scope.cycle.is_some_and(|first| position >= first) => {
                this.call_of(position, Some("lent".to_owned()), 1)
            }
            Some(ty) => {
                let variable = lent.insert(this.name("v"));
                before = this.fill(&format!("let mut {variable} = $;\n"), ty, 1);
                this.call_of(position, Some(format!("&mut {variable}")), 1)
            }
            None => this.call_of(position, None, DEPTH),
        });
        lent.zip(function.lent).inspect(|(variable, ty)| self.declare(variable, ty, Access::Write));
        self.declare(&name, &function.result, Access::Read);
        Some(format!("{before}let {name} = {call};"))
    }

    fn exit(&mut self) -> Option<String> {
        let exit = match (self.random.choice(self.scope.loops.clone()), self.scope.result.clone()) {
            (Some(label), _) if !self.one_in(4) => {
                self.pick(&["break", "continue", "break '#", "continue '#"]).replace('#', &label)
            }
            (_, Some(result)) => self.fill("return $", &result, DEPTH),
            _ => return None,
        };
        Some(format!("if {} {{ {exit}; }}", self.expression(&Type::BOOL, DEPTH)))
    }

    fn branch(&mut self, nesting: u32) -> String {
        let then = self.scoped(|this| {
            if !this.one_in(4) {
                return this.fill("if $ ", &Type::BOOL, DEPTH) + &this.block(nesting);
            }
            let (name, ty) = (this.name("v"), this.ty(1));
            let head = this.fill(&format!("if let Some({name}) = $ "), &Type::Option(ty.clone().into()), DEPTH);
            this.declare(&name, &ty, Access::Read);
            head + &this.block(nesting)
        });
        if self.random.bool() { then } else { format!("{then} else {}", self.block(nesting)) }
    }

    fn repetition(&mut self, nesting: u32) -> String {
        let (label, counter) = (self.name("l"), self.name("k"));
        let head = self.pick(&[
            "'l: for # in 0..3 {",
            "'l: for # in -1..=1 {",
            "'l: for # in 0..($ & 3) {",
            "'l: for # in ($ % 3..3).rev() {",
            "'l: for # in ($ % 3..6).step_by(2) {",
            "let mut # = $ & 3; 'l: while # > 0 { # -= 1;",
            "let mut # = $ % 3; 'l: loop { # += 1; if # > 3 { break; }",
        ]);
        let head = self.fill(&head.replace('#', &counter).replace("'l", &format!("'{label}")), &Type::I32, 1);
        let body = self.scoped(|this| {
            this.declare(&counter, &Type::I32, Access::Read);
            this.scope.loops.push(label);
            this.statements(3, nesting)
        });
        // A `for` directly in a kernel would be parallel.
        format!("if true {{ {head}\n{body}}} }}")
    }
}
