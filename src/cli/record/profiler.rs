//! What every profiler must provide, and which one records a program.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use flamereel::Error;

use super::Session;
use super::jfr::FlightRecorder;
use super::node::Node;
use super::perf::Perf;
use super::program::{Program, Runtime, installed};
use super::py_spy::PySpy;
use super::samply::Samply;
use crate::cli::args::RecordArgs;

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

    fn launch(&self, session: &Session<'_>) -> io::Result<Launch>;

    /// Once every process has ended, moves what the profiler wrote into the session's file.
    fn collect(&self, session: &mut Session<'_>) -> io::Result<()>;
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
    /// The command is the program. This has it save, and returns when it has.
    AskProgram(Box<dyn Fn()>),
    /// The command only starts a recording inside a running process, and this ends the recording.
    Remote { pid: u32, command: Box<Command> },
}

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
    args: &RecordArgs,
    scratch: &Path,
) -> Result<Box<dyn Profiler>, Error> {
    let prepare = |name: ProfilerName| -> Result<Box<dyn Profiler>, String> {
        Ok(match name {
            ProfilerName::Perf => Box::new(Perf::probe(program, args, scratch)?),
            ProfilerName::Samply => Box::new(Samply(installed("samply").ok_or(INSTALL_SAMPLY)?)),
            ProfilerName::PySpy => Box::new(PySpy(installed("py-spy").ok_or(python_advice())?)),
            ProfilerName::Node if args.pid.is_some() => {
                return Err(
                    "Node's profiler cannot join a running process; use --profiler perf".into(),
                );
            }
            ProfilerName::Node => Box::new(Node),
            ProfilerName::Jfr => Box::new(FlightRecorder::new(program, args)?),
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

pub fn command_of(words: &[OsString]) -> Command {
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
