//! The names that `samply record --presymbolicate` saves beside a profile, in `NAME.syms.json`.
//!
//! They are the only names for Windows programs and for macOS's system libraries.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Deserialize;

use super::schema::Lib;

#[derive(Default, Deserialize)]
pub struct Sidecar {
    string_table: Vec<String>,
    data: Vec<Library>,
}

#[derive(Deserialize)]
struct Library {
    debug_name: String,
    debug_id: String,
    code_id: Option<String>,
    symbol_table: Vec<Symbol>,
}

#[derive(Deserialize)]
struct Symbol {
    /// The offset from where the library is loaded.
    rva: u64,
    size: Option<u64>,
    /// An index into the string table.
    symbol: usize,
}

/// The symbols of one library.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    strings: &'a [String],
    sorted: &'a [Symbol],
}

impl Sidecar {
    /// An empty one if there is no such file. The error is a warning for the user.
    pub fn beside(profile: &Path) -> Result<Self, String> {
        let path = profile.with_extension("syms.json");
        let Ok(file) = File::open(&path) else {
            return Ok(Self::default());
        };
        let mut sidecar: Self = serde_json::from_reader(BufReader::new(file))
            .map_err(|error| format!("left out the names in {}: {error}", path.display()))?;
        for library in &mut sidecar.data {
            library.symbol_table.sort_by_key(|symbol| symbol.rva);
        }
        Ok(sidecar)
    }

    pub fn names_in(&self, lib: &Lib) -> Option<Names<'_>> {
        let plain = |id: &str| id.replace('-', "").to_lowercase();
        let is_it = |library: &&Library| match (&lib.code_id, &library.code_id) {
            (Some(ours), Some(theirs)) if !theirs.is_empty() => plain(ours) == plain(theirs),
            // Breakpad's id is the debug id and an age, which the debug id leaves out if it is 0.
            _ => lib.breakpad_id.as_deref().is_some_and(|id| {
                plain(id).starts_with(&plain(&library.debug_id))
                    && lib.debug_name.as_ref() == Some(&library.debug_name)
            }),
        };
        Some(Names {
            strings: &self.string_table,
            sorted: &self.data.iter().find(is_it)?.symbol_table,
        })
    }
}

impl<'a> Names<'a> {
    pub fn at(self, offset: u64) -> Option<&'a str> {
        let started = self.sorted.partition_point(|symbol| symbol.rva <= offset);
        let symbol = self.sorted[..started].last()?;
        let is_inside = symbol.size.is_none_or(|size| offset - symbol.rva < size);
        let name = self.strings.get(symbol.symbol).filter(|_| is_inside)?;
        Some(name)
    }
}
