//! Paths in a config file count from its own directory.

use std::path::{Path, PathBuf, is_separator};

use crate::config::values::Parsed;

/// The directory of a config file, from the working directory.
pub struct Home(PathBuf);

/// With links followed, as far as it exists.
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

    pub fn resolve(&self, stored: &str) -> PathBuf {
        if stored == "-" {
            stored.into()
        } else {
            self.0.join(stored)
        }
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
