//! GIF's LZW, with two liberties that the format allows: an unchanged pixel may be written as transparent or as
//! its own colour, whichever continues a known string, and a full table is kept for as long as it works well.

use crate::encode::palette::CLEAR;

const MOST_CODES: u16 = 4096;
const SLOTS: usize = 1 << 14;
/// A full table is judged after each this many codes.
const TRIAL_CODES: usize = 192;

struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    count: u32,
}

impl Bits {
    fn push(&mut self, code: u16, width: u32) {
        self.pending |= u64::from(code) << self.count;
        self.count += width;
        if self.count >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    fn len(&self) -> usize {
        self.bytes.len() * 8 + self.count as usize
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend_from_slice(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

/// Known strings. Code 0 is a root, so as a child it means "none".
struct Table {
    /// Open addressing: 20 bits of prefix and symbol, and 12 of code.
    slots: Box<[u32; SLOTS]>,
    /// Children by the transparent symbol, which most look-ups are for.
    clear_child: Box<[u16; MOST_CODES as usize]>,
    /// The codes of 1, 2, 3... transparent pixels, so that a long run takes one step.
    clear_runs: Vec<u16>,
    next_code: u16,
}

impl Table {
    fn new(first_code: u16) -> Self {
        Self {
            slots: bytemuck::zeroed_box(),
            clear_child: bytemuck::zeroed_box(),
            clear_runs: vec![CLEAR.into()],
            next_code: first_code,
        }
    }

    /// The slot that holds this string, or the empty one where it belongs.
    fn slot(&self, prefix: u16, symbol: u8) -> (usize, u32) {
        let key = u32::from(prefix) << 8 | u32::from(symbol);
        let mut slot = (key.wrapping_mul(0x9e37_79b1) >> 18) as usize;
        while self.slots[slot] != 0 && self.slots[slot] >> 12 != key {
            slot = (slot + 1) % SLOTS;
        }
        (slot, key)
    }

    fn child(&self, prefix: u16, symbol: u8) -> u16 {
        (self.slots[self.slot(prefix, symbol).0] & 0xfff) as u16
    }

    fn add(&mut self, prefix: u16, symbol: u8) {
        if symbol == CLEAR {
            self.clear_child[usize::from(prefix)] = self.next_code;
            if self.clear_runs.last() == Some(&prefix) {
                self.clear_runs.push(self.next_code);
            }
        } else {
            let (slot, key) = self.slot(prefix, symbol);
            self.slots[slot] = key << 12 | u32::from(self.next_code);
        }
        self.next_code += 1;
    }

    /// The code of the longest known string that starts with `first` at `start`, and where it ends.
    fn longest(&self, first: u8, start: usize, changes: &[u8], colors: &[u8]) -> (u16, usize) {
        let (mut code, mut at) = (u16::from(first), start + 1);
        if first == CLEAR {
            let run = leading_clear(&changes[start..changes.len().min(start + self.clear_runs.len())]);
            (code, at) = (self.clear_runs[run - 1], start + run);
        }
        for (&change, &color) in changes[at..].iter().zip(&colors[at..]) {
            let mut next = if change == CLEAR { self.clear_child[usize::from(code % MOST_CODES)] } else { 0 };
            if next == 0 {
                next = self.child(code, color);
            }
            if next == 0 {
                break;
            }
            (code, at) = (next, at + 1);
        }
        (code, at)
    }
}

fn leading_clear(symbols: &[u8]) -> usize {
    let whole = symbols.as_chunks::<16>().0.iter().take_while(|chunk| **chunk == [CLEAR; 16]).count() * 16;
    whole + symbols[whole..].iter().take_while(|&&symbol| symbol == CLEAR).count()
}

/// How much there was to encode: pixels that differ from their left neighbour.
fn effort(changes: &[u8]) -> usize {
    let pairs = changes.chunks(255).zip(changes.get(1..).unwrap_or_default().chunks(255));
    pairs
        .map(|(left, right)| {
            usize::from(left.iter().zip(right).fold(0_u8, |sum, (a, b)| sum + u8::from(a != b)))
        })
        .sum::<usize>()
        + changes.len() / 64
}

/// The minimum code size, and then the codes. `changes` has `CLEAR` wherever the pixel of `colors` is already on screen.
pub fn encode(changes: &[u8], colors: &[u8]) -> Vec<u8> {
    let root_bits = (u8::BITS - changes.iter().fold(0, |all, symbol| all | symbol).leading_zeros()).max(2);
    let (reset, end) = (1_u16 << root_bits, (1 << root_bits) + 1);
    let mut bits = Bits { bytes: vec![root_bits as u8], pending: 0, count: 0 };
    let mut table = Table::new(end + 1);
    let mut width = root_bits + 1;
    bits.push(reset, width);
    // Where this table began, in pixels and bits; the bits per effort that it took to fill; and its current trial.
    let (mut began, mut filling_cost, mut trial) = ((0, 0), None, (0, 0));
    let (mut at, mut previous) = (0, None);
    while at < changes.len() {
        let first = changes[at];
        if let Some(prefix) = previous.filter(|_| table.next_code < MOST_CODES) {
            table.add(prefix, first);
            width += u32::from(table.next_code > 1 << width);
        }
        let (code, next) = table.longest(first, at, changes, colors);
        bits.push(code, width);
        (at, previous) = (next, Some(code));
        if table.next_code < MOST_CODES {
            continue;
        }
        let cost = |bits: usize, from: usize| bits as f32 / effort(&changes[from..at]).max(1) as f32;
        let Some(filling) = filling_cost else {
            (filling_cost, trial) = (Some(cost(bits.len() - began.1, began.0)), (at, 0));
            continue;
        };
        trial.1 += 1;
        if trial.1 == TRIAL_CODES {
            if cost(TRIAL_CODES * 12, trial.0) > filling && at < changes.len() {
                bits.push(reset, width);
                (table, width, previous) = (Table::new(end + 1), root_bits + 1, None);
                (began, filling_cost) = ((at, bits.len()), None);
            }
            trial = (at, 0);
        }
    }
    // The decoder adds one more entry before it reads the end code.
    bits.push(end, width + u32::from(table.next_code == 1 << width && width < 12));
    bits.finish()
}
