//! `compare --command`: records each version's command several times. They take turns, so that a machine
//! that slows down slows them all.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flamereel::{Config, Error, Job, Scratch, Version};

use super::program::installed;
use super::session::{Request, Streams};
use super::supervise::Ending;
use crate::cli::args::CompareArgs;
use crate::cli::console::{self, Progress};

const USUAL_RUNS: u16 = 5;
/// Of a failed run's output, this many lines are shown, from this many bytes at its end.
const LAST_LINES: usize = 20;
const LAST_BYTES: u64 = 8192;

/// Makes the recordings the config's versions, and returns the profilers' warnings.
pub fn in_turns(args: &CompareArgs, config: &mut Config) -> Result<Vec<String>, Error> {
    let commands: Vec<Vec<OsString>> = args
        .commands
        .iter()
        .map(|command| words_of(command))
        .collect::<Result<_, _>>()?;
    if commands.len() < 2 {
        return Err(Error::Options(
            "give --command once for each version, and so at least twice".into(),
        ));
    }
    // Mistakes must show before the recording. Until there are files to read, each program stands in for its runs.
    let described = Some(&config.versions).filter(|versions| versions.len() == commands.len());
    let stand_in = |(index, words): (usize, &Vec<OsString>)| {
        let runs = [PathBuf::from(&words[0])];
        described.map_or(Version::new(runs.clone()), |versions| {
            versions[index].with_runs(runs)
        })
    };
    let mut files = Config::default();
    files.versions = commands.iter().enumerate().map(stand_in).collect();
    config.override_with(&files);
    config.outputs = Job::new(config.clone())?.outputs().to_vec();
    refuse_at_once(args, &commands)?;

    let folder =
        new_folder(&config.outputs[0]).map_err(console::cannot_write(&config.outputs[0]))?;
    let recorded = record_all(args, config, &commands, &folder);
    // This fails unless the folder is empty.
    if fs::remove_dir(&folder).is_err() && !config.quiet {
        console::note(&format!("the recordings are kept in {}", folder.display()));
    }
    // The kept files have their true names already.
    config.options.read.source_maps.clear();
    recorded
}

fn words_of(command: &str) -> Result<Vec<OsString>, Error> {
    match shlex::split(command) {
        Some(words) if !words.is_empty() => Ok(words.into_iter().map(OsString::from).collect()),
        Some(_) => Err(Error::Options(
            "a --command is empty; give a program and its arguments".into(),
        )),
        None => Err(Error::Options(format!(
            "--command {command} ends inside a quote or after a backslash; close it"
        ))),
    }
}

/// What would otherwise fail only after some of the runs, or all.
fn refuse_at_once(args: &CompareArgs, commands: &[Vec<OsString>]) -> Result<(), Error> {
    if let Some(words) = commands.iter().find(|words| installed(&words[0]).is_none()) {
        return Err(Error::Program(format!(
            "'{}' cannot be run; check that it exists and is executable. A command goes to no shell, \
             so set a variable with env, and put cd or a pipe in a script",
            words[0].display()
        )));
    }
    let has_content = |path: &&PathBuf| path.metadata().is_ok_and(|file| file.len() > 0);
    match args.render.save_config.as_ref().filter(has_content) {
        Some(path) if !args.render.force => Err(Error::Options(format!(
            "{} holds other content, which saving would lose; choose another name, or give --force",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// Creates `NAME-runs` beside the output, or `NAME-runs-2` and so on, so that no earlier recording is read or touched.
fn new_folder(output: &Path) -> io::Result<PathBuf> {
    let stem = output
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .replace("-{n}", "");
    let mut folder = output.with_file_name(format!("{stem}-runs"));
    let mut number = 1;
    loop {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => return created.map(|()| folder),
        }
        folder.set_file_name(format!("{stem}-runs-{number}"));
    }
}

fn record_all(
    args: &CompareArgs,
    config: &mut Config,
    commands: &[Vec<OsString>],
    folder: &Path,
) -> Result<Vec<String>, Error> {
    let temporary = std::env::temp_dir();
    let scratch = Scratch::new_in(&temporary).map_err(console::cannot_write(&temporary))?;
    let log = scratch.path().join("output");
    let total = usize::from(args.runs.unwrap_or(USUAL_RUNS)) * commands.len();
    let bar = Progress::new(config.quiet);
    bar.begin("recording");
    config
        .versions
        .iter_mut()
        .for_each(|version| version.runs.clear());
    let mut warnings = Vec::new();
    for turn in 0..total {
        bar.advance(turn, total, "runs");
        let (version, run) = (turn % commands.len(), 1 + turn / commands.len());
        let recorded = Request {
            command: &commands[version],
            pid: None,
            time: None,
            profiling: &args.profiling,
            read: &config.options.read,
            beside: &folder.join(format!("version-{}-run-{run}", version + 1)),
            streams: Streams::Logged(&log),
            is_quiet: true,
        }
        .record()?;
        let problem = match (recorded.ending, recorded.recording) {
            (Ending::Succeeded, Ok(_)) => None,
            (Ending::Succeeded, Err(error)) => Some(error.to_string()),
            (Ending::Stopped, _) => Some("it was interrupted".into()),
            (Ending::Failed(_), _) => recorded.complaint,
        };
        if let Some(problem) = problem {
            drop(bar);
            last_lines(&log)
                .unwrap_or_default()
                .iter()
                .for_each(|line| console::note(line));
            return Err(Error::Program(format!(
                "run {run} of `{}` failed, so there is no verdict: {problem}",
                args.commands[version]
            )));
        }
        config.versions[version].runs.push(recorded.file);
        warnings.extend(recorded.warnings);
    }
    warnings.sort();
    warnings.dedup();
    Ok(warnings)
}

fn last_lines(log: &Path) -> io::Result<Vec<String>> {
    let mut file = File::open(log)?;
    file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(LAST_BYTES),
    ))?;
    let mut end = Vec::new();
    file.take(LAST_BYTES).read_to_end(&mut end)?;
    let mut lines: Vec<String> = String::from_utf8_lossy(&end)
        .lines()
        .map(String::from)
        .collect();
    Ok(lines.split_off(lines.len().saturating_sub(LAST_LINES)))
}
