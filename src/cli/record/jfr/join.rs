//! Joins the files of several JVMs into one that the JDK's own tools can read.
//!
//! A JFR file is a row of chunks that stand alone. But the JDK's reader takes the constants of one chunk into the
//! next, so that one JVM's samples would get another's stacks: an empty chunk keeps them apart. It also reuses
//! metadata that have the same number, and waits for ever on a chunk that a killed JVM left open.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

const MAGIC: &[u8] = b"FLR\0";
// Offsets in a chunk's header.
const SIZE: usize = 8;
const CONSTANTS: usize = 16;
const METADATA: usize = 24;
const DURATION: usize = 40;
const STATE: usize = 64;
const HEADER_BYTES: usize = 68;
/// An event of constants with its size and type, and then zeros for its time, duration, link, kind and count.
const NO_CONSTANTS: [u8; 7] = [7, 1, 0, 0, 0, 0, 0];
const FINISHED: u8 = 0;
/// In the metadata event, its size, type, time and duration stand before its number.
const FIELDS_BEFORE_NUMBER: usize = 4;
/// Set in each byte of a number but its last.
const CONTINUES: u8 = 0x80;
const BITS_PER_BYTE_OF_NUMBER: u32 = 7;

pub fn write(parts: &[PathBuf], mut out: impl Write) -> io::Result<()> {
    let mut number: u8 = 0;
    let mut divider = Vec::new();
    for part in parts {
        out.write_all(&std::mem::take(&mut divider))?;
        let mut bytes = fs::read(part)?;
        let mut rest = &mut bytes[..];
        while let Some(chunk) = offset_at(rest, SIZE).and_then(|size| rest.split_off_mut(..size)) {
            number = (number + 1) % CONTINUES;
            if close(chunk, number).is_none() {
                break;
            }
            out.write_all(chunk)?;
            divider = emptied(chunk).unwrap_or_default();
        }
    }
    Ok(())
}

fn offset_at(chunk: &[u8], field: usize) -> Option<usize> {
    let bytes = chunk
        .get(field..)?
        .first_chunk()
        .filter(|_| chunk.starts_with(MAGIC))?;
    usize::try_from(u64::from_be_bytes(*bytes))
        .ok()
        .filter(|&offset| offset > STATE)
}

/// Marks the chunk as finished, and numbers its metadata. `None` if it has none yet, and so no samples.
fn close(chunk: &mut [u8], number: u8) -> Option<()> {
    let metadata = offset_at(chunk, METADATA)?;
    *chunk.get_mut(STATE)? = FINISHED;
    let mut fields = chunk
        .get_mut(metadata..)?
        .split_inclusive_mut(|byte| byte & CONTINUES == 0);
    let lowest = fields.nth(FIELDS_BEFORE_NUMBER)?.first_mut()?;
    *lowest = (*lowest & CONTINUES) | number;
    Some(())
}

/// The chunk without its events and constants.
fn emptied(chunk: &[u8]) -> Option<Vec<u8>> {
    let metadata = chunk.get(offset_at(chunk, METADATA)?..)?;
    let size_field = metadata
        .split_inclusive(|byte| byte & CONTINUES == 0)
        .next()?;
    let size = size_field.iter().rev().fold(0, |size: usize, byte| {
        size << BITS_PER_BYTE_OF_NUMBER | usize::from(byte & !CONTINUES)
    });
    let header = chunk.get(..HEADER_BYTES)?;
    let mut empty = [header, &NO_CONSTANTS, metadata.get(..size)?].concat();
    for (field, value) in [
        (SIZE, empty.len()),
        (CONSTANTS, HEADER_BYTES),
        (METADATA, HEADER_BYTES + NO_CONSTANTS.len()),
        (DURATION, 0),
    ] {
        *empty[field..].first_chunk_mut()? = (value as u64).to_be_bytes();
    }
    Some(empty)
}
