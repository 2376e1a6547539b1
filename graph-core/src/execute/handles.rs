//! What is in the global heap. An entry outlasts its frame while its memory is in use, so that
//! publishing an unchanged value again costs nothing and yields the same handle.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::backend::{Backend, Result};

pub(super) struct Handles<B: Backend> {
    by_address: IndexMap<usize, Publication<B::Memory>>,
    /// The addresses of those that a handle may name, oldest first.
    named: Vec<usize>,
}

struct Publication<M> {
    memory: Arc<M>,
    handle: u32,
    is_named: bool,
}

impl<B: Backend> Default for Handles<B> {
    fn default() -> Self {
        Self { by_address: IndexMap::new(), named: Vec::new() }
    }
}

impl<B: Backend> Handles<B> {
    pub fn publish(&mut self, backend: &mut B, memory: &Arc<B::Memory>) -> Result<u32> {
        let address = Arc::as_ptr(memory).addr();
        let handle = self.by_address.get(&address).map_or_else(|| backend.publish(memory), |known| Ok(known.handle))?;
        let before = self.by_address.insert(address, Publication { memory: memory.clone(), handle, is_named: true });
        if before.is_none_or(|one| !one.is_named) {
            self.named.push(address);
        }
        Ok(handle)
    }

    pub fn named(&self) -> usize {
        self.named.len()
    }

    /// Ends the handles to all but the first `kept` that were named, and withdraws what nobody else holds any more.
    pub fn expire(&mut self, backend: &mut B, kept: usize) {
        self.named.drain(kept..).for_each(|address| self.by_address[&address].is_named = false);
        self.by_address.retain(|_, one| {
            let is_held = one.is_named || Arc::strong_count(&one.memory) > 1;
            if !is_held {
                backend.withdraw(one.handle);
            }
            is_held
        });
    }

    /// Withdraws an entry whose handles have ended if it is all that keeps a writer from this memory.
    pub fn make_way(&mut self, backend: &mut B, memory: &Arc<B::Memory>) {
        let address = Arc::as_ptr(memory).addr();
        if Arc::strong_count(memory) == 2
            && let Some(Publication { handle, is_named: false, .. }) = self.by_address.get(&address)
        {
            backend.withdraw(*handle);
            self.by_address.swap_remove(&address);
        }
    }

    pub fn clear(&mut self, backend: &mut B) {
        self.named.clear();
        self.by_address.drain(..).for_each(|(_, one)| backend.withdraw(one.handle));
    }
}
