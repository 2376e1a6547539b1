//! From a node's arguments to a value of the right type for each of its ports.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::fit::{fits, members};
use super::language::fragment;
use super::order::source_of;
use super::outline::Port;
use super::report::At;
use super::wired::Wired;
use super::wiring::Wiring;
use crate::Diagnostic;
use crate::diagnostic::closest;
use crate::document::{Argument, Arguments, Node};
use crate::types::WireType;

/// The key whose pack fills ports by name.
pub(super) const SPREAD: &str = "..";

/// What a port is given.
#[derive(Clone)]
pub(super) enum Given<'p> {
    Nothing,
    /// An error hides it.
    Unknown,
    Wire(Wired),
    /// A member of the pack under `..`.
    Member(Wired),
    /// A constant, which takes its type from the port.
    Value(&'p str),
}

impl Given<'_> {
    pub fn ty(&self) -> Option<&WireType> {
        match self {
            Self::Wire(value) | Self::Member(value) => Some(&value.ty),
            _ => None,
        }
    }
}

/// A node's `args`, with their wires followed.
pub(super) struct Supplied<'p> {
    pub own: IndexMap<String, Given<'p>>,
    /// The members under `..`, or `None` if an error hides them.
    pub spread: Option<IndexMap<String, Wired>>,
}

impl<'p> Supplied<'p> {
    pub fn given(&self, port: &str) -> Given<'p> {
        match (self.own.get(port), &self.spread) {
            (Some(own), _) => own.clone(),
            (None, Some(members)) => members.get(port).cloned().map_or(Given::Nothing, Given::Member),
            (None, None) => Given::Unknown,
        }
    }
}

impl<'p> Wiring<'_, 'p> {
    pub fn resolve(&mut self, at: At<'_>, argument: Option<&'p Argument>) -> Given<'p> {
        let path = match argument {
            None => return Given::Nothing,
            Some(Argument::Value(text)) => return Given::Value(text),
            Some(Argument::Wire(path)) => path,
        };
        self.follow(at, path).map_or(Given::Unknown, Given::Wire)
    }

    fn follow(&mut self, at: At<'_>, path: &str) -> Option<Wired> {
        let source = source_of(path);
        if !self.order.names.contains(source) {
            return self.refuse(at, self.no_source(source, path));
        }
        let value = self.builder.follow(&mut self.checker.language, self.values.get(source)?, path);
        let is_kernel = matches!(self.definition.graph().nodes.get(source), Some(Node::Kernel { .. }));
        let note = |error: Diagnostic| match is_kernel && path.matches('.').count() == 1 {
            true => error.note("a kernel yields its `&mut` parameters, and its return value as `out`"),
            false => error,
        };
        self.accept(at, value.map_err(|error| vec![note(error)]))
    }

    fn no_source(&self, source: &str, path: &str) -> Diagnostic {
        let error = Diagnostic::new(format!("there is no input or node `{source}`"));
        if path.starts_with(|first: char| first.is_ascii_digit() || first == '-') || ["true", "false"].contains(&path) {
            return error.help(format!("a constant is written `Value({path:?})`"));
        }
        if source.contains('[') {
            return error.help("in a path, each member follows a dot: `scene.view`, `step.out.0`");
        }
        if self.may_suggest() { error.did_you_mean(source, self.order.names.iter().copied()) } else { error }
    }

    pub fn resolve_all(&mut self, args: &'p Arguments) -> Supplied<'p> {
        let mut supplied = Supplied { own: IndexMap::new(), spread: Some(IndexMap::new()) };
        for (key, argument) in args {
            let given = self.resolve(At::Argument { port: key, key }, Some(argument));
            if key == SPREAD {
                supplied.spread = self.spread(given);
            } else {
                supplied.own.insert(key.clone(), given);
            }
        }
        supplied
    }

    fn spread(&mut self, given: Given<'p>) -> Option<IndexMap<String, Wired>> {
        let mut port = Port::argument(SPREAD, None);
        let pack = self.take(&mut port, given)?;
        self.count_port(Some(&pack.ty));
        let Some(members) = members(&pack.ty) else {
            return self
                .refuse(At::port(&port), Diagnostic::new(format!("`..` takes a pack, but is given `{}`", pack.ty)));
        };
        let language = &mut self.checker.language;
        let member = |name: String| self.builder.member(language, &pack, &name).map(|value| (name, value));
        members.into_iter().map(|member| member.name).map(member).collect()
    }

    /// Reports each argument that is for none of the owner's ports.
    pub fn refuse_strangers(&mut self, supplied: &mut Supplied<'p>, owner: &str, ports: &[&str]) {
        const LISTED: usize = 20;
        let known: HashSet<_> = ports.iter().copied().collect();
        let strangers: Vec<_> = supplied.own.keys().filter(|key| !known.contains(key.as_str())).cloned().collect();
        for key in strangers {
            let mut error = Diagnostic::new(format!("{owner} has no port `{key}`"));
            if (1..=LISTED).contains(&ports.len()) {
                error = error.note(format!("its ports are `{}`", ports.join("`, `")));
            }
            let free = ports.iter().copied().filter(|port| !supplied.own.contains_key(*port));
            if let Some(meant) = self.may_suggest().then(|| closest(&key, free)).flatten() {
                error = error.help(format!("did you mean `{meant}`?"));
                // That the port now lacks an argument is the same mistake.
                supplied.own.insert(meant.to_owned(), Given::Unknown);
            }
            self.report(At::Key(&key), error);
        }
    }

    /// A value for the port, which goes into the outline. After an error it is zero if the port has a
    /// type. It is also `None` for an optional port without an argument or a default value.
    pub fn supply(&mut self, mut port: Port, given: Given<'p>) -> Option<Wired> {
        let unused = matches!(given, Given::Nothing) && !port.required && port.value.is_none();
        let mut value = self.take(&mut port, given);
        if value.is_none() && !unused {
            self.outline.broken = true;
            value = port.ty.as_ref().map(|ty| self.builder.zero(ty));
        }
        port.ty = port.ty.or_else(|| Some(value.as_ref()?.ty.clone()));
        self.count_port(port.ty.as_ref());
        self.outline.inputs.push(port);
        value
    }

    pub fn supply_field(&mut self, port: Port, argument: Option<&'p Argument>) -> Option<Wired> {
        let given = self.resolve(At::port(&port), argument);
        self.supply(port, given)
    }

    fn take(&mut self, port: &mut Port, given: Given<'p>) -> Option<Wired> {
        let spread = matches!(given, Given::Member(_));
        let value = match given {
            Given::Nothing if port.required => return self.refuse(At::port(port), missing(port)),
            Given::Nothing => self.builder.constant(port.value.clone()?),
            Given::Unknown => return None,
            Given::Wire(value) | Given::Member(value) => value,
            Given::Value(text) => {
                let value =
                    self.checker.language.constant(self.definition.unit, &fragment("value", text), port.ty.as_ref());
                let help =
                    |name: &str| Some(format!("a `Value` is constant; `Wire(\"{name}\")` reads an input or node"));
                port.value = self.accept(At::port(port), self.help_with_names(value, help));
                self.builder.constant(port.value.clone()?)
            }
        };
        let Some(ty) = &port.ty else { return Some(value) };
        let at = if spread { At::Argument { port: &port.name, key: SPREAD } } else { At::port(port) };
        self.fit(at, &port.name, &value, ty)
    }

    /// The value as the type that the port called `name` takes.
    pub fn fit(&mut self, at: At<'_>, name: &str, value: &Wired, ty: &WireType) -> Option<Wired> {
        let value = &self.regather(value, ty);
        let fitted = match fits(&value.ty, ty) {
            Ok(()) => self.builder.convert(&mut self.checker.language, value, ty),
            Err(misfit) => Err(vec![misfit.explain(name, &value.ty, ty)]),
        };
        self.accept(at, fitted)
    }
}

fn missing(port: &Port) -> Diagnostic {
    let of_type = if port.type_text.is_empty() { String::new() } else { format!(", of type `{}`", port.type_text) };
    let name = &port.name;
    let help = if port.in_args {
        format!("add `\"{name}\": Wire(..)` or `Value(..)` to `args`")
    } else {
        format!("add `{name}: Wire(..)` or `Value(..)` to the node")
    };
    Diagnostic::new(format!("`{name}` needs an argument{of_type}")).help(help)
}
