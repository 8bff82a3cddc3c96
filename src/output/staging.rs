//! Atomic writes. Each output is made in a hidden directory beside its destination and then
//! renamed, so a failure or Ctrl-C leaves an earlier file intact and no temporary files.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::common::scratch::{Scratch, uninterrupted};
use crate::error::{Error, Result};

const FRAME_DIGITS: usize = 4;

/// Whether an output is one file or a directory of files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    File,
    /// Numbered files in one directory.
    Series {
        prefix: String,
        suffix: String,
        first: usize,
        /// The least number of digits.
        digits: usize,
        /// The output's path is the pattern of the files' names, and not their directory.
        is_pattern: bool,
    },
}

impl Contents {
    /// `0000.png` and on.
    pub fn numbered(extension: &str) -> Self {
        Self::Series {
            prefix: String::new(),
            suffix: extension.into(),
            first: 0,
            digits: FRAME_DIGITS,
            is_pattern: false,
        }
    }

    /// `step-1.png` and on.
    pub fn steps((prefix, suffix): (&str, &str)) -> Self {
        Self::Series {
            prefix: prefix.into(),
            suffix: suffix.into(),
            first: 1,
            digits: 1,
            is_pattern: true,
        }
    }

    fn name(&self, index: usize) -> String {
        match self {
            Self::File => index.to_string(),
            Self::Series {
                prefix,
                suffix,
                first,
                digits,
                ..
            } => format!("{prefix}{:0digits$}{suffix}", first + index),
        }
    }

    /// Whether writing the series could overwrite a file of this name in its directory.
    fn includes(&self, name: &str) -> bool {
        let Self::Series {
            prefix,
            suffix,
            digits,
            ..
        } = self
        else {
            return false;
        };
        let number = name
            .strip_prefix(prefix)
            .and_then(|rest| rest.strip_suffix(suffix));
        number.is_some_and(|number| {
            number.len() >= *digits && number.bytes().all(|byte| byte.is_ascii_digit())
        })
    }
}

#[derive(Debug)]
pub struct Staging {
    /// The path as the user wrote it, for messages.
    pub shown: PathBuf,
    /// The path with symbolic links resolved, so that the rename does not replace a link.
    target: PathBuf,
    contents: Contents,
    scratch: Scratch,
}

impl Staging {
    /// Creates the hidden directory. Checks the destination too, so as to fail before rendering.
    pub fn new(path: &Path, contents: Contents) -> Result<Self> {
        let failed = Error::writing(path);
        let target = match contents {
            Contents::Series {
                is_pattern: true, ..
            } => path.with_file_name("."),
            _ => path.to_owned(),
        };
        let target = fs::canonicalize(&target).or_else(|_| std::path::absolute(&target));
        // Collecting the components drops a trailing separator.
        let target: PathBuf = target.map_err(&failed)?.components().collect();
        check_replaceable(&target, &contents).map_err(&failed)?;
        let home = match contents {
            Contents::File => target.parent(),
            Contents::Series { .. } => target.ancestors().find(|ancestor| ancestor.exists()),
        };
        let scratch = Scratch::new_in(home.unwrap_or(Path::new("."))).map_err(&failed)?;
        Ok(Self {
            shown: path.to_owned(),
            target,
            contents,
            scratch,
        })
    }

    /// Fails if the output is, or would write over, one of these files. `-` is standard input.
    pub fn protect(&self, inputs: &[PathBuf]) -> Result<()> {
        if !self.target.exists() {
            return Ok(());
        }
        let is_replaced = |input: &&PathBuf| {
            if input.as_os_str() == "-" {
                return self.replaces_stdin();
            }
            let Ok(input) = input.canonicalize() else {
                return false;
            };
            let name = input.file_name().unwrap_or_default().to_string_lossy();
            let is_inside = input.parent() == Some(&self.target);
            input == self.target || (is_inside && self.contents.includes(&name))
        };
        match inputs.iter().find(is_replaced) {
            Some(input) => Err(Error::Options(format!(
                "the output would replace the input {}; choose another with -o",
                input.display()
            ))),
            None => Ok(()),
        }
    }

    fn replaces_stdin(&self) -> bool {
        let entries = fs::read_dir(&self.target).into_iter().flatten().flatten();
        let in_series =
            entries.filter(|entry| self.contents.includes(&entry.file_name().to_string_lossy()));
        let mut replaced = in_series
            .map(|entry| entry.path())
            .chain([self.target.clone()]);
        Handle::stdin().is_ok_and(|stdin| {
            replaced.any(|path| Handle::from_path(path).is_ok_and(|file| file == stdin))
        })
    }

    pub fn temp_dir(&self) -> &Path {
        self.scratch.path()
    }

    /// The temporary path of the n-th file of a series, or of the n-th attempt at a single file.
    pub fn draft(&self, index: usize) -> PathBuf {
        self.temp_dir().join(self.contents.name(index))
    }

    pub fn place_file(&self, draft: usize) -> Result<()> {
        let draft = self.draft(draft);
        let place = || {
            if let Ok(earlier) = fs::metadata(&self.target) {
                fs::set_permissions(&draft, earlier.permissions())?;
            }
            fs::rename(&draft, &self.target)
        };
        uninterrupted(place).map_err(Error::writing(&self.shown))
    }

    /// Moves `count` drafts into the output directory. Higher-numbered files from an earlier run
    /// are not deleted, but give a warning.
    pub fn place_series(&self, count: usize) -> Result<Option<String>> {
        let placed = |index: usize| self.target.join(self.contents.name(index));
        let place = || {
            fs::create_dir_all(&self.target)?;
            (0..count).try_for_each(|index| fs::rename(self.draft(index), placed(index)))
        };
        uninterrupted(place).map_err(Error::writing(&self.shown))?;
        Ok(placed(count).exists().then(|| {
            format!(
                "{} also holds {} and on, from earlier; delete them before you use the series",
                self.shown.display(),
                self.contents.name(count)
            )
        }))
    }
}

fn check_replaceable(target: &Path, contents: &Contents) -> io::Result<()> {
    let wants_file = *contents == Contents::File;
    let Ok(existing) = fs::metadata(target) else {
        if wants_file && target.parent().is_some_and(|parent| !parent.exists()) {
            return Err(io::Error::new(
                ErrorKind::NotFound,
                "its directory does not exist",
            ));
        }
        return Ok(());
    };
    match (existing.is_dir(), wants_file) {
        (true, true) => Err(ErrorKind::IsADirectory.into()),
        (true, false) => Ok(()),
        (false, false) => Err(ErrorKind::NotADirectory.into()),
        _ if !existing.is_file() => Err(io::Error::other("it is not a regular file")),
        _ if existing.permissions().readonly() => Err(io::Error::other("it is read-only")),
        _ => Ok(()),
    }
}
