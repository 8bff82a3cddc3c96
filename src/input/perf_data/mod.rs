//! perf's binary format, as a file or a pipe, read without perf.
//!
//! No size that the file states is trusted: memory is taken only for bytes that are really there.

mod abi;
mod address_space;
mod attributes;
mod callers;
mod description;
mod file;
mod frames;
mod machine;
mod records;
mod session;
mod with_perf;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::time::SystemTime;

use self::attributes::Attributes;
use self::machine::{Lost, Machine};
use self::session::Session;
use super::binary::Bytes;
use super::source::Source;
use super::{Context, Feed};
use crate::common::scratch::Scratch;
use crate::common::units;
use crate::error::{Error, Result};
use crate::recording::{Clock, Recording};

const MAGIC: &[u8] = b"PERFILE2";
const BIG_ENDIAN_MAGIC: &[u8] = b"2ELIFREP";
const VERSION_1_MAGIC: &[u8] = b"PERFFILE";
const PIPE_HEADER_BYTES: u64 = 16;
const PIPE_BUFFER_BYTES: usize = 1 << 16;

/// The processes that earlier files left running. A `--switch-output` series does not describe them all again in each file.
#[derive(Default)]
pub struct Earlier {
    machine: Option<Box<Machine>>,
}

impl Earlier {
    /// One warning about the symbols that all files lacked.
    pub fn warnings(&self) -> Vec<String> {
        self.machine
            .as_ref()
            .map(|machine| machine.modules.warnings())
            .unwrap_or_default()
    }

    /// Hands the processes over to `next`, if its recording continues the earlier one.
    fn resume(&mut self, next: &mut Machine) {
        let origin = &mut next.modules.origin;
        if let Some(mut machine) = self
            .machine
            .take_if(|machine| origin.continues(&machine.modules.origin))
        {
            machine.modules.origin = std::mem::take(origin);
            machine.lost = Lost::default();
            *next = *machine;
        }
    }
}

pub fn detect(head: &[u8]) -> bool {
    [MAGIC, BIG_ENDIAN_MAGIC, VERSION_1_MAGIC]
        .iter()
        .any(|magic| head.starts_with(magic))
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    if cfg!(target_family = "wasm") {
        return Err(source.invalid(
            "a perf.data has no function names, and a browser cannot look them up in your programs; \
             run `perf script -i perf.data > profile.txt` where it was recorded, and use that file",
        ));
    }
    let feed = context.feed.take();
    let earlier = &mut context.perf;
    let Some(header) = source.head().strip_prefix(MAGIC) else {
        return Err(source.invalid(
            "this is no perf.data, or one that is big-endian or very old; run `perf script` on it, and give the text",
        ));
    };
    let is_pipe = Bytes(header).u64_le() == Some(PIPE_HEADER_BYTES);
    let name = source.name.clone();
    let mut session = Session::default();
    session.machine.options = context.options.clone();
    session.machine.modules.origin.written = last_written(source);
    if is_pipe && feed.is_some() {
        read_pipe(&mut session, source, &name, feed)?;
        return finish(session, source, None, earlier);
    }
    // The names of events and builds come last in a file, and `perf script` may be needed too: both take a real file.
    let scratch;
    let path = match source.file.clone() {
        Some(path) => path,
        None => {
            let temporary = std::env::temp_dir();
            scratch = Scratch::new_in(&temporary).map_err(Error::writing(&temporary))?;
            let path = scratch.path().join("perf.data");
            let mut copy = File::create(&path).map_err(Error::writing(&temporary))?;
            io::copy(source, &mut copy).map_err(Error::writing(&temporary))?;
            path
        }
    };
    let mut file = File::open(&path).map_err(Error::reading(&name))?;
    if is_pipe {
        read_pipe(&mut session, &mut file, &name, None)?;
    } else {
        file::read(&mut session, &mut file, source, earlier)?;
    }
    finish(session, source, Some(&path), earlier)
}

fn last_written(source: &Source<'_>) -> Option<SystemTime> {
    source.file.as_ref()?.metadata().ok()?.modified().ok()
}

fn read_pipe(
    session: &mut Session,
    stream: &mut dyn Read,
    name: &Path,
    feed: Feed<'_>,
) -> Result<()> {
    let mut stream = BufReader::with_capacity(PIPE_BUFFER_BYTES, stream);
    let mut header = stream.by_ref().take(PIPE_HEADER_BYTES);
    io::copy(&mut header, &mut io::sink()).map_err(Error::reading(name))?;
    session.read_records(&mut stream, Error::reading(name), feed)
}

fn finish(
    session: Session,
    source: &Source<'_>,
    file: Option<&Path>,
    earlier: &mut Earlier,
) -> Result<Recording> {
    let mut machine = session.machine;
    let mut recording = machine.take_recording()?;
    let mut warnings = earlier.warnings();
    let mut is_unwound = false;
    let events = &session.events.list;
    if machine.needs_perf || events.iter().any(Attributes::has_nested_samples) {
        match by_perf(file, &machine, &recording) {
            Ok(unwound) => {
                recording = unwound;
                is_unwound = true;
            }
            Err(reason) => warnings.push(format!(
                "this recording needs `perf script` to find callers, \
                 but {reason}; using only the frames that the file holds"
            )),
        }
    }
    if machine.lost.samples() > 0 {
        let lost = units::counted(machine.lost.samples() as f64, "sample");
        warnings.push(format!(
            "perf lost {lost}; record with a lower -F or a larger -m"
        ));
    }
    if recording.clock == Clock::SampleOrder {
        let warning = "the samples have no timestamps, so they are sliced by their order; \
                       record with -T";
        warnings.push(warning.into());
    }
    if session.is_damaged {
        warnings.push(source.cut_off_warning());
    }
    for warning in warnings {
        recording.warn(warning);
    }
    recording.marks_inlined = true;
    earlier.machine = (!is_unwound).then(|| Box::new(machine));
    Ok(recording)
}

/// The same samples with their whole stacks, or why not.
fn by_perf(
    file: Option<&Path>,
    machine: &Machine,
    shallow: &Recording,
) -> Result<Recording, String> {
    let origin = &machine.modules.origin;
    let file = file.ok_or("it is live")?;
    // With no build ids to check, perf would take this machine's binaries for the recorded ones.
    if origin.build_ids.is_empty() && !origin.is_this_machine() {
        return Err("it was recorded on another machine".into());
    }
    let unwound = with_perf::read(file, &machine.options)?;
    if unwound.len() != shallow.len() {
        return Err("`perf script` left samples out".into());
    }
    Ok(unwound)
}
