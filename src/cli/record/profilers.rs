//! Which profiler records a program, and the command line of each.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::Session;
use super::perf::Perf;
use super::program::{Program, Runtime, installed};
use crate::cli::args::RecordArgs;
use flamereel::Error;

/// Samples a second; not 1,000, which would keep step with timers.
pub const FREQUENCY: u32 = 999;
/// py-spy stops the program for each sample.
const PY_SPY_FREQUENCY: u32 = 199;
/// Node writes its profile only when it exits in good order, which a signal does not make it do.
const NODE_EXIT_ON_INTERRUPT: &str =
    "process.on('SIGINT', () => process.listenerCount('SIGINT') > 1 || process.exit(130));\n";
/// A script that never returns to its event loop cannot run that handler.
const NODE_PATIENCE: Duration = Duration::from_secs(10);
/// py-spy does not pass on how the program ended, so a shell notes it in the file `$0`.
const NOTE_EXIT_CODE: &str = r#""$@"; echo $? > "$0""#;

pub enum Profiler {
    Perf(Perf),
    NodeCpuProf,
    FlightRecorder,
    PySpy(PathBuf),
    Samply(PathBuf),
}

/// A profiler's command, and what is needed to watch over it.
pub struct Launch {
    pub command: Command,
    pub writes: PathBuf,
    /// What the user is told.
    pub description: String,
    /// Whether the file's first bytes show that sampling has begun.
    pub shows_readiness: bool,
    /// Where the program's exit code will be, if it is not the command's.
    pub exit_code_file: Option<PathBuf>,
    /// How long after an interrupt it is killed.
    pub patience: Option<Duration>,
}

impl Launch {
    pub fn new(command: Command, writes: PathBuf, description: String) -> Self {
        Self {
            command,
            writes,
            description,
            shows_readiness: false,
            exit_code_file: None,
            patience: None,
        }
    }
}

impl Profiler {
    pub fn choose(program: &Program, args: &RecordArgs, scratch: &Path) -> Result<Self, Error> {
        let probe = || Perf::probe(program, args, scratch).map(Self::Perf);
        if args.call_graph.is_some() {
            return probe().map_err(Error::Program);
        }
        // It names Python's functions in every version, and hides the interpreter's.
        if let (Runtime::Python, Some(py_spy)) = (program.runtime, installed("py-spy")) {
            return Ok(Self::PySpy(py_spy));
        }
        probe().or_else(|complaint| match (program.runtime, args.pid) {
            (Runtime::Node, None) => Ok(Self::NodeCpuProf),
            (Runtime::Jvm, None) => Ok(Self::FlightRecorder),
            (runtime, _) => installed("samply")
                .filter(|_| runtime != Runtime::Python)
                .map(Self::Samply)
                .ok_or_else(|| Error::Program(advice(runtime, &complaint))),
        })
    }

    pub fn extension(&self) -> &'static str {
        match self {
            Self::Perf(_) => "perf.data",
            Self::NodeCpuProf => "cpuprofile",
            Self::FlightRecorder => "jfr",
            Self::PySpy(_) => "trace.json",
            Self::Samply(_) => "profile.json.gz",
        }
    }

    pub fn unused(&self, args: &RecordArgs) -> Option<String> {
        let has_own_rate = matches!(self, Self::FlightRecorder);
        (has_own_rate && args.frequency.is_some()).then(|| "--frequency has no effect on the Flight Recorder, which has its own rate; install perf to choose one".into())
    }

    pub fn launch(&self, session: &Session<'_>) -> io::Result<Launch> {
        let file = session.scratch.join(format!("out.{}", self.extension()));
        Ok(match self {
            Self::Perf(perf) => perf.launch(session),
            Self::NodeCpuProf => node(session, file)?,
            Self::FlightRecorder => flight_recorder(session, file),
            Self::PySpy(path) => py_spy(Command::new(path), session, file),
            Self::Samply(path) => samply(Command::new(path), session, file),
        })
    }
}

fn advice(runtime: Runtime, perf_complaint: &str) -> String {
    const SAMPLY: &str = "install samply (`cargo install --locked samply`)";
    match (runtime, std::env::consts::OS) {
        (Runtime::Python, "macos") => "run `pip install py-spy`, then record with sudo".into(),
        (Runtime::Python, _) => "to record Python, run `pip install py-spy`".into(),
        (_, "linux" | "android") => perf_complaint.into(),
        (_, "macos") => format!(
            "to record on macOS, {SAMPLY}; or run `sample PID 10 -f app.txt` and render that file"
        ),
        (_, "windows") => format!("to record on Windows, {SAMPLY} and the Windows ADK"),
        _ => "record has no profiler for this system; flamereel reads DTrace's stacks".into(),
    }
}

/// Puts `options` before those that the variable has, which so have the last word.
/// Gives the setting, to be shown.
pub fn add_options(command: &mut Command, variable: &str, options: &str) -> String {
    let mut value = OsString::from(options);
    if let Some(own) = std::env::var_os(variable) {
        value.push(" ");
        value.push(own);
    }
    command.env(variable, value);
    format!("{variable}='{options}'")
}

fn command_of(words: &[OsString]) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

fn node(session: &Session<'_>, file: PathBuf) -> io::Result<Launch> {
    let preload = session.scratch.join("exit-on-interrupt.cjs");
    std::fs::write(&preload, NODE_EXIT_ON_INTERRUPT)?;
    let interval = Duration::from_secs(1) / session.args.frequency.unwrap_or(FREQUENCY);
    let flags: [OsString; 8] = [
        "--cpu-prof".into(),
        format!("--cpu-prof-interval={}", interval.as_micros().max(1)).into(),
        "--cpu-prof-dir".into(),
        session.scratch.into(),
        "--cpu-prof-name".into(),
        file.file_name().unwrap_or_default().into(),
        "--require".into(),
        preload.into(),
    ];
    let command = command_of(&session.program.words_with(flags));
    let description = "perf cannot be used, so recording with node --cpu-prof".into();
    Ok(Launch {
        patience: Some(NODE_PATIENCE),
        ..Launch::new(command, file, description)
    })
}

fn flight_recorder(session: &Session<'_>, file: PathBuf) -> Launch {
    let mut command = command_of(&session.program.words);
    let options = format!(
        "\"-XX:StartFlightRecording=settings=profile,dumponexit=true,filename={}\" \
         -XX:FlightRecorderOptions=stackdepth=512",
        file.display()
    );
    add_options(&mut command, "JAVA_TOOL_OPTIONS", &options);
    let description = "perf cannot be used, so recording with the JVM's Flight Recorder".into();
    Launch::new(command, file, description)
}

fn py_spy(mut command: Command, session: &Session<'_>, file: PathBuf) -> Launch {
    let rate = session.args.frequency.unwrap_or(PY_SPY_FREQUENCY);
    // Without --idle, the last busy call would seem to last through a sleep.
    command.args(["record", "--format", "chrometrace", "--idle"]);
    command.args(["--subprocesses", "--rate", &rate.to_string()]);
    command.arg("--output").arg(&file);
    let mut exit_code_file = None;
    if let Some(pid) = session.args.pid {
        command.args(["--pid", &pid.to_string()]);
    } else if cfg!(unix) {
        let noted = exit_code_file.insert(session.scratch.join("exit-code"));
        command.args(["--", "/bin/sh", "-c", NOTE_EXIT_CODE]);
        command.arg(noted).args(&session.program.words);
    } else {
        command.arg("--").args(&session.program.words);
    }
    Launch {
        exit_code_file,
        ..Launch::new(command, file, "recording with py-spy".into())
    }
}

fn samply(mut command: Command, session: &Session<'_>, file: PathBuf) -> Launch {
    let rate = session.args.frequency.unwrap_or(FREQUENCY);
    command.args(["record", "--save-only", "--rate", &rate.to_string()]);
    command.arg("--output").arg(&file);
    match session.args.pid {
        Some(pid) => command.args(["--pid", &pid.to_string()]),
        None => command.arg("--").args(&session.program.words),
    };
    Launch::new(command, file, "recording with samply".into())
}
