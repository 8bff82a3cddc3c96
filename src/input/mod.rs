//! Bytes to a [`Recording`]: one reader a format, behind one detection table.

mod binary;
mod dtrace;
mod files;
mod folded;
mod idle;
mod jfr;
mod json;
mod perf_data;
mod perf_script;
mod perf_stack;
mod source;
mod symbolize;
mod text;
mod unknown;

use std::io::Read;
use std::path::Path;

pub use self::files::expand_directories;
use self::json::{cpuprofile, speedscope, trace};
use self::source::Source;
use crate::error::{Error, Result};
use crate::recording::Recording;

/// Unless samples are awaited, detection sees at least this much of an input that has it.
const DETECTION_BYTES: usize = 1 << 16;

/// For live input: takes the samples in pieces as they arrive, so that the reader keeps none.
/// Readers of formats that cannot be streamed ignore it.
type Feed<'a> = Option<&'a mut dyn FnMut(Recording)>;

/// What a reader has besides its own input.
#[derive(Default)]
struct Context<'a> {
    feed: Feed<'a>,
    /// What the perf.data files before this one have told.
    perf: perf_data::Earlier,
}

struct Format {
    name: &'static str,
    /// Whether a file that starts with these bytes is of this format.
    detect: fn(&[u8]) -> bool,
    read: fn(&mut Source<'_>, &mut Context<'_>) -> Result<Recording>,
}

/// In order of how distinctive their signs are.
const FORMATS: &[Format] = &[
    Format {
        name: "perf-data",
        detect: perf_data::detect,
        read: perf_data::read,
    },
    Format {
        name: "jfr",
        detect: jfr::detect,
        read: jfr::read,
    },
    Format {
        name: "chrome-trace",
        detect: trace::detect,
        read: trace::read,
    },
    Format {
        name: "speedscope",
        detect: speedscope::detect,
        read: speedscope::read,
    },
    Format {
        name: "cpuprofile",
        detect: cpuprofile::detect,
        read: cpuprofile::read,
    },
    Format {
        name: "perf-script",
        detect: |head| is_plain_text(head) && perf_script::detect(head),
        read: perf_script::read,
    },
    Format {
        name: "dtrace",
        detect: |head| is_plain_text(head) && dtrace::detect(head),
        read: dtrace::read,
    },
    Format {
        name: "folded",
        detect: |head| is_plain_text(head) && folded::detect(head),
        read: folded::read,
    },
];

/// Binary data, JSON and markup can hold lines that look like samples.
fn is_plain_text(head: &[u8]) -> bool {
    const EXAMINED_BYTES: usize = 1024;
    const BYTES_PER_STRAY_CONTROL: usize = 100;
    const MARKUP: [&[u8]; 4] = [b"<?xml", b"<svg", b"<!", b"<html"];

    let start = &head[..head.len().min(EXAMINED_BYTES)];
    let controls = start.iter().filter(|&&byte| byte < b'\t').count();
    let is_binary = controls > 1 + start.len() / BYTES_PER_STRAY_CONTROL;
    let is_markup = MARKUP
        .iter()
        .any(|tag| start.trim_ascii_start().starts_with(tag));
    !is_binary && !is_markup && json::start(head).is_none()
}

impl Recording {
    /// Reads files, directories of files, or `-` (standard input) as one recording.
    ///
    /// Each format is found from the content, and gzip and zstd are opened on the fly. For a
    /// perf.data that was recorded with `--call-graph dwarf`, this runs `perf script`.
    ///
    /// # Errors
    /// If an input cannot be read or is of no known format, or none holds a sample.
    pub fn read(inputs: &[impl AsRef<Path>]) -> Result<Self> {
        let paths = expand_directories(inputs)?;
        let mut whole: Option<Self> = None;
        let mut empty = Vec::new();
        let mut context = Context::default();
        for (index, path) in paths.iter().enumerate() {
            let mut source = files::open(path)?;
            if paths.len() > 1 && source.head().trim_ascii().is_empty() && !source.peek_more()? {
                empty.push(files::EmptyFile { index, path });
                continue;
            }
            let part = read_source(&mut source, &mut context)?;
            match &mut whole {
                Some(whole) => whole.absorb(&part).map_err(|error| source.invalid(error))?,
                None => whole = Some(part),
            }
        }
        let mut whole = whole.unwrap_or_default();
        files::account_for_empty(&mut whole, &empty);
        whole.warnings.extend(context.perf.warning());
        whole.files = files::absolute(&paths);
        whole.finish(&files::first_names(&paths))
    }

    /// Reads a recording from any stream, as [`read`](Self::read) does from a file. It may run
    /// `perf script` in the same case.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_reader(reader: impl Read + Send) -> Result<Self> {
        const NAME: &str = "the input";
        read_alone(Source::open(NAME.into(), None, reader)?, None)?.finish(NAME)
    }

    fn finish(mut self, name: &str) -> Result<Self> {
        if self.len() == 0 {
            let reasons: String = self
                .warnings
                .iter()
                .map(|warning| format!("; {warning}"))
                .collect();
            return Err(Error::NoSamples(format!(
                "{name}: no samples{reasons}; record for longer, or while the program is busy"
            )));
        }
        for event in &mut self.events {
            event.samples.sort_by_key(|sample| sample.time);
        }
        Ok(self)
    }
}

/// Reads standard input, and hands its samples to `feed` as they arrive.
#[cfg(feature = "cli")]
pub fn read_live(feed: &mut dyn FnMut(Recording)) -> Result<()> {
    let rest = read_alone(files::open(Path::new("-"))?, Some(feed))?;
    feed(rest);
    Ok(())
}

fn read_alone(mut source: Source<'_>, feed: Feed<'_>) -> Result<Recording> {
    let mut context = Context {
        feed,
        ..Context::default()
    };
    let mut recording = read_source(&mut source, &mut context)?;
    recording.warnings.extend(context.perf.warning());
    Ok(recording)
}

fn read_source(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let format = detect(source, context.feed.is_some())?;
    let mut recording = (format.read)(source, context)?;
    recording.format = format.name;
    if source.is_damaged() {
        recording.warn(source.cut_off_warning());
    }
    Ok(recording)
}

fn detect(source: &mut Source<'_>, live: bool) -> Result<&'static Format> {
    // Unless samples are awaited, the answer must not depend on how a pipe happens to deliver its bytes.
    while !live && source.head().len() < DETECTION_BYTES && source.peek_more()? {}
    loop {
        if let Some(format) = FORMATS.iter().find(|format| (format.detect)(source.head())) {
            return Ok(format);
        }
        if !source.peek_more()? {
            return Err(source.invalid(unknown::explain(source.head(), source.is_damaged())));
        }
    }
}
