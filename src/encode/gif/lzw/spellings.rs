//! The pixels to encode, with the choice that each unchanged one leaves.

use crate::encode::palette::CLEAR;

/// Each pixel's two spellings. They are the same where it has changed.
#[derive(Default)]
pub struct Spellings {
    pub(super) preferred: Vec<u8>,
    pub(super) other: Vec<u8>,
}

impl Spellings {
    pub fn exactly(pixels: Vec<u8>) -> Self {
        Self {
            other: pixels.clone(),
            preferred: pixels,
        }
    }

    /// Unchanged pixels are transparent, except in stretches of one colour.
    pub fn set_to_change<'a>(&mut self, rows: impl Iterator<Item = (&'a [u8], &'a [u8])>) {
        self.preferred.clear();
        self.other.clear();
        let change = |(&old, &new): (&u8, &u8)| if old == new { CLEAR } else { new };
        for (before, after) in rows {
            self.preferred.extend(before.iter().zip(after).map(change));
            self.other.extend_from_slice(after);
        }
        self.prefer_flat_colors();
    }

    /// An unchanged stretch of one colour keeps it: that is as cheap, and usually joins the changed
    /// edge of the same box into one run.
    fn prefer_flat_colors(&mut self) {
        let mut end = 0;
        while let Some(skipped) = memchr::memchr(CLEAR, &self.preferred[end..]) {
            let start = end + skipped;
            end = start + run_length(&self.preferred[start..]);
            let colors = &mut self.other[start..end];
            if run_length(colors) == colors.len() {
                self.preferred[start..end].swap_with_slice(colors);
            }
        }
    }
}

/// How many symbols equal the first. Compares a word at a time.
pub fn run_length(symbols: &[u8]) -> usize {
    const WORD: usize = size_of::<u64>();
    let first = symbols[0];
    let pattern = u64::from_le_bytes([first; WORD]);
    let (words, rest) = symbols.as_chunks::<WORD>();
    for (index, &word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(word) ^ pattern;
        if differences != 0 {
            return index * WORD + (differences.trailing_zeros() / u8::BITS) as usize;
        }
    }
    let in_rest = rest.iter().take_while(|&&symbol| symbol == first).count();
    words.len() * WORD + in_rest
}
