//! Expressions of any type. Each can have a method called on it as it stands.

use weft_graph::types::{Scalar, Type};
use weft_graph::value::Number;

use super::generator::{Access, Function, Generator, Variable, list};

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else {
            return self.place(ty, false, 0).filter(|_| !self.one_in(5)).unwrap_or_else(|| self.made(ty, 0));
        };
        let found = match self.random.u8(..20) {
            0..3 => self.place(ty, false, inner),
            3..6 => self.call(ty, inner),
            6 => Some(self.choice(ty, inner)),
            7 => Some(self.made(ty, inner)),
            _ => None,
        };
        found.unwrap_or_else(|| self.operation(ty, inner))
    }

    /// Puts an expression of the type in place of each `$`.
    pub fn fill(&mut self, template: &str, ty: &Type, depth: u32) -> String {
        let mut pieces = template.split('$');
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |all, piece| all + &self.expression(ty, depth) + piece)
    }

    pub fn literal(&mut self, scalar: Scalar) -> String {
        match self.number(scalar) {
            Number::Bool(truth) => truth.to_string(),
            Number::Integer(integer) => format!("({integer}{scalar})"),
            Number::Float(float) => format!("({float:?}{scalar})"),
        }
    }

    /// From its parts.
    fn made(&mut self, ty: &Type, depth: u32) -> String {
        let parts = |this: &mut Self| list(ty.parts(), |part| this.expression(&part, depth.saturating_sub(1)));
        match ty {
            Type::Scalar(scalar) => self.literal(*scalar),
            Type::Enum(declared) => format!("{ty}::{}", self.pick(&declared.variants).0),
            Type::Vector(scalar, _) if self.one_in(3) => {
                self.fill(&format!("{ty}::splat($)"), &(*scalar).into(), depth)
            }
            Type::Vector(..) => format!("{ty}::new({})", parts(self)),
            Type::Matrix(_) => format!("{ty}::{}({})", self.pick(&["from_cols", "from_rows"]), parts(self)),
            Type::Array(item, count) if self.one_in(3) => self.fill(&format!("[$; {count}]"), item, depth),
            Type::Array(..) => format!("[{}]", parts(self)),
            Type::Option(content) if self.one_in(2) => self.fill("Some($)", content, depth),
            Type::Option(content) => self.expression(&Type::BOOL, depth) + &self.fill(".then_some($)", content, depth),
            Type::Struct(declared) => {
                let fields = list(&declared.fields, |one| format!("{}: {}", one.name, self.expression(&one.ty, 0)));
                format!("({ty} {{ {fields} }})")
            }
            _ => format!("({},)", parts(self)),
        }
    }

    /// A variable or element, or a part of one.
    pub fn place(&mut self, ty: &Type, written: bool, depth: u32) -> Option<String> {
        let fits = |one: &&Variable| {
            let allowed = if written { one.access == Access::Write } else { depth > 0 || is_variable(one) };
            allowed && leads_to(&one.ty, ty)
        };
        let fitting: Vec<_> = self.scope.variables.iter().filter(fits).cloned().collect();
        // Later variables hold more of the work.
        let later = (!fitting.is_empty()).then(|| [0; 2].map(|_| self.random.usize(..fitting.len())))?;
        let variable = &fitting[later[0].max(later[1])];
        let (mut text, mut whole) = (self.root(variable, depth.saturating_sub(1)), variable.ty.clone());
        while whole != *ty {
            let parts: Vec<_> = (0..).zip(whole.parts()).filter(|(_, part)| leads_to(part, ty)).collect();
            let (position, part) = self.pick(&parts);
            text += &match &whole {
                Type::Struct(_) => format!(".m{position}"),
                Type::Tuple(_) => format!(".{position}"),
                _ if depth > 0 && self.one_in(2) => {
                    format!("[{}]", self.index(&whole.part_count().to_string(), depth - 1))
                }
                Type::Vector(..) => format!(".{}", ["x", "y", "z", "w"][position]),
                _ => format!("[{position}]"),
            };
            whole = part;
        }
        Some(text)
    }

    fn root(&mut self, Variable { name, access, .. }: &Variable, depth: u32) -> String {
        let any = |this: &mut Self, axes| format!("({})", list(0..axes, |_| this.expression(&Type::I32, depth)));
        let inside = |this: &mut Self, axes| {
            format!("({})", list(0..axes, |axis| this.index(&format!("{name}.shape[{axis}]"), depth)))
        };
        match (*access, self.random.u8(..3)) {
            (Access::Read | Access::Write, _) => name.clone(),
            (Access::Array(axes), 0) => format!("{name}.clamped({})", any(self, axes)),
            (Access::Array(axes), 1) => format!("{name}.wrapped({})", any(self, axes)),
            (Access::Array(axes), _) => format!("{name}[{}]", inside(self, axes)),
            (Access::Heap, 0) => format!("{name}.handle({}).get()[0]", self.index(&format!("{name}.len()"), depth)),
            (Access::Heap, _) => {
                format!("{name}[{}].wrapped({})", self.index(&format!("{name}.len()"), depth), any(self, 1))
            }
            (Access::Texture, 0) => {
                let (sampler, at) =
                    (self.pick(&["CLAMP", "REPEAT"]), self.expression(&Type::Vector(Scalar::F32, 2), depth));
                format!("{name}.sample(Sampler::NEAREST_{sampler}, {at} + 0.125)")
            }
            (Access::Texture, _) => format!("{name}[{}]", inside(self, 2)),
        }
    }

    /// From 0 up to but without `count`, in the ways that range analysis knows.
    pub fn index(&mut self, count: &str, depth: u32) -> String {
        let template = match self.random.u8(..5) {
            _ if self.risky && self.one_in(8) => self.pick(&["$.clamp(0, #)", "$ % #", "$.min(# - 1)", "$ & 3"]),
            0 => "$.clamp(0, # - 1)",
            1 => "($ & 255) % #",
            2 => "{ let at = $; if at >= 0 && at < # { at } else { 0 } }",
            _ => "$.rem_euclid(#)",
        };
        self.fill(&template.replace('#', count), &Type::I32, depth)
    }

    fn choice(&mut self, ty: &Type, depth: u32) -> String {
        let (head, arms) = match self.random.u8(..6) {
            0 => (self.fill("match $", &Type::I32, depth), " { 0 => $, 1 | 5 => $, -3..=3 => $, _ => $ }"),
            1 => (self.fill("match $", &self.declared[0].clone(), depth), " { Level::Low => $, _ => $ }"),
            2 => return self.fill("$.unwrap_or(", &Type::Option(ty.clone().into()), depth) + &self.fill("$)", ty, 0),
            3 => return self.fill("either($, ", &Type::BOOL, depth) + &self.fill("$, $)", ty, depth),
            _ => (self.fill("if $", &Type::BOOL, depth), " { $ } else { $ }"),
        };
        format!("({head}{})", self.fill(arms, ty, depth.min(1)))
    }

    fn call(&mut self, ty: &Type, depth: u32) -> Option<String> {
        let position = self.callable(|function| function.lent.is_none() && function.result == *ty)?;
        Some(self.call_of(position, None, depth))
    }

    pub fn callable(&mut self, fits: impl Fn(&Function) -> bool) -> Option<usize> {
        let fits = |(_, one): &(usize, &Function)| fits(one) && (self.scope.has_scene || !one.takes_scene);
        let fitting: Vec<_> = self.functions.iter().enumerate().filter(fits).map(|(position, _)| position).collect();
        let position = self.random.choice(fitting)?;
        self.scope.calls = self.scope.calls.checked_sub(1)?;
        Some(position)
    }

    pub fn call_of(&mut self, position: usize, lent: Option<String>, depth: u32) -> String {
        let function = self.functions[position].clone();
        let within_cycle = self.scope.cycle.is_some_and(|first| position >= first);
        let left = if within_cycle { "left - 1".to_owned() } else { self.fill("$ & 3", &Type::I32, 0) };
        let mut arguments = Vec::from_iter(function.recursive.then_some(left));
        arguments.extend(function.takes_scene.then(|| "scene".to_owned()).into_iter().chain(lent));
        arguments.extend(function.parameters.iter().map(|ty| self.expression(ty, depth.min(1))));
        format!("{}({})", function.name, arguments.join(", "))
    }
}

fn is_variable(variable: &Variable) -> bool {
    matches!(variable.access, Access::Read | Access::Write)
}

/// An option's content is no part that code can name.
fn leads_to(whole: &Type, ty: &Type) -> bool {
    whole == ty || !matches!(whole, Type::Option(_)) && whole.parts().any(|part| leads_to(&part, ty))
}
