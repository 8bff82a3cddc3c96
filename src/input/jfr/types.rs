//! A JFR chunk describes its own types. This reads that description, and walks values by it.

use foldhash::HashMap;

use super::cursor::{Cursor, INT, LONG, SHORT, Text};

/// Real types nest two or three deep; a type that contains itself stops here.
const MOST_NESTING: u32 = 8;
const MOST_STRINGS: u64 = (1 << 20) - 1;
const MOST_ATTRIBUTES: u64 = 255;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// So many bytes, never packed.
    Fixed(u64),
    Integer(u64),
    Text,
    Fields,
}

impl Layout {
    fn of(class_name: &str) -> Self {
        match class_name {
            "boolean" | "byte" => Self::Fixed(1),
            "float" => Self::Fixed(INT),
            "double" => Self::Fixed(LONG),
            "short" | "char" => Self::Integer(SHORT),
            "int" => Self::Integer(INT),
            "long" => Self::Integer(LONG),
            "java.lang.String" => Self::Text,
            _ => Self::Fields,
        }
    }
}

pub struct Field<'s> {
    pub name: &'s str,
    pub class: i64,
    /// The value is a key into the class's constant pool.
    pub is_pooled: bool,
    pub is_array: bool,
}

impl Field<'_> {
    pub fn is_key(&self) -> bool {
        self.is_pooled && !self.is_array
    }
}

pub struct Class<'s> {
    pub name: &'s str,
    pub layout: Layout,
    pub fields: Vec<Field<'s>>,
}

/// Names borrow from the metadata's string table.
pub struct Types<'s> {
    pub classes: HashMap<i64, Class<'s>>,
}

/// Reads a metadata event's string table, and leaves the cursor at its elements.
pub fn strings(event: &mut Cursor<'_>) -> Option<Vec<String>> {
    let _start_time = event.long()?;
    let _duration = event.long()?;
    let _metadata_id = event.long()?;
    let count = event.count().filter(|&count| count <= MOST_STRINGS)?;
    let mut strings = Vec::new();
    for _ in 0..count {
        match event.text()? {
            Text::Here(text) => strings.push(text),
            Text::InPool(_) => return None,
        }
    }
    Some(strings)
}

/// One node of the metadata's tree.
struct Element<'s> {
    name: &'s str,
    attributes: Vec<(&'s str, &'s str)>,
    children: u64,
}

impl<'s> Element<'s> {
    fn read(cursor: &mut Cursor<'_>, strings: &'s [String]) -> Option<Self> {
        let string = |cursor: &mut Cursor<'_>| {
            let index = usize::try_from(cursor.integer(INT)?).ok()?;
            strings.get(index).map(String::as_str)
        };
        let name = string(cursor)?;
        let count = cursor.count().filter(|&count| count <= MOST_ATTRIBUTES)?;
        let mut attributes = Vec::new();
        for _ in 0..count {
            let key = string(cursor)?;
            let value = string(cursor)?;
            attributes.push((key, value));
        }
        let children = cursor.count()?;
        Some(Self {
            name,
            attributes,
            children,
        })
    }

    fn attribute(&self, name: &str) -> Option<&'s str> {
        let (_, value) = self.attributes.iter().find(|(key, _)| *key == name)?;
        Some(value)
    }

    fn to_class(&self) -> Option<Class<'s>> {
        let name = self.attribute("name")?;
        Some(Class {
            name,
            layout: Layout::of(name),
            fields: Vec::new(),
        })
    }

    fn to_field(&self) -> Option<Field<'s>> {
        Some(Field {
            name: self.attribute("name")?,
            class: self.attribute("class")?.parse().ok()?,
            is_pooled: self.attribute("constantPool") == Some("true"),
            is_array: self.attribute("dimension").unwrap_or("0") != "0",
        })
    }
}

impl<'s> Types<'s> {
    /// The elements are a tree in prefix order, in which a class's fields follow it.
    pub fn read(mut cursor: Cursor<'_>, strings: &'s [String]) -> Option<Self> {
        let mut classes = HashMap::default();
        let mut last_class = None;
        let mut unread = 1;
        while unread > 0 {
            let element = Element::read(&mut cursor, strings)?;
            unread += element.children;
            unread -= 1;
            match element.name {
                "class" => {
                    let id = element.attribute("id")?.parse().ok()?;
                    classes.insert(id, element.to_class()?);
                    last_class = Some(id);
                }
                "field" => {
                    let class = classes.get_mut(&last_class?)?;
                    class.fields.push(element.to_field()?);
                }
                _ => {}
            }
        }
        Some(Self { classes })
    }

    /// Moves past one value of a class.
    pub fn skip(&self, cursor: &mut Cursor<'_>, class: i64, nesting: u32) -> Option<()> {
        let class = self
            .classes
            .get(&class)
            .filter(|_| nesting < MOST_NESTING)?;
        match class.layout {
            Layout::Fixed(length) => cursor.bytes.skip(length),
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
        for _ in 0..count {
            if field.is_pooled {
                cursor.long()?;
            } else {
                self.skip(cursor, field.class, nesting)?;
            }
        }
        Some(())
    }
}
