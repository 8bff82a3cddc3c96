//! A chunk's constant pools. Entries are only located, and read when an event refers to them.

use foldhash::HashMap;

use super::types::{Cursor, Layout, Text, Types};

/// A value that has not been read yet.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub class: i64,
    pub cursor: Cursor<'a>,
}

pub struct Pools<'a> {
    pub types: Types<'a>,
    entries: HashMap<(i64, i64), Cursor<'a>>,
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
        (0..3).try_for_each(|_| event.integer(8).map(drop))?;
        event.bytes.byte()?;
        for _ in 0..event.count()? {
            let class = event.integer(8)?;
            for _ in 0..event.count()? {
                let (key, value) = (event.integer(8)?, event);
                self.types.skip(&mut event, class, 0)?;
                self.entries.insert((class, key), value);
            }
        }
        Some(())
    }

    pub fn entry(&self, (class, key): (i64, i64)) -> Option<Value<'a>> {
        self.entries
            .get(&(class, key))
            .map(|&cursor| Value { class, cursor })
    }

    /// A field's own bytes, and whether they are a key into a pool.
    fn locate(&self, of: Value<'a>, name: &str) -> Option<(Value<'a>, bool)> {
        let mut cursor = of.cursor;
        for field in &self.types.0.get(&of.class)?.fields {
            if field.name == name {
                return Some((
                    Value {
                        class: field.class,
                        cursor,
                    },
                    field.is_pooled && !field.is_array,
                ));
            }
            self.types.skip_field(&mut cursor, field, 1)?;
        }
        None
    }

    /// The class and key that a pooled field refers to.
    pub fn key(&self, of: Value<'a>, name: &str) -> Option<(i64, i64)> {
        let (mut value, _) = self.locate(of, name).filter(|&(_, is_pooled)| is_pooled)?;
        Some((value.class, value.cursor.integer(8)?))
    }

    pub fn field(&self, of: Value<'a>, name: &str) -> Option<Value<'a>> {
        let (mut value, is_pooled) = self.locate(of, name)?;
        if is_pooled {
            self.entry((value.class, value.cursor.integer(8)?))
        } else {
            Some(value)
        }
    }

    pub fn integer(&self, of: Value<'a>, name: &str) -> Option<i64> {
        let mut value = self.field(of, name)?;
        match self.types.0.get(&value.class)?.layout {
            Layout::Integer(width) => value.cursor.integer(width),
            Layout::Fixed(1) => value.cursor.bytes.byte().map(i64::from),
            _ => None,
        }
    }

    /// A string field, through any pool or one-field wrapper such as `Symbol`.
    pub fn text(&self, of: Value<'a>, name: &str) -> Option<String> {
        let mut value = self.field(of, name)?;
        for _ in 0..4 {
            let class = self.types.0.get(&value.class)?;
            value = match class.layout {
                Layout::Text => match value.cursor.text()? {
                    Text::Here(text) => return Some(text),
                    Text::InPool(key) => self.entry((value.class, key))?,
                },
                _ => self.field(value, class.fields.first()?.name)?,
            };
        }
        None
    }

    /// The elements of an array of structures.
    pub fn elements(&self, of: Value<'a>, name: &str) -> Option<Vec<Value<'a>>> {
        let mut next = self.field(of, name)?;
        let count = next
            .cursor
            .count()?
            .min(crate::limits::STACK_DEPTH as u64 * 4);
        let element = |_| {
            let element = next;
            self.types
                .skip(&mut next.cursor, element.class, 1)
                .map(|()| element)
        };
        (0..count).map(element).collect()
    }
}
