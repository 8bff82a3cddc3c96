//! What cannot be read here goes to the user's `perf script`.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::common::child_process::converse;
use crate::input::source::Source;
use crate::input::{Context, ReadOptions, perf_script};
use crate::recording::Recording;

/// The samples with their whole stacks, or why not.
pub fn read(file: &Path, options: &ReadOptions) -> Result<Recording, String> {
    let spawned = Command::new("perf")
        .args(["script", "-i"])
        .arg(Path::new(".").join(file))
        .args(options.no_inline.then_some("--no-inline"))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let read = |child: &mut Child| {
        let output = child.stdout.take()?;
        let mut source = Source::open("perf script's output".into(), None, output).ok()?;
        perf_script::read(&mut source, &mut Context::new(options)).ok()
    };
    let (recording, status, complaints) = spawned
        .and_then(|child| converse(child, read))
        .map_err(|error| format!("perf cannot be run ({error})"))?;
    recording
        .filter(|_| status.success())
        .ok_or_else(|| format!("`perf script` failed ({status}: {complaints})"))
}
