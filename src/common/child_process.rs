//! Waits for an outside program while something else talks to it.

use std::io::{self, Read};
use std::process::{Child, ChildStderr, ExitStatus};

const QUOTED_LINES: usize = 3;

/// Runs `talk`, and then gives its result, the program's status, and the first lines of its piped
/// stderr. That is read meanwhile, because a full pipe would stop the program.
pub fn converse<T>(
    mut child: Child,
    talk: impl FnOnce(&mut Child) -> T,
) -> io::Result<(T, ExitStatus, String)> {
    let stderr = child.stderr.take();
    let (result, complaints) = std::thread::scope(|scope| {
        let listener = scope.spawn(|| stderr.map(first_lines).unwrap_or_default());
        let result = talk(&mut child);
        (result, listener.join().unwrap_or_default())
    });
    Ok((result, child.wait()?, complaints))
}

/// Reads to the end, and joins the first lines into one.
fn first_lines(mut stderr: ChildStderr) -> String {
    let mut bytes = Vec::new();
    // What came before a failure is still worth quoting.
    let _ = stderr.read_to_end(&mut bytes);
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<&str> = text.lines().take(QUOTED_LINES).map(str::trim).collect();
    lines.join("; ")
}
