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
use super::schedule::Schedule;
use super::yuv::Converter;
use super::{Encoded, Job};
use crate::common::child_process::converse;
use crate::common::scratch::Scratch;
use crate::common::signature::SIGNATURE;
use crate::error::{Error, Result};
use crate::raster::{Animation, straight_pixels};
use crate::settings::Codec;
use crate::settings::Loop;

/// Without these tags, players guess, and oranges shift. From 7.1 on, ffmpeg takes them from the
/// frames, and before that from the options.
const BT709: &str = "setparams=color_primaries=bt709:color_trc=bt709:colorspace=bt709:range=tv \
                     -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";

/// x264's default, and near enough to libvpx's.
const FRAMES_A_KEY_FRAME: usize = 250;

const X264_CRF: Dial = Dial {
    unstrained: 16.0,
    turn: 18.0,
    end: 51.0,
};
const X264_CRF_OF_LARGE_FIRE: Dial = Dial {
    unstrained: 18.5,
    ..X264_CRF
};
/// Flames change their shape more than they move, so a finer search for motion gains little.
const X264_TUNING_OF_LARGE_FIRE: &str = "subme=1:weightp=0:chroma-qp-offset=-4";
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
        is_large_fire,
        bars_edit_list,
        ..
    }: VideoSpec,
    animation: &Animation<'_>,
    schedule: &Schedule,
) -> String {
    let filters = format!(
        "-vf setpts='N+{}',{BT709}",
        delay_expression(&schedule.starts, 0)
    );
    match codec {
        Codec::H264 => {
            let (crf, tuning) = match is_large_fire {
                true => (X264_CRF_OF_LARGE_FIRE, X264_TUNING_OF_LARGE_FIRE.into()),
                false => (X264_CRF, colour_care(strain)),
            };
            // Reordered frames need an edit list to start at zero, and are slow in a large fire.
            let order = if bars_edit_list || is_large_fire {
                "-bf 0"
            } else {
                ""
            };
            format!(
                "{filters} -profile:v high -preset veryfast -crf {:.2} -x264-params {tuning} -threads 4 {order}",
                crf.at(strain),
            )
        }
        Codec::Vp9 => format!(
            "{filters} -crf {:.0} -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1",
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

/// In ffmpeg's language: by how many ticks frame `N` starts late. `starts` are those of the frames from
/// `first` on. It halves them again and again, because ffmpeg limits an expression's depth.
fn delay_expression(starts: &[usize], first: usize) -> String {
    let delay = |at: usize| starts[at] - (first + at);
    let last = starts.len() - 1;
    if delay(0) == delay(last) {
        return delay(0).to_string();
    }
    let steps: Vec<usize> = (1..=last)
        .filter(|&at| delay(at) != delay(at - 1))
        .collect();
    let middle = steps[steps.len() / 2];
    let before = delay_expression(&starts[..middle], first);
    let after = delay_expression(&starts[middle..], first + middle);
    format!("if(lt(N,{}),{before},{after})", first + middle)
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

/// The ffmpeg on `PATH`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ffmpeg {
    /// The option that keeps it from repeating frames. Its name changed in 5.1.
    sync_option: &'static str,
}

/// One encoding.
struct Pass<'a> {
    animation: &'a Animation<'a>,
    spec: VideoSpec,
    schedule: &'a Schedule,
    container: &'a str,
}

impl Pass<'_> {
    /// The bytes of a frame as ffmpeg is told to expect them, in one or more parts.
    fn raw_frame(&self, tick: usize, converter: &Converter<'_>) -> Vec<Vec<u8>> {
        if self.spec.codec == Codec::Webp {
            return vec![
                self.animation
                    .with_frame(tick, straight_pixels)
                    .into_flattened(),
            ];
        }
        let planes = converter.frame(tick);
        vec![planes.luma, planes.blue, planes.red]
    }

    fn input_arguments(&self) -> String {
        let (width, height) = encoded_size(self.spec.codec, self.animation);
        let pixels = match self.spec.codec {
            Codec::H264 | Codec::Vp9 => "yuv420p -colorspace bt709 -color_range tv",
            Codec::Webp => "rgba",
        };
        let fps = self.animation.timing.fps;
        format!(
            "-f rawvideo -pix_fmt {pixels} -video_size {width}x{height} -framerate {fps:.4} -i pipe:0"
        )
    }
}

impl Ffmpeg {
    /// `banner` is what it prints when it starts. Only its libraries' versions have a fixed form there.
    pub fn of_banner(banner: &str) -> Self {
        /// That of ffmpeg 5, which is the last that is sure to know `-vsync`.
        const OLD_LIBAVFORMAT: u32 = 59;
        let version = banner
            .split_once("libavformat ")
            .and_then(|(_, rest)| rest.split_once('.'));
        let major: Option<u32> = version.and_then(|(major, _)| major.trim().parse().ok());
        let is_old = major.is_some_and(|major| major <= OLD_LIBAVFORMAT);
        Self {
            sync_option: if is_old { "-vsync" } else { "-fps_mode" },
        }
    }

    fn spawn(self, pass: &Pass<'_>, file: &Path) -> Result<Child> {
        let arguments = format!(
            "-v error -y {} -c:v {} -fflags +bitexact {} passthrough {} {}",
            pass.input_arguments(),
            encoder_name(pass.spec.codec),
            self.sync_option,
            codec_arguments(pass.spec, pass.animation, pass.schedule),
            pass.container,
        );
        // The prefix keeps a path with `-` or `:` in it a path.
        let mut target = OsString::from("file:");
        target.push(file);
        Command::new("ffmpeg")
            .args(arguments.split_whitespace())
            .args(["-metadata", &format!("comment={SIGNATURE}")])
            .arg(target)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| Error::Program(format!("cannot run ffmpeg ({error})")))
    }

    /// Has ffmpeg encode into a file of its own, since it goes back into what it wrote. `sent` is
    /// told how many frames have gone.
    fn run(
        self,
        pass: &Pass<'_>,
        job: &Job<'_>,
        sent: impl Fn(usize) -> Result<()>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let scratch = Scratch::new_in(job.temp_dir).map_err(job.failed())?;
        let file = scratch.path().join("video");
        let feed = |child: &mut Child| {
            let mut pipe = child.stdin.take().expect("`spawn` asks for a pipe");
            let size = encoded_size(pass.spec.codec, pass.animation);
            let converter = Converter::new(pass.animation, size);
            let convert = |tick: usize| pass.raw_frame(tick, &converter);
            pass.animation
                .stream(&pass.schedule.ticks, convert, |index, parts| {
                    for part in parts {
                        pipe.write_all(part).map_err(job.failed())?;
                    }
                    sent(index + 1)
                })
        };
        let child = self.spawn(pass, &file)?;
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
        self,
        animation: &Animation<'_>,
        spec: VideoSpec,
        job: &Job<'_>,
        out: &mut dyn Write,
    ) -> Result<Encoded> {
        let pass = Pass {
            animation,
            spec,
            schedule: &Schedule::new(animation, spec.is_rate_constant),
            container: container_arguments(spec, animation),
        };
        let frames = pass.schedule.ticks.len();
        self.run(&pass, job, |done| (job.progress)(done, frames), out)?;
        Ok(Encoded {
            frames,
            size: encoded_size(spec.codec, animation),
            encoder: Some(encoder_name(spec.codec)),
        })
    }

    /// The file's size, from an excerpt.
    pub fn estimate(
        self,
        animation: &Animation<'_>,
        spec: VideoSpec,
        excerpt: &Excerpt,
        job: &Job<'_>,
    ) -> Result<Option<f64>> {
        let pass = Pass {
            animation,
            spec,
            schedule: &Schedule::constant(excerpt.ticks.clone()),
            container: "-f framecrc",
        };
        let mut listing = Vec::new();
        let sent = |_| (job.progress)(0, animation.timing.ticks);
        self.run(&pass, job, sent, &mut listing)?;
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
        let frames = Schedule::new(animation, spec.is_rate_constant).ticks.len();
        Ok(excerpt.whole_size(&sizes, frames.div_ceil(FRAMES_A_KEY_FRAME)))
    }
}
