//! `flamereel record`: runs perf with good defaults, keeps its file, and renders it.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::common::scratch::Scratch;
use crate::error::write_error;
use crate::{Error, Recording};

use super::args::RecordArgs;
use super::render::{self, Job};
use super::{console, signals};

const INSTALL: &str = "install it (Debian: apt install linux-perf; \
    Ubuntu: apt install linux-tools-generic; Fedora: dnf install perf)";
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How much of a complaint from perf is passed on.
const QUOTED_LINES: usize = 2;

pub fn run(args: &RecordArgs) -> Result<(), Error> {
    let stem = match args.command.first() {
        Some(program) => render::default_stem(Path::new(program)),
        None => format!("pid-{}", args.pid.unwrap_or(0)),
    };
    let mut job = Job::new(args.render.flags(&[])?, &args.render.files, Some(&stem))?;
    let file = reserve_beside(&job.config.outputs[0])?;
    let recorded = record(args, &file).and_then(|status| match Recording::read(&[&file]) {
        Err(_) if !status.success() => Err(explain_failure(args, status)),
        read => read,
    });
    if recorded.is_err() {
        let _ = fs::remove_file(&file);
    }
    let recording = recorded?;
    if !job.config.quiet {
        console::note(&format!("the recording is kept as {}", file.display()));
    }
    job.config.inputs.push(file);
    job.run(|_| Ok(vec![recording]))
}

/// Creates an empty `NAME.perf.data`, or `NAME-2.perf.data` and so on, so that no earlier recording
/// is touched.
fn reserve_beside(output: &Path) -> Result<PathBuf, Error> {
    let stem = output.file_stem().unwrap_or("recording".as_ref());
    let mut creation = OpenOptions::new();
    creation.write(true).create_new(true);
    // Like perf's own files, it is private: it can hold memory from the program's stack.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut creation, 0o600);
    let mut number = 1;
    loop {
        let mut name = stem.to_owned();
        name.push(if number == 1 {
            ".perf.data".into()
        } else {
            format!("-{number}.perf.data")
        });
        let path = output.with_file_name(name);
        match creation.open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(write_error(&path, error)),
            Ok(_) => return Ok(path),
        }
    }
}

fn perf(args: &RecordArgs, file: &Path) -> Command {
    let mut perf = Command::new("perf");
    perf.arg("record");
    perf.arg("--call-graph").arg(&args.call_graph);
    perf.arg("-F").arg(args.frequency.to_string());
    perf.arg("-o").arg(Path::new(".").join(file));
    if let Some(pid) = args.pid {
        perf.arg("-p").arg(pid.to_string());
    }
    perf
}

fn record(args: &RecordArgs, file: &Path) -> Result<ExitStatus, Error> {
    let mut perf = perf(args, file);
    perf.arg("--quiet");
    if args.pid.is_none() {
        perf.arg("--").args(&args.command);
    }
    if args.render.reporting.json {
        perf.stdout(io::stderr());
    }
    let status = signals::deferred(|is_interrupted| {
        supervise(perf.spawn()?, file, args.time, is_interrupted)
    });
    status.map_err(|error| {
        Error::Program(format!(
            "record needs perf, which cannot be run ({error}); {INSTALL}"
        ))
    })
}

/// Waits for perf, and stops it after `time` or on a signal.
fn supervise(
    mut perf: Child,
    file: &Path,
    time: Option<Duration>,
    is_interrupted: &dyn Fn() -> bool,
) -> io::Result<ExitStatus> {
    let mut started = None;
    let mut is_stopping = false;
    loop {
        if let Some(status) = perf.try_wait()? {
            return Ok(status);
        }
        // The time counts from when perf is ready, which it shows by writing its header.
        if started.is_none() && file.metadata().is_ok_and(|file| file.len() > 0) {
            started = Some(Instant::now());
        }
        let is_due = started
            .zip(time)
            .is_some_and(|(started, time)| started.elapsed() >= time);
        if !is_stopping && (is_due || is_interrupted()) {
            is_stopping = true;
            interrupt(&mut perf)?;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// perf finishes its file when it is interrupted.
#[cfg(unix)]
fn interrupt(child: &mut Child) -> io::Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    Ok(kill_process(Pid::from_child(child), Signal::INT)?)
}

#[cfg(not(unix))]
fn interrupt(child: &mut Child) -> io::Result<()> {
    child.kill()
}

fn explain_failure(args: &RecordArgs, status: ExitStatus) -> Error {
    if let Some(complaint) = probe(args) {
        return Error::Program(explain_complaint(&complaint, args));
    }
    Error::Program(match args.command.first() {
        Some(program) => format!(
            "perf recorded no samples of '{}' ({status}); \
             check that the command exists and runs by itself",
            program.display()
        ),
        None => "perf recorded no samples; \
                 the process was idle, so record for longer or while it is busy"
            .into(),
    })
}

/// perf shares its stderr with the program, so it is asked again, about a program that does
/// nothing.
/// Gives its complaint if that fails too.
fn probe(args: &RecordArgs) -> Option<String> {
    let scratch = Scratch::new_in(&std::env::temp_dir()).ok()?;
    let mut perf = perf(args, &scratch.path().join("probe"));
    perf.args(["--", "true"]).stdin(Stdio::null());
    let output = perf.output().ok()?;
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn explain_complaint(complaint: &str, args: &RecordArgs) -> String {
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| complaint.contains(phrase));
    if says(&["perf_event_paranoid", "Permission", "not permitted"]) {
        let level = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid");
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
    let lines = complaint
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let quote = lines.take(QUOTED_LINES).collect::<Vec<_>>().join(" ");
    match args.pid {
        Some(pid) => format!("perf cannot record: {quote}; check that process {pid} is running"),
        None => format!("perf cannot record: {quote}"),
    }
}
