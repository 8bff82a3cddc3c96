//! A JFR chunk describes its own types. This reads that description, and walks values by it.

use foldhash::HashMap;

use crate::input::binary::Bytes;

/// Real types nest two or three deep; a type that contains itself stops here.
const MOST_NESTING: u32 = 8;

/// A position in a chunk.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub bytes: Bytes<'a>,
    /// Integers are LEB128 rather than big-endian.
    pub is_packed: bool,
}

/// A string, or where to find it.
pub enum Text {
    Here(String),
    InPool(i64),
}

impl Cursor<'_> {
    /// An integer that has `width` bytes when it is not packed.
    pub fn integer(&mut self, width: u64) -> Option<i64> {
        if !self.is_packed {
            return Some(
                self.bytes
                    .take(width)?
                    .iter()
                    .fold(0, |value, &byte| value << 8 | i64::from(byte)),
            );
        }
        let mut value = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.bytes.byte()?;
            value |= i64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        Some(value | i64::from(self.bytes.byte()?) << 56)
    }

    /// How many things follow. Each takes at least a byte, which bounds what a damaged count can cost.
    pub fn count(&mut self) -> Option<u64> {
        u64::try_from(self.integer(4)?)
            .ok()
            .filter(|&count| count <= self.bytes.0.len() as u64)
    }

    pub fn text(&mut self) -> Option<Text> {
        Some(Text::Here(match self.bytes.byte()? {
            0 | 1 => String::new(),
            2 => return self.integer(8).map(Text::InPool),
            3 => String::from_utf8_lossy(self.count().and_then(|length| self.bytes.take(length))?)
                .into_owned(),
            4 => String::from_utf16_lossy(
                &(0..self.count()?)
                    .map(|_| Some(self.integer(2)? as u16))
                    .collect::<Option<Vec<u16>>>()?,
            ),
            5 => self
                .count()
                .and_then(|length| self.bytes.take(length))?
                .iter()
                .copied()
                .map(char::from)
                .collect(),
            _ => return None,
        }))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// So many bytes, never packed.
    Fixed(u64),
    Integer(u64),
    Text,
    Fields,
}

pub struct Field<'s> {
    pub name: &'s str,
    pub class: i64,
    /// The value is a key into the class's constant pool.
    pub is_pooled: bool,
    pub is_array: bool,
}

pub struct Class<'s> {
    pub name: &'s str,
    pub layout: Layout,
    pub fields: Vec<Field<'s>>,
}

/// Names borrow from the metadata's string table.
pub struct Types<'s>(pub HashMap<i64, Class<'s>>);

/// Reads a metadata event's string table, and leaves the cursor at its elements.
pub fn strings(event: &mut Cursor<'_>) -> Option<Vec<String>> {
    (0..3).try_for_each(|_| event.integer(8).map(drop))?;
    (0..event.count().filter(|&count| count < 1 << 20)?)
        .map(|_| {
            if let Text::Here(text) = event.text()? {
                Some(text)
            } else {
                None
            }
        })
        .collect()
}

impl<'s> Types<'s> {
    /// The elements are a tree in prefix order, in which a class's fields follow it.
    pub fn read(mut cursor: Cursor<'_>, strings: &'s [String]) -> Option<Self> {
        let string = |cursor: &mut Cursor<'_>| {
            strings
                .get(usize::try_from(cursor.integer(4)?).ok()?)
                .map(String::as_str)
        };
        let mut classes: Vec<(i64, Class<'s>)> = Vec::new();
        let mut unread = 1;
        while unread > 0 {
            let element = string(&mut cursor)?;
            let attributes = (0..cursor.count().filter(|&count| count < 256)?)
                .map(|_| Some((string(&mut cursor)?, string(&mut cursor)?)))
                .collect::<Option<Vec<_>>>()?;
            let attribute = |name: &str| {
                attributes
                    .iter()
                    .find(|pair| pair.0 == name)
                    .map(|pair| pair.1)
            };
            unread += cursor.count()?;
            unread -= 1;
            if element == "class" {
                let name = attribute("name")?;
                let layout = match name {
                    "boolean" | "byte" => Layout::Fixed(1),
                    "float" => Layout::Fixed(4),
                    "double" => Layout::Fixed(8),
                    "short" | "char" => Layout::Integer(2),
                    "int" => Layout::Integer(4),
                    "long" => Layout::Integer(8),
                    "java.lang.String" => Layout::Text,
                    _ => Layout::Fields,
                };
                classes.push((
                    attribute("id")?.parse().ok()?,
                    Class {
                        name,
                        layout,
                        fields: Vec::new(),
                    },
                ));
            } else if element == "field" {
                let (is_pooled, is_array) = (
                    attribute("constantPool") == Some("true"),
                    attribute("dimension").is_some_and(|dimension| dimension != "0"),
                );
                classes.last_mut()?.1.fields.push(Field {
                    name: attribute("name")?,
                    class: attribute("class")?.parse().ok()?,
                    is_pooled,
                    is_array,
                });
            }
        }
        Some(Self(classes.into_iter().collect()))
    }

    /// Moves past one value of a class.
    pub fn skip(&self, cursor: &mut Cursor<'_>, class: i64, nesting: u32) -> Option<()> {
        let class = self.0.get(&class).filter(|_| nesting < MOST_NESTING)?;
        match class.layout {
            Layout::Fixed(length) => cursor.bytes.take(length).map(drop),
            Layout::Integer(width) => cursor.integer(width).map(drop),
            Layout::Text => cursor.text().map(drop),
            // A value of no bytes would let a small file ask for endless work.
            Layout::Fields if class.fields.is_empty() && nesting > 0 => None,
            Layout::Fields => class
                .fields
                .iter()
                .try_for_each(|field| self.skip_field(cursor, field, nesting + 1)),
        }
    }

    pub fn skip_field(
        &self,
        cursor: &mut Cursor<'_>,
        field: &Field<'_>,
        nesting: u32,
    ) -> Option<()> {
        let count = if field.is_array { cursor.count()? } else { 1 };
        (0..count).try_for_each(|_| {
            if field.is_pooled {
                cursor.integer(8).map(drop)
            } else {
                self.skip(cursor, field.class, nesting)
            }
        })
    }
}
