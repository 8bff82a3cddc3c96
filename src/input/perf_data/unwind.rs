//! `--call-graph dwarf` recordings hold raw stack memory, which the user's `perf script` unwinds.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::input::source::Source;
use crate::input::{Context, perf_script};
use crate::recording::Recording;

/// The samples with their whole stacks, or why not.
pub fn with_perf(file: &Path) -> Result<Recording, String> {
    let mut command = Command::new("perf");
    command.args(["script", "-i"]).arg(Path::new(".").join(file));
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| format!("perf cannot be run ({error})"))?;
    let (Some(stdout), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
        unreachable!("both are piped")
    };
    let (read, complaints) = std::thread::scope(|scope| {
        let complaints = scope.spawn(move || {
            let mut text = Vec::new();
            stderr.read_to_end(&mut text).map(|_| text).unwrap_or_default()
        });
        let read = Source::open("perf script's output".into(), None, stdout)
            .and_then(|mut source| perf_script::read(&mut source, &mut Context::default()));
        (read, complaints.join().unwrap_or_default())
    });
    match child.wait() {
        Ok(status) if status.success() => read.map_err(|error| error.to_string()),
        _ => Err(format!(
            "`perf script` failed ({})",
            String::from_utf8_lossy(&complaints).lines().next().unwrap_or("with no message").trim()
        )),
    }
}
