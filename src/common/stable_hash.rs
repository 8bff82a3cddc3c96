//! A hash that is the same in every run, for colours and flicker.

const FNV_OFFSET: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 0x0100_0193;
const MIX_FACTOR: u32 = 0x2c1b_3c6d;

/// FNV-1a with a final mix.
pub fn stable_hash(bytes: &[u8]) -> u32 {
    let mut hash = FNV_OFFSET;
    for &byte in bytes {
        hash = (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME);
    }
    hash = (hash ^ (hash >> 15)).wrapping_mul(MIX_FACTOR);
    hash ^ (hash >> 13)
}

/// A number from 0 to 1 that depends only on the bytes.
pub fn stable_chance(bytes: &[u8]) -> f32 {
    f32::from((stable_hash(bytes) >> u16::BITS) as u8) / f32::from(u8::MAX)
}
