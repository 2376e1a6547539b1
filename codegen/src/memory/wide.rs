//! Four neighbouring elements at once. The first is at a multiple of four, so all that any of them
//! shares its 16 bytes with is inside the buffer.

use weft_graph::ir::Bounds;
use weft_graph::types::{Scalar, Type};

use super::{Access, Action, Parameters, Reached, Transfer};
use crate::module::Module;
use crate::wgsl::{Code, infix, line};

fn four_of(resource: &Reached) -> Type {
    let scalar = resource.ty.element().and_then(|element| element.stored_as());
    Type::Vector(scalar.unwrap_or(Scalar::U32), 4)
}

impl Module<'_> {
    /// Reads four elements that are known to be there as one `four`, or writes `stored` to them.
    pub fn access_four(&mut self, resource: &Reached, four: &Type, first: &str, stored: Option<&str>) -> String {
        let (mut parameters, mut body, name) = (Parameters::of(resource), Code::default(), self.declarations.ty(four));
        let (view, start) = self.locate(&resource.passed());
        let address = start.indexed(&parameters.add("quad", "i32", &infix(first, ">>", "2u")), four.size());
        let mut transfer = Transfer::new(&mut self.declarations, &mut body, &view);
        if let Some(stored) = stored {
            transfer.store(&address, four, &parameters.add("value", &name, stored));
            return self.call(resource, "store_four", parameters, "", body);
        }
        line!(transfer.code, "return {};", transfer.load(&address, four));
        self.call(resource, "load_four", parameters, &name, body)
    }

    /// Yields a vector, with zeros for what is outside.
    pub fn load_run(&mut self, access: &Access) -> String {
        let (resource, four) = (&access.resource, four_of(&access.resource));
        if access.bounds == Bounds::Proved {
            return self.access_four(resource, &four, &access.index[0], None);
        }
        let (mut parameters, mut body) = (Parameters::of(resource), Code::default());
        let (inner, name) = (resource.passed(), self.declarations.ty(&four));
        parameters.add("i", "i32", &access.index[0]);
        line!(body, "let inside = vec4u(i + vec4i(0, 1, 2, 3)) < vec4u(u32({}));", self.extent(&inner, 0));
        line!(body, "let last = select(i, min(i + 3, {}), inside.x);", self.extent(&inner, 0));
        let last = Access { resource: inner.clone(), index: vec!["last".to_owned()], ..access.clone() };
        line!(body, "{};", self.check_element(&last, &mut parameters));
        let (view, start) = self.locate(&inner);
        let mut address = start.indexed("i >> 2u", four.size());
        address.terms.iter_mut().for_each(|(term, _)| *term = format!("select(0, {term}, inside.x)"));
        line!(
            body,
            "return select({name}(), {}, inside);",
            Transfer::new(&mut self.declarations, &mut body, &view).load(&address, &four)
        );
        self.call(resource, "load_run", parameters, &name, body)
    }

    pub fn store_run(&mut self, access: &Access, values: &[String]) -> String {
        let (resource, four) = (&access.resource, four_of(&access.resource));
        let value = self.declarations.compose(&four, values);
        if access.bounds == Bounds::Proved {
            return self.access_four(resource, &four, &access.index[0], Some(&value));
        }
        let (mut parameters, mut body, inner) = (Parameters::of(resource), Code::default(), resource.passed());
        parameters.add("i", "i32", &access.index[0]);
        parameters.add("value", &self.declarations.ty(&four), &value);
        body.open(format_args!("if u32(i + 3) < u32({})", self.extent(&inner, 0)));
        line!(body, "{};", self.access_four(&inner, &four, "i", Some("value")));
        body.reopen("else");
        for k in 0..4 {
            let one = Access { resource: inner.clone(), index: vec![format!("i + {k}")], ..access.clone() };
            line!(body, "{};", self.access(&one, &Action::Store(&format!("value[{k}]"))));
        }
        body.close();
        self.call(resource, "store_run", parameters, "", body)
    }
}
