//! Inlined functions and source lines, from a binary's DWARF.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use addr2line::Loader;

use crate::common::demangle::demangle;
use crate::input::ReadOptions;

/// As perf marks a frame that is inlined into the next.
pub const INLINED: &str = " (inlined)";

/// A function that is running at an address, perhaps inlined into the next.
#[derive(Clone, Debug, Default)]
pub struct Located {
    /// Demangled. Empty if unknown.
    pub function: String,
    /// The path of its source, and the line that is running in it.
    pub line: Option<(String, u32)>,
}

impl Located {
    /// Without a source line.
    pub fn bare(function: String) -> Self {
        Self {
            function,
            line: None,
        }
    }

    /// As a frame is named: with `--lines`, `main (app.c:12)`.
    pub fn name(&self, options: &ReadOptions) -> Cow<'_, str> {
        match options.lines {
            true => self.name_with_line(),
            false => self.function.as_str().into(),
        }
    }

    pub fn name_with_line(&self) -> Cow<'_, str> {
        let Some((path, line)) = &self.line else {
            return self.function.as_str().into();
        };
        let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
        format!("{} ({file}:{line})", self.function).into()
    }
}

pub struct Sources(Mutex<Loader>);

impl Sources {
    /// `shared` holds what `dwz` moved out of this file.
    pub fn open(path: &Path, shared: Option<&Path>) -> Option<Self> {
        let loader = Loader::new_with_sup(path, shared).ok()?;
        Some(Self(Mutex::new(loader)))
    }

    /// The innermost first. Empty where there is no debug information.
    pub fn at(&self, address: u64) -> Vec<Located> {
        let loader = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(mut frames) = loader.find_frames(address) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        while let Ok(Some(frame)) = frames.next() {
            let name = frame
                .function
                .as_ref()
                .and_then(|name| name.raw_name().ok());
            let line = frame
                .location
                .and_then(|at| Some((at.file?.to_owned(), at.line?)));
            found.push(Located {
                function: demangle(&name.unwrap_or_default()).into_owned(),
                line,
            });
        }
        found
    }
}
