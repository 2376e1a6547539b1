use super::Machine;
use super::reports::numbers;
use crate::interpret::code::{Lookup, Spot, Yield};
use crate::interpret::memory::{Buffer, Reference};

/// A fault and its values.
type Miss<'a> = (&'a Spot, Vec<u64>);

impl Machine<'_> {
    pub(super) fn look_up(&mut self, lookup: &Lookup) {
        for lane in self.lanes.each() {
            let key = self.registers.get(lookup.key, lane) as u32;
            let found = match lookup.heap {
                Some(heap) => self.item(lookup, self.registers.get(heap, lane), key),
                None => self.resolve(lookup, key),
            };
            let bits = found.unwrap_or_else(|(site, values)| {
                self.reports.fault(site, &self.registers, lane, || numbers(values));
                if lookup.yields == Yield::Resource { Reference::NOTHING.bits() } else { 0 }
            });
            self.registers.set(lookup.to, lane, bits);
        }
    }

    fn item<'a>(&self, lookup: &'a Lookup, heap: u64, index: u32) -> Result<u64, Miss<'a>> {
        let root = Reference::from_bits(heap).root;
        let heap = &self.environment.roots[root as usize];
        let items = &heap.buffer.items;
        let item =
            items.get(index as usize).ok_or_else(|| (&lookup.missing, vec![index.into(), items.len() as u64]))?;
        match lookup.yields {
            Yield::WhetherItFits => Ok(fits(lookup, item).into()),
            _ if !fits(lookup, item) => {
                let position = self.environment.item_types.iter().position(|ty| *ty == item.ty);
                Err((&lookup.mistyped, vec![index.into(), position.map_or(u64::MAX, |position| position as u64)]))
            }
            Yield::Resource => Ok(Reference { root, item: index + 1 }.bits()),
            Yield::Handle => Ok((heap.first_handle + index).into()),
        }
    }

    fn resolve<'a>(&self, lookup: &'a Lookup, handle: u32) -> Result<u64, Miss<'a>> {
        match self.environment.published.get(handle) {
            Some(item) if fits(lookup, item) => Ok(Reference { root: Reference::GLOBAL, item: handle }.bits()),
            _ => Err((if handle == 0 { &lookup.missing } else { &lookup.mistyped }, Vec::new())),
        }
    }
}

fn fits(lookup: &Lookup, item: &Buffer) -> bool {
    lookup.wanted.as_ref().is_none_or(|wanted| *wanted == item.ty)
}
