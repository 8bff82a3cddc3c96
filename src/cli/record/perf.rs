//! Whether perf can record here, and how it should record each kind of program.

use std::path::Path;
use std::process::{Command, Stdio};

use super::Session;
use super::profilers::{FREQUENCY, Launch, add_options};
use super::program::{Program, Runtime};
use crate::cli::args::RecordArgs;

const INSTALL: &str = "install it (Debian: apt install linux-perf; \
    Ubuntu: apt install linux-tools-generic; Fedora: dnf install perf)";
/// How much of a complaint from perf is passed on.
const QUOTED_LINES: usize = 2;
/// perf copies 8 KiB of stack by default, which many programs outgrow.
const DWARF: &str = "dwarf,32768";
/// Copies of one stack differ little, so they compress to a small fraction.
const COMPRESS: &str = "-z";
const NODE_NAMES: [&str; 2] = ["--perf-basic-prof", "--interpreted-frames-native-stack"];
/// The flags above start V8's log as well. `NODE_OPTIONS` does not allow these.
const NODE_WITHOUT_LOG: [&str; 2] = ["--no-logfile-per-isolate", "--logfile=/dev/null"];
/// A JVM before 17 cannot write the map, and must still start.
const JVM_NAMES: &str = "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer \
    -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit";

/// A way to run perf that has been seen to work.
pub struct Perf {
    call_graph: String,
    is_compressed: bool,
}

impl Perf {
    /// Tries perf on a program that does nothing. An error says why it cannot record, and the fix.
    pub fn probe(program: &Program, args: &RecordArgs, scratch: &Path) -> Result<Self, String> {
        let call_graph = match (args.call_graph.as_deref(), program.runtime) {
            (Some("dwarf"), _) | (None, Runtime::Native | Runtime::Python) => DWARF,
            (Some(given), _) => given,
            (None, _) => "fp",
        };
        let attempt = |is_compressed: bool| {
            let perf = Self {
                call_graph: call_graph.into(),
                is_compressed,
            };
            let mut command = perf.command(args, &scratch.join("probe"));
            command.args(["--no-buildid", "--", "true"]);
            let output = command.stdin(Stdio::null()).output();
            let output =
                output.map_err(|error| format!("perf cannot be run ({error}); {INSTALL}"))?;
            match output.status.success() {
                true => Ok(perf),
                false => Err(explain(&String::from_utf8_lossy(&output.stderr), args)),
            }
        };
        match call_graph {
            DWARF => attempt(true).or_else(|_| attempt(false)),
            _ => attempt(false),
        }
    }

    fn command(&self, args: &RecordArgs, file: &Path) -> Command {
        let mut perf = Command::new("perf");
        perf.args(["record", "--call-graph", &self.call_graph]);
        perf.args(self.is_compressed.then_some(COMPRESS));
        perf.arg("-F");
        perf.arg(args.frequency.unwrap_or(FREQUENCY).to_string());
        perf.arg("-o").arg(Path::new(".").join(file));
        if let Some(pid) = args.pid {
            perf.arg("-p").arg(pid.to_string());
        }
        perf
    }

    pub fn launch(&self, session: &Session<'_>) -> Launch {
        let mut command = self.command(session.args, session.file);
        command.arg("--quiet");
        let mut description = format!("recording with perf --call-graph {}", self.call_graph);
        description += &match session.args.pid {
            None => add_program(&mut command, session.program),
            Some(_) => advice_on_running(session.program.runtime).into(),
        };
        Launch {
            shows_readiness: true,
            ..Launch::new(command, session.file.into(), description)
        }
    }
}

/// Adds the program to perf's command, with what it needs to name its functions. Says what that is.
fn add_program(perf: &mut Command, program: &Program) -> String {
    let mut words = program.words.clone();
    let said = match program.runtime {
        Runtime::Native | Runtime::Go => String::new(),
        Runtime::Node => {
            words = program.words_with(NODE_NAMES.iter().chain(&NODE_WITHOUT_LOG));
            format!(", and node {} for names", NODE_NAMES.join(" "))
        }
        Runtime::NodeLauncher => {
            let set = add_options(perf, "NODE_OPTIONS", &NODE_NAMES.join(" "));
            format!(", and {set} for names; Node will leave isolate-*.log files")
        }
        Runtime::Jvm => {
            let set = add_options(perf, "JAVA_TOOL_OPTIONS", JVM_NAMES);
            format!(", and {set} for names")
        }
        Runtime::Python if program.has_perf_trampolines() => {
            perf.env("PYTHONPERFSUPPORT", "1");
            ", and PYTHONPERFSUPPORT=1 for names".into()
        }
        Runtime::Python => advice_on_running(Runtime::Python).into(),
    };
    perf.arg("--").args(words);
    said
}

fn advice_on_running(runtime: Runtime) -> &'static str {
    match runtime {
        Runtime::Native | Runtime::Go => "",
        Runtime::Node | Runtime::NodeLauncher => {
            "; JavaScript has names only if node was started with --perf-basic-prof"
        }
        Runtime::Jvm => "; for the names of Java methods, use `jcmd PID JFR.start` instead",
        Runtime::Python => {
            "; this shows the interpreter's own functions. For Python's, `pip install py-spy`"
        }
    }
}

fn explain(complaint: &str, args: &RecordArgs) -> String {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
    if says(&["perf_event_paranoid", "Permission", "not permitted"]) {
        let level = std::fs::read_to_string("/proc/sys/kernel/perf_event_paranoid");
        let level = level.as_deref().map_or("unknown", str::trim);
        return format!(
            "the kernel does not let perf record (kernel.perf_event_paranoid is {level}); \
             run `sudo sysctl kernel.perf_event_paranoid=1`. \
             Another user's process needs sudo, and a container needs --cap-add PERFMON"
        );
    }
    if says(&["not found for kernel", "not installed"]) {
        return format!("perf is missing for this kernel; {INSTALL}");
    }
    let lines = complaint.lines().map(str::trim);
    let lines = lines.filter(|line| !line.is_empty());
    let quote = lines.take(QUOTED_LINES).collect::<Vec<_>>().join(" ");
    match args.pid {
        Some(pid) => format!("perf cannot record: {quote}; check that process {pid} is running"),
        None => format!("perf cannot record: {quote}"),
    }
}
