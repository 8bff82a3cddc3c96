//! `--call-graph dwarf` recordings hold raw stack memory, which the user's `perf script` unwinds.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::common::child_process::converse;
use crate::input::source::Source;
use crate::input::{Context, perf_script};
use crate::recording::Recording;

/// The samples with their whole stacks, or why not.
pub fn with_perf(file: &Path) -> Result<Recording, String> {
    let spawned = Command::new("perf")
        .args(["script", "-i"])
        .arg(Path::new(".").join(file))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let read = |child: &mut Child| {
        let output = child.stdout.take()?;
        let mut source = Source::open("perf script's output".into(), None, output).ok()?;
        perf_script::read(&mut source, &mut Context::default()).ok()
    };
    let (recording, status, complaints) = spawned
        .and_then(|child| converse(child, read))
        .map_err(|error| format!("perf cannot be run ({error})"))?;
    recording
        .filter(|_| status.success())
        .ok_or_else(|| format!("`perf script` failed ({status}: {complaints})"))
}
