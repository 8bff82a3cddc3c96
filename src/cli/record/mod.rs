//! `flamereel record`: runs the profiler that suits a program, keeps a file that is safe to share, and renders it.
//!
//! `program` finds out what kind of program it is, and `profiler` chooses. Each profiler has a file
//! that builds its command, and makes the kept file from what it wrote. A `session` is one recording, in which
//! `supervise` runs that command, and ends it in a way that lets it save. `turns` records several commands, for `compare`.

mod jfr;
mod node;
mod perf;
mod processes;
mod profiler;
mod program;
mod py_spy;
mod samply;
mod session;
mod supervise;
mod turns;
mod wrapper;

use std::process::ExitCode;

use flamereel::{Error, Job};

pub use self::profiler::ProfilerName;
pub use self::py_spy::exec_if_asked;
use self::session::{Recorded, Request, Streams};
pub use self::supervise::Ending;
pub use self::turns::in_turns;
use super::args::RecordArgs;
use super::flags::Flags;
use super::{console, render};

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
    let request = Request {
        command: &args.command,
        pid: args.pid,
        time: args.time,
        profiling: &args.profiling,
        read: &config.options.read,
        beside: &config.outputs[0],
        streams: if config.json {
            Streams::StdoutToStderr
        } else {
            Streams::Shared
        },
        is_quiet,
    };
    let Recorded {
        ending,
        complaint,
        file,
        recording,
        mut warnings,
    } = request.record()?;
    if let Some(complaint) = &complaint {
        match is_quiet {
            true => console::error(complaint),
            false => warnings.insert(0, complaint.clone()),
        }
    }
    let rendered = recording.and_then(|recording| {
        config.inputs = vec![file];
        config.options.read.source_maps.clear();
        render::run(config, &args.render, |job| {
            Ok(render::with_warnings(job.run_on(&recording)?, &warnings))
        })
    });
    let Ending::Failed(code) = ending else {
        return rendered;
    };
    if let Err(error) = rendered {
        console::error(&error.to_string());
    }
    // Windows has codes that do not fit a byte.
    Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
}
