//! The header of a chunk, which gives its size and its clock.

use crate::input::binary::Bytes;
use crate::recording::NANOS;

pub const MAGIC: &[u8] = b"FLR\0";
const COMPRESSED_INTEGERS: u8 = 1;

pub struct Header {
    pub body_bytes: u64,
    pub is_packed: bool,
    start_nanos: i64,
    nanos: i64,
    start_ticks: i64,
    nanos_per_tick: f64,
}

/// The major version, if it is one that is not read.
pub fn unsupported_version(head: &[u8]) -> Option<u8> {
    const SUPPORTED: [u8; 2] = [1, 2];
    let [_, major] = Bytes(head.get(MAGIC.len()..)?).array()?;
    (!SUPPORTED.contains(&major)).then_some(major)
}

impl Header {
    pub const BYTES: u64 = 68;

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let mut bytes = Bytes(bytes.strip_prefix(MAGIC)?);
        let _version: [u8; 4] = bytes.array()?;
        let size = u64::try_from(bytes.i64_be()?).ok()?;
        let _pools_offset = bytes.i64_be()?;
        let _metadata_offset = bytes.i64_be()?;
        let start_nanos = bytes.i64_be()?;
        let nanos = bytes.i64_be()?;
        let start_ticks = bytes.i64_be()?;
        let ticks_per_second = bytes.i64_be().filter(|&ticks| ticks > 0)?;
        let [_state, _, _, flags] = bytes.array()?;
        Some(Self {
            body_bytes: size.checked_sub(Self::BYTES)?,
            is_packed: flags & COMPRESSED_INTEGERS != 0,
            start_nanos,
            nanos,
            start_ticks,
            nanos_per_tick: NANOS / ticks_per_second as f64,
        })
    }

    /// When the chunk begins and ends.
    pub fn extent(&self) -> (u64, u64) {
        let start = self.start_nanos.max(0) as u64;
        (start, start + self.nanos.max(0) as u64)
    }

    pub fn nanos_in(&self, ticks: f64) -> f64 {
        ticks * self.nanos_per_tick
    }

    pub fn time_at(&self, ticks: i64) -> u64 {
        let elapsed = self.nanos_in(ticks.saturating_sub(self.start_ticks) as f64);
        self.start_nanos.saturating_add(elapsed as i64).max(0) as u64
    }
}
