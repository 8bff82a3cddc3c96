//! GIF's LZW, with two liberties that the format allows: an unchanged pixel may be written as transparent or as
//! its own colour, whichever continues a known string, and a full table is kept for as long as it works well.

use crate::encode::palette::CLEAR;

const MOST_CODES: u16 = 4096;
const SLOTS: usize = 1 << 14;
/// A full table is judged after each this many codes, and dropped unless it clearly beats starting afresh.
const TRIAL_CODES: usize = 192;
const WORTH_KEEPING: f32 = 0.85;

/// Each pixel's two spellings. They are the same where it has changed.
#[derive(Default)]
pub struct Spellings {
    preferred: Vec<u8>,
    other: Vec<u8>,
}

impl Spellings {
    pub fn exactly(pixels: Vec<u8>) -> Self {
        Self {
            other: pixels.clone(),
            preferred: pixels,
        }
    }

    /// Unchanged pixels are transparent, except that a stretch of one colour keeps it: that is as cheap,
    /// and usually joins the changed edge of the same box into one run.
    pub fn set_to_change<'a>(&mut self, rows: impl Iterator<Item = (&'a [u8], &'a [u8])>) {
        self.preferred.clear();
        self.other.clear();
        for (before, after) in rows {
            self.preferred.extend(
                before
                    .iter()
                    .zip(after)
                    .map(|(old, &new)| if *old == new { CLEAR } else { new }),
            );
            self.other.extend_from_slice(after);
        }
        let mut at = 0;
        while let Some(start) = memchr::memchr(CLEAR, &self.preferred[at..]).map(|found| at + found)
        {
            at = start + run_length(&self.preferred[start..]);
            if run_length(&self.other[start..at]) == at - start {
                self.preferred[start..at].swap_with_slice(&mut self.other[start..at]);
            }
        }
    }
}

/// How many symbols equal the first.
fn run_length(symbols: &[u8]) -> usize {
    let pattern = u64::from_le_bytes([symbols[0]; 8]);
    let (words, rest) = symbols.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        if let differences @ 1.. = u64::from_le_bytes(word) ^ pattern {
            return index * 8 + differences.trailing_zeros() as usize / 8;
        }
    }
    words.len() * 8
        + rest
            .iter()
            .take_while(|&&symbol| symbol == symbols[0])
            .count()
}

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
            self.bytes
                .extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.count -= 32;
        }
    }

    fn len(&self) -> usize {
        self.bytes.len() * 8 + self.count as usize
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes
            .extend_from_slice(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}

/// A known string, as the end of a run: the string that it extends with more of its last symbol, and by how many.
#[derive(Clone, Copy, Default)]
struct Entry {
    symbol: u8,
    /// The string one symbol longer, or 0. Code 0 is a root, and so never a child.
    longer: u16,
    /// The string with which its final run starts.
    run_start: u16,
    /// For the start of a run: the longest known string of that run, and how many symbols that adds.
    run_end: u16,
    run_added: u16,
}

/// Flat pictures are mostly runs, so those are followed without hashing, and often in one step.
struct Table {
    /// Open addressing: 20 bits of prefix and symbol, and 12 of code.
    slots: Box<[u32; SLOTS]>,
    entries: Box<[Entry; MOST_CODES as usize]>,
    /// For each symbol, the codes of 2, 3, 4... of it.
    pure_runs: [Vec<u16>; 256],
    next_code: u16,
}

impl Table {
    fn new(first_code: u16) -> Self {
        let root = |code: usize| Entry {
            symbol: code as u8,
            run_start: code as u16,
            ..Entry::default()
        };
        let (entries, pure_runs) = (
            Box::new(std::array::from_fn(root)),
            std::array::from_fn(|_| Vec::new()),
        );
        Self {
            slots: bytemuck::zeroed_box(),
            entries,
            pure_runs,
            next_code: first_code,
        }
    }

    fn entry(&mut self, code: u16) -> &mut Entry {
        &mut self.entries[usize::from(code % MOST_CODES)]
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

    fn add(&mut self, prefix: u16, symbol: u8) {
        let (code, parent) = (self.next_code, *self.entry(prefix));
        let mut run_start = code;
        if parent.symbol == symbol {
            run_start = parent.run_start;
            self.entry(prefix).longer = code;
            let start = self.entry(run_start);
            (start.run_end, start.run_added) = (code, start.run_added + 1);
            if run_start == u16::from(symbol) {
                self.pure_runs[usize::from(symbol)].push(code);
            }
        } else {
            let (slot, key) = self.slot(prefix, symbol);
            self.slots[slot] = key << 12 | u32::from(code);
        }
        *self.entry(code) = Entry {
            symbol,
            run_start,
            ..Entry::default()
        };
        self.next_code += 1;
    }

    /// The code of the longest known string at `start`, and where it ends.
    fn longest(&self, start: usize, Spellings { preferred, other }: &Spellings) -> (u16, usize) {
        let run_from =
            |at: usize, most: usize| run_length(&preferred[at..preferred.len().min(at + most)]);
        let pure = &self.pure_runs[usize::from(preferred[start])];
        let run = if pure.is_empty() {
            1
        } else {
            run_from(start, pure.len() + 1)
        };
        let (mut code, mut at) = (
            if run == 1 {
                preferred[start].into()
            } else {
                pure[run - 2]
            },
            start + run,
        );
        while let Some(&symbol) = preferred.get(at) {
            let entry = &self.entries[usize::from(code % MOST_CODES)];
            if symbol == entry.symbol
                && entry.run_added > 3
                && run_from(at, entry.run_added.into()) == usize::from(entry.run_added)
            {
                (code, at) = (entry.run_end, at + usize::from(entry.run_added));
                continue;
            }
            let child = |symbol: u8| {
                if symbol == entry.symbol {
                    entry.longer
                } else {
                    (self.slots[self.slot(code, symbol).0] & 0xfff) as u16
                }
            };
            code = match child(symbol) {
                0 if other[at] != symbol && child(other[at]) != 0 => child(other[at]),
                0 => break,
                next => next,
            };
            at += 1;
        }
        (code, at)
    }
}

/// How much there was to encode: pixels that differ from their left neighbour.
fn effort(pixels: &[u8]) -> usize {
    let pairs = pixels
        .chunks(224)
        .zip(pixels.get(1..).unwrap_or_default().chunks(224));
    pairs
        .map(|(left, right)| {
            usize::from(
                left.iter()
                    .zip(right)
                    .fold(0_u8, |sum, (a, b)| sum + u8::from(a != b)),
            )
        })
        .sum::<usize>()
        + pixels.len() / 64
}

/// The minimum code size, and then the codes.
pub fn encode(spellings: &Spellings) -> Vec<u8> {
    let pixels = spellings.preferred.as_slice();
    let root_bits = (u8::BITS
        - pixels
            .iter()
            .fold(0, |all, symbol| all | symbol)
            .leading_zeros())
    .max(2);
    let (reset, end) = (1_u16 << root_bits, (1 << root_bits) + 1);
    let mut bits = Bits {
        bytes: vec![root_bits as u8],
        pending: 0,
        count: 0,
    };
    let mut table = Table::new(end + 1);
    let mut width = root_bits + 1;
    bits.push(reset, width);
    // Where this table began, in pixels and bits; the bits per effort that it took to fill; and its current trial.
    let (mut began, mut filling_cost, mut trial) = ((0, 0), None, (0, 0));
    let (mut at, mut previous) = (0, None);
    while at < pixels.len() {
        if let Some(prefix) = previous.filter(|_| table.next_code < MOST_CODES) {
            table.add(prefix, pixels[at]);
            width += u32::from(table.next_code > 1 << width);
        }
        let (code, next) = table.longest(at, spellings);
        bits.push(code, width);
        (at, previous) = (next, Some(code));
        if table.next_code < MOST_CODES {
            continue;
        }
        let cost = |bits: usize, from: usize| bits as f32 / effort(&pixels[from..at]).max(1) as f32;
        let Some(filling) = filling_cost else {
            (filling_cost, trial) = (Some(cost(bits.len() - began.1, began.0)), (at, 0));
            continue;
        };
        trial.1 += 1;
        if trial.1 == TRIAL_CODES {
            if cost(TRIAL_CODES * 12, trial.0) > filling * WORTH_KEEPING && at < pixels.len() {
                bits.push(reset, width);
                (table, width, previous) = (Table::new(end + 1), root_bits + 1, None);
                (began, filling_cost) = ((at, bits.len()), None);
            }
            trial = (at, 0);
        }
    }
    // The decoder adds one more entry before it reads the end code.
    bits.push(
        end,
        width + u32::from(table.next_code == 1 << width && width < 12),
    );
    bits.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(codes: &[u8], length: usize) -> Vec<u8> {
        let mut file = Vec::new();
        let frame = gif::Frame {
            width: length as u16,
            height: 1,
            buffer: codes.into(),
            ..gif::Frame::default()
        };
        gif::Encoder::new(&mut file, length as u16, 1, &[0; 768])
            .unwrap()
            .write_lzw_pre_encoded_frame(&frame)
            .unwrap();
        let mut options = gif::DecodeOptions::new();
        options.check_lzw_end_code(true);
        options
            .read_info(file.as_slice())
            .unwrap()
            .read_next_frame()
            .unwrap()
            .unwrap()
            .buffer
            .to_vec()
    }

    #[test]
    fn any_change_decodes_to_the_new_frame() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..400 {
            let (colors, longest_run, length) = (
                random.u8(1..),
                1 << random.u32(0..9),
                1 + random.usize(..60_000) % (1 << random.u32(2..17)),
            );
            let mut runs = || {
                std::iter::repeat_with(|| {
                    vec![random.u8(1..=colors); random.usize(1..=longest_run)]
                })
                .flatten()
                .take(length)
                .collect::<Vec<u8>>()
            };
            let (before, fresh, mask) = (runs(), runs(), runs());
            let after: Vec<u8> = (0..length)
                .map(|at| {
                    if mask[at] % 2 == 0 {
                        before[at]
                    } else {
                        fresh[at]
                    }
                })
                .collect();
            let mut spellings = Spellings::default();
            spellings.set_to_change(std::iter::once((before.as_slice(), after.as_slice())));
            let shown = decode(&encode(&spellings), length)
                .into_iter()
                .zip(&before)
                .map(|(new, &old)| if new == CLEAR { old } else { new });
            assert!(shown.eq(after));
        }
    }
}
