//! The pixels to encode, with the choice that each unchanged one leaves.

use wide::u8x16;

use crate::encode::palette::CLEAR;

/// Symbols are compared this many at a time.
const LANES: usize = 16;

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

    /// Unchanged pixels are transparent, except in short stretches of one colour, which usually
    /// join the changed edge of the same box into one run.
    pub fn set_to_change<'a>(&mut self, rows: impl Iterator<Item = (&'a [u8], &'a [u8])>) {
        self.preferred.clear();
        self.other.clear();
        let change = |(&old, &new): (&u8, &u8)| if old == new { CLEAR } else { new };
        for (before, after) in rows {
            let start = self.preferred.len();
            if before == after {
                self.preferred.resize(start + after.len(), CLEAR);
                self.other.extend_from_slice(after);
            } else {
                self.other.extend(before.iter().zip(after).map(change));
                self.preferred.extend_from_slice(after);
                self.prefer_clear_from(start);
            }
        }
    }

    /// Turns the change that these same rows have just set into its opposite. The unchanged pixels are the same.
    pub fn reverse<'a>(&mut self, rows: impl Iterator<Item = (&'a [u8], &'a [u8])>) {
        let mut start = 0;
        for (before, after) in rows {
            for spelling in [&mut self.preferred, &mut self.other] {
                let changes = before.iter().zip(after);
                for (symbol, (&old, &new)) in spelling[start..].iter_mut().zip(changes) {
                    *symbol = if old == new { *symbol } else { old };
                }
            }
            start += after.len();
        }
    }

    /// `other` has the change from `end` on, and `preferred` the colours.
    fn prefer_clear_from(&mut self, mut end: usize) {
        while let Some(inside) = self.next_to_clear(end) {
            let earlier = self.other[end..inside].iter().rev();
            let start = inside - earlier.take_while(|&&symbol| symbol == CLEAR).count();
            end = inside + run_length(&self.other[inside..], usize::MAX);
            self.preferred[start..end].swap_with_slice(&mut self.other[start..end]);
        }
    }

    /// A pixel of the next unchanged stretch that has two colours, or is long enough to fill all lanes.
    fn next_to_clear(&self, start: usize) -> Option<usize> {
        let (colors, changes) = (&self.preferred, &self.other);
        let mut at = start;
        while let (Some(color), Some(next_color)) = (lanes(colors, at), lanes(colors, at + 1))
            && let (Some(change), Some(next_change)) = (lanes(changes, at), lanes(changes, at + 1))
        {
            let are_unchanged = (change | next_change).simd_eq(u8x16::splat(CLEAR));
            let are_unchanged = are_unchanged.to_bitmask();
            if are_unchanged.trailing_ones() as usize == LANES {
                return Some(at);
            }
            let edges = are_unchanged & !color.simd_eq(next_color).to_bitmask();
            if edges != 0 {
                return Some(at + edges.trailing_zeros() as usize);
            }
            at += LANES;
        }
        let is_edge =
            |&at: &usize| changes[at] | changes[at + 1] == CLEAR && colors[at] != colors[at + 1];
        (at..colors.len().saturating_sub(1)).find(is_edge)
    }
}

#[inline]
fn lanes(symbols: &[u8], start: usize) -> Option<u8x16> {
    Some(u8x16::from_array(*symbols.get(start..)?.first_chunk()?))
}

/// How many symbols equal the first, counting no further than `most`.
#[inline]
pub fn run_length(symbols: &[u8], most: usize) -> usize {
    let first = symbols[0];
    let mut length = 0;
    while let Some(next) = lanes(symbols, length) {
        let equal = next.simd_eq(u8x16::splat(first)).to_bitmask();
        let equal = equal.trailing_ones() as usize;
        if (equal < LANES) | (length + LANES >= most) {
            return most.min(length + equal);
        }
        length += LANES;
    }
    let rest = symbols[length..].iter();
    most.min(length + rest.take_while(|&&symbol| symbol == first).count())
}
