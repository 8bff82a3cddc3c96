//! Whether perf can record here, and how it should record each kind of program.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use flamereel::{Error, Scratch};

use super::profiler::{FREQUENCY, Launch, Profiler, Stop, add_options, ignoring_hangup};
use super::program::{Program, Runtime};
use super::session::{Request, Session, files_in};

const INSTALL: &str = "install it (Debian: apt install linux-perf; \
    Ubuntu: apt install linux-tools-generic; Fedora: dnf install perf)";
/// How much of a complaint from perf is passed on.
const QUOTED_LINES: usize = 2;
/// perf copies 8 KiB of stack by default, which many programs outgrow.
const DWARF: &str = "dwarf,32768";
/// Copies of one stack differ little, so they compress to a small fraction.
const COMPRESS: &str = "-z";
const RAW: &str = "perf.data";
const NODE_NAMES: [&str; 2] = ["--perf-basic-prof", "--interpreted-frames-native-stack"];
/// A JVM before 17 cannot write the map, and must still start.
const JVM_NAMES: [&str; 4] = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+PreserveFramePointer",
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DumpPerfMapAtExit",
];

/// A way to run perf that has been seen to work.
pub struct Perf {
    call_graph: String,
    is_compressed: bool,
    /// V8's logs that were in the working directory before, and so are not ours to remove.
    earlier_logs: Vec<PathBuf>,
    /// For perf's own file. It is beside the output, since the file may be too large for a temporary file system.
    directory: Option<Scratch>,
}

impl Perf {
    /// Tries perf on a program that does nothing. An error says why it cannot record, and the fix.
    pub fn probe(program: &Program, request: &Request<'_>, scratch: &Path) -> Result<Self, String> {
        let call_graph = match (request.profiling.call_graph.as_deref(), program.runtime) {
            (Some("dwarf"), _) | (None, Runtime::Native | Runtime::Python) => DWARF,
            (Some(given), _) => given,
            (None, _) => "fp",
        };
        let attempt = |is_compressed: bool| {
            let perf = Self {
                call_graph: call_graph.into(),
                is_compressed,
                earlier_logs: v8_logs(),
                directory: None,
            };
            let mut command = Command::new("perf");
            perf.add_arguments(&mut command, request, &scratch.join("probe"));
            command.args(["--no-buildid", "--", "true"]);
            let output = command.stdin(Stdio::null()).output();
            let output =
                output.map_err(|error| format!("perf cannot be run ({error}); {INSTALL}"))?;
            match output.status.success() {
                true => Ok(perf),
                false => Err(explain(&String::from_utf8_lossy(&output.stderr), request)),
            }
        };
        match call_graph {
            DWARF => attempt(true).or_else(|_| attempt(false)),
            _ => attempt(false),
        }
    }

    fn add_arguments(&self, perf: &mut Command, request: &Request<'_>, file: &Path) {
        perf.args(["record", "--call-graph", &self.call_graph]);
        perf.args(self.is_compressed.then_some(COMPRESS));
        perf.arg("-F");
        perf.arg(request.profiling.frequency.unwrap_or(FREQUENCY).to_string());
        perf.arg("-o").arg(Path::new(".").join(file));
        if let Some(pid) = request.pid {
            perf.arg("-p").arg(pid.to_string());
        }
    }
}

impl Profiler for Perf {
    fn extension(&self) -> &'static str {
        "perf.txt.gz"
    }

    fn launch(&mut self, session: &Session<'_>) -> io::Result<Launch> {
        let mut command = ignoring_hangup(Path::new("perf"));
        let directory = Scratch::new_in(&session.file.with_file_name("."))?;
        let raw = self.directory.insert(directory).path().join(RAW);
        self.add_arguments(&mut command, session.request, &raw);
        command.arg("--quiet");
        let mut description = format!("recording with perf --call-graph {}", self.call_graph);
        description += &match session.request.pid {
            None => add_program(&mut command, session),
            Some(_) => advice_on_running(session.program.runtime).into(),
        };
        Ok(Launch {
            ready_file: Some(raw),
            ..Launch::new(command, Stop::InterruptProfiler, description)
        })
    }

    fn collect(&mut self, session: &mut Session<'_>) -> io::Result<()> {
        let raw = self
            .directory
            .as_ref()
            .map(|directory| directory.path().join(RAW));
        if let Some(raw) = raw.filter(|raw| raw.metadata().is_ok_and(|file| file.len() > 0)) {
            session.keep_raw(&raw, RAW)?;
            match flamereel::export_perf_data(&raw, &session.file, session.request.read) {
                Ok(warnings) => session.warn(warnings),
                Err(Error::NoSamples(_)) => session.has_no_samples = true,
                Err(error) => session.warn([error.to_string()]),
            }
        }
        // Node under a launcher leaves logs that cannot be sent elsewhere.
        let made_logs = session.program.runtime == Runtime::Node && session.request.pid.is_none();
        let is_ours = |log: &PathBuf| made_logs && !self.earlier_logs.contains(log);
        v8_logs()
            .into_iter()
            .filter(is_ours)
            .try_for_each(std::fs::remove_file)
    }
}

/// The files `isolate-0x…-v8.log` in the working directory.
fn v8_logs() -> Vec<PathBuf> {
    let mut logs = files_in(Path::new("."), "log");
    logs.retain(|log| {
        let name = log.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("isolate-0x") && name.ends_with("-v8.log")
    });
    logs
}

/// Adds the program to perf's command, with what it needs to name its functions. Says what that is.
fn add_program(perf: &mut Command, session: &Session<'_>) -> String {
    let program = session.program;
    let mut words = program.words.clone();
    let said = match program.runtime {
        Runtime::Native | Runtime::Go => String::new(),
        Runtime::Node => {
            if program.is_node() {
                // Those flags start V8's log too, which goes to standard output unless it has a file.
                let log = format!("--logfile={}", session.scratch.join("v8.log").display());
                let log_flags = ["--no-logfile-per-isolate", &log];
                words = program.words_with(NODE_NAMES.into_iter().chain(log_flags));
            } else {
                add_options(perf, "NODE_OPTIONS", &NODE_NAMES.join(" "));
            }
            format!(", and node {} for names", NODE_NAMES.join(" "))
        }
        Runtime::Jvm => {
            let variable;
            (words, variable) = program.with_jvm_options(&JVM_NAMES.map(String::from));
            if let Some(options) = variable {
                add_options(perf, "JAVA_TOOL_OPTIONS", &options);
            }
            ", and the JVM's perf map for names".into()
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
        Runtime::Node => "; JavaScript has names only if node was started with --perf-basic-prof",
        Runtime::Jvm => "; for the names of Java methods, use --profiler jfr",
        Runtime::Python => {
            "; this shows the interpreter's own functions. For Python's, `pip install py-spy`"
        }
    }
}

fn explain(complaint: &str, request: &Request<'_>) -> String {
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
    match request.pid {
        Some(pid) => format!("perf cannot record: {quote}; check that process {pid} is running"),
        None => format!("perf cannot record: {quote}"),
    }
}
