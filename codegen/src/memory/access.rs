//! Reads, writes and updates of elements. Each kind of access to a resource is one helper, unless it is
//! simple enough to be written in place.

use weft_graph::Diagnostic;
use weft_graph::fault::SiteKind;
use weft_graph::ir::{Bounds, Builtin, Span, Update};
use weft_graph::types::{Type, WireType};

use super::atomics::side_by_side;
use super::{Address, Parameters, Reached, Transfer, View};
use crate::module::Module;
use crate::wgsl::{Code, infix, is_simple, line};

#[derive(Clone)]
pub(crate) struct Access<'a> {
    pub resource: Reached<'a>,
    pub index: Vec<String>,
    pub bounds: Bounds,
    /// Whether the resource is known not to be empty.
    pub has_elements: bool,
    pub path: Vec<Step>,
    pub span: Span,
}

/// A part of an element.
#[derive(Clone)]
pub(crate) enum Step {
    Fixed(u32),
    Indexed { index: String, proved: bool },
}

pub(crate) enum Action<'a> {
    Load,
    Store(&'a str),
    Update { update: Update, value: &'a str, expected: &'a str },
}

impl<'a> Access<'a> {
    /// Of an element that is known to be there.
    pub fn proved(resource: Reached<'a>, index: Vec<String>) -> Self {
        Self { resource, index, bounds: Bounds::Proved, has_elements: true, path: Vec::new(), span: Span::default() }
    }

    fn element(&self) -> Type {
        self.resource.ty.element().unwrap_or_else(Type::unit)
    }

    fn checks_element(&self) -> bool {
        match self.bounds {
            _ if self.index.is_empty() => false,
            Bounds::Checked => true,
            Bounds::Proved => false,
            Bounds::Clamped | Bounds::Wrapped => !self.has_elements,
        }
    }

    pub fn may_fault(&self) -> bool {
        self.checks_element() || self.path.iter().any(|step| matches!(step, Step::Indexed { proved: false, .. }))
    }

    /// Whether it is plain data in a heap, which is missing if finding it has faulted.
    fn may_be_missing(&self) -> bool {
        self.index.is_empty() && self.resource.item.is_some()
    }

    /// A verb with the field that it is about, if any.
    fn named(&self, verb: &str) -> String {
        match (self.element(), self.path.first()) {
            (Type::Struct(declared), Some(Step::Fixed(field))) => {
                format!("{verb}_{}", declared.fields[*field as usize].name)
            }
            _ => verb.to_owned(),
        }
    }

    /// The place that the path leads to from an element, and its type.
    fn follow(&self, mut address: Address) -> (Address, Type) {
        let mut ty = self.element();
        for step in &self.path {
            let position = match step {
                Step::Fixed(position) => *position,
                Step::Indexed { index, .. } => {
                    let stride = address.stride(&ty);
                    address = address.indexed(index, stride);
                    0
                }
            };
            (address, ty) = (address.part(&ty, position), ty.part(position).unwrap_or_else(Type::unit));
        }
        (address, ty)
    }
}

/// Last axis fastest.
fn flat(index: &[String], extents: &[String]) -> Option<String> {
    let mut axes = index.iter().zip(extents);
    let first = axes.next()?.0.clone();
    Some(axes.fold(first, |all, (index, extent)| infix(&infix(&all, "*", extent), "+", index)))
}

impl Module<'_> {
    /// The place as a variable, if it needs no check and is declared as one.
    pub fn variable(&mut self, access: &Access) -> Option<String> {
        let is_direct = (access.bounds == Bounds::Proved || access.index.is_empty()) && !access.may_be_missing();
        if !is_direct || access.may_fault() || self.may_be_unorm(&access.resource) {
            return None;
        }
        let (view, mut address) = self.locate(&access.resource);
        let extents = if access.index.len() > 1 { self.extents(&access.resource) } else { vec![String::new()] };
        if let Some(flat) = flat(&access.index, &extents) {
            address = address.indexed(&flat, access.element().size());
        }
        let (address, ty) = access.follow(address);
        view.variable(&address, &ty)
    }

    /// A call that does it. Only a store yields nothing.
    pub fn access(&mut self, access: &Access, action: &Action) -> String {
        let (mut parameters, mut body) = (Parameters::of(&access.resource), Code::default());
        let (inner, checks) = self.pass_indices(access, &mut parameters, &mut body);
        let (view, element) = self.locate(&inner.resource);
        let ty = inner.follow(Address::default()).1;
        let (name, zero) = (self.declarations.ty(&ty), self.declarations.zero(&ty));

        if !checks.is_empty() {
            line!(body, "let ok = {};", checks.join(" & "));
            match action {
                Action::Store(_) => body.line("if !ok { return; }"),
                _ => line!(body, "if !ok {{ return {zero}; }}"),
            }
        }
        let (view, element) = match self.fetch_texel(&inner, &mut body) {
            true => (view, element),
            false => self.find_element(&inner, (view, element), &mut body),
        };
        let address = inner.follow(element).0;
        let verb = match *action {
            Action::Load => {
                let value = Transfer::new(&mut self.declarations, &mut body, &view).load(&address, &ty);
                line!(body, "return {value};");
                load_verb(access.bounds)
            }
            Action::Store(value) => {
                let value = parameters.add("value", &name, value);
                Transfer::new(&mut self.declarations, &mut body, &view).store(&address, &ty, &value);
                return self.call(&access.resource, &access.named("store"), parameters, "", body);
            }
            Action::Update { update, value, expected } => {
                if let Update::ExchangeIf { .. } = update {
                    parameters.add("expected", &name, expected);
                }
                parameters.add("value", &name, value);
                self.update(access, update, (&view, &address, &ty), &mut body);
                super::atomics::verb(update)
            }
        };
        self.call(&access.resource, &access.named(verb), parameters, &name, body)
    }

    /// Goes from the start of a resource to the element.
    fn find_element(&mut self, access: &Access, (view, mut at): (View, Address), body: &mut Code) -> (View, Address) {
        let extents = if access.index.len() > 1 { self.extents(&access.resource) } else { vec![String::new()] };
        if let Some(flat) = flat(&access.index, &extents) {
            if !is_simple(&flat) {
                line!(body, "let at = {flat};");
            }
            at = at.indexed(if is_simple(&flat) { &flat } else { "at" }, access.element().size());
        }
        self.decode_texel(&access.resource, view, at, body)
    }

    /// The access as the helper has it, and the conditions under which it may go ahead.
    fn pass_indices<'a>(
        &mut self,
        access: &Access<'a>,
        parameters: &mut Parameters,
        body: &mut Code,
    ) -> (Access<'a>, Vec<String>) {
        let mut inner = Access { resource: access.resource.passed(), ..access.clone() };
        inner.index =
            access.index.iter().zip(["i", "j", "k", "l"]).map(|(at, name)| parameters.add(name, "i32", at)).collect();
        let mut checks = Vec::new();
        if access.may_be_missing() {
            checks.push("(item.start != 0)".to_owned());
        }
        if access.checks_element() {
            checks.push(self.check_element(&inner, parameters));
        }
        if matches!(access.bounds, Bounds::Clamped | Bounds::Wrapped) {
            for (index, extent) in inner.index.iter_mut().zip(self.extents(&inner.resource)) {
                line!(body, "let {index}_inside = {};", self.bring_inside(access.bounds, index, &extent));
                index.push_str("_inside");
            }
        }
        let mut ty = access.element();
        for (depth, step) in inner.path.iter_mut().enumerate() {
            if let Step::Indexed { index, proved } = step {
                *index = parameters.add(format!("part{depth}"), "i32", index);
                if !*proved {
                    let site = self.site(SiteKind::PartIndex { ty: ty.clone() }, access.span);
                    let site = parameters.add(format!("site{depth}"), "u32", &site);
                    checks.push(self.check_index(index, ty.part_count(), &site));
                }
            }
            ty = ty.part(if let Step::Fixed(position) = step { *position } else { 0 }).unwrap_or_else(Type::unit);
        }
        (inner, checks)
    }

    pub(super) fn check_element(&mut self, access: &Access, parameters: &mut Parameters) -> String {
        let (resource, axes) = (access.resource.name.to_owned(), access.index.len() as u8);
        let (kind, ok, values) = if access.bounds == Bounds::Checked {
            let extents = self.extents(&access.resource);
            let inside =
                access.index.iter().zip(&extents).map(|(index, extent)| format!("(u32({index}) < u32({extent}))"));
            let ok = inside.collect::<Vec<_>>().join(" & ");
            (SiteKind::ElementIndex { resource, axes }, ok, [access.index.clone(), extents].concat())
        } else {
            (SiteKind::Empty { resource }, self.has_elements(&access.resource), Vec::new())
        };
        let site = parameters.add("site", "u32", &self.site(kind, access.span));
        self.check(&ok, &site, &values)
    }

    pub(super) fn bring_inside(&mut self, bounds: Bounds, index: &str, extent: &str) -> String {
        if bounds == Bounds::Clamped {
            return format!("min(max({index}, 0), {extent} - 1)");
        }
        // Most indices are inside already, and dividing is slow.
        let remainder =
            self.declarations.builtin(Builtin::RemEuclid, &Type::I32, &["index".to_owned(), "extent".to_owned()]);
        let body = format!("if u32(index) < u32(extent) {{ return index; }}\nreturn {remainder};");
        format!("{}({index}, {extent})", self.declarations.helper("wrap", "(index: i32, extent: i32) -> i32", body))
    }

    fn update(
        &mut self,
        access: &Access,
        update: Update,
        (view, address, ty): (&View, &Address, &Type),
        body: &mut Code,
    ) {
        let is_alone = !view.atomic || self.memory(&access.resource).exclusive;
        if let Some((scalar, _)) = ty.components().filter(|(scalar, _)| !is_alone && scalar.size() > 4) {
            let text =
                format!("threads share `{}`, and the GPU cannot update a `{scalar}` atomically", access.resource.name);
            return self.refuse(Diagnostic::new(text).help("use `i32`, `u32` or `f32` for it"), access.span);
        }
        let has_subgroups = self.target.optimise && self.target.subgroup_lanes.is_some();
        let may_share = has_subgroups && self.memory(&access.resource).is_scattered_to;
        let dealt = side_by_side(view, address, ty, update).filter(|_| may_share && !is_alone);
        self.needs.crowded |= dealt.is_some();
        let mut transfer = Transfer::new(&mut self.declarations, body, view);
        if is_alone {
            line!(transfer.code, "let old = {};", transfer.load(address, ty));
            line!(
                transfer.code,
                "let updated = {};",
                transfer.declarations.updated(update, ty, "old", "value", "expected")
            );
            transfer.store(address, ty, "updated");
            body.line("return old;");
        } else {
            if let Some(function) = dealt.filter(|_| self.is_crowded) {
                self.needs.subgroup = true;
                transfer.update_side_by_side(address, ty, function);
            }
            line!(transfer.code, "return {};", transfer.update_atomically(address, ty, update));
        }
    }

    pub(super) fn may_be_unorm(&self, resource: &Reached) -> bool {
        matches!(resource.ty, WireType::Texture { .. }) && !self.is_written(resource)
    }
}

fn load_verb(bounds: Bounds) -> &'static str {
    match bounds {
        Bounds::Clamped => "clamped",
        Bounds::Wrapped => "wrapped",
        Bounds::Checked | Bounds::Proved => "load",
    }
}
