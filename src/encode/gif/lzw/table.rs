//! The strings that have codes, and the search for the longest one.
//!
//! Flat pictures are mostly runs, so a string that repeats its last symbol is reached by a link,
//! and a long run often in one step. Only a change of symbol needs the hash table.

use super::spellings::{Spellings, run_length};

pub const MOST_CODE_BITS: u32 = 12;
const MOST_CODES: u16 = 1 << MOST_CODE_BITS;
/// Code 0 is a root, and so never a child.
const NO_CHILD: u16 = 0;

const SLOT_BITS: u32 = 14;
const SLOTS: usize = 1 << SLOT_BITS;
const EMPTY_SLOT: u32 = 0;
/// 2³² over the golden ratio, for Fibonacci hashing.
const HASH_FACTOR: u32 = 0x9e37_79b1;

/// A run of up to this many symbols is followed link by link, without measuring it first.
const SHORT_RUN: usize = 3;

/// A known string.
#[derive(Clone, Copy)]
struct Entry {
    /// Its last symbol.
    symbol: u8,
    /// The string with one more of that symbol, or `NO_CHILD`.
    longer: u16,
    /// The string with which its final run starts.
    run_start: u16,
    /// For the start of a run: the longest known string of that run, and how many symbols that
    /// adds.
    run_end: u16,
    run_added: u16,
}

impl Entry {
    fn new(symbol: u8, run_start: u16) -> Self {
        Self {
            symbol,
            longer: NO_CHILD,
            run_start,
            run_end: NO_CHILD,
            run_added: 0,
        }
    }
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
    entries: Box<[Entry; MOST_CODES as usize]>,
    /// For each symbol, the codes of 2, 3, 4... of it.
    pure_runs: [Vec<u16>; 256],
    next_code: u16,
}

fn key(prefix: u16, symbol: u8) -> u32 {
    u32::from(prefix) << u8::BITS | u32::from(symbol)
}

/// Codes are always in range. The remainder proves that, which saves a bounds check.
fn index(code: u16) -> usize {
    usize::from(code % MOST_CODES)
}

/// The length of the run at `start`, counting no further than `most`.
fn run_at(pixels: &[u8], start: usize, most: usize) -> usize {
    run_length(&pixels[start..pixels.len().min(start + most)])
}

impl Table {
    pub fn new(first_code: u16) -> Self {
        let root = |code: usize| Entry::new(code as u8, code as u16);
        Self {
            slots: bytemuck::zeroed_box(),
            entries: Box::new(std::array::from_fn(root)),
            pure_runs: std::array::from_fn(|_| Vec::new()),
            next_code: first_code,
        }
    }

    pub fn next_code(&self) -> u16 {
        self.next_code
    }

    pub fn is_full(&self) -> bool {
        self.next_code >= MOST_CODES
    }

    /// Gives the next code to the string `prefix` followed by `symbol`.
    #[inline]
    pub fn add(&mut self, prefix: u16, symbol: u8) {
        let code = self.next_code;
        let parent = self.entries[index(prefix)];
        let run_start = if parent.symbol == symbol {
            self.entries[index(prefix)].longer = code;
            self.lengthen_run(parent.run_start, symbol, code);
            parent.run_start
        } else {
            let key = key(prefix, symbol);
            self.slots[self.slot(key)] = key << MOST_CODE_BITS | u32::from(code);
            code
        };
        self.entries[index(code)] = Entry::new(symbol, run_start);
        self.next_code += 1;
    }

    #[inline]
    fn lengthen_run(&mut self, run_start: u16, symbol: u8, code: u16) {
        let start = &mut self.entries[index(run_start)];
        start.run_end = code;
        start.run_added += 1;
        let starts_at_root = run_start == u16::from(symbol);
        if starts_at_root {
            self.pure_runs[usize::from(symbol)].push(code);
        }
    }

    /// The longest known string at `start`. It takes a pixel's other spelling where only that goes
    /// on.
    #[inline]
    pub fn longest(&self, start: usize, spellings: &Spellings) -> Match {
        let Spellings { preferred, other } = spellings;
        let Match { mut code, mut end } = self.longest_pure_run(preferred, start);
        while let Some(&symbol) = preferred.get(end) {
            let entry = &self.entries[index(code)];
            let run = usize::from(entry.run_added);
            if symbol == entry.symbol && run > SHORT_RUN && run_at(preferred, end, run) == run {
                code = entry.run_end;
                end += run;
                continue;
            }
            let mut child = self.child(code, symbol);
            if child == NO_CHILD && other[end] != symbol {
                child = self.child(code, other[end]);
            }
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
        let length = if known.is_empty() {
            1
        } else {
            run_at(pixels, start, known.len() + 1)
        };
        let code = match length {
            1 => u16::from(symbol),
            _ => known[length - 2],
        };
        Match {
            code,
            end: start + length,
        }
    }

    /// The code of the string `prefix` followed by `symbol`, or `NO_CHILD`.
    #[inline]
    fn child(&self, prefix: u16, symbol: u8) -> u16 {
        let entry = &self.entries[index(prefix)];
        if symbol == entry.symbol {
            return entry.longer;
        }
        // An empty slot reads as `NO_CHILD`.
        self.slots[self.slot(key(prefix, symbol))] as u16 % MOST_CODES
    }

    /// The slot that holds this key, or the empty one where it belongs.
    #[inline]
    fn slot(&self, key: u32) -> usize {
        let mut slot = (key.wrapping_mul(HASH_FACTOR) >> (u32::BITS - SLOT_BITS)) as usize;
        while self.slots[slot] != EMPTY_SLOT && self.slots[slot] >> MOST_CODE_BITS != key {
            slot = (slot + 1) % SLOTS;
        }
        slot
    }
}
