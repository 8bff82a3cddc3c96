//! A stream of bytes with its wrappers taken off: gzip, zstd, UTF-16, a BOM, bare carriage returns.

use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

/// Enough for any reader to recognise its format below a long preamble.
const HEAD_BYTES: usize = 1 << 20;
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
        };
        for _ in 0..MOST_WRAPPERS {
            while source.head().len() < 16 && source.peek_more()? {}
            let damaged = Arc::clone(&source.damaged);
            let head = source.head();
            // zstd files may open with a skippable frame, as pzstd's do.
            let is_zstd =
                head.starts_with(ZSTD_MAGIC) || matches!(head, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]);
            if head.starts_with(GZIP_MAGIC) {
                source.wrap(|raw| {
                    Ok(Box::new(UpToDamage(
                        flate2::read::MultiGzDecoder::new(raw),
                        damaged,
                    )))
                })?;
            } else if is_zstd {
                source.wrap(|raw| Ok(Box::new(UpToDamage(zstd::Decoder::new(raw)?, damaged))))?;
            } else if let Some(encoding) = utf16_encoding(head) {
                let mut builder = encoding_rs_io::DecodeReaderBytesBuilder::new();
                source.wrap(|raw| {
                    Ok(Box::new(
                        builder.encoding(Some(encoding)).strip_bom(true).build(raw),
                    ))
                })?;
            } else {
                break;
            }
        }
        if source.head().starts_with(b"\xef\xbb\xbf") {
            source.head.get_mut().drain(..3);
        }
        let head = source.head();
        if head.trim_ascii_end().contains(&b'\r') && !head.contains(&b'\n') && !head.contains(&0) {
            source.wrap(|raw| Ok(Box::new(ReturnsAsNewlines(raw))))?;
        }
        Ok(source)
    }

    fn wrap(&mut self, wrapper: impl FnOnce(Stream<'a>) -> io::Result<Stream<'a>>) -> Result<()> {
        let rest = std::mem::replace(&mut self.rest, Box::new(io::empty()));
        self.rest = wrapper(Box::new(std::mem::take(&mut self.head).chain(rest)))
            .map_err(Error::reading(&self.name))?;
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
        Ok(read_once(&mut self.rest, head, 1 << 16).map_err(Error::reading(&self.name))? > 0)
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
        match self.head.read(buffer)? {
            0 => self.rest.read(buffer),
            length => Ok(length),
        }
    }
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

fn utf16_encoding(head: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let ascii_at = |text: usize| {
        head.len() >= 8
            && head
                .chunks_exact(2)
                .take(16)
                .all(|unit| unit[text] >= b'\t' && unit[1 - text] == 0)
    };
    if head.starts_with(&[0xff, 0xfe]) || ascii_at(0) {
        Some(encoding_rs::UTF_16LE)
    } else {
        (head.starts_with(&[0xfe, 0xff]) || ascii_at(1)).then_some(encoding_rs::UTF_16BE)
    }
}

/// Ends the stream where a decompressor meets damage, and notes that it did.
struct UpToDamage<R>(R, Arc<AtomicBool>);

impl<R: Read> Read for UpToDamage<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.load(Ordering::Relaxed) {
            return Ok(0);
        }
        self.0.read(buffer).or_else(|error| {
            if error.raw_os_error().is_some() {
                return Err(error);
            }
            self.1.store(true, Ordering::Relaxed);
            Ok(0)
        })
    }
}

struct ReturnsAsNewlines<R>(R);

impl<R: Read> Read for ReturnsAsNewlines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.0.read(buffer)?;
        buffer[..length]
            .iter_mut()
            .filter(|byte| **byte == b'\r')
            .for_each(|byte| *byte = b'\n');
        Ok(length)
    }
}
