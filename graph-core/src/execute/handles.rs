//! What is in the global heap. An entry outlasts its frame while its memory is in use, so that
//! publishing an unchanged value again costs nothing and yields the same handle.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::backend::{Backend, Result};

pub(super) struct Handles<B: Backend>(IndexMap<usize, Publication<B::Memory>>);

struct Publication<M> {
    memory: Arc<M>,
    handle: u32,
    in_this_frame: bool,
}

impl<B: Backend> Default for Handles<B> {
    fn default() -> Self {
        Self(IndexMap::new())
    }
}

impl<B: Backend> Handles<B> {
    pub fn publish(&mut self, backend: &mut B, memory: &Arc<B::Memory>) -> Result<u32> {
        let address = Arc::as_ptr(memory).addr();
        let handle = self.0.get(&address).map_or_else(|| backend.publish(memory), |known| Ok(known.handle))?;
        self.0.insert(address, Publication { memory: memory.clone(), handle, in_this_frame: true });
        Ok(handle)
    }

    /// Withdraws what nobody else holds any more.
    pub fn start_frame(&mut self, backend: &mut B) {
        self.0.retain(|_, one| {
            one.in_this_frame = false;
            let is_held = Arc::strong_count(&one.memory) > 1;
            if !is_held {
                backend.withdraw(one.handle);
            }
            is_held
        });
    }

    /// Withdraws an entry of an earlier frame if it is all that keeps a writer from this memory.
    pub fn make_way(&mut self, backend: &mut B, memory: &Arc<B::Memory>) {
        let address = Arc::as_ptr(memory).addr();
        if Arc::strong_count(memory) == 2
            && let Some(Publication { handle, in_this_frame: false, .. }) = self.0.get(&address)
        {
            backend.withdraw(*handle);
            self.0.swap_remove(&address);
        }
    }

    pub fn clear(&mut self, backend: &mut B) {
        self.0.drain(..).for_each(|(_, one)| backend.withdraw(one.handle));
    }
}
