//! The layout of a perf.data file: a header, the events' attributes, the records, and then the features.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::RangeInclusive;

use super::abi::{attr, feature};
use super::description::{Events, WANTED_FEATURES, read_feature};
use super::session::Session;
use super::{Earlier, PIPE_HEADER_BYTES};
use crate::error::{Error, Result};
use crate::input::binary::Bytes;
use crate::input::source::Source;

const FILE_HEADER_BYTES: u64 = 104;
const MOST_SECTION_BYTES: u64 = 64 << 20;
/// An entry holds an event's attributes, and then the section of its ids.
const ENTRY_BYTES: RangeInclusive<usize> = attr::SIZE_VER0 as usize + Section::BYTES..=4096;
const READ_BUFFER_BYTES: usize = 1 << 18;

#[derive(Clone, Copy)]
struct Section {
    offset: u64,
    size: u64,
}

impl Section {
    const BYTES: usize = 16;

    fn parse(bytes: &mut Bytes<'_>) -> Option<Self> {
        Some(Self {
            offset: bytes.u64_le()?,
            size: bytes.u64_le()?,
        })
    }

    fn end(self) -> u64 {
        self.offset.saturating_add(self.size)
    }

    /// As much of it as the file has.
    fn content(self, file: &mut File) -> Vec<u8> {
        let size = self.size.min(MOST_SECTION_BYTES);
        let mut bytes = Vec::new();
        let is_read = file.seek(SeekFrom::Start(self.offset)).is_ok()
            && file.take(size).read_to_end(&mut bytes).is_ok();
        if is_read { bytes } else { Vec::new() }
    }
}

struct Layout {
    data: Section,
    features: u64,
}

impl Layout {
    fn has(&self, feature: u64) -> bool {
        self.features & (1 << feature) != 0
    }

    /// perf fills in the size and appends the features when it stops, unless it is killed.
    fn is_finished(&self) -> bool {
        self.data.size > 0
    }
}

pub fn read(
    session: &mut Session,
    file: &mut File,
    source: &Source<'_>,
    earlier: &mut Earlier,
) -> Result<()> {
    let Some(layout) = read_header(&mut session.events, file) else {
        return Err(
            source.invalid("this perf.data is cut off or damaged in its header; record it again")
        );
    };
    if layout.has(feature::DIR_FORMAT) {
        return Err(source.invalid(
            "this is part of a `perf record --threads` directory; \
             run `perf script -i` on the directory, and give the text",
        ));
    }
    read_features(session, file, &layout);
    earlier.resume(&mut session.machine);

    let length = file.metadata().map_err(Error::reading(&source.name))?.len();
    session.is_damaged |= layout.data.end() > length;
    file.seek(SeekFrom::Start(layout.data.offset.min(length)))
        .map_err(Error::reading(&source.name))?;
    let size = if layout.is_finished() {
        layout.data.size
    } else {
        u64::MAX
    };
    let mut records = BufReader::with_capacity(READ_BUFFER_BYTES, file.take(size));
    session.read_records(&mut records, Error::reading(&source.name), None)
}

/// Reads the events' attributes too.
fn read_header(events: &mut Events, file: &mut File) -> Option<Layout> {
    // A file's header starts as a pipe's does.
    let header = Section {
        offset: PIPE_HEADER_BYTES,
        size: FILE_HEADER_BYTES - PIPE_HEADER_BYTES,
    };
    let header = header.content(file);
    let mut header = Bytes(&header);
    let entry_bytes = usize::try_from(header.u64_le()?).ok()?;
    let attributes = Section::parse(&mut header)?;
    let data = Section::parse(&mut header)?;
    let event_types = Section::parse(&mut header);
    let features = event_types.and_then(|_| header.u64_le()).unwrap_or(0);
    if !ENTRY_BYTES.contains(&entry_bytes) {
        return None;
    }
    let mut id_bytes_left = MOST_SECTION_BYTES;
    for entry in attributes.content(file).chunks_exact(entry_bytes) {
        let mut ids = Section::parse(&mut Bytes(&entry[entry_bytes - Section::BYTES..]))?;
        ids.size = ids.size.min(id_bytes_left);
        let ids = ids.content(file);
        id_bytes_left -= ids.len() as u64;
        events.add(Bytes(entry), &ids)?;
    }
    (!events.list.is_empty()).then_some(Layout { data, features })
}

fn read_features(session: &mut Session, file: &mut File, layout: &Layout) {
    let table = Section {
        offset: layout.data.end(),
        size: u64::from(layout.features.count_ones()) * Section::BYTES as u64,
    };
    let table = if layout.is_finished() {
        table.content(file)
    } else {
        Vec::new()
    };
    let mut table = Bytes(&table);
    let origin = &mut session.machine.modules.origin;
    for feature in (0..u64::from(u64::BITS)).filter(|&feature| layout.has(feature)) {
        let Some(section) = Section::parse(&mut table) else {
            session.is_damaged = true;
            continue;
        };
        if WANTED_FEATURES.contains(&feature) {
            let content = section.content(file);
            let outcome = read_feature(feature, Bytes(&content), &mut session.events, origin);
            session.is_damaged |= outcome.is_none();
        }
    }
}
