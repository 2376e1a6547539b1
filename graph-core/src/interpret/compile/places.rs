//! Access to locals and resources.

use super::{Compiler, Home, spot};
use crate::fault::SiteKind;
use crate::interpret::code::{
    self, Element, Lookup, Order, Path, Register, Sample, Step, Variable, Yield, cells, scalar_width, width,
};
use crate::interpret::scalar;
use crate::ir::{Bounds, LocalId, Part, Place, Resource, ResourceId, Root, Span, Update, ValueId};
use crate::types::{Scalar, Type, WireType};

enum Located {
    Variable(Variable),
    Element(Box<Element>),
}

impl Compiler<'_> {
    pub(super) fn home(&self, local: LocalId) -> Home {
        self.locals[local.index()].expect("every local has registers before the body is compiled")
    }

    fn variable(&self, home: Home, whole: &Type, parts: &[Part], span: Span) -> (Variable, Type) {
        let (mut path, mut ty) = (Path::default(), whole.clone());
        for part in parts {
            ty = self.descend(&mut path, &ty, *part, span, |position| match &ty {
                Type::Array(item, _) => width(item) * position as usize,
                _ => ty.parts().take(position as usize).map(|part| width(&part)).sum(),
            });
        }
        match home {
            Home::Own(first) => (Variable { lent: None, path: Path { offset: first + path.offset, ..path } }, ty),
            Home::Lent(pointer) => (Variable { lent: Some(pointer), path }, ty),
        }
    }

    /// Extends a path to a part, and returns that part's type. `start` says where each part starts.
    fn descend(&self, path: &mut Path, whole: &Type, part: Part, span: Span, start: impl Fn(u32) -> usize) -> Type {
        let position = match part {
            Part::Fixed(position) => position,
            Part::Indexed { index, .. } => {
                let site = spot(SiteKind::PartIndex { ty: whole.clone() }, span);
                let (count, stride) = (whole.part_count().into(), start(1) as u64);
                path.steps.push(Step { index: self.value(index), count, stride, site });
                0
            }
        };
        path.offset += start(position);
        whole.part(position).unwrap_or_else(Type::unit)
    }

    fn element(&self, id: ResourceId, index: &[ValueId], bounds: Bounds, parts: &[Part], span: Span) -> Element {
        let Resource { name, ty, .. } = &self.function.resources[id];
        let (mut path, mut ty) = (Path::default(), ty.element().unwrap_or_else(Type::unit));
        let size = ty.size().into();
        // The components of a matrix's column lie a row apart.
        let mut spread = 1;
        for part in parts {
            let next =
                self.descend(&mut path, &ty, *part, span, |position| (ty.part_offset(position) * spread) as usize);
            spread = if let Type::Matrix(side) = ty { side.into() } else { 1 };
            ty = next;
        }
        let kind = match bounds {
            Bounds::Clamped | Bounds::Wrapped => SiteKind::Empty { resource: name.clone() },
            Bounds::Checked | Bounds::Proved => {
                SiteKind::ElementIndex { resource: name.clone(), axes: index.len() as u8 }
            }
        };
        Element {
            resource: self.resources[id.index()],
            index: index.iter().map(|index| self.value(*index)).collect(),
            bounds,
            size,
            path,
            cells: cells(&ty).map(|(offset, scalar)| (offset * spread, scalar)).collect(),
            site: spot(kind, span),
        }
    }

    fn locate(&self, Place { root, path }: &Place, span: Span) -> Located {
        match root {
            Root::Local(local) => {
                Located::Variable(self.variable(self.home(*local), &self.function.locals[*local].ty, path, span).0)
            }
            Root::Element { resource, index, bounds } => {
                Located::Element(self.element(*resource, index, *bounds, path, span).into())
            }
        }
    }

    pub(super) fn extract(&mut self, value: ValueId, part: Part, span: Span) -> Register {
        let (from, ty) = self.variable(Home::Own(self.value(value)), self.ty(value), &[part], span);
        if from.path.steps.is_empty() {
            return from.path.offset;
        }
        let (to, count) = (self.allocate(width(&ty)), width(&ty));
        self.emit(Order::Read { to, count, from });
        to
    }

    pub(super) fn load(&mut self, place: &Place, count: usize, span: Span) -> Register {
        let to = self.allocate(count);
        self.emit(match self.locate(place, span) {
            Located::Variable(from) => Order::Read { to, count, from },
            Located::Element(from) => Order::Load { to, from },
        });
        to
    }

    pub(super) fn store(&mut self, place: &Place, value: ValueId, span: Span) {
        let (from, count) = (self.value(value), width(self.ty(value)));
        self.emit(match self.locate(place, span) {
            Located::Variable(to) => Order::Write { to, count, from },
            Located::Element(to) => Order::Store { to, from },
        });
    }

    pub(super) fn update(&mut self, place: &Place, update: Update, value: ValueId, seen: bool, span: Span) -> Register {
        let (operand, ty) = (self.value(value), self.ty(value));
        let expected = if let Update::ExchangeIf { expected } = update { self.value(expected) } else { operand };
        let scalar = ty.components().map_or(Scalar::F32, |(scalar, _)| scalar);
        let (operation, count) = (scalar::update(update, scalar), width(ty));
        match self.locate(place, span) {
            Located::Element(place) => {
                let (old, deferrable) = (self.allocate(count), update.builtin().filter(|_| !seen));
                self.emit(Order::Update(
                    code::Update { place: *place, scalar, operation, deferrable, old, operand, expected }.into(),
                ));
                old
            }
            Located::Variable(to) => {
                let (old, new) = (self.load(place, count, span), self.allocate(count));
                for k in (0..count).step_by(scalar_width(scalar)) {
                    self.apply(operation, (new + k, scalar), [old, operand, expected].map(|first| (first + k, scalar)));
                }
                self.emit(Order::Write { to, count, from: new });
                old
            }
        }
    }

    pub(super) fn extent(&mut self, resource: ResourceId, axis: u8) -> Register {
        let to = self.allocate(1);
        self.emit(Order::Extent { to, resource: self.resources[resource.index()], axis: axis.into() });
        to
    }

    fn look_up(&mut self, id: ResourceId, index: ValueId, wanted: &WireType, yields: Yield, span: Span) -> Register {
        let (to, Resource { name, ty, .. }) = (self.reserve(2), &self.function.resources[id]);
        self.emit(Order::Lookup(Box::new(Lookup {
            to,
            yields,
            heap: Some(self.resources[id.index()]),
            key: self.value(index),
            wanted: (*ty == WireType::MixedHeap).then(|| wanted.clone()),
            missing: spot(SiteKind::HeapIndex { heap: name.clone() }, span),
            mistyped: spot(SiteKind::WrongItem { heap: name.clone(), wanted: wanted.clone() }, span),
        })));
        to
    }

    pub(super) fn item(&mut self, item: ResourceId, heap: ResourceId, index: ValueId, span: Span) {
        let wanted = &self.function.resources[item].ty;
        self.resources[item.index()] = self.look_up(heap, index, wanted, Yield::Resource, span);
    }

    pub(super) fn holds(&mut self, heap: ResourceId, index: ValueId, ty: &WireType, span: Span) -> Register {
        self.look_up(heap, index, ty, Yield::WhetherItFits, span)
    }

    pub(super) fn handle(&mut self, heap: ResourceId, index: ValueId, ty: &Type, span: Span) -> Register {
        let Type::Handle(wanted) = ty else { unreachable!("the verifier checks that a handle is one") };
        self.look_up(heap, index, wanted, Yield::Handle, span)
    }

    pub(super) fn resolve(&mut self, item: ResourceId, handle: ValueId, span: Span) {
        let (to, wanted) = (self.reserve(2), &self.function.resources[item].ty);
        self.resources[item.index()] = to;
        self.emit(Order::Lookup(Box::new(Lookup {
            to,
            yields: Yield::Resource,
            heap: None,
            key: self.value(handle),
            wanted: Some(wanted.clone()),
            missing: spot(SiteKind::NullHandle, span),
            mistyped: spot(SiteKind::WrongHandle { wanted: wanted.clone() }, span),
        })));
    }

    pub(super) fn sample(&mut self, id: ResourceId, sampler: ValueId, at: ValueId, span: Span) -> Register {
        let site = spot(SiteKind::Empty { resource: self.function.resources[id].name.clone() }, span);
        let (to, texture) = (self.allocate(4), self.resources[id.index()]);
        self.emit(Order::Sample(Sample { to, texture, sampler: self.value(sampler), at: self.value(at), site }.into()));
        to
    }
}
