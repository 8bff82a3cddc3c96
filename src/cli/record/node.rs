//! Records Node with V8's own profiler, which `assets/record/node.cjs` runs inside each thread.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::processes;
use super::profiler::{FREQUENCY, Launch, Profiler, Stop, add_options, command_of};
use super::program::Program;
use super::session::{Request, Session, files_in};
use crate::common::units;

const PRELOAD: &str = include_str!("../../../assets/record/node.cjs");
/// These forbid the inspector, and make Node refuse to load the preload.
const PERMISSION_FLAGS: [&str; 2] = ["--permission", "--experimental-permission"];

pub struct Node;

impl Node {
    pub fn new(program: &Program, request: &Request<'_>) -> Result<Self, String> {
        let inherited = std::env::var("NODE_OPTIONS").unwrap_or_default();
        let is_given =
            |flag: &&str| program.words.iter().any(|word| word == flag) || inherited.contains(flag);
        match (request.pid, PERMISSION_FLAGS.into_iter().find(is_given)) {
            (Some(_), _) => {
                Err("Node's profiler cannot join a running process; use --profiler perf".into())
            }
            (None, Some(flag)) => Err(format!(
                "{flag} forbids Node's profiler; use --profiler perf"
            )),
            (None, None) => Ok(Self),
        }
    }
}

impl Profiler for Node {
    fn extension(&self) -> &'static str {
        "cpuprofile"
    }

    fn launch(&mut self, session: &Session<'_>) -> io::Result<Launch> {
        let scratch = session.scratch.to_owned();
        let preload = scratch.join("flamereel-preload.cjs");
        let interval =
            Duration::from_secs(1) / session.request.profiling.frequency.unwrap_or(FREQUENCY);
        fs::write(&preload, PRELOAD)?;
        fs::write(
            scratch.join("interval"),
            interval.as_micros().max(1).to_string(),
        )?;
        let mut command = command_of(session.request.command);
        // NODE_OPTIONS escapes quotes and backslashes as JSON does.
        let quoted = json!(preload.to_string_lossy());
        add_options(&mut command, "NODE_OPTIONS", &format!("--require {quoted}"));
        let stop = Stop::AskProgram {
            request_file: scratch.join("stop"),
            is_saving: Box::new(move || is_anyone_saving(&scratch)),
        };
        Ok(Launch::new(
            command,
            stop,
            "recording with Node's own profiler",
        ))
    }

    fn collect(&mut self, session: &mut Session<'_>) -> io::Result<()> {
        let lost = files_in(session.scratch, "unsaved").len();
        if lost > 0 {
            session.warnings.push(format!(
                "{} of Node ended too suddenly to save samples; --profiler perf keeps those",
                units::counted(lost as f64, "thread")
            ));
        }
        if !files_in(session.scratch, "forbidden").is_empty() {
            let warning = "a process that Node runs with --permission could not be recorded; --profiler perf can";
            session.warnings.push(warning.into());
        }
        let profiles = files_in(session.scratch, "cpuprofile");
        for path in &profiles {
            session.keep_raw(path, "raw.cpuprofile")?;
            let mut profile: Value = serde_json::from_slice(&fs::read(path)?)?;
            let warnings = flamereel::name_originals(&mut profile, session.request.read)
                .map_err(io::Error::other)?;
            session.warn(warnings);
            fs::write(path, profile.to_string())?;
        }
        match &profiles[..] {
            [] => return Ok(()),
            [only] => return fs::write(&session.file, fs::read(only)?),
            _ => {}
        }
        let trace = session.request.reserve("trace.json")?;
        fs::remove_file(std::mem::replace(&mut session.file, trace))?;
        write_trace(&profiles, &session.file)
    }
}

/// Whether a running process has a thread whose mark, `PID-THREAD.unsaved`, is still there.
fn is_anyone_saving(scratch: &Path) -> bool {
    let pid_of = |mark: &PathBuf| mark.file_stem()?.to_str()?.split('-').next()?.parse().ok();
    let marks = files_in(scratch, "unsaved");
    marks.iter().filter_map(pid_of).any(processes::is_running)
}

/// A `.cpuprofile` holds one thread, so several are kept as a Chrome trace.
fn write_trace(profiles: &[PathBuf], file: &Path) -> io::Result<()> {
    #[derive(Deserialize)]
    struct Titled {
        title: String,
    }
    let mut out = BufWriter::new(fs::File::create(file)?);
    for (tid, path) in profiles.iter().enumerate() {
        let profile = fs::read_to_string(path)?;
        let Titled { title } = serde_json::from_str(&profile)?;
        let before = if tid == 0 { r#"{"traceEvents":["# } else { "," };
        let name = json!({"name": "thread_name", "ph": "M", "pid": 1, "tid": tid, "args": {"name": title}});
        let fields = format!(r#""name":"CpuProfile","ph":"I","pid":1,"tid":{tid},"ts":0"#);
        writeln!(
            out,
            r#"{before}{name},{{{fields},"args":{{"data":{{"cpuProfile":{profile}}}}}}}"#
        )?;
    }
    writeln!(out, "]}}")?;
    out.flush()
}
