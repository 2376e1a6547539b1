use super::Machine;
use super::reports::numbers;
use crate::interpret::code::{Lookup, Spot, Yield};
use crate::interpret::memory::{Buffer, Reference};

/// A fault and its values.
type Miss<'a> = (&'a Spot, Vec<u32>);

impl Machine<'_> {
    pub(super) fn look_up(&mut self, lookup: &Lookup) {
        for lane in self.lanes.each() {
            let key = self.registers.get(lookup.key, lane);
            let found = match lookup.heap {
                Some(heap) => self.item(lookup, self.registers.get(heap, lane), key),
                None => self.resolve(lookup, key),
            };
            let cells = found.unwrap_or_else(|(site, values)| {
                self.reports.fault(site, &self.registers, lane, || numbers(values));
                if lookup.yields == Yield::Resource { [Reference::GLOBAL, 0] } else { [0; 2] }
            });
            (lookup.to..).zip(cells).for_each(|(register, bits)| self.registers.set(register, lane, bits));
        }
    }

    fn item<'a>(&self, lookup: &'a Lookup, root: u32, index: u32) -> Result<[u32; 2], Miss<'a>> {
        let heap = &self.environment.roots[root as usize];
        let items = &heap.buffer.items;
        let item = items.get(index as usize).ok_or_else(|| (&lookup.missing, vec![index, items.len() as u32]))?;
        match lookup.yields {
            Yield::WhetherItFits => Ok([fits(lookup, item).into(), 0]),
            _ if !fits(lookup, item) => {
                let position = self.environment.item_types.iter().position(|ty| *ty == item.ty);
                Err((&lookup.mistyped, vec![index, position.map_or(u32::MAX, |position| position as u32)]))
            }
            Yield::Resource => Ok([root, index + 1]),
            Yield::Handle => Ok([heap.first_handle + index, 0]),
        }
    }

    fn resolve<'a>(&self, lookup: &'a Lookup, handle: u32) -> Result<[u32; 2], Miss<'a>> {
        match self.environment.published.get(handle) {
            Some(item) if fits(lookup, item) => Ok([Reference::GLOBAL, handle]),
            _ => Err((if handle == 0 { &lookup.missing } else { &lookup.mistyped }, Vec::new())),
        }
    }
}

fn fits(lookup: &Lookup, item: &Buffer) -> bool {
    lookup.wanted.as_ref().is_none_or(|wanted| *wanted == item.ty)
}
