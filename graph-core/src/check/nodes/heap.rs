//! `Heap`. Its wire remembers its items, so that they can be fitted one by one to a port that takes another heap.

use crate::Diagnostic;
use crate::check::fit::fits;
use crate::check::outline::Port;
use crate::check::report::At;
use crate::check::wired::{Wired, slots_of};
use crate::check::wiring::Wiring;
use crate::document::Argument;
use crate::ir::StepOp;
use crate::types::{Type, WireType};

impl<'p> Wiring<'_, 'p> {
    pub(super) fn heap(&mut self, arguments: &'p [Argument]) -> Option<Wired> {
        let items: Vec<_> =
            arguments.iter().enumerate().map(|(position, item)| self.heap_item(position, item)).collect();
        let mut items = items.into_iter().collect::<Option<Vec<_>>>()?;
        items.retain(|item| !item.is_empty_heap());
        let kind = |item: &Wired| match &item.ty {
            WireType::Heap(item) => WireType::clone(item),
            other => other.clone(),
        };
        let kinds: Vec<_> = items.iter().map(kind).collect();
        let ty = match kinds.first() {
            Some(first) if !first.is_heap() && kinds.iter().all(|kind| kind == first) => {
                WireType::Heap(first.clone().into())
            }
            _ if kinds.contains(&Type::Sampler.into()) => {
                let error = Diagnostic::new("samplers go only in a `Heap<Sampler>`, but this heap has other items too");
                return self.refuse(At::Field("items"), error);
            }
            _ => WireType::MixedHeap,
        };
        Some(self.builder.step(&ty, StepOp::Gather { items: slots_of(&items) }).with_items(&items))
    }

    fn heap_item(&mut self, position: usize, argument: &'p Argument) -> Option<Wired> {
        let name = format!("items.{position}");
        let at = At::FieldPort(&name);
        let item = self.supply_field(Port::field(&name, None), Some(argument))?;
        match &item.ty {
            WireType::Plain(Type::Sampler) => Some(item),
            WireType::Plain(Type::Array(element, _)) => {
                self.fit(at, &name, &item, &WireType::array(Type::clone(element), 1))
            }
            WireType::Plain(_) | WireType::Pack(_) => {
                let message = format!("a heap holds arrays, textures or samplers, but this item is `{}`", item.ty);
                self.refuse(at, Diagnostic::new(message))
            }
            _ => Some(item),
        }
    }

    /// The value with each `Heap` node in it made anew for the type, where its items allow that.
    pub fn regather(&mut self, value: &Wired, ty: &WireType) -> Wired {
        match (value.members(), ty) {
            _ if fits(&value.ty, ty).is_ok() => value.clone(),
            (Some(members), WireType::Pack(wanted)) => {
                let member = |(name, own): (&String, &Wired)| {
                    (name.clone(), wanted.member(name).map_or_else(|| own.clone(), |ty| self.regather(own, ty)))
                };
                let name = if let WireType::Pack(own) = &value.ty { own.name.clone() } else { None };
                Wired::pack(name, members.iter().map(member).collect())
            }
            (_, WireType::Heap(kind)) => self.converted_heap(value, kind, ty).unwrap_or_else(|| value.clone()),
            _ => value.clone(),
        }
    }

    fn converted_heap(&mut self, heap: &Wired, kind: &WireType, ty: &WireType) -> Option<Wired> {
        let convert = |item: &Wired| {
            self.builder.convert(&mut self.checker.language, item, if item.ty.is_heap() { ty } else { kind }).ok()
        };
        let items = heap.items()?.iter().map(convert).collect::<Option<Vec<_>>>()?;
        Some(self.builder.step(ty, StepOp::Gather { items: slots_of(&items) }))
    }
}
