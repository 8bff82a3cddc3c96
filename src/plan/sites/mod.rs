//! Upload limits: the one table behind `--for` and its help, and the limit on bytes that results.

#[cfg(feature = "cli")]
mod help;

use super::DEFAULT_SIZE;
use super::format::{Container, Format};
use super::schedule::Timing;
use crate::error::{Error, Result};
use crate::options::{MaxSize, Options, Style, Target};

const KB: u64 = 1000;
const MB: u64 = 1000 * KB;
const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;
/// For a GIF whose dimensions and timing are the defaults.
const DEFAULT_GIF_LIMIT: u64 = 5 * MB;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub bytes: u64,
    pub width: u32,
    pub height: u32,
    pub frame_pixels: u64,
    pub frames: usize,
    pub total_pixels: u64,
    /// In seconds.
    pub shortest: f64,
    pub longest: f64,
    pub fps: f64,
    pub least_fps: f64,
    /// The most times that one side may be as long as the other.
    pub aspect: u32,
    /// An MP4 may have no edit list.
    pub bars_edit_list: bool,
}

/// Some formats that a site takes, and its limits on them.
struct Upload {
    formats: &'static [Format],
    rules: Rules,
}

/// What a site takes. The first format is the one that is picked for it.
fn uploads(target: Target) -> Vec<Upload> {
    let upload = |formats: &'static [Format], rules: Rules| Upload { formats, rules };
    let gif = |rules: Rules| upload(&[Format::Gif], rules);
    let mp4 = |rules: Rules| upload(&[Format::Mp4], rules);
    let video = |rules: Rules| upload(&[Format::Mp4, Format::Webm], rules);
    let emoji = |bytes: u64| Rules {
        width: 128,
        height: 128,
        ..Rules::within(bytes)
    };
    match target {
        Target::X => vec![
            gif(Rules {
                width: 1280,
                height: 1080,
                frames: 350,
                total_pixels: 300_000_000,
                ..Rules::within(15 * MB)
            }),
            mp4(Rules {
                width: 1280,
                height: 1024,
                shortest: 0.5,
                longest: 140.0,
                fps: 60.0,
                aspect: 3,
                ..Rules::within(512 * MB)
            }),
        ],
        Target::Mastodon => vec![
            gif(Rules {
                frame_pixels: 921_600,
                ..Rules::within(16 * MIB)
            }),
            video(Rules {
                frame_pixels: 8_294_400,
                fps: 120.0,
                ..Rules::within(99 * MIB)
            }),
        ],
        Target::Bluesky => vec![video(Rules {
            longest: 600.0,
            ..Rules::within(300 * MB)
        })],
        Target::Github => vec![gif(Rules::within(10 * MB)), video(Rules::within(10 * MB))],
        Target::Discord => vec![gif(Rules::within(10 * MIB)), video(Rules::within(10 * MIB))],
        Target::DiscordEmoji => vec![gif(emoji(256 * KIB))],
        Target::SlackEmoji => vec![gif(Rules {
            frames: 50,
            ..emoji(128 * KB)
        })],
        Target::Linkedin => vec![gif(Rules {
            frames: 250,
            total_pixels: 36_152_319,
            ..Rules::within(5 * MB)
        })],
        Target::Email => vec![gif(Rules::within(MB))],
        Target::Stories => vec![mp4(Rules {
            width: 1080,
            height: 1920,
            shortest: 3.0,
            least_fps: 23.0,
            bars_edit_list: true,
            fps: 60.0,
            ..Rules::within(300 * MB)
        })],
        Target::Card => vec![upload(&[Format::Png], Rules::ANY)],
        Target::Slide => vec![upload(
            &[Format::Mp4, Format::Webm, Format::Gif, Format::Png],
            Rules::ANY,
        )],
    }
}

/// The canvas that a target is made for.
pub fn usual_size(target: Option<Target>) -> (u32, u32) {
    match target {
        Some(Target::Card) => (1200, 630),
        Some(Target::Slide) => (1920, 1080),
        Some(Target::Stories) => (1080, 1920),
        _ => DEFAULT_SIZE,
    }
}

/// A card and a slide are there to be read.
pub fn usual_style(target: Option<Target>) -> Style {
    match target {
        Some(Target::Card | Target::Slide) => Style::Blog,
        _ => Style::Fire,
    }
}

impl Target {
    /// The format that suits this site best.
    pub fn format(self) -> Format {
        uploads(self)[0].formats[0]
    }
}

fn extensions(formats: &[Format]) -> String {
    let extensions: Vec<String> = formats.iter().map(|format| format!(".{format}")).collect();
    extensions.join(" or ")
}

pub fn limits_bytes(target: Target) -> bool {
    let has_limit = |upload: &Upload| upload.rules.bytes != Rules::ANY.bytes;
    uploads(target).iter().all(has_limit)
}

/// The most bytes that a file may have.
pub fn byte_limit(options: &Options, format: Format, rules: &Rules) -> Option<u64> {
    let Options {
        picture,
        motion,
        windows,
        ..
    } = options;
    let has_defaults = picture.size.is_none()
        && motion.tween.is_none()
        && motion.fps.is_none()
        && motion.duration.is_none()
        && windows.count.is_none()
        && windows.length.is_none();
    match options.max_size {
        MaxSize::Bytes(bytes) => Some(bytes.min(rules.bytes)),
        _ if options.target.is_some() => (rules.bytes != Rules::ANY.bytes).then_some(rules.bytes),
        MaxSize::Auto if format == Format::Gif && has_defaults => Some(DEFAULT_GIF_LIMIT),
        MaxSize::Auto | MaxSize::Unlimited => None,
    }
}

impl Rules {
    pub const ANY: Self = Self::within(u64::MAX);

    const fn within(bytes: u64) -> Self {
        Self {
            bytes,
            width: u32::MAX,
            height: u32::MAX,
            frame_pixels: u64::MAX,
            frames: usize::MAX,
            total_pixels: u64::MAX,
            shortest: 0.0,
            longest: f64::MAX,
            fps: f64::MAX,
            least_fps: 0.0,
            aspect: u32::MAX,
            bars_edit_list: false,
        }
    }

    pub fn of(target: Option<Target>, container: Container) -> Result<Self> {
        let Some(target) = target else {
            return Ok(Self::ANY);
        };
        let mut taken = Vec::new();
        for upload in uploads(target) {
            if matches!(container, Container::File(format) if upload.formats.contains(&format)) {
                return Ok(upload.rules);
            }
            taken.extend_from_slice(upload.formats);
        }
        Err(Error::Options(format!(
            "--for {target} takes {}; change the output's extension, or leave -o out",
            extensions(&taken)
        )))
    }

    /// An emoji's size is its nature and no loss, but frames that a site forbids are one.
    pub fn without_losses(&self) -> Self {
        Self {
            width: self.width,
            height: self.height,
            least_fps: self.least_fps,
            ..Self::ANY
        }
    }

    pub(super) fn within_size(&self, (width, height): (u32, u32)) -> (u32, u32) {
        (width.min(self.width), height.min(self.height))
    }

    /// The part of such a clip's pixels that is allowed.
    pub(super) fn allowed_part(&self, (width, height): (u32, u32), timing: &Timing) -> f64 {
        self.total_pixels as f64 / (f64::from(width * height) * timing.played_ticks() as f64)
    }

    pub(super) fn check(&self, (width, height): (u32, u32), timing: &Timing) -> Result<()> {
        let frame_pixels = u64::from(width * height);
        let frames = timing.played_ticks();
        let limit = if width > self.width || height > self.height {
            format!("at most {}x{} px; lower --size", self.width, self.height)
        } else if frame_pixels > self.frame_pixels {
            format!("at most {} px a frame; lower --size", self.frame_pixels)
        } else if width.max(height) > width.min(height).saturating_mul(self.aspect) {
            format!("shapes between 1:{0} and {0}:1; change --size", self.aspect)
        } else if timing.fps < self.least_fps {
            format!(
                "at least {} fps; raise --fps, --windows or --tween",
                self.least_fps
            )
        } else if frames > self.frames {
            format!(
                "at most {} frames, and these settings make {frames}; \
                 lower --windows, --tween, --fps or --duration",
                self.frames
            )
        } else if frame_pixels * frames as u64 > self.total_pixels {
            format!(
                "at most {} px in all frames together; lower --size, --windows or --tween",
                self.total_pixels
            )
        } else if timing.duration() > self.longest {
            format!(
                "at most {} s; lower --duration, --windows or --tween",
                self.longest
            )
        } else if timing.duration() < self.shortest {
            format!("at least {} s; raise --duration", self.shortest)
        } else {
            return Ok(());
        };
        Err(Error::Options(format!(
            "the site given with --for takes {limit}"
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Some of these are too large to reach with a rendered clip.
    #[test]
    fn a_sites_bytes_are_the_limit_unless_the_users_are_fewer() {
        for (target, format, bytes) in [
            (Target::Bluesky, Format::Mp4, 300_000_000),
            (Target::X, Format::Mp4, 512_000_000),
            (Target::Mastodon, Format::Webm, 103_809_024),
            (Target::Mastodon, Format::Gif, 16_777_216),
            (Target::Github, Format::Mp4, 10_000_000),
            (Target::Discord, Format::Gif, 10_485_760),
        ] {
            let rules = Rules::of(Some(target), Container::File(format)).unwrap();
            let limit = |max_size| {
                let options = Options {
                    target: Some(target),
                    max_size,
                    ..Options::default()
                };
                byte_limit(&options, format, &rules)
            };
            assert_eq!(limit(MaxSize::Auto), Some(bytes));
            assert_eq!(limit(MaxSize::Unlimited), Some(bytes));
            assert_eq!(limit(MaxSize::Bytes(bytes + 1)), Some(bytes));
            assert_eq!(limit(MaxSize::Bytes(77)), Some(77));
        }
    }
}
