//! MP4, WebM and animated WebP, by streaming frames to the user's ffmpeg.

use std::ffi::OsString;
use std::io::Write;
use std::process::{Child, Command, Stdio};

use super::{Encoded, Job};
use crate::common::child_process::converse;
use crate::error::{Error, Result};
use crate::options::Loop;
use crate::options::named::Named;
use crate::plan::Format;
use crate::raster::Animation;
use crate::raster::straight_pixels;

const INSTALL: &str = "install it (Debian and Ubuntu: apt install ffmpeg; macOS: brew install ffmpeg), or write .gif, .apng or .svg";

fn encoder(format: Format) -> &'static str {
    match format {
        Format::Webm => "libvpx-vp9",
        Format::Webp => "libwebp_anim",
        _ => "libx264",
    }
}

/// Whether ffmpeg is there and can write this format.
pub fn check(format: Format) -> Result<()> {
    let listing = Command::new("ffmpeg")
        .args(["-hide_banner", "-encoders"])
        .stdin(Stdio::null())
        .output();
    let listing = listing.map_err(|error| {
        Error::Program(format!(
            ".{} needs ffmpeg, which cannot be run ({error}); {INSTALL}",
            format.name()
        ))
    })?;
    if String::from_utf8_lossy(&listing.stdout)
        .split_whitespace()
        .any(|word| word == encoder(format))
    {
        return Ok(());
    }
    Err(Error::Program(format!(
        ".{} needs an ffmpeg with the {} encoder, which this one lacks; {INSTALL}",
        format.name(),
        encoder(format)
    )))
}

/// `strain` is how hard to compress, from 0 (not visibly) to 1 (the most that still looks acceptable), and beyond.
fn output_arguments(format: Format, animation: &Animation<'_>, strain: f64) -> String {
    // Without both the matrix and the tags, players guess, and oranges shift.
    const BT709: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_inp,format=yuv420p \
                         -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
    let (right, bottom) = (animation.size.0 % 2, animation.size.1 % 2);
    match format {
        Format::Webm => format!(
            "-vf {BT709} -crf {:.0} -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1 -f webm",
            (24.0 + 28.0 * strain).min(63.0)
        ),
        Format::Webp => {
            let loops = u8::from(animation.timing.looping == Loop::Once);
            format!(
                "-pix_fmt bgra -quality {:.0} -compression_level 2 -loop {loops} -f webp",
                (88.0 - 65.0 * strain).max(0.0)
            )
        }
        // H.264 needs even sides: an odd one repeats its last pixels.
        _ => format!(
            "-vf pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,{BT709} \
             -profile:v high -preset veryfast -crf {:.2} -x264-params {} -threads 4 -movflags +faststart -f mp4",
            (16.0 + 18.0 * strain).min(51.0),
            colour_care(strain)
        ),
    }
}

/// x264 skimps on colour and on frames that move, which stains flat boxes. Its defaults return as bytes get scarce.
fn colour_care(strain: f64) -> String {
    let care = (1.0 - 2.5 * strain).max(0.0);
    format!(
        "chroma-qp-offset={:.0}:qcomp={:.2}:pbratio={:.2}",
        -12.0 * care,
        0.6 + 0.3 * care,
        1.3 - 0.3 * care
    )
}

pub fn encode(
    format: Format,
    animation: &Animation<'_>,
    strain: f64,
    job: &Job<'_>,
) -> Result<Encoded> {
    let (timing, (width, height)) = (&animation.timing, animation.size);
    let input = format!(
        "-v error -y -f rawvideo -pix_fmt rgba -video_size {width}x{height} -framerate {:.4} -i pipe:0",
        timing.fps
    );
    let output = format!(
        "-c:v {} -fflags +bitexact {}",
        encoder(format),
        output_arguments(format, animation, strain)
    );
    // The prefix keeps a name like `-x.mp4` or `a:b.mp4` a file name.
    let mut target = OsString::from("file:");
    target.push(job.path);
    let mut command = Command::new("ffmpeg");
    command
        .args(input.split_whitespace())
        .args(output.split_whitespace())
        .arg(target);
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn();
    let child = spawned
        .map_err(|error| Error::Program(format!("cannot run ffmpeg ({error}); {INSTALL}")))?;
    let (count, held) = (
        timing.played_ticks(),
        (timing.hold * timing.fps).round() as usize,
    );
    let send_all = |child: &mut Child| {
        let mut stdin = child.stdin.take()?;
        let send = |played: usize, frame: Vec<[u8; 4]>| {
            (job.progress)(played + 1, count);
            let repeats = if played + 1 == count { held } else { 0 };
            (0..=repeats)
                .try_for_each(|_| stdin.write_all(frame.as_flattened()))
                .map_err(Error::writing(job.shown_path))
        };
        animation.stream(count, straight_pixels, send).ok()
    };
    let (sent, status, complaints) =
        converse(child, send_all).map_err(Error::writing(job.shown_path))?;
    if !status.success()
        || sent.is_none()
        || job.path.metadata().map_or(true, |file| file.len() == 0)
    {
        return Err(Error::Program(format!(
            "ffmpeg could not write {} ({status}): {complaints}",
            job.shown_path.display()
        )));
    }
    let size = if format == Format::Mp4 {
        (width.next_multiple_of(2), height.next_multiple_of(2))
    } else {
        (width, height)
    };
    Ok(Encoded {
        frames: count + held,
        size,
    })
}
