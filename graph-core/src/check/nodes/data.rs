//! `Array`, `Pack` and `Frame`.

use indexmap::IndexMap;

use crate::Diagnostic;
use crate::check::arguments::Supplied;
use crate::check::outline::Port;
use crate::check::report::At;
use crate::check::wired::{Wired, pack_size, slots_of};
use crate::check::wiring::Wiring;
use crate::document::{Argument, Arguments};
use crate::ir::{FrameMember, StepOp};
use crate::types::{Type, WireType};

impl<'p> Wiring<'_, 'p> {
    pub(super) fn array(&mut self, of: &str, shape: &'p [Argument], fill: Option<&'p Argument>) -> Option<Wired> {
        let element = self.named_type("of", of).and_then(|ty| match ty {
            WireType::Plain(element) => Some(element),
            _ => self.refuse(At::Field("of"), not_an_element(&ty)),
        });
        let length = |(axis, length)| {
            self.supply_field(Port::field(&format!("shape.{axis}"), Some(Type::I32.into())), Some(length))
        };
        let lengths: Vec<_> = shape.iter().enumerate().filter_map(length).collect();
        let fill = self.supply_field(Port::field("fill", element.clone().map(Into::into)).optional(), fill);
        if !(1..=4).contains(&shape.len()) {
            let error = Diagnostic::new(format!("an array has 1 to 4 axes, but this shape has {}", shape.len()));
            return self.refuse(At::Field("shape"), error);
        }
        let ty = WireType::array(element?, shape.len() as u8);
        let array = self.builder.step(&ty, StepOp::Allocate { shape: slots_of(&lengths), zeroed: true });
        self.place_last_step("shape");
        let Some(fill) = fill else { return Some(array) };
        let graph = self.checker.language.fill(&ty);
        let graph = self.accept(At::FieldPort("fill"), graph)?;
        Some(self.builder.call(graph, [&fill, &array], &ty))
    }

    fn named_type(&mut self, field: &str, text: &str) -> Option<WireType> {
        let ty = self.checker.language.resolve_type(self.definition.unit, text);
        self.accept(At::Field(field), ty)
    }

    pub(super) fn declared_pack(&mut self, text: &str, args: &'p Arguments) -> Option<Wired> {
        let mut supplied = self.resolve_all(args);
        let ty = self.named_type("type", text)?;
        if !matches!(ty, WireType::Pack(_) | WireType::Plain(Type::Struct(_))) {
            let error = Diagnostic::new(format!("a `Pack` makes an argpack or a struct, and `{ty}` is neither"));
            return self.refuse(At::Field("type"), error.help("an `Expr` node makes other plain data"));
        }
        let ports = Port::members_of(&ty);
        let names: Vec<_> = ports.iter().map(|port| port.name.as_str()).collect();
        self.refuse_strangers(&mut supplied, &format!("`{ty}`"), &names);
        let members = self.supply_ports(ports, &supplied)?;
        Some(self.builder.assemble(&mut self.checker.language, &ty, members))
    }

    pub(super) fn content_pack(&mut self, args: &'p Arguments) -> Option<Wired> {
        let supplied = self.resolve_all(args);
        let members = self.supply_all(&supplied)?;
        let pack = Wired::pack(None, members);
        self.bounded_type(pack.ty.clone()).map(|_| pack)
    }

    pub(super) fn bounded_type(&mut self, pack: WireType) -> Option<WireType> {
        self.accept(At::ENTRY, pack_size(&pack).map(|_| pack).map_err(|error| vec![error]))
    }

    /// The arguments of a node that has a port for whatever it is given.
    pub(super) fn supply_all(&mut self, supplied: &Supplied<'p>) -> Option<IndexMap<String, Wired>> {
        supplied.own.keys().for_each(|name| self.check_name(At::Key(name), name));
        let spread = supplied.spread.iter().flat_map(IndexMap::keys).filter(|name| !supplied.own.contains_key(*name));
        let ports = supplied.own.keys().chain(spread).map(|name| Port::argument(name, None)).collect();
        self.supply_ports(ports, supplied).filter(|_| supplied.spread.is_some())
    }

    fn supply_ports(&mut self, ports: Vec<Port>, supplied: &Supplied<'p>) -> Option<IndexMap<String, Wired>> {
        let supply = |port: Port| {
            let (name, given) = (port.name.clone(), supplied.given(&port.name));
            Some((name, self.supply(port, given)?))
        };
        // Every port has its turn, also after one that fails.
        ports.into_iter().map(supply).collect::<Vec<_>>().into_iter().collect()
    }

    pub(super) fn frame(&mut self) -> Wired {
        let member = |member: FrameMember| {
            (member.name().to_owned(), self.builder.step(&member.ty().into(), StepOp::Frame(member)))
        };
        let pack = Wired::pack(None, FrameMember::ALL.map(member).into_iter().collect());
        self.outline.outputs = Port::members_of(&pack.ty);
        pack
    }
}

fn not_an_element(ty: &WireType) -> Diagnostic {
    let error = Diagnostic::new(format!("an array's elements are plain data, and `{ty}` is not"));
    match ty.element() {
        Some(element) => error.help(format!("`of` is the type of one element: write `of: \"{element}\"`")),
        None => error,
    }
}
