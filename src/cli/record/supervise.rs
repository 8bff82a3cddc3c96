//! Waits for a profiler, stops it on time or at Ctrl-C, and tells how the program ended.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use super::profilers::Launch;
use crate::cli::signals;
use flamereel::Error;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// A shell gives a death by signal as this plus the signal's number.
const SHELL_SIGNAL_BASE: i32 = 128;
/// Those whose numbers are the same on every Unix.
const SIGNAL_NAMES: [(i32, &str); 6] = [
    (4, "SIGILL"),
    (6, "SIGABRT"),
    (8, "SIGFPE"),
    (9, "SIGKILL"),
    (11, "SIGSEGV"),
    (15, "SIGTERM"),
];

pub enum Ending {
    Succeeded,
    /// By `--time` or Ctrl-C.
    Stopped,
    /// How, in words that follow the program's name.
    Failed(String),
}

pub fn run(launch: &mut Launch, time: Option<Duration>) -> Result<Ending, Error> {
    signals::deferred(|is_interrupted| {
        let child = launch.command.spawn()?;
        wait(child, launch, time, is_interrupted)
    })
    .map_err(|error| {
        let program = launch.command.get_program().display();
        Error::Program(format!(
            "{program} cannot be run ({error}); check that it is installed"
        ))
    })
}

fn wait(
    mut child: Child,
    launch: &Launch,
    time: Option<Duration>,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<Ending> {
    let has_lasted = |since: Option<Instant>, limit: Option<Duration>| {
        (since.zip(limit)).is_some_and(|(since, limit)| since.elapsed() >= limit)
    };
    let is_ready =
        || !launch.shows_readiness || launch.writes.metadata().is_ok_and(|file| file.len() > 0);
    let (mut started, mut stopped) = (None, None);
    loop {
        match child.try_wait()? {
            Some(_) if stopped.is_some() || is_interrupted() => return Ok(Ending::Stopped),
            Some(status) => return Ok(ending(launch, status)),
            None => std::thread::sleep(POLL_INTERVAL),
        }
        if started.is_none() && is_ready() {
            started = Some(Instant::now());
        }
        if stopped.is_none() && (has_lasted(started, time) || is_interrupted()) {
            stopped = Some(Instant::now());
            interrupt(&mut child)?;
        }
        if has_lasted(stopped, launch.patience) {
            child.kill()?;
        }
    }
}

fn ending(launch: &Launch, status: ExitStatus) -> Ending {
    let noted = launch.exit_code_file.as_ref().and_then(|file| {
        let code = std::fs::read_to_string(file).ok()?;
        code.trim().parse::<i32>().ok()
    });
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal: Option<i32> = None;
    let as_shell_gives_it = signal.map(|signal| SHELL_SIGNAL_BASE + signal);
    let code = noted.or(status.code()).or(as_shell_gives_it).unwrap_or(0);
    let named = SIGNAL_NAMES
        .iter()
        .find(|(number, _)| SHELL_SIGNAL_BASE + number == code);
    match (code, named, signal) {
        (0, ..) => Ending::Succeeded,
        (_, Some((_, name)), _) => Ending::Failed(format!("was ended by {name}")),
        (_, _, Some(number)) => Ending::Failed(format!("was ended by signal {number}")),
        _ => Ending::Failed(format!("failed with exit code {code}")),
    }
}

/// A profiler finishes its file when it is interrupted.
#[cfg(unix)]
fn interrupt(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    Ok(kill_process(Pid::from_child(child), Signal::INT)?)
}

#[cfg(not(unix))]
fn interrupt(child: &mut Child) -> io::Result<()> {
    child.kill()
}
