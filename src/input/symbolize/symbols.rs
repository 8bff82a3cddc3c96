//! A table from addresses to function names, which settles aliases as perf does.

use std::cmp::Reverse;

/// How far the last symbol reaches if it has no size.
const LAST_SYMBOL_BYTES: u64 = 4096;
/// A symbol inside a function ends before the function does, so a look-up tries this many.
const MOST_NESTED_SYMBOLS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Binding {
    Weak,
    Local,
    Global,
}

#[derive(Clone)]
struct Symbol {
    start: u64,
    end: u64,
    name: std::ops::Range<usize>,
    binding: Binding,
}

impl Symbol {
    fn has_size(&self) -> bool {
        self.end != self.start
    }
}

#[derive(Default)]
pub struct Symbols {
    names: Vec<u8>,
    list: Vec<Symbol>,
}

impl Symbols {
    pub fn add(&mut self, start: u64, size: u64, name: &[u8], binding: Binding) {
        let name_start = self.names.len();
        self.names.extend_from_slice(name);
        self.list.push(Symbol {
            start,
            end: start.saturating_add(size),
            name: name_start..self.names.len(),
            binding,
        });
    }

    /// Makes the table ready for look-ups. `None` if it is empty.
    pub fn finish(mut self) -> Option<Self> {
        self.list.sort_by_key(|symbol| symbol.start);
        self.drop_labels();
        self.extend_unsized();
        self.settle_aliases();
        (!self.list.is_empty()).then_some(self)
    }

    /// A symbol without a size is a label if it is inside a function.
    fn drop_labels(&mut self) {
        let mut covered_to = 0;
        self.list.retain(|symbol| {
            let is_label = !symbol.has_size() && symbol.start < covered_to;
            covered_to = covered_to.max(symbol.end);
            !is_label
        });
    }

    /// Any other symbol without a size reaches to the next.
    fn extend_unsized(&mut self) {
        let mut next_start = None;
        for symbol in self.list.iter_mut().rev() {
            if !symbol.has_size() {
                symbol.end = next_start.unwrap_or(symbol.start.saturating_add(LAST_SYMBOL_BYTES));
            }
            next_start = Some(symbol.start);
        }
    }

    fn settle_aliases(&mut self) {
        let badness = |symbol: &&Symbol| {
            let name = &self.names[symbol.name.clone()];
            let underscores = name.iter().take_while(|&&byte| byte == b'_').count();
            (
                !symbol.has_size(),
                Reverse(symbol.binding),
                underscores,
                Reverse(name.len()),
            )
        };
        self.list = self
            .list
            .chunk_by(|a, b| a.start == b.start)
            .filter_map(|aliases| aliases.iter().min_by_key(badness))
            .cloned()
            .collect();
    }

    pub fn name_at(&self, address: u64) -> Option<&[u8]> {
        let started = self.list.partition_point(|symbol| symbol.start <= address);
        let mut nearest = self.list[..started].iter().rev().take(MOST_NESTED_SYMBOLS);
        let symbol = nearest.find(|symbol| address < symbol.end)?;
        Some(&self.names[symbol.name.clone()])
    }
}
