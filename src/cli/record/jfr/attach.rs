//! Records a running JVM, through `jcmd`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use flamereel::{Error, Scratch};

use super::STACK_DEPTH;
use crate::cli::record::processes;
use crate::cli::record::profiler::shield;
use crate::cli::record::supervise::{Ending, wait_until};

/// The JVM's use of the CPU is measured over this time.
const GLANCE: Duration = Duration::from_millis(400);
/// It has settled when it uses at most this many times its usual CPU time, and this many cores more.
const SETTLED_FACTOR: f64 = 1.25;
const SETTLED_CORES: f64 = 0.1;
/// A JVM that has no core to spare shows no burst, but has one.
const SHORTEST_SETTLING: Duration = Duration::from_secs(1);
const LONGEST_SETTLING: Duration = Duration::from_secs(8);

/// A directory that the JVM can use, although it may be another user's, or have its own `/tmp`.
pub struct Exchange {
    scratch: Scratch,
    /// Its path for the JVM.
    inside: PathBuf,
}

impl Exchange {
    pub fn new(pid: u32, settings: &str) -> io::Result<Self> {
        let process = PathBuf::from(format!("/proc/{pid}"));
        let (scratch, inside) = match Scratch::new_in(&process.join("root/tmp")) {
            Ok(scratch) => (scratch, PathBuf::from("/tmp")),
            Err(_) => (
                Scratch::new_in(&std::env::temp_dir())?,
                std::env::temp_dir(),
            ),
        };
        let file = scratch.path().join("events.jfc");
        fs::write(&file, settings)?;
        #[cfg(unix)]
        if let Ok(owner) = process
            .metadata()
            .map(|it| std::os::unix::fs::MetadataExt::uid(&it))
        {
            // Only root can, and for anyone else jcmd will say what is wrong.
            let _ = [&file, scratch.path()]
                .map(|path| std::os::unix::fs::lchown(path, Some(owner), None));
        }
        Ok(Self {
            inside: inside.join(scratch.path().file_name().unwrap_or_default()),
            scratch,
        })
    }

    /// Once the recording has stopped. A link there could lead to a file that only we may read.
    pub fn dump(&self) -> Option<PathBuf> {
        Some(self.scratch.path().join("attached.jfr"))
            .filter(|dump| dump.symlink_metadata().is_ok_and(|file| file.is_file()))
    }

    pub fn inside(&self) -> &Path {
        &self.inside
    }
}

pub struct Remote {
    pub jcmd: PathBuf,
    pub pid: u32,
    /// The path of the `Exchange` for the JVM.
    pub directory: PathBuf,
}

impl Remote {
    /// Starting Flight Recorder makes a warm JVM compile much of its code again. So a first recording takes that
    /// burst, and is thrown away.
    pub fn record(
        &self,
        time: Option<Duration>,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Ending, Error> {
        let has_ended = || !processes::is_running(self.pid);
        let usual = self.cores();
        // This has no effect on a JVM that has recorded before.
        self.ask(&["JFR.configure", STACK_DEPTH])?;
        let first = self.start("first", &[])?;
        let started = Instant::now();
        let is_settled = || {
            self.cores() <= SETTLED_FACTOR * usual + SETTLED_CORES
                && started.elapsed() > SHORTEST_SETTLING
        };
        wait_until(Some(LONGEST_SETTLING), || {
            is_interrupted() || has_ended() || is_settled()
        });

        let file = format!(
            "filename=\"{}\"",
            self.directory.join("attached.jfr").display()
        );
        let kept = self.start("kept", &[&file, "dumponexit=true"]);
        let started = Instant::now();
        // The JVM may have ended, and the other recording then has the answer.
        let _ = self.ask(&["JFR.stop", &first]);
        let kept = kept?;
        wait_until(
            time.map(|time| time.saturating_sub(started.elapsed())),
            || is_interrupted() || has_ended(),
        );
        if has_ended() {
            return Ok(Ending::Succeeded);
        }
        self.ask(&["JFR.stop", &kept])?;
        Ok(Ending::Stopped)
    }

    fn cores(&self) -> f64 {
        let before = processes::cpu_time(self.pid);
        std::thread::sleep(GLANCE);
        processes::cpu_time(self.pid)
            .saturating_sub(before)
            .div_duration_f64(GLANCE)
    }

    /// Gives the option that names the recording.
    fn start(&self, purpose: &str, options: &[&str]) -> Result<String, Error> {
        let name = format!("name=flamereel-{}-{purpose}", std::process::id());
        let settings = format!(
            "settings=\"{}\"",
            self.directory.join("events.jfc").display()
        );
        let answer = self.ask(&[&["JFR.start", &name, &settings], options].concat())?;
        // jcmd succeeds even if the JVM refuses.
        match answer.contains("Started recording") {
            true => Ok(name),
            false => Err(self.complaint(&answer)),
        }
    }

    fn ask(&self, words: &[&str]) -> Result<String, Error> {
        let mut command = Command::new(&self.jcmd);
        shield(command.arg(self.pid.to_string()).args(words));
        let output = command
            .output()
            .map_err(|error| self.complaint(&error.to_string()))?;
        let answer = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.success() {
            true => Ok(answer),
            false => Err(self.complaint(&answer)),
        }
    }

    fn complaint(&self, answer: &str) -> Error {
        // jcmd begins by repeating the process's id.
        let line = answer
            .lines()
            .find(|line| line.contains(char::is_alphabetic))
            .unwrap_or_default();
        Error::Program(format!(
            "jcmd cannot record process {}: {line}; run flamereel as that process's user, or use --profiler perf",
            self.pid
        ))
    }
}
