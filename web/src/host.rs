//! What the worker lends to the library: the user's files, and a way to tell progress.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "host")]
extern "C" {
    #[wasm_bindgen(js_name = filesOf)]
    fn names_of_files(input: &str) -> Vec<String>;

    #[wasm_bindgen(catch, js_name = readFile)]
    fn read_file(name: &str, offset: f64, into: &mut [u8]) -> Result<usize, JsValue>;

    #[wasm_bindgen(js_name = tellProgress)]
    pub fn tell_progress(done: usize, total: usize);
}

/// A file that the user has dropped. It is read piece by piece, and never held whole.
pub struct Dropped {
    name: String,
    offset: u64,
}

impl Read for Dropped {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = read_file(&self.name, self.offset as f64, buffer)
            .map_err(|_| io::Error::other("it has changed or moved; drop it again"))?;
        self.offset += length as u64;
        Ok(length)
    }
}

/// The file that a config calls `input`, or those of the folder, each with its name.
pub fn files_of(input: &Path) -> impl Iterator<Item = (String, Dropped)> {
    let names = names_of_files(&input.to_string_lossy()).into_iter();
    names.map(|name| (name.clone(), Dropped { name, offset: 0 }))
}

/// All of a picture or a font.
pub fn bytes_of(path: &Path) -> io::Result<Arc<[u8]>> {
    let mut bytes = Vec::new();
    for (_, mut file) in files_of(path) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes.into())
}
