//! Writes a perf.data as the text of `perf script -F +srcline`.
//!
//! The text has the functions' names, inlined calls and lines, so it needs no binary. It has nothing of the copies of
//! the stack, where the environment lies, nor of the header, which has the command line.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::frame::LOST_ROOT;
use crate::error::{Error, Result};
use crate::input::ReadOptions;
use crate::input::perf_stack::unresolved_name;
use crate::input::symbolize::INLINED;
use crate::recording::{FrameId, FrameKind, Frames, NANOS, Recording};

/// A reader tells the kernel's frames by such an address.
const KERNEL_ADDRESS: u64 = u64::MAX;
const UNKNOWN: &str = "[unknown]";

/// Writes the text gzipped, and gives the warnings from reading the perf.data.
///
/// # Errors
/// As for [`Recording::read`], and if `text` cannot be written.
pub fn export_perf_data(
    perf_data: &Path,
    text: &Path,
    options: &ReadOptions,
) -> Result<Vec<String>> {
    let options = ReadOptions {
        lines: true,
        no_inline: false,
        marks_inlined: true,
        ..options.clone()
    };
    let recording = Recording::read_with(&[perf_data], &options)?;
    let save = || {
        let mut out = BufWriter::new(GzEncoder::new(
            std::fs::File::create(text)?,
            Compression::default(),
        ));
        write(&recording, &mut out)?;
        out.into_inner()?.finish()
    };
    save().map_err(Error::writing(text))?;
    Ok(recording.warnings)
}

fn write(recording: &Recording, out: &mut impl Write) -> io::Result<()> {
    let frames = &recording.frames;
    let lines: Vec<String> = frames.ids().map(|frame| lines_of(frames, frame)).collect();
    for event in &recording.events {
        for sample in &event.samples {
            let (thread, id) = (
                recording.thread_name(sample.thread),
                recording.threads[sample.thread as usize].1,
            );
            let (seconds, nanos) = (sample.time / NANOS as u64, sample.time % NANOS as u64);
            writeln!(
                out,
                "{thread} {id} {seconds}.{nanos:09}: {:10} {}:",
                sample.value as u64, event.name
            )?;
            for frame in recording.stacks.leaf_first(sample.stack) {
                out.write_all(lines[frame as usize].as_bytes())?;
            }
            writeln!(out)?;
        }
    }
    Ok(())
}

fn lines_of(frames: &Frames, frame: FrameId) -> String {
    let (name, module) = (frames.name(frame), frames.module(frame));
    let (name, mark) = name
        .strip_suffix(INLINED)
        .map_or((name, ""), |name| (name, INLINED));
    let (function, source) =
        split_source(name).map_or((name, None), |(function, source)| (function, Some(source)));
    let (address, symbol, library) = match frames.kind(frame) {
        FrameKind::Thread => return String::new(),
        FrameKind::LostRoot => (0, LOST_ROOT, UNKNOWN),
        FrameKind::Kernel | FrameKind::Idle => (KERNEL_ADDRESS, function, module),
        FrameKind::Jit if module.is_empty() => (0, function, "perf-0.map"),
        _ => (0, function, module),
    };
    let symbol = if symbol == unresolved_name(library) {
        UNKNOWN
    } else {
        symbol
    };
    let library = if library.is_empty() { UNKNOWN } else { library };
    let mut lines = format!("\t{address:16x} {symbol} ({library})\n");
    if source.is_some() || !mark.is_empty() {
        lines += &format!("  {}{mark}\n", source.unwrap_or("??:0"));
    }
    lines
}

/// `main` and `app.c:12`, of `main (app.c:12)`.
fn split_source(name: &str) -> Option<(&str, &str)> {
    let (function, source) = name.strip_suffix(')')?.rsplit_once(" (")?;
    source
        .rsplit_once(':')?
        .1
        .parse::<u32>()
        .ok()
        .map(|_| (function, source))
}
