//! `flamereel record`: runs the profiler that suits a program, keeps its file, and renders it.
//!
//! `program` finds out what kind of program it is, and `profiler` chooses. Each profiler has a file
//! that builds its command. `supervise` runs that, and ends it in a way that lets it save.

mod jfr;
mod node;
mod perf;
mod processes;
mod profiler;
mod program;
mod py_spy;
mod samply;
mod supervise;

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use flamereel::{Error, Job, ReadOptions, Recording, Scratch};

use self::profiler::Profiler;
pub use self::profiler::ProfilerName;
use self::program::Program;
pub use self::py_spy::exec_if_asked;
use self::supervise::Ending;
use super::args::RecordArgs;
use super::flags::Flags;
use super::{console, render, signals};

pub fn run(args: &RecordArgs, flags: &Flags) -> Result<ExitCode, Error> {
    let mut config = render::config(&[], &args.render, flags)?;
    config.compare = false;
    // Mistakes in the options must show before the recording. Until there is a file to read, the
    // program stands in as the input, and so names the default output.
    config.inputs = vec![match args.command.first() {
        Some(program) => program.into(),
        None => format!("pid-{}", args.pid.unwrap_or(0)).into(),
    }];
    config.outputs = Job::new(config.clone())?.outputs().to_vec();
    let is_quiet = config.quiet;
    let note = |message: &str| {
        if !is_quiet {
            console::note(message);
        }
    };
    let temporary = std::env::temp_dir();
    let scratch = Scratch::new_in(&temporary).map_err(console::cannot_write(&temporary))?;
    let program = Program::find(args)?;
    let profiler = profiler::choose(&program, args, scratch.path())?;
    let output = config.outputs[0].clone();
    let mut session = Session {
        args,
        read: &config.options.read,
        program: &program,
        scratch: scratch.path(),
        file: reserve_beside(&output, profiler.extension())?,
        output: &output,
        keeps_stdout_clear: config.json,
        warnings: Vec::new(),
    };
    let recorded = session.record(&*profiler, &note);
    if session.has_saved() && !matches!(recorded, Err(Error::Program(_))) {
        note(&format!(
            "the recording is kept as {}",
            session.file.display()
        ));
    } else {
        let _ = fs::remove_file(&session.file);
    }
    let recording = recorded?;
    let Session { file, warnings, .. } = session;
    config.inputs = vec![file];
    config.options.read.source_maps.clear();
    render::run(config, &args.render, |job| {
        let mut reports = job.run_on(&recording)?;
        for report in &mut reports {
            report.warnings.splice(..0, warnings.clone());
        }
        Ok(reports)
    })
}

/// What is recorded, and where to.
struct Session<'a> {
    args: &'a RecordArgs,
    read: &'a ReadOptions,
    program: &'a Program,
    /// A private directory for what a profiler needs or writes meanwhile.
    scratch: &'a Path,
    /// The recording that is kept. It exists, empty, from the start.
    file: PathBuf,
    /// The picture, beside which the recording is kept.
    output: &'a Path,
    /// Standard output is for our JSON, so the program's goes to standard error.
    keeps_stdout_clear: bool,
    warnings: Vec<String>,
}

impl Session<'_> {
    fn record(&mut self, profiler: &dyn Profiler, note: &dyn Fn(&str)) -> Result<Recording, Error> {
        let launch = profiler.launch(self);
        let mut launch = launch.map_err(console::cannot_write(self.scratch))?;
        note(&launch.description);
        if self.keeps_stdout_clear {
            launch.command.stdout(io::stderr());
        }
        // A signal must not end us until the recording is in its place.
        let ending = signals::deferred(|is_interrupted| {
            let ending = supervise::run(&mut launch, self.args.time, is_interrupted)?;
            profiler
                .collect(self)
                .map_err(console::cannot_write(&self.file))?;
            Ok::<_, Error>(ending)
        })?;
        if !self.has_saved() {
            return Err(self.explain_no_file(&ending));
        }
        // The kept file has its true names already.
        let mut options = self.read.clone();
        options.source_maps.clear();
        let recording = match Recording::read_with(&[&self.file], &options) {
            Err(Error::NoSamples(_)) => return Err(self.explain_no_samples(&ending)),
            read => read?,
        };
        if let Ending::Failed(how) = ending {
            let warning = format!(
                "{} {how}; the picture shows it up to then",
                self.program.name
            );
            self.warnings.insert(0, warning);
        }
        Ok(recording)
    }

    fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    fn has_saved(&self) -> bool {
        self.file.metadata().is_ok_and(|file| file.len() > 0)
    }

    /// Joins `parts` into the kept file, which keeps its permissions.
    fn keep(&self, parts: &[PathBuf]) -> io::Result<()> {
        let mut kept = fs::File::create(&self.file)?;
        for part in parts.iter().filter(|part| part.exists()) {
            io::copy(&mut fs::File::open(part)?, &mut kept)?;
        }
        Ok(())
    }

    fn explain_no_file(&self, ending: &Ending) -> Error {
        let name = &self.program.name;
        let said: String = self.warnings.iter().map(|one| format!("; {one}")).collect();
        Error::Program(match ending {
            Ending::Failed(how) if self.args.pid.is_none() => format!(
                "{name} or its profiler {how}, and left no samples{said}; \
                 unless a message above says why, check that it runs by itself"
            ),
            _ => format!(
                "the profiler saved no samples of {name}{said}; \
                 unless a message above says why, try another with --profiler"
            ),
        })
    }

    fn explain_no_samples(&self, ending: &Ending) -> Error {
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
fn files_in(directory: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|its| its == extension));
    files.sort();
    files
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
            Err(error) => return Err(console::cannot_write(&path)(error)),
            Ok(_) => return Ok(path),
        }
    }
}
