//! Bytes to a [`Recording`]: one reader a format, chosen in `formats`.

mod async_profiler;
mod austin;
mod bcc;
mod binary;
mod bpftrace;
mod cprofile;
mod dtrace;
mod files;
mod flamegraph_svg;
mod folded;
mod formats;
mod go_text;
mod idle;
mod jfr;
mod json;
mod jstack;
mod macos_sample;
mod meanings;
mod options;
mod perf_data;
mod perf_events;
mod perf_script;
mod perf_stack;
mod pprof;
mod series;
mod snapshots;
mod source;
mod source_map;
mod symbolize;
mod text;
mod unknown;
mod unread;
mod xctrace;

use std::io::Read;
use std::path::{Path, PathBuf};

use self::files::expand_directories;
pub use self::options::{InputFormat, ReadOptions};
pub use self::perf_script::export_perf_data;
use self::source::Source;
use self::source_map::SourceMaps;
pub use self::source_map::name_originals;
use crate::error::{Error, Result};
use crate::recording::{Clock, Recording};

/// Unless samples are awaited, detection sees at least this much of an input that has it.
const DETECTION_BYTES: usize = 1 << 16;

/// For live input: takes the samples in pieces as they arrive, so that the reader keeps none.
/// Readers of formats that cannot be streamed ignore it.
type Feed<'a> = Option<&'a mut dyn FnMut(Recording)>;

/// What a reader has besides its own input.
struct Context<'a> {
    options: &'a ReadOptions,
    feed: Feed<'a>,
    /// What the perf.data files before this one have told.
    perf: perf_data::Earlier,
    /// When each profile that says so began.
    starts: Vec<u64>,
    /// The process or thread that each profile is of, where the format says so.
    processes: Vec<String>,
    java: jstack::CpuClocks,
}

impl<'a> Context<'a> {
    fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            feed: None,
            perf: perf_data::Earlier::default(),
            starts: Vec::new(),
            processes: Vec::new(),
            java: jstack::CpuClocks::default(),
        }
    }
}

impl Recording {
    /// Reads files, directories of files, or `-` (standard input) as one recording.
    ///
    /// Each format is found from the content, and gzip and zstd are opened on the fly. Addresses
    /// are named from the binaries on this machine, and JavaScript from its source maps, which may be among the inputs. For a perf.data that cannot be unwound here, such
    /// as a 32-bit program's, this runs `perf script`.
    ///
    /// # Errors
    /// If an input cannot be read or is of no known format, or none holds a sample.
    pub fn read(inputs: &[impl AsRef<Path>]) -> Result<Self> {
        Self::read_with(inputs, &ReadOptions::default())
    }

    /// As [`read`](Self::read), with a given format, source lines, or no inlined frames.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn read_with(inputs: &[impl AsRef<Path>], options: &ReadOptions) -> Result<Self> {
        let paths = expand_directories(inputs)?;
        let mut recording =
            Self::join(&paths, paths.iter().map(|path| files::open(path)), options)?;
        recording.files = files::absolute(&paths);
        Ok(recording)
    }

    /// Reads named streams as one recording, as [`read_with`](Self::read_with) does the files of a
    /// directory: in the natural order of their names, and without hidden files.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_readers(
        readers: impl IntoIterator<Item = (impl Into<PathBuf>, impl Read + Send)>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut named: Vec<(PathBuf, _)> = readers
            .into_iter()
            .map(|(name, reader)| (name.into(), reader))
            .collect();
        if named.len() > 1 {
            named.retain(|(name, _)| !name.file_name().is_some_and(files::is_litter));
        }
        named.sort_by_cached_key(|(name, _)| files::natural_key(name));
        let names: Vec<PathBuf> = named.iter().map(|(name, _)| name.clone()).collect();
        let sources = named
            .into_iter()
            .map(|(name, reader)| Source::open(name, None, reader));
        Self::join(&names, sources, options)
    }

    /// `sources` opens what each of `paths` names.
    fn join<'s>(
        paths: &[PathBuf],
        sources: impl Iterator<Item = Result<Source<'s>>>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut whole: Option<Self> = None;
        let mut empty = Vec::new();
        let mut context = Context::new(options);
        let mut maps = SourceMaps::default();
        let mut profiles = 0;
        for (path, source) in paths.iter().zip(sources) {
            let mut source = source?;
            if paths.len() > 1 && flamegraph_svg::is_ours(source.head()) {
                continue;
            }
            if paths.len() > 1 && source_map::is_map(path) {
                maps.add(path, &text::decode(&source.read_whole()?));
                continue;
            }
            if path.is_file() {
                maps.look_beside(path);
            }
            let index = profiles + empty.len();
            if paths.len() > 1 && source.head().trim_ascii().is_empty() && !source.peek_more()? {
                empty.push(series::EmptyFile { index, path });
                continue;
            }
            profiles += 1;
            let part = formats::read(&mut source, &mut context)?;
            match &mut whole {
                Some(whole) => whole.absorb(&part).map_err(|error| source.invalid(error))?,
                None => whole = Some(part),
            }
        }
        let mut whole = whole.unwrap_or_default();
        series::account_for_empty(&mut whole, &empty);
        series::arrange(&mut whole, &context.starts, &context.processes);
        jstack::settle(&mut whole, &context.java);
        maps.apply(&mut whole, options)?;
        whole.has_lines = options.lines;
        whole.skips_inlined = options.no_inline;
        whole.warnings.extend(context.perf.warnings());
        whole.finish(&files::first_names(paths))
    }

    /// Reads a recording from any stream, as [`read`](Self::read) does from a file. It may run
    /// `perf script` in the same case.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_reader(reader: impl Read + Send) -> Result<Self> {
        Self::from_reader_with(reader, &ReadOptions::default())
    }

    /// As [`from_reader`](Self::from_reader), with a given format, source lines, or no inlined frames.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn from_reader_with(reader: impl Read + Send, options: &ReadOptions) -> Result<Self> {
        const NAME: &str = "the input";
        let source = Source::open(NAME.into(), None, reader)?;
        read_alone(source, Context::new(options))?.finish(NAME)
    }

    /// The built-in recording, which `flamereel demo` renders.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn demo() -> Result<Self> {
        const DEMO: &[u8] = include_bytes!("../../assets/demo.perf.txt.zst");
        let mut recording = Self::from_reader(DEMO)?;
        recording.is_demo = true;
        Ok(recording)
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
            if self.clock == Clock::Timestamps {
                perf_events::place_waits(event);
            }
            meanings::resolve_bare_counts(event);
        }
        meanings::prefer_allocations(&mut self);
        self.subtract_running_totals();
        self.name_threads();
        self.stacks.shrink();
        Ok(self)
    }
}

/// Reads standard input, and hands its samples to `feed` as they arrive.
pub fn read_live(options: &ReadOptions, feed: &mut dyn FnMut(Recording)) -> Result<()> {
    let mut feed = |mut piece: Recording| {
        piece.has_lines = options.lines;
        piece
            .events
            .iter_mut()
            .for_each(meanings::resolve_bare_counts);
        feed(piece);
    };
    let context = Context {
        feed: Some(&mut feed),
        ..Context::new(options)
    };
    let rest = read_alone(files::open(Path::new("-"))?, context)?;
    feed(rest);
    Ok(())
}

fn read_alone(mut source: Source<'_>, mut context: Context<'_>) -> Result<Recording> {
    let mut recording = formats::read(&mut source, &mut context)?;
    jstack::settle(&mut recording, &context.java);
    SourceMaps::default().apply(&mut recording, context.options)?;
    recording.warnings.extend(context.perf.warnings());
    recording.has_lines = context.options.lines;
    recording.skips_inlined = context.options.no_inline;
    Ok(recording)
}
