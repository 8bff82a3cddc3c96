//! MP4 with no other program: H.264 from rusty_h264, in muxide's container.

mod stream;

use std::io::{self, Write};

use muxide::api::{MuxerBuilder, VideoCodec};
use rayon::prelude::*;
use rusty_h264_common::YuvFrame;
use rusty_h264_encoder::{EncodeError, Encoder, EncoderConfig, Preset};

use super::dial::Dial;
use super::excerpt::Excerpt;
use super::schedule::Schedule;
use super::{Encoded, Job, VideoSpec, yuv};
use crate::common::signature::SIGNATURE;
use crate::error::{Error, Result};
use crate::raster::Animation;

pub const NAME: &str = "built-in H.264";

pub const QUANTISER: Dial = Dial {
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
/// Each level of H.264's table A-1, with the most macroblocks that it allows in a second. The encoder
/// itself raises the level for a large frame, but not for a high rate.
const LEVELS: [(u8, f64); 10] = [
    (30, 40_500.0),
    (31, 108_000.0),
    (32, 216_000.0),
    (40, 245_760.0),
    (42, 522_240.0),
    (50, 589_824.0),
    (51, 983_040.0),
    (52, 2_073_600.0),
    (60, 4_177_920.0),
    (61, 8_355_840.0),
];
const HIGHEST_LEVEL: u8 = 62;

struct Run<'a> {
    encoder: Encoder,
    converter: yuv::Converter<'a>,
    /// Played ticks.
    left: &'a [usize],
    /// In Annex B.
    bytes: Vec<u8>,
}

fn failed(error: EncodeError) -> Error {
    Error::Program(format!(
        "the built-in H.264 encoder failed ({error}); install ffmpeg"
    ))
}

impl<'a> Run<'a> {
    fn new(animation: &'a Animation<'a>, strain: f64, left: &'a [usize]) -> Result<Self> {
        let config = configuration(even_size(animation), animation.timing.fps, strain);
        Ok(Self {
            encoder: Encoder::new(config).map_err(failed)?,
            converter: yuv::Converter::new(animation, even_size(animation)),
            left,
            bytes: Vec::new(),
        })
    }

    fn advance(&mut self, animation: &Animation<'_>) -> Result<usize> {
        let (round, left) = self.left.split_at(self.left.len().min(FRAMES_A_ROUND));
        self.left = left;
        let size = even_size(animation);
        for &played in round {
            let planes = self.converter.frame(animation.timing.forward_tick(played));
            let frame = YuvFrame {
                width: size.0 as usize,
                height: size.1 as usize,
                y: planes.luma,
                u: planes.blue,
                v: planes.red,
            };
            self.bytes
                .extend(self.encoder.try_encode(&frame).map_err(failed)?);
        }
        if !round.is_empty() && left.is_empty() {
            self.bytes.extend(self.encoder.try_flush().map_err(failed)?);
        }
        Ok(round.len())
    }
}

fn even_size(animation: &Animation<'_>) -> (u32, u32) {
    let (width, height) = animation.size();
    (width.next_multiple_of(2), height.next_multiple_of(2))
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
    let rate = (config.mb_width() * config.mb_height()) as f64 * fps;
    let enough = LEVELS.iter().find(|&&(_, most)| rate <= most);
    config.level_idc = enough.map_or(HIGHEST_LEVEL, |&(level, _)| level);
    config
}

fn run_length(frames: usize) -> usize {
    let count = frames.div_ceil(LONGEST_RUN).next_multiple_of(2);
    frames.div_ceil(count.min(frames / SHORTEST_RUN).max(1))
}

/// The stream of each run of played ticks. `tell` hears how many frames are done.
fn encode_runs(
    animation: &Animation<'_>,
    strain: f64,
    runs: &[&[usize]],
    tell: impl Fn(usize) -> Result<()>,
) -> Result<Vec<Vec<u8>>> {
    let mut finished = Vec::new();
    let mut done = 0;
    for together in runs.chunks(rayon::current_num_threads()) {
        let start = |&ticks| Run::new(animation, strain, ticks);
        let mut runs: Vec<Run<'_>> = together.iter().map(start).collect::<Result<_>>()?;
        while runs.iter().any(|run| !run.left.is_empty()) {
            let advanced = runs.par_iter_mut().map(|run| run.advance(animation));
            done += advanced.sum::<Result<usize>>()?;
            tell(done)?;
        }
        finished.extend(runs.into_iter().map(|run| run.bytes));
    }
    Ok(finished)
}

pub fn encode(
    animation: &Animation<'_>,
    spec: VideoSpec,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let Schedule { ticks, starts } = Schedule::new(animation, spec.is_rate_constant);
    let frames = ticks.len();
    let runs: Vec<&[usize]> = ticks.chunks(run_length(frames)).collect();
    let streams = encode_runs(animation, spec.strain, &runs, |done| {
        (job.progress)(done, frames)
    })?;
    let size = even_size(animation);
    mux(&streams, &starts, size, animation.timing.fps, out).map_err(job.failed())?;
    Ok(Encoded {
        frames,
        size,
        encoder: Some(NAME),
    })
}

/// The file's size, from an excerpt.
pub fn estimate(
    animation: &Animation<'_>,
    spec: VideoSpec,
    excerpt: &Excerpt,
    job: &Job<'_>,
) -> Result<Option<f64>> {
    let tell = |_| (job.progress)(0, animation.timing.ticks);
    let streams = encode_runs(animation, spec.strain, &excerpt.halves(), tell)?;
    let pictures = streams.iter().flat_map(|run| stream::pictures(run));
    let sizes: Vec<usize> = pictures.map(|picture| picture.bytes.len()).collect();
    let frames = Schedule::new(animation, spec.is_rate_constant).ticks.len();
    Ok(excerpt.whole_size(&sizes, frames.div_ceil(run_length(frames))))
}

fn mux(
    runs: &[Vec<u8>],
    starts: &[usize],
    (width, height): (u32, u32),
    fps: f64,
    out: &mut dyn Write,
) -> io::Result<()> {
    let builder = MuxerBuilder::new(&mut *out).video(VideoCodec::H264, width, height, fps);
    let mut muxer = builder
        .with_fast_start(true)
        .build()
        .map_err(io::Error::other)?;
    let pictures = runs.iter().flat_map(|run| stream::pictures(run));
    for (picture, &start) in pictures.zip(starts) {
        muxer
            .write_video(start as f64 / fps, &picture.bytes, picture.is_key)
            .map_err(io::Error::other)?;
    }
    muxer.finish().map_err(io::Error::other)?;
    // Players skip a `free` box, whose size counts its own header.
    let size = (size_of::<u32>() + b"free".len() + SIGNATURE.len()) as u32;
    out.write_all(&[&size.to_be_bytes(), b"free", SIGNATURE.as_bytes()].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_is_the_lowest_that_allows_the_rate() {
        let clips = [
            ((1280, 720), 30.0),
            ((1920, 1080), 30.0),
            ((1920, 1080), 60.0),
            ((2560, 1440), 60.0),
            ((3840, 2160), 60.0),
        ];
        let levels = clips.map(|(size, fps)| configuration(size, fps, 0.0).level_idc);
        assert_eq!(levels, [31, 40, 42, 51, 52]);
    }
}
