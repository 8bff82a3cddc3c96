//! Paths in a config file count from its own directory.

use std::path::{Path, PathBuf, is_separator};

use crate::config::values::Parsed;

/// The directory of a config file, as a path from the working directory.
pub struct Home(PathBuf);

/// The absolute path, with the links followed in as much of it as exists.
fn real(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let resolved = |ancestor: &Path| {
        let rest = absolute.strip_prefix(ancestor).ok()?;
        Some(
            ancestor
                .canonicalize()
                .ok()?
                .components()
                .chain(rest.components())
                .collect(),
        )
    };
    // The last part keeps its name, even if it is a link.
    let found = absolute.ancestors().skip(1).find_map(resolved);
    found.unwrap_or(absolute)
}

impl Home {
    pub fn of(config: &Path) -> Self {
        Self(config.parent().unwrap_or(Path::new("")).to_owned())
    }

    pub fn directory(&self) -> &Path {
        &self.0
    }

    pub fn resolve(&self, stored: &str) -> Parsed<PathBuf> {
        refuse_controls(stored)?;
        Ok(if stored == "-" {
            stored.into()
        } else {
            self.0.join(stored)
        })
    }

    /// An absolute path stays so, unless it leads into this directory.
    pub fn relate(&self, path: &Path) -> Parsed<String> {
        if path.as_os_str() == "-" {
            return Ok("-".into());
        }
        let mut home = real(&self.0.join("config"));
        home.pop();
        let is_from_here = path.is_relative() || path.starts_with(&self.0) && self.0.is_absolute();
        let relative = pathdiff::diff_paths(real(path), home)
            .filter(|relative| is_from_here || !relative.starts_with(".."));
        let text = relative.as_deref().unwrap_or(path).to_str();
        let text = text.ok_or("a path that is not Unicode cannot be saved; rename the file")?;
        if text.contains(char::is_control) {
            return Err("a path with a control character cannot be saved; rename the file".into());
        }
        let mut text = text.replace(std::path::MAIN_SEPARATOR, "/");
        match text.as_str() {
            "" => text.push('.'),
            // Or it would be standard input.
            "-" => text.insert_str(0, "./"),
            _ => {}
        }
        if path.to_string_lossy().ends_with(is_separator) && !text.ends_with('/') {
            text.push('/');
        }
        Ok(text)
    }
}

/// A control character in a path is nearly always a Windows backslash that TOML took for an escape.
pub fn refuse_controls(path: &str) -> Parsed<()> {
    if !path.contains(char::is_control) {
        return Ok(());
    }
    let escapes = [
        ('\n', r"\n"),
        ('\t', r"\t"),
        ('\r', r"\r"),
        ('\x08', r"\b"),
        ('\x0c', r"\f"),
        ('\x1b', r"\e"),
    ];
    let as_typed = escapes
        .into_iter()
        .fold(path.to_owned(), |path, (control, typed)| {
            path.replace(control, typed)
        });
    Err(format!(
        "this path has a control character: {}",
        backslash_advice(&as_typed)
    ))
}

pub fn backslash_advice(as_typed: &str) -> String {
    format!("in double quotes a backslash starts an escape; use single quotes: '{as_typed}'")
}
