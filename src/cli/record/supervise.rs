//! Runs a recording to its end: the program's own, `--time` or a signal. Then lets the profiler
//! save, ends every process that was started, and tells how the program ended.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use flamereel::Error;

use super::processes::{self, Family, Signal};
use super::profiler::{Launch, Stop};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// After Ctrl-C, which the terminal sends to the program too, it gets this long to end by itself.
const GRACE: Duration = Duration::from_millis(500);
/// How long after SIGTERM a process is killed.
const PATIENCE: Duration = Duration::from_secs(5);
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
    /// By `--time` or a signal to flamereel.
    Stopped,
    /// How, in words that follow the program's name.
    Failed(String),
}

pub fn run(
    launch: &mut Launch,
    time: Option<Duration>,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<Ending, Error> {
    let ending = match &mut launch.stop {
        Stop::Remote { pid, command } => {
            run_remote(&mut launch.command, *pid, command, time, is_interrupted)
        }
        _ => run_own(launch, time, is_interrupted),
    };
    ending.map_err(|error| {
        let program = launch.command.get_program().display();
        Error::Program(format!(
            "{program} cannot be run ({error}); check that it is installed"
        ))
    })
}

/// Returns true when `is_done` says so, or false after `limit`.
pub fn wait_until(limit: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !is_done() {
        if started.elapsed() >= limit {
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

fn run_remote(
    start: &mut Command,
    pid: u32,
    stop: &mut Command,
    time: Option<Duration>,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<Ending> {
    let status = start.status()?;
    if !status.success() {
        return Ok(ending(exit_code(status)));
    }
    wait_until(time.unwrap_or(Duration::MAX), || {
        is_interrupted() || !processes::is_running(pid)
    });
    if !processes::is_running(pid) {
        return Ok(Ending::Succeeded);
    }
    stop.status()?;
    Ok(Ending::Stopped)
}

/// The command that we started.
struct Started {
    child: Child,
    status: Option<ExitStatus>,
}

impl Started {
    fn has_ended(&mut self) -> bool {
        if self.status.is_none() {
            // Waiting fails only if there is no child left.
            self.status = processes::reap(&mut self.child).unwrap_or(Some(ExitStatus::default()));
        }
        self.status.is_some()
    }
}

fn run_own(
    launch: &mut Launch,
    time: Option<Duration>,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<Ending> {
    let mut family = Family::new();
    let child = launch.command.spawn()?;
    let pid = child.id();
    let mut started = Started {
        child,
        status: None,
    };
    let noted_code = || {
        std::fs::read_to_string(launch.exit_code_file.as_ref()?)
            .ok()?
            .trim()
            .parse::<i32>()
            .ok()
    };
    let is_ready = || {
        let file = launch.ready_file.as_ref();
        file.is_none_or(|file| file.metadata().is_ok_and(|file| file.len() > 0))
    };
    // A profiler that is interrupted before it is ready dies without saving.
    wait_until(Duration::MAX, || is_ready() || started.has_ended());
    let mut is_over = || started.has_ended() || noted_code().is_some();
    wait_until(time.unwrap_or(Duration::MAX), || {
        is_over() || is_interrupted()
    });
    let is_stopped = !is_over() || is_interrupted();
    if !is_stopped && launch.exit_code_file.is_some() {
        // The profiler can see the program's end before the shell has noted it.
        wait_until(PATIENCE, || noted_code().is_some());
    }

    // Once a parent has gone, its children may be hard to find.
    family.members();
    match &launch.stop {
        Stop::InterruptProfiler if !started.has_ended() => {
            processes::signal(pid, Signal::Interrupt)
        }
        Stop::AskProgram(ask_to_save) => ask_to_save(),
        _ => {}
    }
    let is_profiler = matches!(launch.stop, Stop::InterruptProfiler | Stop::EndChild);
    let mut program = || {
        let mut members = family.members();
        members.retain(|&member| !(is_profiler && member == pid));
        members
    };
    let mut is_gone = is_interrupted() && wait_until(GRACE, || program().is_empty());
    for signal in [Signal::Term, Signal::Kill] {
        // A process that starts once the program has gone is the profiler's, and helps it to save.
        if is_gone {
            break;
        }
        program()
            .into_iter()
            .for_each(|member| processes::signal(member, signal));
        is_gone = wait_until(PATIENCE, || program().is_empty());
    }
    wait_until(Duration::MAX, || started.has_ended());
    Ok(match noted_code().or(started.status.map(exit_code)) {
        Some(code) if !is_stopped => ending(code),
        _ => Ending::Stopped,
    })
}

/// The code that a shell would give.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return SHELL_SIGNAL_BASE + signal;
    }
    status.code().unwrap_or(0)
}

fn ending(code: i32) -> Ending {
    let mut names = SIGNAL_NAMES.iter();
    match names.find(|(number, _)| SHELL_SIGNAL_BASE + number == code) {
        Some((_, name)) => Ending::Failed(format!("was ended by {name}")),
        None if code == 0 => Ending::Succeeded,
        None => Ending::Failed(format!("failed with exit code {code}")),
    }
}
