//! Runs a recording to its end: the program's own, `--time` or a signal. Then lets the profiler
//! save, ends every process that was started, and tells how the program ended.

use std::io;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use flamereel::Error;

use super::processes::{self, Family, Signal};
use super::profiler::{Launch, Stop};

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// After Ctrl-C, which the terminal sends to the program too, it gets this long to end by itself.
const GRACE: Duration = Duration::from_millis(500);
/// How long after SIGTERM a process is killed.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long a program gets to save. A thread in a long native call cannot until that returns.
const SAVING: Duration = Duration::from_secs(10);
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    /// By `--time` or a signal to flamereel.
    Stopped,
    /// With the code that a shell would give.
    Failed(i32),
}

impl Ending {
    /// How the program failed, in words that follow its name.
    pub fn in_words(self) -> Option<String> {
        let Self::Failed(code) = self else {
            return None;
        };
        Some(
            match SIGNAL_NAMES
                .iter()
                .find(|(number, _)| SHELL_SIGNAL_BASE + number == code)
            {
                Some((_, name)) => {
                    format!("was ended by {name}; the recording shows it up to then")
                }
                None => format!("ended with exit code {code}"),
            },
        )
    }
}

pub fn run(
    launch: &mut Launch,
    time: Option<Duration>,
    is_interrupted: &dyn Fn() -> bool,
) -> Result<Ending, Error> {
    if let Stop::Remote(record) = &mut launch.stop {
        return record(time, is_interrupted);
    }
    let program = launch.command.get_program().display().to_string();
    let supervisor = Supervisor::start(launch, time, is_interrupted).map_err(|error| {
        Error::Program(format!(
            "{program} cannot be run ({error}); check that it is installed"
        ))
    })?;
    Ok(supervisor.finish())
}

/// Returns true when `is_done` says so, or false after `limit`.
pub fn wait_until(limit: Option<Duration>, mut is_done: impl FnMut() -> bool) -> bool {
    let started = Instant::now();
    while !is_done() {
        if limit.is_some_and(|limit| started.elapsed() >= limit) {
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

/// What the supervisor waits for, in the order in which they come.
#[derive(Clone, Copy)]
enum State {
    /// A profiler that is interrupted before it is ready dies without saving.
    Starting,
    Recording,
    /// The profiler can see the program's end before the shell has noted its code.
    Noting,
    /// A terminal's signal can end the program before our handler has run. That is no failure.
    Listening,
    Saving,
    /// The program ends by itself, after Ctrl-C.
    Leaving,
    Signalled(Signal),
    /// The profiler writes its file.
    Closing,
}

struct Supervisor<'a> {
    launch: &'a Launch,
    time: Option<Duration>,
    is_interrupted: &'a dyn Fn() -> bool,
    family: Family,
    child: Child,
    status: Option<ExitStatus>,
    is_stopped: bool,
}

impl<'a> Supervisor<'a> {
    fn start(
        launch: &'a mut Launch,
        time: Option<Duration>,
        is_interrupted: &'a dyn Fn() -> bool,
    ) -> io::Result<Self> {
        let family = Family::new();
        let child = launch.command.spawn()?;
        Ok(Self {
            launch,
            time,
            is_interrupted,
            family,
            child,
            status: None,
            is_stopped: false,
        })
    }

    fn finish(mut self) -> Ending {
        let mut next = Some(State::Starting);
        while let Some(state) = next {
            let is_done = wait_until(self.limit(state), || self.is_done(state));
            next = self.after(state, is_done);
        }
        match self.code() {
            _ if self.is_stopped => Ending::Stopped,
            None | Some(0) => Ending::Succeeded,
            Some(code) => Ending::Failed(code),
        }
    }

    fn limit(&self, state: State) -> Option<Duration> {
        match state {
            State::Starting | State::Closing => None,
            State::Recording => self.time,
            State::Saving => Some(SAVING),
            State::Listening | State::Leaving => Some(GRACE),
            State::Noting | State::Signalled(_) => Some(PATIENCE),
        }
    }

    fn is_done(&mut self, state: State) -> bool {
        let launch = self.launch;
        match state {
            State::Starting => {
                let is_ready = launch
                    .ready_file
                    .as_ref()
                    .is_none_or(|file| file.metadata().is_ok_and(|file| file.len() > 0));
                is_ready || self.has_ended()
            }
            State::Recording => {
                self.has_ended() || self.noted_code().is_some() || (self.is_interrupted)()
            }
            State::Noting => {
                self.is_stopped || launch.exit_code_file.is_none() || self.noted_code().is_some()
            }
            State::Listening => {
                self.is_stopped || (self.is_interrupted)() || matches!(self.code(), None | Some(0))
            }
            State::Saving => {
                !matches!(&launch.stop, Stop::AskProgram { is_saving, .. } if is_saving())
            }
            State::Leaving | State::Signalled(_) => self.program().is_empty(),
            State::Closing => self.has_ended(),
        }
    }

    /// Does what begins the next state. `is_done` is false if this one ran out of time.
    fn after(&mut self, state: State, is_done: bool) -> Option<State> {
        Some(match state {
            State::Starting => State::Recording,
            State::Recording => {
                self.is_stopped = !is_done || (self.is_interrupted)();
                State::Noting
            }
            State::Noting => State::Listening,
            State::Listening => {
                self.is_stopped |= (self.is_interrupted)();
                self.ask_to_save();
                State::Saving
            }
            State::Saving if (self.is_interrupted)() => State::Leaving,
            State::Saving => self.signal(Signal::Term),
            // A process that starts once the program has gone is the profiler's, and helps it to save.
            State::Leaving | State::Signalled(_) if is_done => State::Closing,
            State::Leaving => self.signal(Signal::Term),
            State::Signalled(Signal::Term) => self.signal(Signal::Kill),
            State::Signalled(_) => State::Closing,
            State::Closing => return None,
        })
    }

    fn ask_to_save(&mut self) {
        // Once a parent has gone, its children may be hard to find.
        self.family.members();
        let has_ended = self.has_ended();
        match &self.launch.stop {
            Stop::InterruptProfiler if !has_ended => {
                processes::signal(self.child.id(), Signal::Interrupt)
            }
            // If this fails, the program still saves as it exits.
            Stop::AskProgram { request_file, .. } => drop(std::fs::write(request_file, "")),
            _ => {}
        }
    }

    fn signal(&mut self, signal: Signal) -> State {
        self.program()
            .into_iter()
            .for_each(|member| processes::signal(member, signal));
        State::Signalled(signal)
    }

    /// The running processes, without the profiler.
    fn program(&mut self) -> Vec<u32> {
        let is_profiler = matches!(self.launch.stop, Stop::InterruptProfiler | Stop::EndChild);
        let mut members = self.family.members();
        members.retain(|&member| !(is_profiler && member == self.child.id()));
        members
    }

    fn has_ended(&mut self) -> bool {
        if self.status.is_none() {
            // Waiting fails only if there is no child left.
            self.status = processes::reap(&mut self.child).unwrap_or(Some(ExitStatus::default()));
        }
        self.status.is_some()
    }

    fn code(&self) -> Option<i32> {
        self.noted_code().or(self.status.map(exit_code))
    }

    fn noted_code(&self) -> Option<i32> {
        let noted = std::fs::read_to_string(self.launch.exit_code_file.as_ref()?).ok()?;
        noted.trim().parse().ok()
    }
}

/// The code that a shell would give.
fn exit_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return SHELL_SIGNAL_BASE + signal;
    }
    status.code().unwrap_or(0)
}
