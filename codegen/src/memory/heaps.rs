//! Finding items in heaps, by index or by handle. It takes no branch, so that lookups overlap.

use weft_graph::fault::SiteKind;
use weft_graph::ir::Span;
use weft_graph::types::WireType;

use super::{Address, Parameters, Reached, View};
use crate::Source;
use crate::layout::heap::{DISTANCE, ENTRY_WORDS, SHAPE, TAG, UNORM};
use crate::module::Module;
use crate::wgsl::{Code, line};

/// What is wanted of a heap's item.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lookup {
    Item,
    Handle,
    WhetherItFits,
}

/// Reads a word of the entry that [`Module::find_entry`] has found, as an `i32`.
fn field(view: &View, word: u32) -> String {
    let half = Address::default().indexed(if word < SHAPE { "head" } else { "tail" }, 16);
    format!("i32({})", view.read(&view.word(&half.plus(4 * (word % SHAPE)))))
}

impl Module<'_> {
    /// Finds the two halves of the entry `index`. Unless `found`, each is the first 16 bytes of the buffer.
    fn find_entry(&mut self, heap: &Reached, body: &mut Code) -> View {
        let (view, start) = self.locate(heap);
        line!(body, "let head = select(0, {}, found);", start.indexed("index", 4 * ENTRY_WORDS).in_units(16));
        body.line("let tail = head + i32(found);");
        view
    }

    fn tag(&mut self, ty: &WireType) -> String {
        self.arguments.signed(Source::Tag(ty.clone()), &format!("tag_{ty}"))
    }

    /// Returns the `Item` that the entry describes if `ok`, having read only what such an item has.
    fn return_item(&mut self, view: &View, ty: &WireType, body: &mut Code) {
        self.needs.items = true;
        let field_if = |has: bool, word| if has { field(view, word) } else { "0".to_owned() };
        let shape = [0, 1, 2, 3].map(|axis| field_if(axis < ty.axes(), SHAPE + u32::from(axis))).join(", ");
        line!(body, "let start = select(0, head + {}, ok);", field(view, DISTANCE));
        line!(body, "let shape = select(vec4i(), vec4i({shape}), ok);");
        let packed = field_if(matches!(ty, WireType::Texture { .. }), UNORM);
        line!(body, "return Item(start, select(0, index, ok), {packed}, shape);");
    }

    pub fn look_up(&mut self, heap: &Reached, index: &str, wanted: &WireType, lookup: Lookup, span: Span) -> String {
        let (mut parameters, mut body) = (Parameters::default(), Code::default());
        let (index, length) = (parameters.add("index", "i32", index), self.extent(heap, 0));
        let site = parameters.add("site", "u32", &self.site(SiteKind::HeapIndex { heap: heap.name.to_owned() }, span));
        let found = self.check(&format!("(u32(index) < u32({length}))"), &site, &[index.clone(), length]);
        line!(body, "let found = {found};");
        let (view, mut ok) = (self.find_entry(heap, &mut body), "found".to_owned());
        if *heap.ty == WireType::MixedHeap {
            line!(body, "let tag = {};", field(&view, TAG));
            ok = format!("found & (tag == {})", self.tag(wanted));
            if lookup != Lookup::WhetherItFits {
                let kind = SiteKind::WrongItem { heap: heap.name.to_owned(), wanted: wanted.clone() };
                let site = parameters.add("mistyped", "u32", &self.site(kind, span));
                ok = self.check(&ok, &site, &[index, "tag".to_owned()]);
            }
        }
        line!(body, "let ok = {ok};");
        let (verb, yields) = match lookup {
            Lookup::Item => {
                self.return_item(&view, wanted, &mut body);
                ("item", "Item")
            }
            Lookup::Handle => {
                let first = self.fact(heap, Source::FirstHandle, "first_handle");
                line!(body, "return select(0u, u32({first} + index), ok);");
                ("handle", "u32")
            }
            Lookup::WhetherItFits => {
                body.line("return ok;");
                ("holds", "bool")
            }
        };
        self.call(heap, verb, parameters, yields, body)
    }

    /// The `Item` that a handle names in the global heap.
    pub fn resolve(&mut self, handle: &str, wanted: &WireType, span: Span) -> String {
        let heap = Reached { origin: self.memories.global_heap(), item: None, name: "", ty: &WireType::MixedHeap };
        let (mut parameters, mut body) = (Parameters::default(), Code::default());
        parameters.add("named", "u32", handle);
        let null = parameters.add("if_null", "u32", &self.site(SiteKind::NullHandle, span));
        let mistyped = self.site(SiteKind::WrongHandle { wanted: wanted.clone() }, span);
        let mistyped = parameters.add("mistyped", "u32", &mistyped);
        let is_something = self.check("named != 0u", &null, &[]);
        line!(body, "let found = {is_something} & (named < arrayLength(&global_heap) / {ENTRY_WORDS}u);");
        body.line("let index = i32(named);");
        let view = self.find_entry(&heap, &mut body);
        let fits = format!("found & ({} == {})", field(&view, TAG), self.tag(wanted));
        line!(body, "let ok = {};", self.check(&fits, &mistyped, &[]));
        self.return_item(&view, wanted, &mut body);
        self.call(&heap, "item", parameters, "Item", body)
    }
}
