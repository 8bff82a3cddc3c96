//! Records Python with py-spy.
//!
//! py-spy may only look into its own descendants, talks on standard output, dies of SIGTERM and
//! SIGHUP without saving, and hides the exit code. So on Linux it runs outside the terminal's process
//! group, with its output in a log. It starts a shell, which gives the program the real streams and
//! notes how it ends. Elsewhere py-spy starts the program itself: on macOS it cannot open a shell.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use super::Session;
use super::profiler::{Launch, Profiler, Stop, shield};

/// Samples a second. py-spy stops the program for each, and falls behind at twice this rate.
const FREQUENCY: u32 = 99;
/// Sends py-spy's output to the file `$0`, and passes the real streams on as descriptors 3 and 4.
const WITH_LOG: &str = r#"exec "$@" 3>&1 4>&2 >"$0" 2>&1"#;
/// Runs the program on the real streams, and notes its exit code in the file `$0`. A subshell does
/// that, because py-spy kills the shell itself as soon as Python has gone.
const NOTE_EXIT_CODE: &str = r#"( ("$@" >&3 2>&4 3>&- 4>&-); echo $? >"$0" ); :"#;
/// `flamereel REJOIN GROUP COMMAND…` becomes the command, in that process group. A shell cannot do this.
const REJOIN: &str = "--exec-in-process-group";
const BEHIND: &str = "behind in sampling";

pub struct PySpy(pub PathBuf);

fn trace(session: &Session<'_>) -> PathBuf {
    session.scratch.join("trace.json")
}

fn log(session: &Session<'_>) -> PathBuf {
    session.scratch.join("py-spy.log")
}

impl Profiler for PySpy {
    fn extension(&self) -> &'static str {
        "trace.json"
    }

    fn launch(&self, session: &Session<'_>) -> io::Result<Launch> {
        let rate = session.args.frequency.unwrap_or(FREQUENCY);
        let mut launch = Launch::new(
            Command::new(&self.0),
            Stop::InterruptProfiler,
            "recording with py-spy",
        );
        let terminal_group = process_group();
        if terminal_group.is_some() {
            launch.command = Command::new("/bin/sh");
            launch
                .command
                .args(["-c", WITH_LOG])
                .arg(log(session))
                .arg(&self.0);
            launch.ready_file = Some(log(session));
            shield(&mut launch.command);
        }
        let command = &mut launch.command;
        // Without --idle, the last busy call would seem to last through a sleep.
        command.args(["record", "--format", "chrometrace", "--idle", "--threads"]);
        command.args(["--subprocesses", "--rate", &rate.to_string()]);
        command.arg("--output").arg(trace(session));
        match (session.args.pid, terminal_group) {
            (Some(pid), _) => command.args(["--pid", &pid.to_string()]),
            (None, None) => command.arg("--"),
            (None, Some(group)) => {
                let noted = launch
                    .exit_code_file
                    .insert(session.scratch.join("exit-code"));
                command
                    .args(["--", "/bin/sh", "-c", NOTE_EXIT_CODE])
                    .arg(noted);
                command
                    .arg(std::env::current_exe()?)
                    .args([REJOIN, &group.to_string()])
            }
        };
        command.args(&session.args.command);
        Ok(launch)
    }

    fn collect(&self, session: &mut Session<'_>) -> io::Result<()> {
        session.keep(&[trace(session)])?;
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
            session
                .warnings
                .extend(lines.take(1).map(|line| format!("py-spy said: {line}")));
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
    let error = Command::new(words.next()?)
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
