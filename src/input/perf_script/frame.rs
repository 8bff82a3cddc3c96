//! One frame: `address symbol+0xoffset (library)`. The symbol or the library may be absent.

use super::header::first_word;
use super::modules::LONGEST_FUNCTION;
use crate::input::perf_stack::{module_path, unresolved_name};
use crate::input::text::{decode, is_hex, without_offset};
use crate::recording::{FrameId, FrameKind, Frames};

/// The digits of a 64-bit address, and the width to which perf pads a shorter one.
const ADDRESS_COLUMNS: usize = 16;
/// A shorter word without a library is more likely a number in a tracepoint's payload.
const FEWEST_BARE_ADDRESS_DIGITS: usize = 6;

/// The outermost frame of a stack that was cut, in the text that `record` keeps.
pub const LOST_ROOT: &str = "[truncated]";

pub struct Frame<'a> {
    pub address: &'a [u8],
    symbol: &'a [u8],
    /// What follows the symbol: `+0x1f`, or nothing.
    offset: &'a [u8],
    pub library: Option<&'a [u8]>,
}

/// What decides a line's frames: its symbol, its library, and whether its address is the kernel's.
pub type Identity<'a> = (&'a [u8], Option<&'a [u8]>, bool);

fn last_unclosed_parenthesis(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    for at in memchr::memrchr2_iter(b'(', b')', text) {
        match text[at] {
            b')' => depth += 1,
            _ if depth == 0 => return Some(at),
            _ => depth -= 1,
        }
    }
    None
}

/// Splits `symbol (library)`. Both parts can hold spaces and parentheses.
fn split_library(text: &[u8]) -> (&[u8], Option<&[u8]>) {
    let Some(inner) = text.strip_suffix(b")") else {
        return (text, None);
    };
    let stands_apart = |&open: &usize| open == 0 || inner[open - 1].is_ascii_whitespace();
    let balanced = last_unclosed_parenthesis(inner).filter(stands_apart);
    match balanced.or_else(|| memchr::memmem::rfind(inner, b" (/").map(|space| space + 1)) {
        Some(open) => (inner[..open].trim_ascii_end(), Some(&inner[open + 1..])),
        None => (text, None),
    }
}

impl<'a> Frame<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        Self::parse_loosely(line)
            .filter(|frame| is_hex(frame.address.strip_prefix(b"0x").unwrap_or(frame.address)))
    }

    /// Takes any first word for the address.
    pub fn parse_loosely(line: &'a [u8]) -> Option<Self> {
        let (address, rest) = first_word(line);
        let (symbol, library) = split_library(rest.trim_ascii_start());
        let (symbol, offset) = symbol.split_at(without_offset(symbol).len());
        (!address.is_empty()).then_some(Self {
            address,
            symbol,
            offset,
            library,
        })
    }

    /// The frame at the end of a header line. A tracepoint's payload may precede it.
    pub fn after_payload(rest: &'a [u8]) -> Option<Self> {
        // perf pads the address, which tells it from a number in the payload.
        let mut remaining = rest;
        while !remaining.is_empty() {
            let (word, after) = first_word(remaining);
            if is_hex(word) && remaining.len() - after.len() > ADDRESS_COLUMNS {
                return Self::parse(remaining);
            }
            remaining = after;
        }
        Self::parse(rest).filter(|frame| {
            frame.library.is_some() || frame.address.len() >= FEWEST_BARE_ADDRESS_DIGITS
        })
    }

    /// Whether the address is farther into its symbol than a function of machine code reaches.
    pub fn is_far_into_symbol(&self) -> bool {
        // Most offsets are too short to be worth parsing.
        let is_long = self.offset.len() > "+0x".len() + LONGEST_FUNCTION.ilog(16) as usize;
        let offset = || u64::from_str_radix(decode(self.offset).trim_start_matches("+0x"), 16);
        is_long
            && offset().is_ok_and(|offset| offset > LONGEST_FUNCTION)
            && self.kind() == FrameKind::Native
    }

    pub fn identity(&self) -> Identity<'a> {
        (self.symbol, self.library, self.has_kernel_address())
    }

    fn has_kernel_address(&self) -> bool {
        self.address.len() == ADDRESS_COLUMNS && self.address.starts_with(b"ffff")
    }

    fn kind(&self) -> FrameKind {
        if self.symbol == LOST_ROOT.as_bytes() {
            return FrameKind::LostRoot;
        }
        let library = self.library.unwrap_or_default();
        let file = library
            .rsplit(|&byte| byte == b'/')
            .next()
            .unwrap_or_default();
        if library.starts_with(b"[kernel")
            || file.starts_with(b"vmlinux")
            || file.ends_with(b".ko")
            || self.has_kernel_address()
        {
            FrameKind::Kernel
        } else if (file.starts_with(b"perf-") && file.ends_with(b".map"))
            || file.starts_with(b"jitted-")
        {
            FrameKind::Jit
        } else {
            FrameKind::Native
        }
    }

    /// Appends the frames that this line stands for, innermost first.
    pub fn intern(&self, frames: &mut Frames, leaf_first: &mut Vec<FrameId>) {
        let symbol = decode(self.symbol);
        let kind = self.kind();
        let library = decode(self.library.unwrap_or_default());
        let mut add = |name: &str| {
            leaf_first.push(frames.intern_in(name, kind, module_path(&library)));
        };
        // perf prints a bare `@plt` for a stub whose target it does not know.
        if matches!(&*symbol, "" | "[unknown]" | "@plt") {
            add(&unresolved_name(&library));
        } else if kind == FrameKind::Jit && symbol.contains("->") && symbol.contains(";::") {
            // perf-map-agent writes inlined Java methods as `outer->inner`.
            symbol.rsplit("->").for_each(add);
        } else {
            add(&symbol);
        }
    }
}
