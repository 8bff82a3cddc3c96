//! A table from addresses to function names, which settles aliases as perf does.

use std::cmp::Reverse;

/// How far a symbol without a size reaches, if the next symbol does not say.
const UNSIZED_BYTES: u64 = 4096;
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
    /// A symbol of another name started at the same address.
    has_alias: bool,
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
    /// Only exported symbols are listed, so much code without a name can lie between two.
    pub is_stripped: bool,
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
            has_alias: false,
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
                let guess = symbol.start.saturating_add(UNSIZED_BYTES);
                symbol.end = match next_start {
                    Some(next) if self.is_stripped => guess.min(next),
                    next => next.unwrap_or(guess),
                };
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
            .filter_map(|aliases| {
                let best = aliases.iter().min_by_key(badness)?;
                let name = |symbol: &Symbol| &self.names[symbol.name.clone()];
                Some(Symbol {
                    has_alias: aliases.iter().any(|alias| name(alias) != name(best)),
                    ..best.clone()
                })
            })
            .collect();
    }

    /// The names of the symbols that hold the address, the one that starts latest first.
    fn names_at(&self, address: u64) -> impl Iterator<Item = &[u8]> {
        let started = self.list.partition_point(|symbol| symbol.start <= address);
        let nearest = self.list[..started].iter().rev().take(MOST_NESTED_SYMBOLS);
        let holding = nearest.filter(move |symbol| address < symbol.end);
        holding.map(|symbol| &self.names[symbol.name.clone()])
    }

    pub fn name_at(&self, address: u64) -> Option<&[u8]> {
        self.names_at(address).next()
    }

    /// Whether symbols of different names claim the address.
    pub fn is_contested(&self, address: u64) -> bool {
        let mut names = self.names_at(address);
        let first = names.next();
        let is_aliased = |symbol: &Symbol| symbol.has_alias && address < symbol.end;
        let started = self.list.partition_point(|symbol| symbol.start <= address);
        names.any(|name| Some(name) != first) || self.list[..started].last().is_some_and(is_aliased)
    }
}

#[cfg(test)]
mod tests {
    use super::{Binding, Symbols};

    fn table(is_stripped: bool, entries: &[(u64, u64, &str)]) -> Symbols {
        let mut symbols = Symbols {
            is_stripped,
            ..Symbols::default()
        };
        for &(start, size, name) in entries {
            symbols.add(start, size, name.as_bytes(), Binding::Global);
        }
        symbols.finish().unwrap()
    }

    #[test]
    fn a_symbol_without_a_size_reaches_the_next_only_in_a_full_table() {
        let entries = [(0x1000, 0, "label"), (0x40000, 16, "next")];
        assert_eq!(table(false, &entries).name_at(0x21000), Some(&b"label"[..]));
        assert_eq!(table(true, &entries).name_at(0x21000), None);
        assert_eq!(table(true, &entries).name_at(0x1010), Some(&b"label"[..]));
    }

    #[test]
    fn only_different_names_contest_an_address() {
        let entries = [
            (0, 20, "a"),
            (10, 20, "b"),
            (40, 8, "c"),
            (40, 8, "d"),
            (60, 8, "e"),
            (60, 8, "e"),
        ];
        let symbols = table(false, &entries);
        let contested = [5, 15, 25, 42, 62].map(|address| symbols.is_contested(address));
        assert_eq!(contested, [false, true, false, true, false]);
    }
}
