//! Finding items in heaps, by index or by handle.

use weft_graph::fault::SiteKind;
use weft_graph::ir::Span;
use weft_graph::types::{Scalar, Type, WireType};

use super::{Address, Parameters, Reached, Transfer, View};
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

/// The entry of a heap's table that a helper is about.
struct Entry {
    view: View,
    address: Address,
}

impl Module<'_> {
    fn entry(&mut self, heap: &Reached) -> Entry {
        let (view, start) = self.locate(heap);
        Entry { view, address: start.indexed("index", 4 * ENTRY_WORDS) }
    }

    fn field(&mut self, entry: &Entry, word: u32, ty: &Type, body: &mut Code) -> String {
        if entry.view.width > 1 && ty.part_count() == 0 {
            return crate::wgsl::bit_cast(Scalar::U32, Scalar::I32, &entry.view.word(&entry.address.plus(4 * word)));
        }
        Transfer::new(&mut self.declarations, body, &entry.view).load(&entry.address.plus(4 * word), ty)
    }

    fn tag(&mut self, ty: &WireType) -> String {
        self.arguments.signed(Source::Tag(ty.clone()), &format!("tag_{ty}"))
    }

    /// Returns the `Item` that an entry describes, having read only what such an item has.
    fn return_item(&mut self, entry: &Entry, ty: &WireType, body: &mut Code) {
        self.needs.items = true;
        let distance = self.field(entry, DISTANCE, &Type::I32, body);
        let unorm =
            if let WireType::Texture { .. } = ty { self.field(entry, UNORM, &Type::I32, body) } else { "0".to_owned() };
        let extent = |axis: u8| {
            if axis < ty.axes() { self.field(entry, SHAPE + u32::from(axis), &Type::I32, body) } else { "0".to_owned() }
        };
        let shape = [0, 1, 2, 3].map(extent).join(", ");
        line!(body, "return Item({} + {distance}, index, {unorm}, vec4i({shape}));", entry.address.in_units(16));
    }

    pub fn look_up(&mut self, heap: &Reached, index: &str, wanted: &WireType, lookup: Lookup, span: Span) -> String {
        let (mut parameters, mut body) = (Parameters::default(), Code::default());
        let (verb, yields) = match lookup {
            Lookup::Item => ("item", "Item"),
            Lookup::Handle => ("handle", "u32"),
            Lookup::WhetherItFits => ("holds", "bool"),
        };
        let (index, length) = (parameters.add("index", "i32", index), self.extent(heap, 0));
        let site = parameters.add("site", "u32", &self.site(SiteKind::HeapIndex { heap: heap.name.to_owned() }, span));
        let is_inside = self.check(&format!("(u32(index) < u32({length}))"), &site, &[index.clone(), length]);
        line!(body, "if !{is_inside} {{ return {yields}(); }}");
        let entry = self.entry(heap);
        if *heap.ty == WireType::MixedHeap {
            line!(body, "let tag = {};", self.field(&entry, TAG, &Type::I32, &mut body));
            line!(body, "let fits = tag == {};", self.tag(wanted));
            if lookup != Lookup::WhetherItFits {
                let kind = SiteKind::WrongItem { heap: heap.name.to_owned(), wanted: wanted.clone() };
                let site = parameters.add("mistyped", "u32", &self.site(kind, span));
                line!(body, "if !{} {{ return {yields}(); }}", self.check("fits", &site, &[index, "tag".to_owned()]));
            }
        }
        match lookup {
            Lookup::Item => self.return_item(&entry, wanted, &mut body),
            Lookup::Handle => {
                line!(body, "return u32({} + index);", self.fact(heap, Source::FirstHandle, "first_handle"))
            }
            Lookup::WhetherItFits => body.line("return fits;"),
        }
        self.call(heap, verb, parameters, yields, body)
    }

    /// The `Item` that a handle names in the global heap.
    pub fn resolve(&mut self, handle: &str, wanted: &WireType, span: Span) -> String {
        let heap = Reached { origin: self.memories.global_heap(), item: None, name: "", ty: &WireType::MixedHeap };
        let (mut parameters, mut body) = (Parameters::default(), Code::default());
        parameters.add("named", "u32", handle);
        let null = parameters.add("if_null", "u32", &self.site(SiteKind::NullHandle, span));
        let mistyped =
            parameters.add("mistyped", "u32", &self.site(SiteKind::WrongHandle { wanted: wanted.clone() }, span));
        let entry = self.entry(&heap);
        line!(body, "if !{} {{ return Item(); }}", self.check("named != 0u", &null, &[]));
        line!(body, "let is_entry = named < arrayLength(&{}) / {ENTRY_WORDS}u;", entry.view.name);
        body.line("let index = select(0, i32(named), is_entry);");
        let fits = format!("is_entry && {} == {}", self.field(&entry, TAG, &Type::I32, &mut body), self.tag(wanted));
        line!(body, "if !{} {{ return Item(); }}", self.check(&fits, &mistyped, &[]));
        self.return_item(&entry, wanted, &mut body);
        self.call(&heap, "item", parameters, "Item", body)
    }
}
