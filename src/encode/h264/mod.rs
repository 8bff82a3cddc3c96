//! MP4 with no other program: H.264 from rusty_h264, in muxide's container.

mod stream;
mod yuv;

use std::io::{self, Write};
use std::ops::Range;

use muxide::api::{MuxerBuilder, VideoCodec};
use rayon::prelude::*;
use rusty_h264_encoder::{EncodeError, Encoder, EncoderConfig, Preset};

use super::dial::Dial;
use super::{Encoded, Job};
use crate::error::{Error, Result};
use crate::raster::Animation;

pub const NAME: &str = "built-in H.264";

const QUANTISER: Dial = Dial {
    unstrained: 20.0,
    turn: 18.0,
    end: 51.0,
};
/// A clip is cut into runs that each start with a key frame, and are encoded side by side. The cuts
/// do not depend on the number of threads, so neither do the bytes.
const LONGEST_RUN: usize = 250;
const SHORTEST_RUN: usize = 50;
/// Progress is told when each run has taken this many more frames.
const FRAMES_A_ROUND: usize = 8;
/// Level 4.2, and the macroblocks a second from which a clip needs it.
const FAST_LEVEL: u8 = 42;
const FAST_MACROBLOCK_RATE: f64 = 108_000.0;

struct Run {
    encoder: Encoder,
    left: Range<usize>,
    /// In Annex B.
    bytes: Vec<u8>,
}

impl Run {
    fn advance(&mut self, animation: &Animation<'_>) -> Result<usize, EncodeError> {
        let timing = &animation.timing;
        let mut done = 0;
        for played in self.left.by_ref().take(FRAMES_A_ROUND) {
            // The last frame is repeated for the hold.
            let tick = timing.forward_tick(played.min(timing.played_ticks() - 1));
            let frame = animation.with_frame(tick, yuv::convert);
            self.bytes.extend(self.encoder.try_encode(&frame)?);
            done += 1;
        }
        if done > 0 && self.left.is_empty() {
            self.bytes.extend(self.encoder.try_flush()?);
        }
        Ok(done)
    }
}

fn configuration((width, height): (u32, u32), fps: f64, strain: f64) -> EncoderConfig {
    let mut config = EncoderConfig::new(width as usize, height as usize);
    config.qp = QUANTISER.at(strain).round() as u8;
    // Flames move by parts of a pixel, which the default does not look for.
    config.preset = Preset::Balanced;
    config.framerate = fps as f32;
    config.gop_size = LONGEST_RUN as u32;
    // A drawing has no cuts, no fades to black and no grain, which these are for.
    config.scenecut = 0;
    config.weightp = false;
    config.aq_strength = 0.0;
    // Dropping small corrections leaves ghosts of old labels on flat boxes.
    config.cabac_rdoq_p = 0.0;
    if (config.mb_width() * config.mb_height()) as f64 * fps > FAST_MACROBLOCK_RATE {
        config.level_idc = FAST_LEVEL;
    }
    config
}

fn runs(frames: usize) -> Vec<Range<usize>> {
    let count = frames.div_ceil(LONGEST_RUN).next_multiple_of(2);
    let length = frames.div_ceil(count.min(frames / SHORTEST_RUN).max(1));
    let starts = (0..frames).step_by(length);
    starts
        .map(|start| start..frames.min(start + length))
        .collect()
}

pub fn encode(
    animation: &Animation<'_>,
    strain: f64,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let failed = |error: EncodeError| {
        Error::Program(format!(
            "the built-in H.264 encoder failed ({error}); install ffmpeg"
        ))
    };
    let timing = &animation.timing;
    let frames = timing.played_ticks() + timing.held_ticks();
    let size = (
        animation.width.next_multiple_of(2),
        animation.height.next_multiple_of(2),
    );
    let config = configuration(size, timing.fps, strain);
    let mut finished = Vec::new();
    let mut done = 0;
    for together in runs(frames).chunks(rayon::current_num_threads()) {
        let start = |left: &Range<usize>| {
            Ok(Run {
                encoder: Encoder::new(config.clone()).map_err(failed)?,
                left: left.clone(),
                bytes: Vec::new(),
            })
        };
        let mut runs: Vec<Run> = together.iter().map(start).collect::<Result<_>>()?;
        while runs.iter().any(|run| !run.left.is_empty()) {
            let advanced = runs.par_iter_mut().map(|run| run.advance(animation));
            done += advanced.sum::<Result<usize, _>>().map_err(failed)?;
            (job.progress)(done, frames)?;
        }
        finished.extend(runs.into_iter().map(|run| run.bytes));
    }
    mux(&finished, size, timing.fps, out).map_err(job.failed())?;
    Ok(Encoded {
        frames,
        size,
        encoder: Some(NAME),
    })
}

fn mux(
    runs: &[Vec<u8>],
    (width, height): (u32, u32),
    fps: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let builder = MuxerBuilder::new(out).video(VideoCodec::H264, width, height, fps);
    let mut muxer = builder
        .with_fast_start(true)
        .build()
        .map_err(io::Error::other)?;
    for (index, picture) in runs
        .iter()
        .flat_map(|run| stream::pictures(run))
        .enumerate()
    {
        muxer
            .write_video(index as f64 / fps, &picture.bytes, picture.is_key)
            .map_err(io::Error::other)?;
    }
    muxer.finish().map_err(io::Error::other)
}
