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

/// Eight slots for each code, so that the first one tried is nearly always the right one.
const SLOT_BITS: u32 = 15;
const SLOTS: usize = 1 << SLOT_BITS;
const EMPTY_SLOT: u32 = 0;
/// 2³² over the golden ratio, for Fibonacci hashing.
const HASH_FACTOR: u32 = 0x9e37_79b1;

/// A run of up to this many symbols is followed link by link, without measuring it first.
const SHORT_RUN: u16 = 3;

/// A known string.
#[derive(Clone, Copy, Default)]
struct Entry {
    /// Its last symbol.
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
    /// Open addressing. A slot has a `key` in its upper 20 bits, and a code in its lower 12.
    slots: Box<[u32; SLOTS]>,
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

fn key(prefix: u16, symbol: u8) -> u32 {
    u32::from(prefix) << u8::BITS | u32::from(symbol)
}

impl Default for Table {
    fn default() -> Self {
        Self {
            slots: bytemuck::zeroed_box(),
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
        self.slots.fill(EMPTY_SLOT);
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
        let key = key(prefix, symbol);
        self.slots[self.slot(key)] = key << MOST_CODE_BITS | u32::from(code);
        let is_repeat = parent.symbol == symbol;
        let run_start = select_unpredictable(is_repeat, parent.run_start, code);
        self.entries[index(code)] = Entry {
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

    /// The code of the string `prefix` followed by `symbol`. An empty slot reads as `NO_CHILD`.
    #[inline]
    fn child(&self, prefix: u16, symbol: u8) -> u16 {
        self.slots[self.slot(key(prefix, symbol))] as u16 % MOST_CODES as u16
    }

    /// The slot that holds this key, or the empty one where it belongs.
    #[inline]
    fn slot(&self, key: u32) -> usize {
        let mut slot = (key.wrapping_mul(HASH_FACTOR) >> (u32::BITS - SLOT_BITS)) as usize;
        // One test for both, since which of them ends the search cannot be predicted.
        while self.slots[slot].min(self.slots[slot] >> MOST_CODE_BITS ^ key) != 0 {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}
