//! Puts compressed frames into the file: merges identical ones, times them, and appends a palindrome's way back.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Patch;
use crate::encode::delta::Crop;
use crate::encode::indexed::Indexer;
use crate::encode::palette::CLEAR;
use crate::options::Loop;
use crate::plan::Timing;

/// A step of the way back, waiting in the spool file.
struct Spooled {
    crop: Crop,
    bytes: usize,
    ticks: usize,
}

pub struct Writer {
    encoder: gif::Encoder<BufWriter<File>>,
    timing: Timing,
    dispose: gif::DisposalMethod,
    /// The newest frame, whose delay is not known until a different one comes, and its ticks so far.
    pending: Option<(Patch, usize)>,
    spool: File,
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

impl Writer {
    pub fn new(file: File, scratch: &Path, indexer: &Indexer<'_>) -> io::Result<Self> {
        let ((width, height), timing) = (indexer.animation.size, indexer.animation.timing);
        let out = BufWriter::with_capacity(1 << 18, file);
        let mut encoder =
            gif::Encoder::new(out, width as u16, height as u16, &indexer.palette.bytes())
                .map_err(io_error)?;
        if timing.looping != Loop::Once {
            encoder
                .set_repeat(gif::Repeat::Infinite)
                .map_err(io_error)?;
        }
        let dispose = if indexer.see_through {
            gif::DisposalMethod::Background
        } else {
            gif::DisposalMethod::Keep
        };
        let spool = tempfile::tempfile_in(scratch)?;
        Ok(Self {
            encoder,
            timing,
            dispose,
            pending: None,
            spool,
            way_back: Vec::new(),
            ticks_written: 0,
            frames_written: 0,
        })
    }

    /// Takes the next forward tick: nothing if it looks like the one before, or else the way to it and the way back from it.
    pub fn tick(&mut self, step: Option<(Patch, Option<Patch>)>) -> io::Result<()> {
        let Some((forward, back)) = step else {
            self.pending.iter_mut().for_each(|(_, ticks)| *ticks += 1);
            return Ok(());
        };
        let Some((patch, ticks)) = self.pending.replace((forward, 1)) else {
            return Ok(());
        };
        match back {
            // The loop's restart is the way back to the first frame, which therefore also takes those ticks.
            Some(_) if self.ticks_written == 0 => self.write(&patch, 2 * ticks - 1),
            Some(back) => {
                self.spool.write_all(&back.codes)?;
                self.way_back.push(Spooled {
                    crop: back.crop,
                    bytes: back.codes.len(),
                    ticks,
                });
                self.write(&patch, ticks)
            }
            None => self.write(&patch, ticks),
        }
    }

    /// Gives the number of frames in the file.
    pub fn finish(mut self) -> io::Result<usize> {
        if let Some((patch, _)) = self.pending.take() {
            let way_back: usize = self.way_back.iter().map(|step| step.ticks).sum();
            self.write(
                &patch,
                self.timing.played_ticks() - self.ticks_written - way_back,
            )?;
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

    fn write(&mut self, patch: &Patch, ticks: usize) -> io::Result<()> {
        let centiseconds =
            |played: usize| (self.timing.start_of(played) * 100.0 + 1e-6).round() as u64;
        // Browsers play anything under 2 as 10.
        let mut delay =
            (centiseconds(self.ticks_written + ticks) - centiseconds(self.ticks_written)).max(2);
        let is_opaque = self.ticks_written == 0 && self.dispose == gif::DisposalMethod::Keep;
        self.ticks_written += ticks;
        // A frame that outlasts the longest delay is repeated, which changes nothing on screen.
        while delay > 0 {
            let part = u16::try_from(delay).unwrap_or(60_000);
            let Crop { columns, rows } = &patch.crop;
            let frame = gif::Frame {
                delay: part,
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
            delay -= u64::from(part);
        }
        Ok(())
    }
}
