//! How JFR writes integers, strings and events.

use crate::input::binary::Bytes;

// The widths of Java's integers, in bytes.
pub const SHORT: u64 = 2;
pub const INT: u64 = 4;
pub const LONG: u64 = 8;

const MORE_FOLLOWS: u8 = 0x80;
const BITS_PER_PACKED_BYTE: usize = 7;
/// The ninth byte of a packed integer gives all of its eight bits.
const LAST_PACKED_SHIFT: u32 = 56;

/// The byte that opens a string.
mod encoding {
    pub const NULL: u8 = 0;
    pub const EMPTY: u8 = 1;
    pub const CONSTANT_POOL: u8 = 2;
    pub const UTF8: u8 = 3;
    pub const CHAR_ARRAY: u8 = 4;
    pub const LATIN1: u8 = 5;
}

/// A position in a chunk.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: Bytes<'a>,
    /// Integers are LEB128 rather than big-endian.
    pub is_packed: bool,
}

/// A value that has not been read yet.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub class: i64,
    pub cursor: Cursor<'a>,
}

/// A string, or where to find it.
pub enum Text {
    Here(String),
    InPool(i64),
}

impl<'a> Cursor<'a> {
    pub fn bytes_left(&self) -> u64 {
        self.bytes.rest().len() as u64
    }

    /// An integer that has `width` bytes when it is not packed.
    pub fn integer(&mut self, width: u64) -> Option<i64> {
        let mut value = 0;
        if !self.is_packed {
            for &byte in self.bytes.take(width)? {
                value = value << u8::BITS | i64::from(byte);
            }
            return Some(value);
        }
        for shift in (0..LAST_PACKED_SHIFT).step_by(BITS_PER_PACKED_BYTE) {
            let byte = self.bytes.byte()?;
            value |= i64::from(byte & !MORE_FOLLOWS) << shift;
            if byte & MORE_FOLLOWS == 0 {
                return Some(value);
            }
        }
        Some(value | i64::from(self.bytes.byte()?) << LAST_PACKED_SHIFT)
    }

    pub fn long(&mut self) -> Option<i64> {
        self.integer(LONG)
    }

    /// How many things follow. Each takes at least a byte, which bounds what a damaged count can cost.
    pub fn count(&mut self) -> Option<u64> {
        let count = u64::try_from(self.integer(INT)?).ok()?;
        (count <= self.bytes_left()).then_some(count)
    }

    pub fn text(&mut self) -> Option<Text> {
        let text = match self.bytes.byte()? {
            encoding::NULL | encoding::EMPTY => String::new(),
            encoding::CONSTANT_POOL => return self.long().map(Text::InPool),
            encoding::UTF8 => String::from_utf8_lossy(self.byte_array()?).into_owned(),
            encoding::CHAR_ARRAY => String::from_utf16_lossy(&self.char_array()?),
            encoding::LATIN1 => self.byte_array()?.iter().copied().map(char::from).collect(),
            _ => return None,
        };
        Some(Text::Here(text))
    }

    fn byte_array(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?;
        self.bytes.take(length)
    }

    fn char_array(&mut self) -> Option<Vec<u16>> {
        let mut units = Vec::new();
        for _ in 0..self.count()? {
            units.push(self.integer(SHORT)? as u16);
        }
        Some(units)
    }

    /// Moves past the next event. At the end, or at damage, it stays where it is.
    pub fn event(&mut self) -> Option<Value<'a>> {
        let mut cursor = *self;
        let size = u64::try_from(cursor.integer(INT)?).ok()?;
        let class = cursor.long()?;
        let header_bytes = self.bytes_left() - cursor.bytes_left();
        cursor.bytes = Bytes(cursor.bytes.take(size.checked_sub(header_bytes)?)?);
        self.bytes.skip(size)?;
        Some(Value { class, cursor })
    }

    /// The events from here, up to any damage.
    pub fn events(mut self) -> impl Iterator<Item = Value<'a>> {
        std::iter::from_fn(move || self.event())
    }
}
