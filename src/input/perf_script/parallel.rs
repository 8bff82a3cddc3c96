//! Parses the blocks of a text on all threads, and joins them in order.
//!
//! Each thread reads its own block, and parses it while it is still in that core's cache. A block that
//! is ready before its turn is set aside. The thread that joins the block before it joins that one too.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::append;
use super::block::{self, Parsed};
use crate::common::buffer_pool::BufferPool;
use crate::error::Result;
use crate::input::ReadOptions;
use crate::input::text::Blocks;

pub const BLOCK_BYTES: usize = 1 << 19;
/// Each block parses its frames anew, so a long text gets longer ones: this part of what was read.
const BLOCK_GROWTH: usize = 64;
/// Blocks stop growing when those of all threads have this size together.
const MOST_BYTES_AT_ONCE: usize = 8 << 20;

pub fn read(blocks: &mut Blocks<'_, '_>, whole: &mut Parsed, options: &ReadOptions) -> Result<()> {
    let largest = MOST_BYTES_AT_ONCE / rayon::current_num_threads();
    let spares = BufferPool::default();
    let mut read_bytes = 0;
    let next_block = || {
        blocks.size = Some((read_bytes / BLOCK_GROWTH).min(largest).max(BLOCK_BYTES));
        let block = blocks.next(spares.take().unwrap_or_default()).transpose()?;
        read_bytes += block.as_ref().map_or(0, Vec::len);
        Some(block)
    };
    let joiner = Mutex::new(Joiner {
        whole,
        next: 0,
        early: BTreeMap::new(),
    });
    let numbered = std::iter::from_fn(next_block).enumerate();
    numbered.par_bridge().try_for_each(|(number, block)| {
        let block = block?;
        let piece = block::parse(&block, options)?;
        spares.give(block);
        let mut joiner = joiner.lock().unwrap_or_else(PoisonError::into_inner);
        joiner.add(number, piece)
    })
}

struct Joiner<'a> {
    whole: &'a mut Parsed,
    /// The number of the block whose turn it is.
    next: usize,
    /// The blocks that wait for their turn, by their numbers.
    early: BTreeMap<usize, Parsed>,
}

impl Joiner<'_> {
    fn add(&mut self, number: usize, piece: Parsed) -> Result<()> {
        self.early.insert(number, piece);
        while let Some(piece) = self.early.remove(&self.next) {
            append(self.whole, piece)?;
            self.next += 1;
        }
        Ok(())
    }
}
