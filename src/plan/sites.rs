//! Upload limits: the one table behind `--for` and its help.

use super::Format;
use crate::error::{Error, Result};
use crate::options::Target;
use crate::options::named::Named;

#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub bytes: u64,
    pub size: (u32, u32),
    pub frame_pixels: u64,
    pub frames: usize,
    pub total_pixels: u64,
    pub seconds: (f64, f64),
    pub fps: f64,
}

impl Rules {
    pub const ANY: Self = Self::within(u64::MAX);

    const fn within(bytes: u64) -> Self {
        Self {
            bytes,
            size: (u32::MAX, u32::MAX),
            frame_pixels: u64::MAX,
            frames: usize::MAX,
            total_pixels: u64::MAX,
            seconds: (0.0, f64::MAX),
            fps: f64::MAX,
        }
    }

    fn describe(&self) -> String {
        let bytes = match self.bytes {
            bytes if bytes.is_multiple_of(MB) => format!("{} MB", bytes / MB),
            bytes if bytes.is_multiple_of(MIB) => format!("{} MiB", bytes / MIB),
            bytes if bytes.is_multiple_of(1000) => format!("{} kB", bytes / 1000),
            bytes => format!("{} KiB", bytes / 1024),
        };
        let parts = [
            Some(bytes),
            (self.size != Self::ANY.size).then(|| format!("{}x{}", self.size.0, self.size.1)),
            (self.frame_pixels != u64::MAX).then(|| format!("{} px a frame", self.frame_pixels)),
            (self.frames != usize::MAX).then(|| format!("{} frames", self.frames)),
            (self.total_pixels != u64::MAX)
                .then(|| format!("{} M px in all", self.total_pixels / MB)),
            (self.seconds != Self::ANY.seconds)
                .then(|| format!("{}-{} s, {} fps", self.seconds.0, self.seconds.1, self.fps)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

const MB: u64 = 1_000_000;
const MIB: u64 = 1 << 20;
const GIF: &[Format] = &[Format::Gif];
const MP4: &[Format] = &[Format::Mp4];
const VIDEO: &[Format] = &[Format::Mp4, Format::Webm];

/// What a site takes. The first format is the one that is picked for it.
fn accepted(target: Target) -> &'static [(&'static [Format], Rules)] {
    match target {
        Target::X => {
            &const {
                [
                    (
                        GIF,
                        Rules {
                            size: (1280, 1080),
                            frames: 350,
                            total_pixels: 300_000_000,
                            ..Rules::within(15 * MB)
                        },
                    ),
                    (
                        MP4,
                        Rules {
                            size: (1280, 1024),
                            seconds: (0.5, 140.0),
                            fps: 60.0,
                            ..Rules::within(512 * MB)
                        },
                    ),
                ]
            }
        }
        Target::Mastodon => {
            &const {
                [
                    (
                        GIF,
                        Rules {
                            frame_pixels: 921_600,
                            ..Rules::within(16 * MIB)
                        },
                    ),
                    (VIDEO, Rules::within(99 * MIB)),
                ]
            }
        }
        Target::Bluesky => &const { [(MP4, Rules::within(300 * MB))] },
        Target::Github => {
            &const {
                [
                    (GIF, Rules::within(10 * MB)),
                    (VIDEO, Rules::within(10 * MB)),
                ]
            }
        }
        Target::Discord => {
            &const {
                [
                    (GIF, Rules::within(10 * MIB)),
                    (VIDEO, Rules::within(10 * MIB)),
                ]
            }
        }
        Target::DiscordEmoji => {
            &const {
                [(
                    GIF,
                    Rules {
                        size: (128, 128),
                        ..Rules::within(256 * 1024)
                    },
                )]
            }
        }
        Target::SlackEmoji => {
            &const {
                [(
                    GIF,
                    Rules {
                        size: (128, 128),
                        frames: 50,
                        ..Rules::within(128_000)
                    },
                )]
            }
        }
        Target::Linkedin => {
            &const {
                [(
                    GIF,
                    Rules {
                        frames: 250,
                        total_pixels: 36_152_319,
                        ..Rules::within(5 * MB)
                    },
                )]
            }
        }
        Target::Email => &const { [(GIF, Rules::within(MB))] },
    }
}

pub fn default_format(target: Option<Target>) -> Format {
    target.map_or(Format::Gif, |target| accepted(target)[0].0[0])
}

fn extensions(formats: &[Format]) -> String {
    formats
        .iter()
        .map(|format| format!(".{}", format.name()))
        .collect::<Vec<_>>()
        .join(" or ")
}

pub fn rules(target: Option<Target>, format: Format) -> Result<Rules> {
    let Some(target) = target else {
        return Ok(Rules::ANY);
    };
    accepted(target)
        .iter()
        .find(|(formats, _)| formats.contains(&format))
        .map(|entry| entry.1)
        .ok_or_else(|| {
            let taken: Vec<Format> = accepted(target)
                .iter()
                .flat_map(|entry| entry.0)
                .copied()
                .collect();
            Error::Options(format!(
                "--for {} takes {}; change the output's extension, or leave -o out",
                target.name(),
                extensions(&taken)
            ))
        })
}

/// One line for `--help`.
pub fn describe(target: Target) -> String {
    let kinds = accepted(target)
        .iter()
        .map(|(formats, rules)| format!("{}: {}", extensions(formats), rules.describe()));
    kinds.collect::<Vec<_>>().join("; ")
}
