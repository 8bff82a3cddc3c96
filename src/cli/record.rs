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

const INSTALL: &str = "install it (Debian: apt install linux-perf; Ubuntu: apt install linux-tools-generic; Fedora: dnf install perf)";

pub fn run(args: &RecordArgs) -> Result<(), Error> {
    let stem = args.command.first().map_or_else(
        || format!("pid-{}", args.pid.unwrap_or(0)),
        |program| render::default_stem(Path::new(program)),
    );
    let job = Job::new(&args.render, &stem, &[])?;
    let file = reserve_beside(&job.paths[0])?;
    let recorded = record(args, &file).and_then(|status| match Recording::read(&[&file]) {
        Err(_) if !status.success() => Err(explain_failure(args, status)),
        read => read,
    });
    if recorded.is_err() {
        let _ = fs::remove_file(&file);
    }
    let recording = recorded?;
    if !args.render.reporting.quiet {
        console::note(&format!("the recording is kept as {}", file.display()));
    }
    job.run(|| Ok(recording))
}

/// Creates an empty `NAME.perf.data`, or `NAME-2.perf.data` and so on, so that no earlier recording is touched.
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
            opened => {
                return opened
                    .map(|_| path.clone())
                    .map_err(|error| write_error(&path, error));
            }
        }
    }
}

fn perf(args: &RecordArgs, file: &Path) -> Command {
    let mut perf = Command::new("perf");
    perf.args([
        "record",
        "--call-graph",
        &args.call_graph,
        "-F",
        &args.frequency.to_string(),
        "-o",
    ])
    .arg(Path::new(".").join(file));
    perf.args(
        args.pid
            .into_iter()
            .flat_map(|pid| ["-p".into(), pid.to_string()]),
    );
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
    let supervise = |is_interrupted: &dyn Fn() -> bool| {
        let mut child = perf.spawn()?;
        // The time counts from when perf is ready, which it shows by writing its header.
        let (mut started, mut is_stopping) = (None, false);
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status);
            }
            started = started.or_else(|| {
                file.metadata()
                    .is_ok_and(|file| file.len() > 0)
                    .then(Instant::now)
            });
            let is_due = started
                .zip(args.time)
                .is_some_and(|(started, time)| started.elapsed() >= time);
            if !is_stopping && (is_due || is_interrupted()) {
                is_stopping = true;
                interrupt(&mut child)?;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    };
    signals::deferred(supervise).map_err(|error: io::Error| {
        Error::Program(format!(
            "record needs perf, which cannot be run ({error}); {INSTALL}"
        ))
    })
}

/// perf finishes its file when it is interrupted.
#[cfg(unix)]
fn interrupt(child: &mut Child) -> io::Result<()> {
    Ok(rustix::process::kill_process(
        rustix::process::Pid::from_child(child),
        rustix::process::Signal::INT,
    )?)
}

#[cfg(not(unix))]
fn interrupt(child: &mut Child) -> io::Result<()> {
    child.kill()
}

/// perf shares its stderr with the program, so it is asked again, about a program that does nothing.
fn explain_failure(args: &RecordArgs, status: ExitStatus) -> Error {
    let probe = Scratch::new_in(&std::env::temp_dir()).and_then(|scratch| {
        perf(args, &scratch.path().join("probe"))
            .args(["--", "true"])
            .stdin(Stdio::null())
            .output()
    });
    let complaint = probe
        .ok()
        .filter(|probe| !probe.status.success())
        .map(|probe| String::from_utf8_lossy(&probe.stderr).into_owned());
    let is_refusal = |text: &str| {
        ["perf_event_paranoid", "Permission", "not permitted"]
            .iter()
            .any(|words| text.contains(words))
    };
    Error::Program(match (complaint, args.command.first()) {
        (Some(text), _) if is_refusal(&text) => {
            let level = fs::read_to_string("/proc/sys/kernel/perf_event_paranoid")
                .map_or("unknown".into(), |level| level.trim().to_owned());
            format!(
                "the kernel does not let perf record (kernel.perf_event_paranoid is {level}); run `sudo sysctl kernel.perf_event_paranoid=1`. \
                 Another user's process needs sudo, and a container needs --cap-add PERFMON"
            )
        }
        (Some(text), _) if text.contains("not found for kernel") || text.contains("not installed") => {
            format!("perf is missing for this kernel; {INSTALL}")
        }
        (Some(text), _) => {
            let hint =
                args.pid.map(|pid| format!("; check that process {pid} is running")).unwrap_or_default();
            format!(
                "perf cannot record: {}{hint}",
                text.lines()
                    .map(str::trim)
                    .filter(|line| !line.is_empty())
                    .take(2)
                    .collect::<Vec<_>>()
                    .join(" ")
            )
        }
        (None, Some(program)) => format!(
            "perf recorded no samples of '{}' ({status}); check that the command exists and runs by itself",
            program.display()
        ),
        (None, None) => {
            "perf recorded no samples; the process was idle, so record for longer or while it is busy".into()
        }
    })
}
