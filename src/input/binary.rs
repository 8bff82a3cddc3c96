//! Reads numbers and strings from bytes that may end anywhere.

use std::io::{self, Read};

pub const MIB: u64 = 1 << 20;

/// Replaces `bytes` with the stream's next `length`, or with as many as it has.
pub fn read_up_to(stream: &mut dyn Read, length: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    bytes.clear();
    stream.take(length).read_to_end(bytes)
}

#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, length: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    pub fn skip(&mut self, length: u64) -> Option<()> {
        self.take(length).map(drop)
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.take(N as u64)?.try_into().ok()
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn u16_le(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32_le(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32_le(&mut self) -> Option<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn i64_be(&mut self) -> Option<i64> {
        self.array().map(i64::from_be_bytes)
    }

    pub fn u64_le(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    /// The next `count` of what `u64_le` reads.
    pub fn words(&mut self, count: u64) -> Option<impl Iterator<Item = u64> + use<'a>> {
        let (words, _) = self
            .take(count.checked_mul(size_of::<u64>() as u64)?)?
            .as_chunks();
        Some(words.iter().copied().map(u64::from_le_bytes))
    }

    /// Up to the first NUL, or the end.
    pub fn c_string(self) -> String {
        let text = self.0.split(|&byte| byte == 0).next().unwrap_or_default();
        String::from_utf8_lossy(text).into_owned()
    }
}
