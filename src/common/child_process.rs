//! Waits for an outside program while something else talks to it.

use std::io::{self, Read};
use std::process::{Child, ExitStatus};

/// Runs `talk`, and then gives its result, the program's status, and the first lines of its piped stderr.
/// That is read meanwhile, because a full pipe would stop the program.
pub fn converse<T>(
    mut child: Child,
    talk: impl FnOnce(&mut Child) -> T,
) -> io::Result<(T, ExitStatus, String)> {
    let stderr = child.stderr.take();
    let (result, complaints) = std::thread::scope(|scope| {
        let complaints = scope.spawn(|| {
            let mut text = Vec::new();
            stderr.map(|mut stderr| stderr.read_to_end(&mut text));
            text
        });
        (talk(&mut child), complaints.join().unwrap_or_default())
    });
    let complaints = String::from_utf8_lossy(&complaints);
    Ok((
        result,
        child.wait()?,
        complaints
            .lines()
            .take(3)
            .map(str::trim)
            .collect::<Vec<_>>()
            .join("; "),
    ))
}
