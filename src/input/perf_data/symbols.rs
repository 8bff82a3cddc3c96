//! A table from addresses to function names, which settles aliases as perf does.

use std::cmp::Reverse;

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
        const LAST_SYMBOL_BYTES: u64 = 4096;
        self.list.sort_by_key(|symbol| symbol.start);
        // A symbol without a size is a label if it is inside a function, and otherwise reaches to the next.
        let mut covered_to = 0;
        self.list.retain(|symbol| {
            let is_label = symbol.end == symbol.start && symbol.start < covered_to;
            covered_to = covered_to.max(symbol.end);
            !is_label
        });
        for index in 0..self.list.len() {
            let Symbol { start, end, .. } = self.list[index];
            let next = self
                .list
                .get(index + 1)
                .map_or(start.saturating_add(LAST_SYMBOL_BYTES), |next| next.start);
            self.list[index].end = if end == start { next } else { end };
        }
        let badness = |symbol: &&Symbol| {
            let name = &self.names[symbol.name.clone()];
            (
                symbol.end == symbol.start,
                Reverse(symbol.binding),
                name.iter().take_while(|&&byte| byte == b'_').count(),
                Reverse(name.len()),
            )
        };
        self.list = self
            .list
            .chunk_by(|a, b| a.start == b.start)
            .filter_map(|aliases| aliases.iter().min_by_key(badness))
            .cloned()
            .collect();
        (!self.list.is_empty()).then_some(self)
    }

    pub fn name_at(&self, address: u64) -> Option<&[u8]> {
        let before = &self.list[..self.list.partition_point(|symbol| symbol.start <= address)];
        // A symbol inside a function ends before the function does.
        before
            .iter()
            .rev()
            .take(8)
            .find(|symbol| address < symbol.end)
            .map(|symbol| &self.names[symbol.name.clone()])
    }
}
