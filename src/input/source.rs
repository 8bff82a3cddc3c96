//! A stream of bytes with its wrappers taken off: gzip, zstd, and the encoding that a byte order mark names.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use encoding_rs::Encoding;

use super::binary::MIB;
use crate::common::text::as_utf8;
use crate::error::{Error, Result};
use crate::limits;

/// Enough for any reader to recognise its format below a long preamble.
const HEAD_BYTES: usize = 1 << 20;
const PEEK_BYTES: usize = 1 << 16;
/// Enough to recognise any wrapper.
const MAGIC_BYTES: usize = 16;
pub const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b, 0x08];
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// More wrappers than anyone applies by hand; an archive that contains itself stops here.
const MOST_WRAPPERS: usize = 4;

type Stream<'a> = Box<dyn Read + Send + 'a>;

pub struct Source<'a> {
    /// What messages call it.
    pub name: PathBuf,
    /// The file that holds exactly these bytes, if one does.
    pub file: Option<PathBuf>,
    head: Cursor<Vec<u8>>,
    rest: Stream<'a>,
    damaged: Arc<AtomicBool>,
    skipped_lines: AtomicU64,
}

impl<'a> Source<'a> {
    pub fn open(
        name: PathBuf,
        file: Option<PathBuf>,
        stream: impl Read + Send + 'a,
    ) -> Result<Self> {
        let mut source = Self {
            name,
            file,
            head: Cursor::default(),
            rest: Box::new(stream),
            damaged: Arc::default(),
            skipped_lines: AtomicU64::new(0),
        };
        for _ in 0..MOST_WRAPPERS {
            if !source.take_off_wrapper()? {
                break;
            }
        }

        Ok(source)
    }

    /// Whether there was one.
    fn take_off_wrapper(&mut self) -> Result<bool> {
        while self.head().len() < MAGIC_BYTES && self.peek_more()? {}
        let damaged = Arc::clone(&self.damaged);
        if self.head().starts_with(GZIP_MAGIC) {
            self.wrap(|raw| {
                let decoder = flate2::read::MultiGzDecoder::new(raw);
                Ok(Box::new(UpToDamage { decoder, damaged }))
            })?;
        } else if is_zstd(self.head()) {
            self.wrap(|raw| {
                let decoder = zstd::Decoder::new(raw)?;
                Ok(Box::new(UpToDamage { decoder, damaged }))
            })?;
        } else if Encoding::for_bom(self.head()).is_some() {
            self.wrap(|raw| Ok(Box::new(as_utf8(raw))))?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn wrap(&mut self, wrapper: impl FnOnce(Stream<'a>) -> io::Result<Stream<'a>>) -> Result<()> {
        let rest = std::mem::replace(&mut self.rest, Box::new(io::empty()));
        let whole = std::mem::take(&mut self.head).chain(rest);
        self.rest = wrapper(Box::new(whole)).map_err(Error::reading(&self.name))?;
        self.file = None;
        self.peek_more().map(drop)
    }

    /// The first bytes, which reading has not yet consumed.
    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    /// Lengthens the head by one read, so that a slow pipe is not waited for. False when it cannot grow.
    pub fn peek_more(&mut self) -> Result<bool> {
        let head = self.head.get_mut();
        if head.len() >= HEAD_BYTES {
            return Ok(false);
        }
        let read = read_once(&mut self.rest, head, PEEK_BYTES);
        Ok(read.map_err(Error::reading(&self.name))? > 0)
    }

    /// As `peek_more`, for a format whose sign may come late. False at the input's end.
    pub fn double_head(&mut self) -> Result<bool> {
        let head = self.head.get_mut();
        let wanted = head.len().max(PEEK_BYTES);
        Ok(read_within_limit(&mut self.rest, head, wanted, &self.name)? > 0)
    }

    /// Appends up to `wanted` bytes to what must be held in one piece, and says how many.
    pub fn read_within_limit(&mut self, bytes: &mut Vec<u8>, wanted: usize) -> Result<usize> {
        let name = self.name.clone();
        read_within_limit(self.unread(), bytes, wanted, &name)
    }

    /// All that reading has not consumed, for a format that cannot be read in pieces.
    pub fn read_whole(&mut self) -> Result<Vec<u8>> {
        let size = self.file.as_ref().and_then(|file| file.metadata().ok());
        check_size(size.map_or(0, |file| file.len()), &self.name)?;
        let consumed = self.head.position() as usize;
        let mut bytes = std::mem::take(&mut self.head).into_inner();
        bytes.drain(..consumed);
        self.read_within_limit(&mut bytes, usize::MAX)?;
        Ok(bytes)
    }

    /// What reading has not consumed. Unlike `read`, this lets a file fill a buffer that was not zeroed first.
    pub fn unread(&mut self) -> impl Read {
        (&mut self.head).chain(&mut self.rest)
    }

    /// Reading starts after this many bytes of the head.
    pub fn skip_head(&mut self, length: usize) {
        self.head.set_position(length as u64);
    }

    /// How many lines its reader could make nothing of.
    pub fn skipped_lines(&self) -> u64 {
        self.skipped_lines.load(Ordering::Relaxed)
    }

    pub fn note_skipped_lines(&self, count: u64) {
        self.skipped_lines.store(count, Ordering::Relaxed);
    }

    /// Whether compressed data broke off before its end.
    pub fn is_damaged(&self) -> bool {
        self.damaged.load(Ordering::Relaxed)
    }

    pub fn invalid(&self, problem: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {problem}", self.name.display()))
    }

    pub fn cut_off_warning(&self) -> String {
        format!(
            "{} is cut off or damaged; only the whole samples before that point are used",
            self.name.display()
        )
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.unread().read(buffer)
    }
}

fn read_within_limit(
    stream: impl Read,
    bytes: &mut Vec<u8>,
    wanted: usize,
    name: &Path,
) -> Result<usize> {
    let room = (limits::WHOLE_IN_MEMORY + 1).saturating_sub(bytes.len() as u64);
    let read = stream.take(room.min(wanted as u64)).read_to_end(bytes);
    let read = read.map_err(Error::reading(name))?;
    check_size(bytes.len() as u64, name)?;
    Ok(read)
}

fn check_size(bytes: u64, name: &Path) -> Result<()> {
    if bytes > limits::WHOLE_IN_MEMORY {
        return Err(Error::Limit(format!(
            "{} passes the limit of {} MiB of JSON, SVG or protobuf; record for a shorter time",
            name.display(),
            limits::WHOLE_IN_MEMORY / MIB
        )));
    }
    Ok(())
}

/// Appends what one `read` gives, at most `most` bytes.
pub fn read_once(stream: &mut impl Read, buffer: &mut Vec<u8>, most: usize) -> io::Result<usize> {
    let before = buffer.len();
    buffer.resize(before + most, 0);
    let result = loop {
        match stream.read(&mut buffer[before..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => break result,
        }
    };
    buffer.truncate(before + *result.as_ref().unwrap_or(&0));
    result
}

/// zstd files may open with a skippable frame, as pzstd's do.
fn is_zstd(head: &[u8]) -> bool {
    let is_skippable_frame = matches!(head, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
    head.starts_with(ZSTD_MAGIC) || is_skippable_frame
}

/// Ends the stream where a decompressor meets damage, and notes that it did.
struct UpToDamage<R> {
    decoder: R,
    damaged: Arc<AtomicBool>,
}

impl<R: Read> Read for UpToDamage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.damaged.load(Ordering::Relaxed) {
            return Ok(0);
        }
        match self.decoder.read(buffer) {
            Err(error) if error.raw_os_error().is_none() => {
                self.damaged.store(true, Ordering::Relaxed);
                Ok(0)
            }
            result => result,
        }
    }
}
