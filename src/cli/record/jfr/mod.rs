//! Records the JVM with its Flight Recorder, from its start or through `jcmd`.

mod attach;
mod join;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::attach::{Exchange, Remote};
use super::profiler::{Launch, Profiler, Stop, add_options, command_of};
use super::program::{Program, installed};
use super::session::{Request, Session, files_in};

const EVENTS: &str = include_str!("../../../../assets/record/events.jfc");
/// Samples a second. The sampler suspends each thread that it looks at, so it is kept below perf's.
const FREQUENCY: u32 = 200;
/// The default of 64 frames cuts most stacks of a real program.
const STACK_DEPTH: &str = "stackdepth=1024";
const FLAGS: [&str; 4] = [
    // An older JVM lacks some of these, and must still start.
    "-XX:+IgnoreUnrecognizedVMOptions",
    // Otherwise the recorder greets on standard output.
    "-Xlog:jfr*=error",
    // Otherwise a sample in inlined code is charged to the next safepoint.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:+DebugNonSafepoints",
];

/// In earlier JVMs the greeting is no message of the log. It stops only with all of the JVM's own output.
const FIRST_QUIET_VERSION: u32 = 17;

pub struct FlightRecorder {
    /// For a running JVM.
    jcmd: Option<PathBuf>,
    exchange: Option<Exchange>,
}

impl FlightRecorder {
    pub fn new(program: &Program, request: &Request<'_>) -> Result<Self, String> {
        if request.pid.is_none() {
            return Ok(Self {
                jcmd: None,
                exchange: None,
            });
        }
        // jcmd signals the process, which would end one that is not a JVM.
        if !program.is_java() {
            return Err(format!(
                "{} is not `java`; use --profiler perf",
                program.name
            ));
        }
        let beside = program.path.with_file_name("jcmd");
        let jcmd = installed(beside).or_else(|| installed("jcmd"));
        let jcmd = jcmd.ok_or("to record a running JVM, install a JDK, which has jcmd")?;
        Ok(Self {
            jcmd: Some(jcmd),
            exchange: None,
        })
    }
}

/// Each JVM names its own file in this directory.
fn dumps(scratch: &Path) -> PathBuf {
    scratch.join("dumps")
}

/// A JVM keeps its samples here until it exits in good order.
fn repository(scratch: &Path) -> PathBuf {
    scratch.join("repository")
}

impl Profiler for FlightRecorder {
    fn extension(&self) -> &'static str {
        "jfr"
    }

    fn launch(&mut self, session: &Session<'_>) -> io::Result<Launch> {
        let scratch = session.scratch;
        let settings = scratch.join("events.jfc");
        let millis = (1000 / session.request.profiling.frequency.unwrap_or(FREQUENCY)).max(1);
        let events = EVENTS.replace("{period}", &format!("{millis} ms"));
        if let Some((jcmd, pid)) = self.jcmd.clone().zip(session.request.pid) {
            let directory = self
                .exchange
                .insert(Exchange::new(pid, &events)?)
                .inside()
                .to_owned();
            let (command, remote) = (
                Command::new(&jcmd),
                Remote {
                    jcmd,
                    pid,
                    directory,
                },
            );
            let stop = Stop::Remote(Box::new(move |time, is_interrupted| {
                remote.record(time, is_interrupted)
            }));
            let description =
                "recording with the JVM's Flight Recorder, through jcmd, once the JVM has settled";
            return Ok(Launch::new(command, stop, description));
        }
        fs::write(&settings, events)?;
        fs::create_dir(dumps(scratch))?;
        let mut options = FLAGS.map(String::from).to_vec();
        if version_of(session.program).is_some_and(|version| version < FIRST_QUIET_VERSION) {
            options.push("-XX:-DisplayVMOutput".into());
        }
        options.push(format!(
            "-XX:FlightRecorderOptions={STACK_DEPTH},repository={}",
            repository(scratch).display()
        ));
        options.push(format!(
            "-XX:StartFlightRecording=settings={},dumponexit=true,filename={}",
            settings.display(),
            dumps(scratch).display()
        ));
        let (mut words, variable) = session.program.with_jvm_options(&options);
        if variable.is_none() {
            // By its bare name it would be the `java` that is meant for its children, and get the options twice.
            words[0] = session.program.path.clone().into();
        }
        let mut command = command_of(&words);
        if let Some(options) = variable {
            add_options(&mut command, "JAVA_TOOL_OPTIONS", &options);
            // A daemon that is already running would do the work out of sight.
            add_options(&mut command, "GRADLE_OPTS", "-Dorg.gradle.daemon=false");
        } else {
            reach_child_jvms(&mut command, &options, scratch)?;
        }
        Ok(Launch::new(
            command,
            Stop::EndProgram,
            "recording with the JVM's Flight Recorder",
        ))
    }

    fn collect(&mut self, session: &mut Session<'_>) -> io::Result<()> {
        let mut parts = files_in(&dumps(session.scratch), "jfr");
        parts.extend(self.exchange.as_ref().and_then(Exchange::dump));
        for of_killed_jvm in fs::read_dir(repository(session.scratch))
            .into_iter()
            .flatten()
        {
            parts.extend(files_in(&of_killed_jvm?.path(), "jfr"));
        }
        // A JVM that crashes moves its chunks to `hs_err_pidPID.jfr` in the working directory.
        let is_ours = |dump: &PathBuf| {
            let pid = dump
                .file_stem()
                .and_then(|stem| stem.to_str()?.strip_prefix("hs_err_pid"));
            pid.is_some_and(|pid| has_repository(session.scratch, pid))
        };
        let crash_dumps: Vec<PathBuf> = files_in(Path::new("."), "jfr")
            .into_iter()
            .filter(is_ours)
            .collect();
        parts.extend(crash_dumps.iter().cloned());
        parts
            .iter()
            .try_for_each(|part| session.keep_raw(part, "raw.jfr"))?;
        join::write(&parts, fs::File::create(&session.file)?)?;
        crash_dumps.iter().try_for_each(fs::remove_file)
    }
}

/// Puts a `java` that adds the options first on the program's path, for the JVMs that it starts.
/// `JAVA_TOOL_OPTIONS` would reach them too, but would make every JVM announce itself on stderr.
#[cfg(unix)]
fn reach_child_jvms(command: &mut Command, options: &[String], scratch: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let Some((java, path)) = installed("java").zip(std::env::var_os("PATH")) else {
        return Ok(());
    };
    let java = java.to_string_lossy();
    let words = [&*java]
        .into_iter()
        .chain(options.iter().map(String::as_str));
    let words = shlex::try_join(words).map_err(io::Error::other)?;
    let directory = scratch.join("bin");
    fs::create_dir(&directory)?;
    let script = directory.join("java");
    fs::write(&script, format!("#!/bin/sh\nexec {words} \"$@\"\n"))?;
    fs::set_permissions(script, fs::Permissions::from_mode(0o755))?;
    let directories = [directory].into_iter().chain(std::env::split_paths(&path));
    command.env(
        "PATH",
        std::env::join_paths(directories).map_err(io::Error::other)?,
    );
    Ok(())
}

#[cfg(not(unix))]
fn reach_child_jvms(_: &mut Command, _: &[String], _: &Path) -> io::Result<()> {
    Ok(())
}

/// A JVM's directory in the repository is named `DATE_TIME_PID`.
fn has_repository(scratch: &Path, pid: &str) -> bool {
    let mut entries = fs::read_dir(repository(scratch))
        .into_iter()
        .flatten()
        .flatten();
    entries.any(|entry| {
        entry
            .file_name()
            .to_string_lossy()
            .ends_with(&format!("_{pid}"))
    })
}

/// The major version of the program's JVM, which `java` tells without starting one. JDK 8 is 1.
fn version_of(program: &Program) -> Option<u32> {
    let of_launcher = || {
        std::env::var_os("JAVA_HOME")
            .map(|home| Path::new(&home).join("bin/java"))
            .or_else(|| installed("java"))
    };
    let java = if program.is_java() {
        program.path.clone()
    } else {
        of_launcher()?
    };
    let answer = Command::new(java).arg("-fullversion").output().ok()?;
    let answer = String::from_utf8_lossy(&answer.stderr);
    let (_, version) = answer.split_once("version \"")?;
    version.split(['.', '"', '-', '+']).next()?.parse().ok()
}
