//! Lists of names that are easy to read and quick to search.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::Origin;

/// Patterns separated by white space: `name`, `prefix*`, `*suffix` or `*part*`. `~` means a space.
pub struct Table {
    text: &'static str,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    names: HashSet<String>,
    prefixes_by_initial: HashMap<u8, Vec<String>>,
    suffixes: Vec<String>,
    parts: Vec<String>,
}

impl Table {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            index: OnceLock::new(),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        let index = self.index.get_or_init(|| Index::new(self.text));
        let initial = name.as_bytes().first();
        let prefixes = initial.and_then(|initial| index.prefixes_by_initial.get(initial));
        index.names.contains(name)
            || prefixes.is_some_and(|all| all.iter().any(|prefix| name.starts_with(prefix)))
            || index.suffixes.iter().any(|suffix| name.ends_with(suffix))
            || index.parts.iter().any(|part| name.contains(part))
    }
}

impl Index {
    fn new(text: &str) -> Self {
        let mut index = Self::default();
        for pattern in text.split_whitespace() {
            let word = pattern.trim_matches('*').replace('~', " ");
            match (pattern.starts_with('*'), pattern.ends_with('*')) {
                (true, true) => index.parts.push(word),
                (true, false) => index.suffixes.push(word),
                (false, true) => {
                    let initial = word.as_bytes()[0];
                    index
                        .prefixes_by_initial
                        .entry(initial)
                        .or_default()
                        .push(word);
                }
                (false, false) => {
                    index.names.insert(word);
                }
            }
        }
        index
    }
}

/// The origin paired with the first table that matches `name`.
pub fn classify(name: &str, tables: &[(&Table, Origin)]) -> Option<Origin> {
    let found = tables.iter().find(|(table, _)| table.has(name));
    found.map(|&(_, origin)| origin)
}
