//! A chunk's constant pools. Entries are only located, and read when an event refers to them.

use foldhash::HashMap;

use super::cursor::{Cursor, Text, Value};
use super::types::{Field, Layout, Types};
use crate::limits;

/// A string behind more pools and wrappers than this refers to itself.
const MOST_TEXT_STEPS: usize = 4;
/// Well above the limit on a stack's depth, so that a stack which passes it is reported.
const MOST_ELEMENTS: u64 = 4 * limits::STACK_DEPTH as u64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub class: i64,
    pub id: i64,
}

pub struct Pools<'a> {
    pub types: Types<'a>,
    entries: HashMap<Key, Cursor<'a>>,
}

impl<'a> Pools<'a> {
    pub fn new(types: Types<'a>) -> Self {
        Self {
            types,
            entries: HashMap::default(),
        }
    }

    /// Notes the entries of a checkpoint event. `None` if it is damaged; the entries before the damage are kept.
    pub fn add(&mut self, mut event: Cursor<'a>) -> Option<()> {
        let _start_time = event.long()?;
        let _duration = event.long()?;
        let _offset_to_previous = event.long()?;
        let _checkpoint_type = event.bytes.byte()?;
        for _ in 0..event.count()? {
            let class = event.long()?;
            for _ in 0..event.count()? {
                let id = event.long()?;
                let value = event;
                self.types.skip(&mut event, class, 0)?;
                self.entries.insert(Key { class, id }, value);
            }
        }
        Some(())
    }

    pub fn entry(&self, key: Key) -> Option<Value<'a>> {
        let cursor = *self.entries.get(&key)?;
        Some(Value {
            class: key.class,
            cursor,
        })
    }

    /// A field's description, and where its own bytes are.
    fn locate(&self, of: Value<'a>, name: &str) -> Option<(&Field<'a>, Cursor<'a>)> {
        let mut cursor = of.cursor;
        for field in &self.types.classes.get(&of.class)?.fields {
            if field.name == name {
                return Some((field, cursor));
            }
            self.types.skip_field(&mut cursor, field, 1)?;
        }
        None
    }

    /// What a pooled field refers to.
    pub fn key(&self, of: Value<'a>, name: &str) -> Option<Key> {
        let (field, mut cursor) = self.locate(of, name)?;
        if !field.is_key() {
            return None;
        }
        let id = cursor.long()?;
        Some(Key {
            class: field.class,
            id,
        })
    }

    pub fn field(&self, of: Value<'a>, name: &str) -> Option<Value<'a>> {
        let (field, mut cursor) = self.locate(of, name)?;
        let class = field.class;
        if field.is_key() {
            let id = cursor.long()?;
            self.entry(Key { class, id })
        } else {
            Some(Value { class, cursor })
        }
    }

    pub fn integer(&self, of: Value<'a>, name: &str) -> Option<i64> {
        let mut value = self.field(of, name)?;
        match self.types.classes.get(&value.class)?.layout {
            Layout::Integer(width) => value.cursor.integer(width),
            Layout::Fixed(1) => value.cursor.bytes.byte().map(i64::from),
            _ => None,
        }
    }

    /// A string field, through any pool or one-field wrapper such as `Symbol`.
    pub fn text(&self, of: Value<'a>, name: &str) -> Option<String> {
        let mut value = self.field(of, name)?;
        for _ in 0..MOST_TEXT_STEPS {
            let class = self.types.classes.get(&value.class)?;
            value = match class.layout {
                Layout::Text => match value.cursor.text()? {
                    Text::Here(text) => return Some(text),
                    Text::InPool(id) => self.entry(Key {
                        class: value.class,
                        id,
                    })?,
                },
                _ => self.field(value, class.fields.first()?.name)?,
            };
        }
        None
    }

    /// The elements of an array of structures.
    pub fn elements(&self, of: Value<'a>, name: &str) -> Option<Vec<Value<'a>>> {
        let mut next = self.field(of, name)?;
        let count = next.cursor.count()?.min(MOST_ELEMENTS);
        let mut elements = Vec::new();
        for _ in 0..count {
            elements.push(next);
            self.types.skip(&mut next.cursor, next.class, 1)?;
        }
        Some(elements)
    }
}
