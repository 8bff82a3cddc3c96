//! `flamereel record`: runs the profiler that suits a program, keeps its file, and renders it.

mod perf;
mod profilers;
mod program;
mod supervise;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::common::scratch::Scratch;
use crate::{Error, ReadOptions, Recording};

use self::profilers::Profiler;
use self::program::Program;
use self::supervise::Ending;
use super::args::RecordArgs;
use super::console;
use super::render::{self, Job};

pub fn run(args: &RecordArgs) -> Result<(), Error> {
    let stem = match args.command.first() {
        Some(program) => render::default_stem(Path::new(program)),
        None => format!("pid-{}", args.pid.unwrap_or(0)),
    };
    let mut job = Job::new(args.render.flags(&[])?, &args.render.files, Some(&stem))?;
    let is_quiet = job.config.quiet;
    let note = |message: &str| {
        if !is_quiet {
            console::note(message);
        }
    };
    let temporary = std::env::temp_dir();
    let scratch = Scratch::new_in(&temporary).map_err(Error::writing(&temporary))?;
    let program = Program::find(args)?;
    let profiler = Profiler::choose(&program, args, scratch.path())?;
    let file = reserve_beside(&job.config.outputs[0], profiler.extension())?;
    let session = Session {
        args,
        program: &program,
        scratch: scratch.path(),
        file: &file,
    };
    let recorded = session.record(&profiler, &job.config.options.read, &note);
    if recorded.is_err() {
        let _ = fs::remove_file(&file);
    }
    let mut recording = recorded?;
    if let Some(unused) = profiler.unused(args) {
        recording.warn(unused.to_string());
    }
    note(&format!("the recording is kept as {}", file.display()));
    job.config.inputs.push(file);
    job.run(|_| Ok(vec![recording]))
}

/// What is recorded, and where to.
struct Session<'a> {
    args: &'a RecordArgs,
    program: &'a Program,
    /// A private directory for what a profiler needs or writes meanwhile.
    scratch: &'a Path,
    file: &'a Path,
}

impl Session<'_> {
    fn record(
        &self,
        profiler: &Profiler,
        options: &ReadOptions,
        note: &dyn Fn(&str),
    ) -> Result<Recording, Error> {
        let mut launch = profiler
            .launch(self)
            .map_err(Error::writing(self.scratch))?;
        note(&launch.description);
        if self.args.render.reporting.json {
            launch.command.stdout(io::stderr());
        }
        let ending = supervise::run(&mut launch, self.args.time)?;
        let written = launch.writes.as_path();
        if written != self.file && written.exists() {
            // Into the reserved file, which keeps its permissions.
            File::open(written)
                .and_then(|mut from| io::copy(&mut from, &mut File::create(self.file)?))
                .map_err(Error::writing(self.file))?;
        }
        let is_empty = self.file.metadata().is_ok_and(|file| file.len() == 0);
        match (Recording::read_with(&[self.file], options), &ending) {
            (Ok(mut recording), Ending::Failed(how)) => {
                let name = &self.program.name;
                recording.warn(format!("{name} {how}; the picture shows it up to then"));
                Ok(recording)
            }
            (Err(error), Ending::Succeeded) if !is_empty => Err(error),
            (Err(_), _) => Err(self.explain_nothing(&ending)),
            (read, _) => read,
        }
    }

    fn explain_nothing(&self, ending: &Ending) -> Error {
        let name = &self.program.name;
        Error::Program(match ending {
            Ending::Failed(how) if self.args.pid.is_none() => {
                format!(
                    "{name} or its profiler {how}, and left no samples; \
                 unless a message above says why, check that it runs by itself"
                )
            }
            _ => format!(
                "no samples of {name} were recorded; unless the profiler says why above, \
                 it was idle, so record for longer or while it is busy"
            ),
        })
    }
}

/// Creates an empty `NAME.EXTENSION`, or `NAME-2.EXTENSION` and so on, so that no earlier recording
/// is touched.
fn reserve_beside(output: &Path, extension: &str) -> Result<PathBuf, Error> {
    let stem = output.file_stem().unwrap_or("recording".as_ref());
    let mut creation = OpenOptions::new();
    creation.write(true).create_new(true);
    // Like perf's own files, it is private: it can hold memory from the program's stack.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut creation, 0o600);
    let mut number = 1;
    loop {
        let mut name = stem.to_owned();
        name.push(match number {
            1 => format!(".{extension}"),
            _ => format!("-{number}.{extension}"),
        });
        let path = output.with_file_name(name);
        match creation.open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(Error::writing(&path)(error)),
            Ok(_) => return Ok(path),
        }
    }
}
