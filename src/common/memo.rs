//! A bounded cache that threads share.

use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

struct Entries<K, V> {
    values: HashMap<K, V>,
    weight: usize,
}

/// Forgets everything when it is full: what is still in use is soon made again.
pub struct Memo<K, V> {
    entries: RwLock<Entries<K, V>>,
    capacity: usize,
    weigh: fn(&V) -> usize,
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn new(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        let entries = RwLock::new(Entries {
            values: HashMap::default(),
            weight: 0,
        });
        Self {
            entries,
            capacity,
            weigh,
        }
    }

    fn known(&self, key: &K) -> Option<V> {
        let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner);
        entries.values.get(key).cloned()
    }

    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        if let Some(value) = self.known(&key) {
            return value;
        }
        let value = make();
        let weight = (self.weigh)(&value);
        let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
        if entries.weight + weight > self.capacity {
            entries.values.clear();
            entries.weight = 0;
        }
        entries.weight += weight;
        entries.values.insert(key, value.clone());
        value
    }
}
