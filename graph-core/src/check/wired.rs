use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::Diagnostic;
use crate::ir::SlotId;
use crate::limits::{NESTING, PACK_MEMBERS};
use crate::types::{Member, PackType, WireType};

/// What a wire carries: a slot, or a pack of such things. Packs leave no trace in the IR.
#[derive(Clone)]
pub(super) struct Wired {
    pub ty: WireType,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Slot(SlotId),
    /// With the items that it is known to be made of.
    Heap(SlotId, Rc<[Wired]>),
    Members(Rc<IndexMap<String, Wired>>),
}

impl Wired {
    pub fn pack(name: Option<String>, members: IndexMap<String, Wired>) -> Self {
        let types = members.iter().map(|(name, member)| Member { name: name.clone(), ty: member.ty.clone() });
        let ty = WireType::Pack(Arc::new(PackType { name, members: types.collect() }));
        Self { ty, content: Content::Members(Rc::new(members)) }
    }

    /// A value called `name`, with the slots that `leaf` gives for the paths and types of its leaves.
    pub fn build(name: &str, ty: &WireType, leaf: &mut impl FnMut(&str, &WireType) -> SlotId) -> Self {
        let content = match ty {
            WireType::Pack(pack) => {
                let member =
                    |one: &Member| (one.name.clone(), Self::build(&format!("{name}.{}", one.name), &one.ty, leaf));
                Content::Members(Rc::new(pack.members.iter().map(member).collect()))
            }
            _ => Content::Slot(leaf(name, ty)),
        };
        Self { ty: ty.clone(), content }
    }

    pub fn members(&self) -> Option<&IndexMap<String, Wired>> {
        match &self.content {
            Content::Members(members) => Some(members),
            _ => None,
        }
    }

    /// The items of heaps among the items are forgotten, so that a chain of heaps stays shallow.
    pub fn with_items(self, items: &[Wired]) -> Self {
        let shallow = |item: &Wired| Self { ty: item.ty.clone(), content: Content::Slot(item.slot()) };
        Self { content: Content::Heap(self.slot(), items.iter().map(shallow).collect()), ty: self.ty }
    }

    pub fn items(&self) -> Option<&[Wired]> {
        match &self.content {
            Content::Heap(_, items) => Some(items),
            _ => None,
        }
    }

    pub fn is_empty_heap(&self) -> bool {
        self.items().is_some_and(<[_]>::is_empty)
    }

    /// In the order of [`WireType::leaves`].
    pub fn slots(&self) -> Vec<SlotId> {
        match &self.content {
            Content::Slot(slot) | Content::Heap(slot, _) => vec![*slot],
            Content::Members(members) => slots_of(members.values()),
        }
    }

    /// The one slot of what is not a pack.
    pub fn slot(&self) -> SlotId {
        self.slots()[0]
    }
}

pub(super) fn slots_of<'a>(values: impl IntoIterator<Item = &'a Wired>) -> Vec<SlotId> {
    values.into_iter().flat_map(Wired::slots).collect()
}

/// The members of a pack, with those of the packs inside it. Packs of packs can double in size with
/// each level, so every new pack type is measured.
pub(super) fn pack_size(ty: &WireType) -> Result<usize, Diagnostic> {
    let (mut waiting, mut members) = (vec![(ty, 0)], 0);
    while let Some((ty, depth)) = waiting.pop() {
        let WireType::Pack(pack) = ty else { continue };
        members += pack.members.len();
        if members > PACK_MEMBERS {
            return Err(Diagnostic::new(format!("this pack holds more than the limit of {PACK_MEMBERS} members"))
                .help("keep many arrays in a heap"));
        }
        if depth >= NESTING {
            return Err(Diagnostic::new(format!("packs are nested past the limit of {NESTING} levels")));
        }
        waiting.extend(pack.members.iter().map(|member| (&member.ty, depth + 1)));
    }
    Ok(members)
}
