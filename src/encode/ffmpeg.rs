//! MP4, WebM and animated WebP, by streaming frames to the user's ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::dial::Dial;
use super::{Encoded, Job};
use crate::common::child_process::converse;
use crate::common::scratch::Scratch;
use crate::error::{Error, Result};
use crate::options::Loop;
use crate::plan::{Codec, VideoSpec};
use crate::raster::{Animation, straight_pixels};

/// Without both the matrix and the tags, players guess, and oranges shift. From 7.1 on,
/// ffmpeg takes the tags from the frames, and before that from the options.
const BT709: &str = "scale=out_color_matrix=bt709:out_range=tv:\
                     flags=accurate_rnd+full_chroma_inp,format=yuv420p,\
                     setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709:range=tv \
                     -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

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
                 -threads 4 -movflags +faststart {} -f mp4",
                X264_CRF.at(strain),
                colour_care(strain),
                // Reordered frames need one to start at zero.
                if bars_edit_list {
                    "-bf 0 -use_editlist 0"
                } else {
                    ""
                }
            )
        }
        Codec::Vp9 => format!(
            "-vf {BT709} -crf {:.0} -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f webm",
            VP9_CRF.at(strain)
        ),
        Codec::Webp => format!(
            "-pix_fmt bgra -quality {:.0} -compression_level 2 -loop {} -f webp",
            WEBP_QUALITY.at(strain),
            u8::from(animation.timing.looping == Loop::Once)
        ),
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

fn spawn(animation: &Animation<'_>, spec: VideoSpec, file: &Path) -> Result<Child> {
    let arguments = format!(
        "-v error -y -f rawvideo -pix_fmt rgba -video_size {}x{} -framerate {:.4} -i pipe:0 \
         -c:v {} -fflags +bitexact {}",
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

/// Gives the number of frames sent. The last is repeated for the hold.
fn send_frames(animation: &Animation<'_>, job: &Job<'_>, mut pipe: impl Write) -> Result<usize> {
    let timing = &animation.timing;
    let count = timing.played_ticks();
    let held = timing.held_ticks();
    animation.stream(count, straight_pixels, |played, frame| {
        let times = if played + 1 == count { 1 + held } else { 1 };
        for _ in 0..times {
            pipe.write_all(frame.as_flattened()).map_err(job.failed())?;
        }
        (job.progress)(played + 1, count)
    })?;
    Ok(count + held)
}

/// ffmpeg goes back into what it wrote, so it gets a file of its own.
pub fn encode(
    animation: &Animation<'_>,
    spec: VideoSpec,
    job: &Job<'_>,
    out: &mut dyn Write,
) -> Result<Encoded> {
    let scratch = Scratch::new_in(job.temp_dir).map_err(job.failed())?;
    let file = scratch.path().join("video");
    let feed = |child: &mut Child| {
        let pipe = child.stdin.take().expect("`spawn` asks for a pipe");
        send_frames(animation, job, pipe)
    };
    let child = spawn(animation, spec, &file)?;
    let (sent, status, complaints) = converse(child, feed).map_err(job.failed())?;
    let has_written = file.metadata().is_ok_and(|file| file.len() > 0);
    match sent {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        Ok(frames) if status.success() && has_written => {
            let mut file = File::open(file).map_err(job.failed())?;
            io::copy(&mut file, out).map_err(job.failed())?;
            let size = encoded_size(spec.codec, animation);
            let encoder = Some(encoder_name(spec.codec));
            Ok(Encoded {
                frames,
                size,
                encoder,
            })
        }
        _ => Err(Error::Program(format!(
            "ffmpeg could not write {} ({status}): {complaints}",
            job.name.display()
        ))),
    }
}
