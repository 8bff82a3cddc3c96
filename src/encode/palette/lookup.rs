//! Remembers nearest colours.

use super::CLEAR;
use super::search::Search;
use crate::common::color::Rgb;
use crate::raster::Pixel;

const SLOT_BITS: u32 = 16;
/// 2³² over the golden ratio, which spreads near keys far apart.
const SPREAD: u32 = 0x9e37_79b1;
/// Where an opaque pixel has its alpha, a slot has its index.
const INDEX_SHIFT: u32 = 24;
const COLOR_BITS: u32 = (1 << INDEX_SHIFT) - 1;

/// An index is never `CLEAR`, so zero is an empty slot.
pub struct Lookup(Box<[u32; 1 << SLOT_BITS]>);

fn place(pixel: u32) -> usize {
    (pixel.wrapping_mul(SPREAD) >> (u32::BITS - SLOT_BITS)) as usize
}

impl Lookup {
    pub fn new() -> Self {
        Self(bytemuck::zeroed_box())
    }

    /// `CLEAR` unless the pixel is opaque and has been looked up. It has no branch.
    #[inline]
    pub fn known(&self, pixel: Pixel) -> u8 {
        let pixel = u32::from_le_bytes(pixel);
        let slot = self.0[place(pixel)];
        let is_its = slot | !COLOR_BITS == pixel;
        std::hint::select_unpredictable(is_its, (slot >> INDEX_SHIFT) as u8, CLEAR)
    }

    pub fn index(&mut self, search: &Search, color: Rgb) -> u8 {
        let mut index = self.known(color.opaque());
        if index == CLEAR {
            index = search.nearest(color);
            let pixel = u32::from_le_bytes(color.opaque());
            self.0[place(pixel)] = pixel & COLOR_BITS | u32::from(index) << INDEX_SHIFT;
        }
        index
    }
}
