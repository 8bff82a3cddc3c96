//! The mark by which flamereel knows a picture of its own, and so may replace it.

use std::fs;
use std::path::Path;

/// Every format that a default output can have holds this as a comment.
pub const SIGNATURE: &str = "Made with flamereel";
/// A larger file is not read, and counts as someone else's.
const MOST_BYTES: u64 = 256 << 20;

pub fn is_signed(path: &Path) -> bool {
    let is_small = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.len() <= MOST_BYTES);
    let has_mark = |bytes: Vec<u8>| memchr::memmem::find(&bytes, SIGNATURE.as_bytes()).is_some();
    is_small && fs::read(path).is_ok_and(has_mark)
}
