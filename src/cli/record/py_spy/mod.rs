//! Records Python with py-spy.
//!
//! py-spy may only look into its own descendants, talks on standard output, dies of SIGTERM and
//! SIGHUP without saving, and hides the exit code. So on Linux it runs outside the terminal's process
//! group, with its output in a log. It starts a shell, which gives the program the real streams and
//! notes how it ends. Elsewhere py-spy starts the program itself: on macOS it cannot open a shell.

mod lives;
mod trace;

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use flamereel::Scratch;

use self::lives::Watch;
use super::profiler::{Launch, Profiler, interruption, runnable, shield};
use super::session::Session;

const STARTER: &str = include_str!("../../../../assets/record/sitecustomize.py");
/// Samples a second. py-spy stops the program for each, and falls behind at twice this rate.
const FREQUENCY: u32 = 99;
/// Sends py-spy's output to the file `$0`, and passes the real streams on as descriptors 3 and 4. Under sudo, py-spy
/// starts its child as the user, who may not be let into our directories. So the file for the exit code, `$1`, and
/// our own program, `$2`, are passed on open too.
const WITH_LOG: &str = r#"exec 5>"$1" 6<"$2"; shift 2; exec "$@" 3>&1 4>&2 >"$0" 2>&1"#;
/// Runs the program on the real streams, and notes its exit code. A subshell does that, because py-spy kills the
/// shell itself as soon as Python has gone.
const NOTE_EXIT_CODE: &str =
    r#"( (/proc/self/fd/6 "$@" >&3 2>&4 3>&- 4>&- 5>&-); echo $? >&5 ); :"#;
/// `flamereel REJOIN GROUP COMMAND…` becomes the command, in that process group. A shell cannot do this.
const REJOIN: &str = "--exec-in-process-group";
const BEHIND: &str = "behind in sampling";

pub struct PySpy {
    path: PathBuf,
    /// It holds `STARTER`, and any user may read it.
    starter: Option<Scratch>,
    watch: Option<Watch>,
}

fn raw_trace(session: &Session<'_>) -> PathBuf {
    session.scratch.join("trace.json")
}

fn log(session: &Session<'_>) -> PathBuf {
    session.scratch.join("py-spy.log")
}

fn rate(session: &Session<'_>) -> u32 {
    session.request.profiling.frequency.unwrap_or(FREQUENCY)
}

impl PySpy {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            starter: None,
            watch: None,
        }
    }

    /// Has the first Python process wait for py-spy.
    fn add_starter(&mut self, command: &mut Command) -> io::Result<()> {
        let directory = self
            .starter
            .insert(Scratch::new_in(&std::env::temp_dir())?)
            .path();
        let file = directory.join("sitecustomize.py");
        fs::write(&file, STARTER)?;
        #[cfg(unix)]
        for path in [directory, &file] {
            fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        let others = std::env::var_os("PYTHONPATH").filter(|others| !others.is_empty());
        let paths = [directory.to_owned()]
            .into_iter()
            .chain(others.iter().flat_map(std::env::split_paths));
        command.env(
            "PYTHONPATH",
            std::env::join_paths(paths).map_err(io::Error::other)?,
        );
        Ok(())
    }
}

impl Profiler for PySpy {
    fn extension(&self) -> &'static str {
        "trace.json"
    }

    fn launch(&mut self, session: &Session<'_>) -> io::Result<Launch> {
        let request = session.request;
        let (terminal_group, noted) = (process_group(), session.scratch.join("exit-code"));
        let mut command = Command::new(&self.path);
        if terminal_group.is_some() {
            command = Command::new("/bin/sh");
            command.args(["-c", WITH_LOG]).args([
                &log(session),
                &noted,
                &std::env::current_exe()?,
                &self.path,
            ]);
            shield(&mut command);
            self.watch = Some(Watch::start(request.pid));
        }
        // Without --idle, the last busy call would seem to last through a sleep.
        command.args(["record", "--format", "chrometrace", "--idle", "--threads"]);
        command.args(["--subprocesses", "--rate", &rate(session).to_string()]);
        command.arg("--output").arg(raw_trace(session));
        let stop = interruption(&mut command, request);
        match (request.pid, terminal_group) {
            (Some(pid), _) => command.args(["--pid", &pid.to_string()]),
            (None, None) => command.arg("--"),
            (None, Some(group)) => {
                self.add_starter(&mut command)?;
                command.args([
                    "--",
                    "/bin/sh",
                    "-c",
                    NOTE_EXIT_CODE,
                    "sh",
                    REJOIN,
                    &group.to_string(),
                ])
            }
        };
        command.args(runnable(request.command));
        Ok(Launch {
            ready_file: terminal_group.map(|_| log(session)),
            exit_code_file: self.starter.is_some().then_some(noted),
            ..Launch::new(command, stop, "recording with py-spy")
        })
    }

    fn collect(&mut self, session: &mut Session<'_>) -> io::Result<()> {
        let last_seen = self.watch.take().map(Watch::finish).unwrap_or_default();
        session.keep_raw(&raw_trace(session), "raw.trace.json")?;
        let raw = fs::read(raw_trace(session)).unwrap_or_default();
        if !raw.is_empty() {
            let (ours, interval) = (
                self.starter.as_ref().map(Scratch::path),
                Duration::from_secs(1) / rate(session),
            );
            trace::write(
                &raw,
                ours,
                &last_seen,
                interval,
                BufWriter::new(File::create(&session.file)?),
            )?;
        }
        let log = fs::read_to_string(log(session)).unwrap_or_default();
        if log.contains(BEHIND) {
            let warning = "py-spy could not keep up and slowed the program, so the picture's \
                           seconds are too long; record with a lower --frequency";
            session.warnings.push(warning.into());
        }
        if !session.has_saved() {
            let lines = log
                .lines()
                .filter(|line| !line.is_empty() && !line.starts_with("py-spy>"));
            session.warn(lines.take(1).map(|line| format!("py-spy said: {line}")));
        }
        Ok(())
    }
}

#[cfg(target_os = "linux")]
fn process_group() -> Option<i32> {
    Some(rustix::process::getpgrp().as_raw_nonzero().get())
}

#[cfg(not(target_os = "linux"))]
fn process_group() -> Option<i32> {
    None
}

/// If this process was started with `REJOIN`, replaces it by the program. Returns a code if that fails.
#[cfg(target_os = "linux")]
pub fn exec_if_asked() -> Option<ExitCode> {
    use std::os::unix::process::CommandExt;
    let mut words = std::env::args_os().skip(1);
    words.next().filter(|flag| flag == REJOIN)?;
    let group = words.next()?.to_str()?.parse().ok()?;
    // The shell closes the descriptor through which we were started.
    let error = Command::new("/bin/sh")
        .args(["-c", r#"exec "$0" "$@" 6<&-"#])
        .args(words)
        .process_group(group)
        .exec();
    crate::cli::console::error(&format!("the program cannot be run: {error}"));
    Some(ExitCode::FAILURE)
}

#[cfg(not(target_os = "linux"))]
pub fn exec_if_asked() -> Option<ExitCode> {
    None
}
