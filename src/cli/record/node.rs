//! Records Node with V8's own profiler, which `assets/record/node.cjs` runs inside each thread.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::profiler::{FREQUENCY, Launch, Profiler, Stop, add_options, command_of};
use super::supervise::wait_until;
use super::{Session, files_in, processes, reserve_beside};
use crate::common::units;

const PRELOAD: &str = include_str!("../../../assets/record/node.cjs");
/// How long the threads get to save. One in a long native call cannot until that returns.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Node;

impl Profiler for Node {
    fn extension(&self) -> &'static str {
        "cpuprofile"
    }

    fn launch(&self, session: &Session<'_>) -> io::Result<Launch> {
        let scratch = session.scratch.to_owned();
        let preload = scratch.join("flamereel-preload.cjs");
        let interval = Duration::from_secs(1) / session.args.frequency.unwrap_or(FREQUENCY);
        fs::write(&preload, PRELOAD)?;
        fs::write(
            scratch.join("interval"),
            interval.as_micros().max(1).to_string(),
        )?;
        let mut command = command_of(&session.args.command);
        // NODE_OPTIONS escapes quotes and backslashes as JSON does.
        let quoted = json!(preload.to_string_lossy());
        add_options(&mut command, "NODE_OPTIONS", &format!("--require {quoted}"));
        let ask_to_save = move || {
            if fs::write(scratch.join("stop"), "").is_ok() {
                wait_until(PATIENCE, || !is_anyone_saving(&scratch));
            }
        };
        let stop = Stop::AskProgram(Box::new(ask_to_save));
        Ok(Launch::new(
            command,
            stop,
            "recording with Node's own profiler",
        ))
    }

    fn collect(&self, session: &mut Session<'_>) -> io::Result<()> {
        let lost = files_in(session.scratch, "unsaved").len();
        if lost > 0 {
            session.warnings.push(format!(
                "{} of Node ended too suddenly to save samples; --profiler perf keeps those",
                units::counted(lost as f64, "thread")
            ));
        }
        let profiles = files_in(session.scratch, "cpuprofile");
        for path in &profiles {
            let mut profile: Value = serde_json::from_slice(&fs::read(path)?)?;
            let warnings =
                flamereel::name_originals(&mut profile, session.read).map_err(io::Error::other)?;
            session.warn(warnings);
            fs::write(path, profile.to_string())?;
        }
        if profiles.len() <= 1 {
            return session.keep(&profiles);
        }
        let trace = reserve_beside(session.output, "trace.json").map_err(io::Error::other)?;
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
