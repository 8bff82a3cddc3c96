//! Outputs are made in a hidden directory beside their place and then renamed, so that a failure or Ctrl-C
//! leaves an earlier file whole and no litter.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::common::scratch::{Scratch, open_directories};
use crate::error::{Error, Result};

pub struct Staging {
    /// As the user wrote it.
    pub shown: PathBuf,
    /// With links followed, so that a link to the output stays a link.
    target: PathBuf,
    pub scratch: Scratch,
}

impl Staging {
    /// Fails at once if the output could not be written later.
    pub fn new(path: &Path, is_directory: bool) -> Result<Self> {
        let target = fs::canonicalize(path)
            .or_else(|_| std::path::absolute(path))
            .map_err(Error::writing(path))?;
        let target: PathBuf = target.components().collect();
        let refusal = match fs::metadata(&target) {
            Ok(existing) if existing.is_dir() != is_directory => Some(
                if is_directory {
                    io::ErrorKind::NotADirectory
                } else {
                    io::ErrorKind::IsADirectory
                }
                .into(),
            ),
            Ok(existing) if !existing.is_dir() && !existing.is_file() => {
                Some(io::Error::other("it is not a regular file"))
            }
            Ok(existing) if existing.is_file() && existing.permissions().readonly() => {
                Some(io::Error::other("it is read-only"))
            }
            Err(_) if !is_directory && target.parent().is_some_and(|parent| !parent.exists()) => {
                Some(io::Error::new(
                    io::ErrorKind::NotFound,
                    "its directory does not exist",
                ))
            }
            _ => None,
        };
        let home = if is_directory {
            target.ancestors().find(|ancestor| ancestor.exists())
        } else {
            target.parent()
        };
        let scratch = refusal
            .map_or_else(|| Scratch::new_in(home.unwrap_or(Path::new("."))), Err)
            .map_err(Error::writing(path))?;
        Ok(Self {
            shown: path.to_owned(),
            target,
            scratch,
        })
    }

    pub fn place_file(&self, made: &Path) -> Result<()> {
        let _not_interrupted = open_directories();
        if let Ok(earlier) = fs::metadata(&self.target) {
            fs::set_permissions(made, earlier.permissions())
                .map_err(Error::writing(&self.shown))?;
        }
        fs::rename(made, &self.target).map_err(Error::writing(&self.shown))
    }

    /// Moves `count` numbered files from the directory `made` into the output directory.
    /// Gives a warning if it holds further ones, which are not ours to delete.
    pub fn place_series(
        &self,
        made: &Path,
        count: usize,
        name: impl Fn(usize) -> String,
    ) -> Result<Option<String>> {
        let _not_interrupted = open_directories();
        let failed = Error::writing(&self.shown);
        fs::create_dir_all(&self.target).map_err(&failed)?;
        (0..count)
            .try_for_each(|index| fs::rename(made.join(name(index)), self.target.join(name(index))))
            .map_err(&failed)?;
        let stale = || {
            format!(
                "{} also holds {} and on, from earlier; delete them before you use the series",
                self.shown.display(),
                name(count)
            )
        };
        Ok(self.target.join(name(count)).exists().then(stale))
    }
}
