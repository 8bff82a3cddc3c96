//! Buffers that are used again, since fresh ones cost more in page faults than filling them does.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Each thread gets back its own, which are still in its core's cache.
pub struct BufferPool<T> {
    by_thread: Vec<Mutex<Vec<T>>>,
}

impl<T> Default for BufferPool<T> {
    fn default() -> Self {
        let threads = 0..rayon::current_num_threads();
        Self {
            by_thread: threads.map(|_| Mutex::default()).collect(),
        }
    }
}

impl<T> BufferPool<T> {
    fn own(&self) -> MutexGuard<'_, Vec<T>> {
        let thread = rayon::current_thread_index().unwrap_or(0);
        self.by_thread[thread % self.by_thread.len()]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// A spare, as it was last left.
    pub fn take(&self) -> Option<T> {
        self.own().pop()
    }

    /// Keeps `item` as a spare of this thread's.
    pub fn give(&self, item: T) {
        self.own().push(item);
    }

    /// Lends `work` a spare, as it was last left, or else a `new` one.
    pub fn lend<R>(&self, new: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        let mut item = self.take().unwrap_or_else(new);
        let result = work(&mut item);
        self.give(item);
        result
    }
}
