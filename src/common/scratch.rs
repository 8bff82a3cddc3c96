//! Temporary directories that neither a failure nor Ctrl-C leaves behind.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

/// The directories in use, for a signal handler to remove.
static OPEN: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn open_directories() -> MutexGuard<'static, Vec<PathBuf>> {
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `work` to its end before `abandon_all` can remove anything.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _held = open_directories();
    work()
}

/// Removes all unfinished work, and lets none be finished or begun. For a process about to exit.
pub fn abandon_all() {
    /// Other threads may still be adding files.
    const TRIES: usize = 20;
    let directories = open_directories();
    for directory in directories.iter() {
        for _ in 0..TRIES {
            if fs::remove_dir_all(directory).is_ok() || !directory.exists() {
                break;
            }
        }
    }
    std::mem::forget(directories);
}

/// A temporary directory that is removed when dropped, and on a signal.
#[derive(Debug)]
pub struct Scratch(TempDir);

impl Scratch {
    /// A directory that only its owner can read.
    ///
    /// # Errors
    /// If `parent` cannot be written to.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let mut open = open_directories();
        let mut builder = tempfile::Builder::new();
        // It may hold a recording, in a directory that other users share.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        // The error of `tempdir_in` names the temporary path, which would only confuse.
        let directory = builder
            .prefix(".flamereel-")
            .tempdir_in(parent)
            .map_err(|error| io::Error::from(error.kind()))?;
        open.push(directory.path().to_owned());
        Ok(Self(directory))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut open = open_directories();
        let _ = fs::remove_dir_all(self.path());
        open.retain(|directory| directory != self.path());
    }
}

/// The system's directory for temporary files. A browser has none, and nothing is written there.
pub fn system_directory() -> PathBuf {
    if cfg!(target_family = "wasm") {
        return PathBuf::new();
    }
    std::env::temp_dir()
}
