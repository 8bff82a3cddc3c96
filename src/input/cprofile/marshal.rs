//! Python's `marshal` format, as far as `pstats` uses it: numbers, strings, tuples and dictionaries.

use std::rc::Rc;

use crate::input::binary::Bytes;

/// Set in a type's code if the object may be referred to later.
pub const REFERENCE_FLAG: u8 = 0x80;
const END_OF_DICTIONARY: u8 = b'0';
/// A profile nests four deep.
const DEEPEST: usize = 6;
/// The bits in each digit of a long integer.
const DIGIT_BITS: i32 = 15;

/// Objects are shared, so that a file of references cannot take more memory than its size allows.
#[derive(Clone)]
pub enum Object {
    Number(f64),
    Text(Rc<str>),
    Tuple(Rc<[Object]>),
    Dictionary(Rc<[(Object, Object)]>),
}

pub struct Reader<'a> {
    bytes: Bytes<'a>,
    /// `None` while the object is still being read.
    referable: Vec<Option<Object>>,
    /// How deep each of those nests.
    heights: Vec<usize>,
    deepest: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes: Bytes(bytes),
            referable: Vec::new(),
            heights: Vec::new(),
            deepest: 0,
        }
    }

    /// `None` if the bytes are cut off, or hold anything else.
    pub fn object(&mut self, depth: usize) -> Option<Object> {
        let code = self.bytes.byte().filter(|_| depth < DEEPEST)?;
        let slot = (code & REFERENCE_FLAG != 0).then(|| {
            self.referable.push(None);
            self.heights.push(0);
            self.referable.len() - 1
        });
        let deepest_outside = std::mem::replace(&mut self.deepest, depth);
        let object = self.content(code & !REFERENCE_FLAG, depth)?;
        if let Some(slot) = slot {
            (self.referable[slot], self.heights[slot]) =
                (Some(object.clone()), self.deepest - depth);
        }
        self.deepest = self.deepest.max(deepest_outside);
        Some(object)
    }

    fn content(&mut self, code: u8, depth: usize) -> Option<Object> {
        Some(match code {
            b'i' => Object::Number(self.bytes.i32_le()?.into()),
            b'g' => Object::Number(f64::from_le_bytes(self.bytes.array()?)),
            b'l' => {
                let digits = self.bytes.i32_le()?;
                let (digits, _) = self
                    .bytes
                    .take(2 * u64::from(digits.unsigned_abs()))?
                    .as_chunks();
                let value = |higher: f64, &digit: &[u8; 2]| {
                    higher * 2_f64.powi(DIGIT_BITS) + f64::from(u16::from_le_bytes(digit))
                };
                Object::Number(digits.iter().rev().fold(0.0, value))
            }
            b'z' | b'Z' | b's' | b't' | b'u' | b'a' | b'A' => {
                let length = self.length(matches!(code, b'z' | b'Z'))?;
                Object::Text(String::from_utf8_lossy(self.bytes.take(length)?).into())
            }
            b')' | b'(' => {
                let mut items = Vec::new();
                for _ in 0..self.length(code == b')')? {
                    items.push(self.object(depth + 1)?);
                }
                Object::Tuple(items.into())
            }
            b'{' => {
                let mut entries = Vec::new();
                while *self.bytes.rest().first()? != END_OF_DICTIONARY {
                    entries.push((self.object(depth + 1)?, self.object(depth + 1)?));
                }
                self.bytes.skip(1)?;
                Object::Dictionary(entries.into())
            }
            b'r' => {
                let slot = self.bytes.u32_le()? as usize;
                self.deepest =
                    Some(depth + self.heights.get(slot)?).filter(|&deepest| deepest < DEEPEST)?;
                self.referable[slot].clone()?
            }
            _ => return None,
        })
    }

    fn length(&mut self, is_short: bool) -> Option<u64> {
        match is_short {
            true => self.bytes.byte().map(u64::from),
            false => self.bytes.u32_le().map(u64::from),
        }
    }
}
