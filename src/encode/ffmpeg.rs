//! MP4, WebM and animated WebP, by streaming frames to the user's ffmpeg.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::VideoSpec;
use super::dial::Dial;
use super::excerpt::Excerpt;
use super::{Encoded, Job};
use crate::common::child_process::converse;
use crate::common::scratch::Scratch;
use crate::error::{Error, Result};
use crate::raster::{Animation, straight_pixels};
use crate::settings::Codec;
use crate::settings::Loop;

/// Without both the matrix and the tags, players guess, and oranges shift. From 7.1 on,
/// ffmpeg takes the tags from the frames, and before that from the options.
const BT709: &str = "scale=out_color_matrix=bt709:out_range=tv:\
                     flags=accurate_rnd+full_chroma_inp,format=yuv420p,\
                     setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709:range=tv \
                     -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

/// x264's default, and near enough to libvpx's.
const FRAMES_A_KEY_FRAME: usize = 250;

const X264_CRF: Dial = Dial {
    unstrained: 16.0,
    turn: 18.0,
    end: 51.0,
};
const VP9_CRF: Dial = Dial {
    unstrained: 24.0,
    turn: 28.0,
    end: 63.0,
};
const WEBP_QUALITY: Dial = Dial {
    unstrained: 88.0,
    turn: -65.0,
    end: 0.0,
};

pub fn encoder_name(codec: Codec) -> &'static str {
    match codec {
        Codec::H264 => "libx264",
        Codec::Vp9 => "libvpx-vp9",
        Codec::Webp => "libwebp_anim",
    }
}

fn encoded_size(codec: Codec, animation: &Animation<'_>) -> (u32, u32) {
    let (width, height) = animation.size();
    match codec {
        Codec::H264 => (width.next_multiple_of(2), height.next_multiple_of(2)),
        Codec::Vp9 | Codec::Webp => (width, height),
    }
}

fn codec_arguments(
    VideoSpec {
        codec,
        strain,
        is_lossless,
        bars_edit_list,
    }: VideoSpec,
    animation: &Animation<'_>,
) -> String {
    match codec {
        Codec::H264 => {
            // An odd side repeats its last pixels.
            let (width, height) = encoded_size(codec, animation);
            let right = width - animation.width;
            let bottom = height - animation.height;
            format!(
                "-vf pad=iw+{right}:ih+{bottom},\
                 fillborders=right={right}:bottom={bottom}:mode=smear,{BT709} \
                 -profile:v high -preset veryfast -crf {:.2} -x264-params {} \
                 -threads 4 {}",
                X264_CRF.at(strain),
                colour_care(strain),
                // Reordered frames need an edit list to start at zero.
                if bars_edit_list { "-bf 0" } else { "" }
            )
        }
        Codec::Vp9 => format!(
            "-vf {BT709} -crf {:.0} -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1",
            VP9_CRF.at(strain)
        ),
        // A background that moves is not flat.
        Codec::Webp if is_lossless && animation.background.len() == 1 => {
            "-pix_fmt bgra -lossless 1 -quality 50 -compression_level 2".to_owned()
        }
        Codec::Webp => format!(
            "-pix_fmt bgra -quality {:.0} -compression_level 2",
            WEBP_QUALITY.at(strain)
        ),
    }
}

fn container_arguments(spec: VideoSpec, animation: &Animation<'_>) -> &'static str {
    match spec.codec {
        Codec::H264 if spec.bars_edit_list => "-movflags +faststart -use_editlist 0 -f mp4",
        Codec::H264 => "-movflags +faststart -f mp4",
        Codec::Vp9 => "-f webm",
        Codec::Webp if animation.timing.looping == Loop::Once => "-loop 1 -f webp",
        Codec::Webp => "-loop 0 -f webp",
    }
}

/// x264 skimps on colour and on frames that move, which stains flat boxes. Its defaults return as
/// bytes get scarce.
fn colour_care(strain: f64) -> String {
    /// No care is left at a strain of one over this.
    const FADE: f64 = 2.5;
    let care = (1.0 - FADE * strain).max(0.0);
    let chroma_offset = -12.0 * care;
    let evenness = 0.6 + 0.3 * care;
    let b_frame_ratio = 1.3 - 0.3 * care;
    format!("chroma-qp-offset={chroma_offset:.0}:qcomp={evenness:.2}:pbratio={b_frame_ratio:.2}")
}

fn spawn(
    animation: &Animation<'_>,
    spec: VideoSpec,
    container: &str,
    file: &Path,
) -> Result<Child> {
    let arguments = format!(
        "-v error -y -f rawvideo -pix_fmt rgba -video_size {}x{} -framerate {:.4} -i pipe:0 \
         -c:v {} -fflags +bitexact {} {container}",
        animation.width,
        animation.height,
        animation.timing.fps,
        encoder_name(spec.codec),
        codec_arguments(spec, animation)
    );
    // The prefix keeps a path with `-` or `:` in it a path.
    let mut target = OsString::from("file:");
    target.push(file);
    Command::new("ffmpeg")
        .args(arguments.split_whitespace())
        .arg(target)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| Error::Program(format!("cannot run ffmpeg ({error})")))
}

/// Has ffmpeg encode these played ticks into a file of its own, since it goes back into what it
/// wrote. `sent` is told how many have gone.
fn run(
    animation: &Animation<'_>,
    spec: VideoSpec,
    container: &str,
    ticks: &[usize],
    job: &Job<'_>,
    sent: impl Fn(usize) -> Result<()>,
    out: &mut dyn Write,
) -> Result<()> {
    let scratch = Scratch::new_in(job.temp_dir).map_err(job.failed())?;
    let file = scratch.path().join("video");
    let feed = |child: &mut Child| {
        let mut pipe = child.stdin.take().expect("`spawn` asks for a pipe");
        animation.stream(ticks, straight_pixels, |index, frame| {
            pipe.write_all(frame.as_flattened()).map_err(job.failed())?;
            sent(index + 1)
        })
    };
    let child = spawn(animation, spec, container, &file)?;
    let (fed, status, complaints) = converse(child, feed).map_err(job.failed())?;
    let has_written = file.metadata().is_ok_and(|file| file.len() > 0);
    match fed {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Ok(()) if status.success() && has_written => {
            let mut file = File::open(file).map_err(job.failed())?;
            io::copy(&mut file, out).map(drop).map_err(job.failed())
        }
        _ => Err(Error::Program(format!(
            "ffmpeg could not write {} ({status}): {complaints}",
            job.name.display()
        ))),
    }
}

pub fn encode(
    animation: &Animation<'_>,
    spec: VideoSpec,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let ticks = animation.timing.with_hold();
    let container = container_arguments(spec, animation);
    let sent = |done: usize| (job.progress)(done, ticks.len());
    run(animation, spec, container, &ticks, job, sent, out)?;
    Ok(Encoded {
        frames: ticks.len(),
        size: encoded_size(spec.codec, animation),
        encoder: Some(encoder_name(spec.codec)),
    })
}

/// The file's size, from an excerpt.
pub fn estimate(
    animation: &Animation<'_>,
    spec: VideoSpec,
    excerpt: &Excerpt,
    job: &Job<'_>,
) -> Result<Option<f64>> {
    let ticks = &excerpt.ticks;
    let mut listing = Vec::new();
    let sent = |_| (job.progress)(0, animation.timing.ticks);
    run(
        animation,
        spec,
        "-f framecrc",
        ticks,
        job,
        sent,
        &mut listing,
    )?;
    // Each line has a stream, the times to decode and to show, a duration, a size and a checksum.
    let packet = |line: &str| {
        let fields: Vec<&str> = line.split(',').map(str::trim).collect();
        let [_, _, shown, _, bytes, ..] = fields[..] else {
            return None;
        };
        Some((shown.parse().ok()?, bytes.parse().ok()?))
    };
    let listing = String::from_utf8_lossy(&listing);
    let packets: BTreeMap<i64, usize> = listing.lines().filter_map(packet).collect();
    let sizes: Vec<usize> = packets.into_values().collect();
    let frames = animation.timing.with_hold().len();
    Ok(excerpt.whole_size(&sizes, frames.div_ceil(FRAMES_A_KEY_FRAME)))
}
