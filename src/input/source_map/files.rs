//! Where a script's source map may be. Nothing is fetched from a network.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::input::files::open;
use crate::limits;

const EXTENSION: &str = ".map";
const LINK: &str = "# sourceMappingURL=";
/// How far down a directory of maps is searched.
const DEEPEST_DIRECTORY: usize = 8;

#[derive(Clone, Debug)]
pub struct Map {
    pub json: Arc<str>,
    /// Where it was read.
    pub directory: Option<PathBuf>,
    /// What its sources count from, if that is not the script's directory.
    pub base: Option<String>,
}

impl Map {
    pub fn of_text(json: &str) -> Self {
        Self {
            json: json.into(),
            directory: None,
            base: None,
        }
    }

    pub fn read(path: &Path) -> Option<Self> {
        Some(Self {
            directory: path.parent().map(Path::to_owned),
            ..Self::of_text(&text_of(path)?)
        })
    }
}

/// Whether a file's name says that it is a source map. perf's maps of JIT code have the extension too.
pub fn is_map(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(EXTENSION) && !name.starts_with("perf-")
}

/// `app.js.map` for `https://shop.test/app.js?v=2`.
pub fn map_name(url: &str) -> String {
    format!("{}{EXTENSION}", file_name(url))
}

pub fn file_name(url: &str) -> &str {
    let path = without_query(url);
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#'])
        .next()
        .filter(|_| url.contains("://"))
        .unwrap_or(url)
}

pub fn directory_of(url: &str) -> &str {
    without_query(url)
        .rsplit_once(['/', '\\'])
        .map_or("", |(directory, _)| directory)
}

/// `path` as seen from the directory `base`, without `.` and `..`.
pub fn resolve(base: &str, path: &str) -> String {
    if base.is_empty() || path.contains("://") || Path::new(path).has_root() {
        return path.to_owned();
    }
    let mut parts: Vec<&str> = base.split(['/', '\\']).collect();
    // The scheme and the host, or the root.
    let kept = if base.contains("://") { 3 } else { 1 };
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.len() > kept => drop(parts.pop()),
            ".." => {}
            part => parts.push(part),
        }
    }
    parts.join("/")
}

/// `None` unless the URL is that of a file.
pub fn local_path(url: &str) -> Option<PathBuf> {
    let Some(path) = url.strip_prefix("file://") else {
        return Some(PathBuf::from(url)).filter(|path| {
            path.is_absolute() && !url.starts_with(r"\\") && !url.starts_with("//")
        });
    };
    let path = percent_decode_str(without_query(path)).decode_utf8().ok()?;
    // On Windows, a slash stands before the drive.
    local_path(
        path.strip_prefix('/')
            .filter(|_| cfg!(windows))
            .unwrap_or(&path),
    )
}

/// A recording can name any path, and opening a pipe or a device could block.
pub fn text_of(path: &Path) -> Option<String> {
    path.metadata()
        .ok()
        .filter(|file| file.is_file() && file.len() <= limits::WHOLE_IN_MEMORY)?;
    let bytes = open(path).ok()?.read_whole().ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// A server may put a line before the JSON, so that no page can run it as a script.
pub fn without_guard(json: &str) -> &str {
    json.strip_prefix(")]}'")
        .and_then(|rest| Some(rest.split_once('\n')?.1))
        .unwrap_or(json)
}

/// The map that a local script's last comment holds or names.
pub fn linked(script: &str, url: &str) -> Option<Map> {
    let (_, link) = script
        .trim_end()
        .rsplit_once(LINK)
        .filter(|(_, link)| !link.contains('\n'))?;
    let link = link.trim_end_matches("*/").trim();
    let Some((kind, data)) = link
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(','))
    else {
        let address = resolve(directory_of(url), link);
        let map = Map::read(&local_path(&address)?)?;
        return Some(Map {
            base: Some(directory_of(&address).to_owned()),
            ..map
        });
    };
    let bytes = match kind.ends_with(";base64") {
        true => STANDARD_NO_PAD.decode(data.trim_end_matches('=')).ok()?,
        false => percent_decode_str(data).collect(),
    };
    Some(Map {
        directory: local_path(directory_of(url)),
        ..Map::of_text(&String::from_utf8_lossy(&bytes))
    })
}

/// The file itself, or the maps in and beneath the directory, in the order of their paths.
pub fn given(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.metadata().map_err(Error::reading(path))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut maps = Vec::new();
    let mut pending = vec![(path.to_owned(), 0)];
    while let Some((directory, depth)) = pending.pop() {
        for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
            let is_directory = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_directory && depth < DEEPEST_DIRECTORY && entry.file_name() != "node_modules" {
                pending.push((entry.path(), depth + 1));
            } else if is_map(&entry.path()) {
                maps.push(entry.path());
            }
        }
    }
    maps.sort();
    Ok(maps)
}
