use std::collections::HashMap;
use std::hash::Hash;

/// What is known at one point of a function. Leaving a block takes back what was learnt inside it.
pub(crate) struct Scoped<K, V> {
    entries: HashMap<K, V>,
    /// Each key that was set, with what it had before.
    trail: Vec<(K, Option<V>)>,
}

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Self { entries: HashMap::new(), trail: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> Scoped<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.trail.push((key.clone(), self.entries.insert(key, value)));
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    /// Returns the keys that were set since the mark.
    pub fn go_back(&mut self, mark: usize) -> Vec<K> {
        let restore = |(key, before): (K, Option<V>)| {
            match before {
                Some(value) => self.entries.insert(key.clone(), value),
                None => self.entries.remove(&key),
            };
            key
        };
        self.trail.drain(mark..).rev().map(restore).collect()
    }
}
