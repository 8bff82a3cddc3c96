//! One recording, from the choice of a profiler to the file that is kept.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use flamereel::{Error, ReadOptions, Recording, Scratch};

use super::profiler::{self, Profiler};
use super::program::Program;
use super::supervise::{self, Ending};
use crate::cli::args::ProfilingArgs;
use crate::cli::{console, signals};

/// What is to be recorded: a command, or else a running process.
pub struct Request<'a> {
    pub command: &'a [OsString],
    pub pid: Option<u32>,
    pub time: Option<Duration>,
    pub profiling: &'a ProfilingArgs,
    pub read: &'a ReadOptions,
    /// The kept file gets this one's directory and name.
    pub beside: &'a Path,
    pub streams: Streams<'a>,
    pub is_quiet: bool,
}

/// Where the program's input and output go.
pub enum Streams<'a> {
    Shared,
    /// Standard output is for our JSON.
    StdoutToStderr,
    /// It gets no input, and all its output goes to this file.
    Logged(&'a Path),
}

impl Streams<'_> {
    fn connect(&self, command: &mut Command) -> io::Result<()> {
        match self {
            Self::Shared => command,
            Self::StdoutToStderr => command.stdout(io::stderr()),
            Self::Logged(path) => {
                let log = File::create(path)?;
                command
                    .stdin(Stdio::null())
                    .stdout(log.try_clone()?)
                    .stderr(log)
            }
        };
        Ok(())
    }
}

pub struct Recorded {
    pub ending: Ending,
    /// How the program failed, as a sentence.
    pub complaint: Option<String>,
    /// It is gone if there are no samples.
    pub file: PathBuf,
    pub recording: Result<Recording, Error>,
    pub warnings: Vec<String>,
}

pub struct Session<'a> {
    pub request: &'a Request<'a>,
    pub program: &'a Program,
    /// A private directory for what a profiler needs or writes meanwhile.
    pub scratch: &'a Path,
    /// The recording that is kept. It exists, empty, from the start.
    pub file: PathBuf,
    /// The profiler worked, but had nothing to put in that file.
    pub has_no_samples: bool,
    pub warnings: Vec<String>,
}

impl Request<'_> {
    /// An error means that the program did not run.
    pub fn record(&self) -> Result<Recorded, Error> {
        let temporary = std::env::temp_dir();
        let scratch = Scratch::new_in(&temporary).map_err(console::cannot_write(&temporary))?;
        let program = Program::find(self)?;
        let mut profiler = profiler::choose(&program, self, scratch.path())?;
        let mut session = Session {
            request: self,
            program: &program,
            scratch: scratch.path(),
            file: self
                .reserve(profiler.extension())
                .map_err(console::cannot_write(self.beside))?,
            has_no_samples: false,
            warnings: Vec::new(),
        };
        let outcome = session
            .run(&mut *profiler)
            .map(|ending| (ending, session.read(ending)));
        match &outcome {
            Ok((_, Err(Error::Program(_)))) | Err(_) => drop(fs::remove_file(&session.file)),
            Ok(_) => self.note(&format!(
                "the recording is kept as {}",
                session.file.display()
            )),
        }
        let (ending, recording) = outcome?;
        Ok(Recorded {
            ending,
            complaint: ending
                .in_words()
                .map(|how| format!("{} {how}", program.name)),
            file: session.file,
            recording,
            warnings: session.warnings,
        })
    }

    fn note(&self, message: &str) {
        if !self.is_quiet {
            console::note(message);
        }
    }

    /// Creates an empty `NAME.EXTENSION`, or `NAME-2.EXTENSION` and so on, so that no earlier recording
    /// is touched.
    pub(super) fn reserve(&self, extension: &str) -> io::Result<PathBuf> {
        let stem = self.beside.file_stem().unwrap_or("recording".as_ref());
        let mut creation = OpenOptions::new();
        creation.write(true).create_new(true);
        // It has the program's paths and names, which are the user's to share.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut creation, 0o600);
        let mut number = 1;
        loop {
            let mut name = stem.to_owned();
            name.push(match number {
                1 => format!(".{extension}"),
                _ => format!("-{number}.{extension}"),
            });
            let path = self.beside.with_file_name(name);
            match creation.open(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                opened => return opened.map(|_| path),
            }
        }
    }
}

impl Session<'_> {
    fn run(&mut self, profiler: &mut dyn Profiler) -> Result<Ending, Error> {
        let mut launch = profiler
            .launch(self)
            .map_err(console::cannot_write(self.scratch))?;
        self.request.note(&launch.description);
        let streams = &self.request.streams;
        streams
            .connect(&mut launch.command)
            .map_err(console::cannot_write(self.scratch))?;
        // A signal must not end us until the recording is in its place.
        signals::deferred(|is_interrupted| {
            let ending = supervise::run(&mut launch, self.request.time, is_interrupted)?;
            profiler
                .collect(self)
                .map_err(console::cannot_write(&self.file))?;
            Ok(ending)
        })
    }

    fn read(&self, ending: Ending) -> Result<Recording, Error> {
        // The kept file has its true names already.
        let mut options = self.request.read.clone();
        options.source_maps.clear();
        match self
            .has_saved()
            .then(|| Recording::read_with(&[&self.file], &options))
        {
            None if self.has_no_samples => Err(self.explain_no_samples(ending)),
            None => Err(self.explain_no_file(ending)),
            Some(Err(Error::NoSamples(_))) => Err(self.explain_no_samples(ending)),
            Some(read) => read,
        }
    }

    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    pub fn has_saved(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.len() > 0)
    }

    /// With `--keep-raw`, keeps a copy of a file as the profiler wrote it.
    pub fn keep_raw(&self, raw: &Path, extension: &str) -> io::Result<()> {
        if self.request.profiling.keep_raw && raw.is_file() {
            let kept = self.request.reserve(extension)?;
            io::copy(&mut File::open(raw)?, &mut File::create(&kept)?)?;
            let kept = kept.display();
            self.request.note(&format!(
                "the profiler's own file is kept as {kept}; it may hold secrets"
            ));
        }
        Ok(())
    }

    fn explain_no_file(&self, ending: Ending) -> Error {
        let name = &self.program.name;
        let said: String = self.warnings.iter().map(|one| format!("; {one}")).collect();
        Error::Program(match ending {
            Ending::Failed(_) if self.request.pid.is_none() => format!(
                "{name} or its profiler failed, and left no samples{said}; \
                 unless a message above says why, check that it runs by itself"
            ),
            _ => format!(
                "the profiler saved no samples of {name}{said}; \
                 unless a message above says why, try another with --profiler"
            ),
        })
    }

    fn explain_no_samples(&self, ending: Ending) -> Error {
        let name = &self.program.name;
        Error::Program(match ending {
            Ending::Stopped => format!(
                "no samples of {name} were recorded: it was idle, \
                 so record for longer or while it is busy"
            ),
            Ending::Succeeded => format!(
                "no samples of {name} were recorded: it ended before it had done enough work, \
                 so give it more to do, or raise --frequency"
            ),
            Ending::Failed(_) => return self.explain_no_file(ending),
        })
    }
}

/// The files in `directory` that have this extension, in order of their names.
pub fn files_in(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|its| its == extension));
    files.sort();
    files
}
