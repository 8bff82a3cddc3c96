//! perf's binary format, as a file or a pipe, read without perf.
//!
//! No size that the file states is trusted: memory is taken only for bytes that are really there.

mod elf;
mod local;
mod machine;
mod modules;
mod records;
mod session;
mod symbols;
mod unwind;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use self::machine::Machine;
use self::session::{Session, WANTED_FEATURES};
use super::binary::Bytes;
use super::source::Source;
use super::{Context, Feed};
use crate::common::scratch::Scratch;
use crate::common::units;
use crate::error::{Error, Result};
use crate::recording::{Clock, Recording};

const MAGIC: &[u8] = b"PERFILE2";
const PIPE_HEADER_BYTES: u64 = 16;
/// Set when `perf record --threads` put the samples into other files.
const DIRECTORY_FEATURE: u64 = 24;
const MOST_SECTION_BYTES: u64 = 64 << 20;

/// The processes that earlier files left running. A `--switch-output` series does not describe them all again in each file.
#[derive(Default)]
pub struct Earlier(Option<Box<Machine>>);

impl Earlier {
    /// One warning about the symbols that all files lacked.
    pub fn warning(&self) -> Option<String> {
        self.0.as_ref()?.modules.warning()
    }
}

pub fn detect(head: &[u8]) -> bool {
    [MAGIC, b"2ELIFREP", b"PERFFILE"]
        .iter()
        .any(|magic| head.starts_with(magic))
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let (feed, earlier) = (context.feed.take(), &mut context.perf);
    let Some(header) = source.head().strip_prefix(MAGIC) else {
        return Err(source.invalid(
            "this perf.data is big-endian or very old; run `perf script` on it, and give the text",
        ));
    };
    let (is_pipe, name) = (
        Bytes(header).u64_le() == Some(PIPE_HEADER_BYTES),
        source.name.clone(),
    );
    let mut session = Session::default();
    session.machine.modules.origin.written = source
        .file
        .as_ref()
        .and_then(|path| path.metadata().ok()?.modified().ok());
    let mut read_pipe = |stream: &mut dyn Read, feed: Feed<'_>| {
        let mut stream = BufReader::with_capacity(1 << 16, stream);
        io::copy(
            &mut stream.by_ref().take(PIPE_HEADER_BYTES),
            &mut io::sink(),
        )
        .map_err(Error::reading(&name))?;
        session.read_records(&mut stream, Error::reading(&name), feed)
    };
    if is_pipe && feed.is_some() {
        read_pipe(source, feed)?;
        return Ok(finish(session, source, None, earlier));
    }
    // The names of events and builds come last in a file, and `perf script` may be needed too: both take a real file.
    let mut spool = None;
    let path = match source.file.clone() {
        Some(path) => path,
        None => {
            let temporary = std::env::temp_dir();
            let path = spool
                .insert(Scratch::new_in(&temporary).map_err(Error::writing(&temporary))?)
                .path()
                .join("perf.data");
            File::create(&path)
                .and_then(|mut file| io::copy(source, &mut file))
                .map_err(Error::writing(&temporary))?;
            path
        }
    };
    let mut file = File::open(&path).map_err(Error::reading(&name))?;
    if is_pipe {
        read_pipe(&mut file, None)?
    } else {
        read_file(&mut session, &mut file, source, earlier)?
    }
    Ok(finish(session, source, Some(&path), earlier))
}

/// An offset and a size.
fn section(bytes: &mut Bytes<'_>) -> Option<(u64, u64)> {
    Some((bytes.u64_le()?, bytes.u64_le()?))
}

/// As much of a section as the file has.
fn content(file: &mut File, (offset, size): (u64, u64)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let read = file.seek(SeekFrom::Start(offset)).and_then(|_| {
        file.take(size.min(MOST_SECTION_BYTES))
            .read_to_end(&mut bytes)
    });
    read.map_or_else(|_| Vec::new(), |_| bytes)
}

/// Reads the events' attributes, and gives the data section and which features follow it.
fn read_header(session: &mut Session, file: &mut File) -> Option<((u64, u64), u64)> {
    let header = content(file, (16, 88));
    let mut header = Bytes(&header);
    let (entry_bytes, attributes, data) = (
        header.u64_le()?,
        section(&mut header)?,
        section(&mut header)?,
    );
    let features = section(&mut header)
        .and_then(|_| header.u64_le())
        .unwrap_or(0);
    let entry_bytes = usize::try_from(entry_bytes)
        .ok()
        .filter(|bytes| (80..=4096).contains(bytes))?;
    let mut id_bytes_left = MOST_SECTION_BYTES;
    for entry in content(file, attributes).chunks_exact(entry_bytes) {
        let (offset, size) = section(&mut Bytes(&entry[entry_bytes - 16..]))?;
        let ids = content(file, (offset, size.min(id_bytes_left)));
        id_bytes_left -= ids.len() as u64;
        session.add_event(Bytes(entry), &ids)?;
    }
    (!session.events.is_empty()).then_some((data, features))
}

fn read_file(
    session: &mut Session,
    file: &mut File,
    source: &Source<'_>,
    earlier: &mut Earlier,
) -> Result<()> {
    let ((start, size), features) = read_header(session, file).ok_or_else(|| {
        source.invalid("this perf.data is cut off or damaged in its header; record it again")
    })?;
    if features & 1 << DIRECTORY_FEATURE != 0 {
        return Err(source.invalid("this is part of a `perf record --threads` directory; run `perf script -i` on the directory, and give the text"));
    }
    // perf fills in the size and appends the features when it stops, unless it is killed.
    let table = if size > 0 {
        content(
            file,
            (
                start.saturating_add(size),
                u64::from(features.count_ones()) * 16,
            ),
        )
    } else {
        Vec::new()
    };
    let mut table = Bytes(&table);
    for feature in (0..64).filter(|feature| features & 1 << feature != 0) {
        let is_whole = match section(&mut table) {
            Some(place) if WANTED_FEATURES.contains(&feature) => session
                .add_feature(feature, Bytes(&content(file, place)))
                .is_some(),
            place => place.is_some(),
        };
        session.is_damaged |= !is_whole;
    }
    if let Some(mut machine) = earlier.0.take_if(|machine| {
        session
            .machine
            .modules
            .origin
            .continues(&machine.modules.origin)
    }) {
        (machine.modules.origin, machine.lost) =
            (std::mem::take(&mut session.machine.modules.origin), 0);
        session.machine = *machine;
    }
    let length = file.metadata().map_err(Error::reading(&source.name))?.len();
    session.is_damaged |= start.saturating_add(size) > length;
    file.seek(SeekFrom::Start(start.min(length)))
        .map_err(Error::reading(&source.name))?;
    let mut records =
        BufReader::with_capacity(1 << 18, file.take(if size > 0 { size } else { u64::MAX }));
    session.read_records(&mut records, Error::reading(&source.name), None)
}

fn finish(
    mut session: Session,
    source: &Source<'_>,
    file: Option<&Path>,
    earlier: &mut Earlier,
) -> Recording {
    let mut recording = session.machine.take_recording();
    let (mut warnings, mut is_unwound): (Vec<String>, bool) =
        (earlier.warning().into_iter().collect(), false);
    if session
        .events
        .iter()
        .any(records::Attributes::needs_unwinding)
        && recording.len() > 0
    {
        let origin = &session.machine.modules.origin;
        let unwound = match file {
            // With no build ids to check, perf would take this machine's binaries for the recorded ones.
            Some(_) if origin.build_ids.is_empty() && !origin.is_this_machine() => {
                Err("it was recorded on another machine".into())
            }
            Some(file) => unwind::with_perf(file),
            None => Err("it is live".into()),
        };
        match unwound.and_then(|unwound| if unwound.len() == recording.len() { Ok(unwound) } else { Err("`perf script` left samples out".into()) }) {
            Ok(unwound) => (recording, is_unwound) = (unwound, true),
            Err(reason) => warnings.push(format!(
                "this --call-graph dwarf recording needs `perf script` to find callers, but {reason}; using only the frames that the file holds"
            )),
        }
    }
    if session.machine.lost > 0 {
        warnings.push(format!(
            "perf lost {}; record with a lower -F or a larger -m",
            units::counted(session.machine.lost as f64, "sample")
        ));
    }
    warnings.extend((recording.clock == Clock::SampleOrder).then(|| {
        "the samples have no timestamps, so they are sliced by their order; record with -T".into()
    }));
    warnings.extend(session.is_damaged.then(|| source.cut_off_warning()));
    warnings
        .into_iter()
        .for_each(|warning| recording.warn(warning));
    earlier.0 = (!is_unwound).then(|| Box::new(session.machine));
    recording
}
