//! What every profiler must provide, and which one records a program.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use flamereel::Error;

use super::jfr::FlightRecorder;
use super::node::Node;
use super::perf::Perf;
use super::program::{Program, Runtime, installed};
use super::py_spy::PySpy;
use super::samply::Samply;
use super::session::{Request, Session};
use super::supervise::Ending;

/// Samples a second; not 1,000, which would keep step with timers.
pub const FREQUENCY: u32 = 999;

const INSTALL_SAMPLY: &str = "install samply (`cargo install --locked samply`)";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum ProfilerName {
    Perf,
    Samply,
    PySpy,
    Node,
    Jfr,
}

pub trait Profiler {
    /// Of the file that is kept.
    fn extension(&self) -> &'static str;

    fn launch(&mut self, session: &Session<'_>) -> io::Result<Launch>;

    /// Once every process has ended, makes the session's file of what the profiler wrote. That file has the
    /// functions' names, and no environment, no arguments and none of our own paths.
    fn collect(&mut self, session: &mut Session<'_>) -> io::Result<()>;
}

/// A command that records, and what is needed to watch over it.
pub struct Launch {
    pub command: Command,
    /// What the user is told.
    pub description: String,
    pub stop: Stop,
    /// Sampling has begun once this file has some bytes.
    pub ready_file: Option<PathBuf>,
    /// Where the program's exit code will be, if it is not the command's.
    pub exit_code_file: Option<PathBuf>,
}

/// How a recording is ended so that it is saved.
pub enum Stop {
    /// The command is a profiler that saves when it is interrupted.
    InterruptProfiler,
    /// The command is a profiler that saves when its child ends.
    EndChild,
    /// The command is the program, which saves as it exits.
    EndProgram,
    /// The command is the program, which saves when `request_file` appears.
    AskProgram {
        request_file: PathBuf,
        is_saving: Box<dyn Fn() -> bool>,
    },
    /// There is no command. This records inside a running process, for a time or until it is interrupted.
    Remote(RemoteRecording),
}

type RemoteRecording = Box<dyn FnMut(Option<Duration>, &dyn Fn() -> bool) -> Result<Ending, Error>>;

impl Launch {
    pub fn new(command: Command, stop: Stop, description: impl Into<String>) -> Self {
        Self {
            command,
            description: description.into(),
            stop,
            ready_file: None,
            exit_code_file: None,
        }
    }
}

pub fn choose(
    program: &Program,
    request: &Request<'_>,
    scratch: &Path,
) -> Result<Box<dyn Profiler>, Error> {
    let args = request.profiling;
    let prepare = |name: ProfilerName| -> Result<Box<dyn Profiler>, String> {
        Ok(match name {
            ProfilerName::Perf => Box::new(Perf::probe(program, request, scratch)?),
            ProfilerName::Samply => Box::new(Samply(installed("samply").ok_or(INSTALL_SAMPLY)?)),
            ProfilerName::PySpy => {
                Box::new(PySpy::new(installed("py-spy").ok_or(python_advice())?))
            }
            ProfilerName::Node => Box::new(Node::new(program, request)?),
            ProfilerName::Jfr => Box::new(FlightRecorder::new(program, request)?),
        })
    };
    let perf = args.call_graph.as_ref().map(|_| ProfilerName::Perf);
    if perf.is_some() && args.profiler.is_some_and(|name| name != ProfilerName::Perf) {
        let problem = "--call-graph is an option of perf; leave it out, or give --profiler perf";
        return Err(Error::Options(problem.into()));
    }
    if let Some(name) = args.profiler.or(perf) {
        return prepare(name).map_err(Error::Program);
    }
    // perf's JIT maps have no times, so they misname code at reused addresses. A runtime's own
    // profiler does not. py-spy names Python's functions in every version.
    let candidates: &[ProfilerName] = match program.runtime {
        Runtime::Native | Runtime::Go => &[ProfilerName::Perf, ProfilerName::Samply],
        Runtime::Node => &[ProfilerName::Node, ProfilerName::Perf, ProfilerName::Samply],
        Runtime::Jvm => &[ProfilerName::Jfr, ProfilerName::Perf, ProfilerName::Samply],
        Runtime::Python => &[ProfilerName::PySpy, ProfilerName::Perf],
    };
    let mut perf_complaint = String::new();
    for &name in candidates {
        match prepare(name) {
            Ok(profiler) => return Ok(profiler),
            Err(complaint) if name == ProfilerName::Perf => perf_complaint = complaint,
            Err(_) => {}
        }
    }
    Err(Error::Program(advice(program.runtime, perf_complaint)))
}

fn python_advice() -> &'static str {
    match std::env::consts::OS {
        "macos" => "run `pip install py-spy`, then record with sudo",
        _ => "to record Python, run `pip install py-spy`",
    }
}

fn advice(runtime: Runtime, perf_complaint: String) -> String {
    match (runtime, std::env::consts::OS) {
        (Runtime::Python, _) => python_advice().into(),
        (_, "linux" | "android") => perf_complaint,
        (_, "macos") => format!(
            "to record on macOS, {INSTALL_SAMPLY}; or run `sample PID 10 -f app.txt` and render that file"
        ),
        (_, "windows") => format!("to record on Windows, {INSTALL_SAMPLY} and the Windows ADK"),
        _ => "record has no profiler for this system; flamereel reads DTrace's stacks".into(),
    }
}

/// Puts `options` before those that the variable has, which so have the last word.
pub fn add_options(command: &mut Command, variable: &str, options: &str) {
    let mut value = OsString::from(options);
    if let Some(own) = std::env::var_os(variable) {
        value.push(" ");
        value.push(own);
    }
    command.env(variable, value);
}

/// The words with the program's whole path on Windows, which by itself finds no `npm.cmd`.
pub fn runnable(words: &[OsString]) -> Vec<OsString> {
    let mut words = words.to_vec();
    if let Some(first) = words.first_mut().filter(|_| cfg!(windows)) {
        *first = installed(&first).map_or(first.clone(), PathBuf::into_os_string);
    }
    words
}

/// How a profiler is ended that saves when it is interrupted. Windows has no such signal, and a kill would lose the
/// recording. There it saves when its program ends, or after a `--duration`, which py-spy and samply both take.
pub fn interruption(profiler: &mut Command, request: &Request<'_>) -> Stop {
    if !cfg!(windows) {
        return Stop::InterruptProfiler;
    }
    if let Some(time) = request.time.filter(|_| request.pid.is_some()) {
        profiler.args(["--duration", &time.as_secs_f64().ceil().to_string()]);
    }
    Stop::EndChild
}

pub fn command_of(words: &[OsString]) -> Command {
    let words = runnable(words);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

/// A command for a profiler that must share the terminal with its child, and outlive its closing.
pub fn ignoring_hangup(profiler: &Path) -> Command {
    if !cfg!(unix) {
        return Command::new(profiler);
    }
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", r#"trap '' HUP; exec "$0" "$@""#])
        .arg(profiler);
    shell
}

/// Keeps the terminal's signals from the command, so that it gets only the one that we send.
pub fn shield(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(not(unix))]
    let _ = command;
}
