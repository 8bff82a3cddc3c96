//! The strings that have codes, and the search for the longest one.
//!
//! Flat pictures are mostly runs, so a long run is often crossed in one step.

use std::hint::select_unpredictable;

use super::spellings::{Spellings, run_length};

pub const MOST_CODE_BITS: u32 = 12;
const MOST_CODES: usize = 1 << MOST_CODE_BITS;
const SYMBOLS: usize = 1 << u8::BITS;
/// Code 0 is a root, and so never a child.
const NO_CHILD: u16 = 0;
const NO_SYMBOL: u16 = u16::MAX;

/// Rows of a power of two bytes would all compete for the same few places in the cache.
const ROW_PADDING: usize = 32;

/// A run of up to this many symbols is followed link by link, without measuring it first.
const SHORT_RUN: u16 = 3;

/// A known string.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// It is this string, followed by this symbol.
    prefix: u16,
    symbol: u8,
    /// The string with which its final run starts.
    run_start: u16,
    /// For the start of a run: the longest known string of that run, and how many symbols that
    /// adds.
    run_end: u16,
    run_added: u16,
}

/// A known string that was found among the pixels.
pub struct Match {
    pub code: u16,
    /// The first pixel after it.
    pub end: usize,
}

pub struct Table {
    /// For each symbol and each string, the code of the two together. A frame has few common symbols, whose
    /// rows stay in the cache.
    children: Box<[[u16; MOST_CODES + ROW_PADDING]; SYMBOLS]>,
    entries: Box<[Entry; MOST_CODES]>,
    /// For each string that starts a long known run, its symbol.
    long_runs: Box<[u16; MOST_CODES]>,
    /// For each symbol, the codes of 1, 2, 3... of it.
    pure_runs: [Vec<u16>; SYMBOLS],
    next_code: u16,
}

/// Codes are always in range. The remainder proves that, which saves a bounds check.
fn index(code: u16) -> usize {
    usize::from(code) % MOST_CODES
}

impl Default for Table {
    fn default() -> Self {
        Self {
            children: bytemuck::zeroed_box(),
            entries: Box::new([Entry::default(); MOST_CODES]),
            long_runs: bytemuck::zeroed_box(),
            pure_runs: std::array::from_fn(|_| Vec::new()),
            next_code: 0,
        }
    }
}

impl Table {
    /// Forgets all strings but the single symbols.
    pub fn reset(&mut self, first_code: u16) {
        for entry in &self.entries[..usize::from(self.next_code)] {
            self.children[usize::from(entry.symbol)][index(entry.prefix)] = NO_CHILD;
        }
        for (entry, symbol) in self.entries.iter_mut().zip(0..=u8::MAX) {
            *entry = Entry {
                symbol,
                run_start: symbol.into(),
                ..Entry::default()
            };
        }
        self.long_runs.fill(NO_SYMBOL);
        for (runs, root) in self.pure_runs.iter_mut().zip(0..) {
            runs.clear();
            runs.push(root);
        }
        self.next_code = first_code;
    }

    pub fn next_code(&self) -> u16 {
        self.next_code
    }

    pub fn is_full(&self) -> bool {
        usize::from(self.next_code) >= MOST_CODES
    }

    /// Gives the next code to the string `prefix` followed by `symbol`.
    #[inline]
    pub fn add(&mut self, prefix: u16, symbol: u8) {
        let code = self.next_code;
        let parent = self.entries[index(prefix)];
        self.children[usize::from(symbol)][index(prefix)] = code;
        let is_repeat = parent.symbol == symbol;
        let run_start = select_unpredictable(is_repeat, parent.run_start, code);
        self.entries[index(code)] = Entry {
            prefix,
            symbol,
            run_start,
            ..Entry::default()
        };
        let start = &mut self.entries[index(run_start)];
        start.run_end = code;
        start.run_added += u16::from(is_repeat);
        let starts_at_root = run_start == u16::from(symbol);
        let is_long = (start.run_added > SHORT_RUN) & !starts_at_root;
        self.long_runs[index(run_start)] = select_unpredictable(is_long, symbol.into(), NO_SYMBOL);
        if starts_at_root {
            self.pure_runs[usize::from(symbol)].push(code);
        }
        self.next_code += 1;
    }

    /// The longest known string at `start`. It takes a pixel's other spelling where only that goes
    /// on.
    #[inline]
    pub fn longest(&self, start: usize, spellings: &Spellings) -> Match {
        let Spellings { preferred, other } = spellings;
        let other = &other[..preferred.len()];
        let Match { mut code, mut end } = self.longest_pure_run(preferred, start);
        while let Some(&symbol) = preferred.get(end) {
            if self.long_runs[index(code)] == u16::from(symbol) {
                let entry = &self.entries[index(code)];
                let run = usize::from(entry.run_added);
                if run_length(&preferred[end..], run) == run {
                    code = entry.run_end;
                    end += run;
                    continue;
                }
            }
            let [first, second] = [symbol, other[end]].map(|symbol| self.child(code, symbol));
            let child = select_unpredictable(first == NO_CHILD, second, first);
            if child == NO_CHILD {
                break;
            }
            code = child;
            end += 1;
        }
        Match { code, end }
    }

    /// The longest known string at `start` that is all one symbol.
    #[inline]
    fn longest_pure_run(&self, pixels: &[u8], start: usize) -> Match {
        let symbol = pixels[start];
        let known = &self.pure_runs[usize::from(symbol)];
        let length = run_length(&pixels[start..], known.len());
        Match {
            code: known[length - 1],
            end: start + length,
        }
    }

    /// The code of the string `prefix` followed by `symbol`, or `NO_CHILD`.
    #[inline]
    fn child(&self, prefix: u16, symbol: u8) -> u16 {
        self.children[usize::from(symbol)][index(prefix)]
    }
}
