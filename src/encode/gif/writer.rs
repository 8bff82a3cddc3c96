//! Writes compressed frames: merges identical ones, times them, and appends a palindrome's way back.

use std::borrow::Cow;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use gif::DisposalMethod;
use tempfile::SpooledTempFile;

use super::{Patch, Step};
use crate::common::signature::SIGNATURE;
use crate::encode::palette::{CLEAR, Indexer};
use crate::playback::Timing;
use crate::raster::Crop;
use crate::settings::Loop;

const BUFFER_BYTES: usize = 1 << 18;
/// A longer way back waits in a temporary file, except in a browser, which has none.
const SPOOL_IN_MEMORY: usize = if cfg!(target_family = "wasm") {
    usize::MAX
} else {
    2 << 20
};
/// In centiseconds. Browsers play anything shorter as 10.
const SHORTEST_DELAY: u64 = 2;
/// A frame that outlasts the longest delay is repeated after this one, which changes nothing.
const LONG_DELAY: u16 = 60_000;

/// The newest frame, whose delay is not known until a different one comes.
struct Pending {
    patch: Patch,
    ticks: usize,
}

/// A step of the way back, waiting in the spool.
struct Spooled {
    crop: Crop,
    bytes: usize,
    ticks: usize,
}

pub struct Writer<'a> {
    encoder: gif::Encoder<BufWriter<&'a mut dyn Write>>,
    timing: &'a Timing,
    dispose: DisposalMethod,
    pending: Option<Pending>,
    spool: SpooledTempFile,
    way_back: Vec<Spooled>,
    ticks_written: usize,
    frames_written: usize,
}

fn io_error(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

impl<'a> Writer<'a> {
    pub fn new(
        out: &'a mut dyn Write,
        temp_dir: &Path,
        indexer: &'a Indexer<'_>,
    ) -> io::Result<Self> {
        let animation = &indexer.animation;
        let out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let (width, height) = (animation.width as u16, animation.height as u16);
        let palette = indexer.palette.bytes();
        let mut encoder = gif::Encoder::new(out, width, height, &palette).map_err(io_error)?;
        if animation.timing.looping != Loop::Once {
            encoder
                .set_repeat(gif::Repeat::Infinite)
                .map_err(io_error)?;
        }
        let comment = gif::Extension::Comment.into();
        encoder
            .write_raw_extension(comment, &[SIGNATURE.as_bytes()])
            .map_err(io_error)?;
        Ok(Self {
            encoder,
            timing: &animation.timing,
            dispose: if indexer.see_through {
                DisposalMethod::Background
            } else {
                DisposalMethod::Keep
            },
            pending: None,
            spool: tempfile::spooled_tempfile_in(SPOOL_IN_MEMORY, temp_dir),
            way_back: Vec::new(),
            ticks_written: 0,
            frames_written: 0,
        })
    }

    /// Takes the next forward picture, which stays for `ticks`. It is `None` if it looks like the last.
    pub fn take(&mut self, step: Option<Step>, ticks: usize) -> io::Result<()> {
        let Some(Step { forward, back }) = step else {
            if let Some(pending) = &mut self.pending {
                pending.ticks += ticks;
            }
            return Ok(());
        };
        let newest = Pending {
            patch: forward,
            ticks,
        };
        let Some(Pending { patch, ticks }) = self.pending.replace(newest) else {
            return Ok(());
        };
        match back {
            // The loop's restart is the way back to the first frame, which takes those ticks too.
            Some(_) if self.ticks_written == 0 => self.write(&patch, 2 * ticks - 1),
            Some(Patch { crop, codes }) => {
                self.spool.write_all(&codes)?;
                let bytes = codes.len();
                self.way_back.push(Spooled { crop, bytes, ticks });
                self.write(&patch, ticks)
            }
            None => self.write(&patch, ticks),
        }
    }

    /// Gives the number of frames in the file.
    pub fn finish(mut self) -> io::Result<usize> {
        if let Some(turn) = self.pending.take() {
            let way_back: usize = self.way_back.iter().map(|step| step.ticks).sum();
            let ticks = self.timing.played_ticks() - self.ticks_written - way_back;
            self.write(&turn.patch, ticks)?;
        }
        let mut end = self.spool.stream_position()?;
        while let Some(Spooled { crop, bytes, ticks }) = self.way_back.pop() {
            let mut codes = vec![0; bytes];
            end = self.spool.seek(SeekFrom::Start(end - bytes as u64))?;
            self.spool.read_exact(&mut codes)?;
            self.write(&Patch { crop, codes }, ticks)?;
        }
        self.encoder.into_inner().map_err(io_error)?.flush()?;
        Ok(self.frames_written)
    }

    fn centiseconds_at(&self, played: usize) -> u64 {
        /// Makes an exact half round the same way wherever it falls.
        const NUDGE: f64 = 1e-6;
        (self.timing.start_of(played) * 100.0 + NUDGE).round() as u64
    }

    fn write(&mut self, patch: &Patch, ticks: usize) -> io::Result<()> {
        let is_opaque = self.ticks_written == 0 && self.dispose == DisposalMethod::Keep;
        let start = self.centiseconds_at(self.ticks_written);
        self.ticks_written += ticks;
        let mut delay = (self.centiseconds_at(self.ticks_written) - start).max(SHORTEST_DELAY);
        let Crop { columns, rows } = &patch.crop;
        while delay > 0 {
            let frame = gif::Frame {
                delay: u16::try_from(delay).unwrap_or(LONG_DELAY),
                dispose: self.dispose,
                transparent: (!is_opaque).then_some(CLEAR),
                left: columns.start as u16,
                top: rows.start as u16,
                width: columns.len() as u16,
                height: rows.len() as u16,
                buffer: Cow::Borrowed(&patch.codes),
                ..gif::Frame::default()
            };
            self.encoder
                .write_lzw_pre_encoded_frame(&frame)
                .map_err(io_error)?;
            self.frames_written += 1;
            delay -= u64::from(frame.delay);
        }
        Ok(())
    }
}
