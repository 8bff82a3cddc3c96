//! Finds and opens the files that the user named.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::source::Source;

use crate::error::{Error, Result};

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// flamereel writes files of these kinds, and no profiler's recording is one.
const OUTPUT_EXTENSIONS: [&str; 9] = [
    "apng", "gif", "html", "md", "mp4", "png", "toml", "webm", "webp",
];

/// What editors, file managers and flamereel itself leave in a directory.
pub fn is_litter(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    let is_sidecar = name.ends_with(".syms.json");
    let is_output = name
        .rsplit_once('.')
        .is_some_and(|(_, extension)| OUTPUT_EXTENSIONS.contains(&extension));
    is_sidecar
        || is_output
        || name.starts_with('.')
        || name.ends_with('~')
        || name == "thumbs.db"
        || name == "desktop.ini"
}

/// The files to read: a directory stands for its visible files, and all come in natural order.
pub fn expand_directories(inputs: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for input in inputs.iter().map(AsRef::as_ref) {
        if is_standard_input(input) || !input.is_dir() {
            paths.push(input.to_owned());
            continue;
        }
        let before = paths.len();
        for entry in fs::read_dir(input).map_err(Error::reading(input))? {
            let entry = entry.map_err(Error::reading(input))?;
            let path = entry.path();
            if !is_litter(&entry.file_name()) && path.is_file() {
                paths.push(path);
            }
        }
        if paths.len() == before {
            return Err(Error::NoSamples(format!(
                "the directory {} holds no recordings",
                input.display()
            )));
        }
        paths[before..].sort_by_cached_key(|path| natural_key(path));
    }
    // A shell expands `*` to `1 10 2`. Any other order was typed, and is kept.
    if paths.is_sorted()
        && paths
            .iter()
            .all(|path| without_digits(path) == without_digits(&paths[0]))
    {
        paths.sort_by_cached_key(|path| natural_key(path));
    }
    Ok(paths)
}

fn without_digits(path: &Path) -> String {
    path.to_string_lossy()
        .replace(|c: char| c.is_ascii_digit(), "")
}

/// Sorts `2` before `10`.
pub fn natural_key(path: &Path) -> Vec<u8> {
    const PADDED_DIGITS: usize = 32;
    let name = path.as_os_str().as_encoded_bytes();
    let mut key = Vec::new();
    for run in name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n(
                b'0',
                PADDED_DIGITS.saturating_sub(run.len()),
            ));
        }
        key.extend_from_slice(run);
    }
    key
}

fn display_name(path: &Path) -> &Path {
    if is_standard_input(path) {
        Path::new("standard input")
    } else {
        path
    }
}

pub fn open(path: &Path) -> Result<Source<'static>> {
    if is_standard_input(path) {
        return Source::open(display_name(path).to_owned(), None, io::stdin());
    }
    let file = File::open(path).map_err(Error::reading(path))?;
    Source::open(
        path.to_owned(),
        path.is_file().then(|| path.to_owned()),
        file,
    )
}

/// `paths`, by names that stay right if the working directory changes.
pub fn absolute(paths: &[PathBuf]) -> Vec<PathBuf> {
    let lasting = |path: &PathBuf| match is_standard_input(path) {
        true => Some(path.clone()),
        false => std::path::absolute(path).ok(),
    };
    paths.iter().filter_map(lasting).collect()
}

/// A few of the names, for a message.
pub fn first_names(paths: &[PathBuf]) -> String {
    const MOST: usize = 3;
    let name = |path: &PathBuf| display_name(path).display().to_string();
    let names: Vec<String> = paths.iter().take(MOST).map(name).collect();
    names.join(", ")
}
