//! The upload limits of each site: the one table behind `--for` and its help.

use crate::error::{Error, Result};
use crate::settings::{Destination, Format, Limits, Target, usual_canvas};

const KB: u64 = 1000;
const MB: u64 = 1000 * KB;
const KIB: u64 = 1024;
const MIB: u64 = 1024 * KIB;

/// Some formats that a site takes, and its limits on them.
struct Upload {
    formats: &'static [Format],
    limits: Limits,
}

/// The formats that a site accepts, with their limits. The first format is the site's default.
fn uploads(target: Target) -> Vec<Upload> {
    let upload = |formats: &'static [Format], limits: Limits| Upload { formats, limits };
    let gif = |limits: Limits| upload(&[Format::Gif], limits);
    let mp4 = |limits: Limits| upload(&[Format::Mp4], limits);
    let video = |limits: Limits| upload(&[Format::Mp4, Format::Webm], limits);
    let emoji = |bytes: u64| Limits {
        width: 128,
        height: 128,
        ..within(bytes)
    };
    match target {
        Target::X => vec![
            gif(Limits {
                width: 1280,
                height: 1080,
                frames: 350,
                total_pixels: 300_000_000,
                ..within(15 * MB)
            }),
            mp4(Limits {
                width: 1280,
                height: 1024,
                shortest: 0.5,
                longest: 140.0,
                fps: 60.0,
                aspect: 3,
                ..within(512 * MB)
            }),
        ],
        Target::Mastodon => vec![
            gif(Limits {
                frame_pixels: 921_600,
                ..within(16 * MIB)
            }),
            video(Limits {
                frame_pixels: 8_294_400,
                fps: 120.0,
                ..within(99 * MIB)
            }),
        ],
        Target::Bluesky => vec![video(Limits {
            longest: 600.0,
            ..within(300 * MB)
        })],
        Target::Github => vec![gif(within(10 * MB)), video(within(10 * MB))],
        Target::Discord => vec![gif(within(20 * MB)), video(within(20 * MB))],
        Target::DiscordEmoji => vec![gif(emoji(256 * KIB))],
        Target::SlackEmoji => vec![gif(Limits {
            frames: 50,
            ..emoji(128 * KB)
        })],
        Target::Linkedin => vec![gif(Limits {
            frames: 250,
            total_pixels: 36_152_319,
            ..within(5 * MB)
        })],
        Target::Email => vec![gif(within(MB))],
        Target::Stories => vec![mp4(Limits {
            width: 1080,
            height: 1920,
            shortest: 3.0,
            least_fps: 23.0,
            bars_edit_list: true,
            fps: 60.0,
            ..within(300 * MB)
        })],
        // A large screen shows the steps of a lower frame rate.
        Target::Tv => vec![video(Limits {
            least_fps: 24.0,
            ..Limits::NONE
        })],
        Target::Card => vec![upload(&[Format::Png], Limits::NONE)],
        Target::Slide => vec![upload(
            &[Format::Mp4, Format::Webm, Format::Gif, Format::Png],
            Limits::NONE,
        )],
    }
}

impl Target {
    /// The format that suits this site best.
    pub fn format(self) -> Format {
        uploads(self)[0].formats[0]
    }

    /// Whether this site takes the format.
    pub fn takes(self, format: Format) -> bool {
        uploads(self)
            .iter()
            .any(|upload| upload.formats.contains(&format))
    }

    /// Its limits, as one line for `--help`.
    pub(crate) fn describe(self) -> String {
        let uploads = uploads(self);
        if uploads[0].limits.bytes.is_none() {
            let (style, (width, height)) = usual_canvas(Some(self));
            return format!(".{}: {width}x{height}, in the {style} style", self.format());
        }
        let kind = |upload: &Upload| {
            format!(
                "{}: {}",
                extensions(upload.formats),
                describe(&upload.limits)
            )
        };
        uploads.iter().map(kind).collect::<Vec<_>>().join("; ")
    }
}

fn extensions(formats: &[Format]) -> String {
    let extensions: Vec<String> = formats.iter().map(|format| format!(".{format}")).collect();
    extensions.join(" or ")
}

const fn within(bytes: u64) -> Limits {
    Limits {
        bytes: Some(bytes),
        ..Limits::NONE
    }
}

/// The limits that `target` puts on an output. It is an error if the site does not take that format.
pub fn limits(target: Option<Target>, destination: Destination) -> Result<Limits> {
    let Some(target) = target else {
        return Ok(Limits::NONE);
    };
    let mut taken = Vec::new();
    for upload in uploads(target) {
        if destination
            .format()
            .is_some_and(|format| upload.formats.contains(&format))
        {
            return Ok(upload.limits);
        }
        taken.extend_from_slice(upload.formats);
    }
    Err(Error::Options(format!(
        "--for {target} takes {}; name such an output with -o, or name no output at all",
        extensions(&taken)
    )))
}

fn describe(limits: &Limits) -> String {
    let bytes = limits.bytes.unwrap_or(0);
    let units = [(MB, "MB"), (MIB, "MiB"), (KB, "kB")];
    let whole_unit = units
        .into_iter()
        .find(|&(unit, _)| bytes.is_multiple_of(unit));
    let (unit, unit_name) = whole_unit.unwrap_or((KIB, "KiB"));
    let mut parts = vec![format!("{} {unit_name}", bytes / unit)];
    if limits.width != Limits::NONE.width {
        parts.push(format!("{}x{}", limits.width, limits.height));
    }
    if limits.frame_pixels != Limits::NONE.frame_pixels {
        parts.push(format!("{} px a frame", limits.frame_pixels));
    }
    if limits.frames != Limits::NONE.frames {
        parts.push(format!("{} frames", limits.frames));
    }
    if limits.total_pixels != Limits::NONE.total_pixels {
        parts.push(format!("{} M px in all", limits.total_pixels / 1_000_000));
    }
    if limits.aspect != Limits::NONE.aspect {
        parts.push(format!("1:{0} to {0}:1", limits.aspect));
    }
    parts.extend(describe_range(limits.shortest, limits.longest, "s"));
    parts.extend(describe_range(limits.least_fps, limits.fps, "fps"));
    parts.join(", ")
}

fn describe_range(least: f64, most: f64, unit: &str) -> Option<String> {
    match (least > 0.0, most < f64::MAX) {
        (true, true) => Some(format!("{least}-{most} {unit}")),
        (true, false) => Some(format!("at least {least} {unit}")),
        (false, true) => Some(format!("{most} {unit}")),
        (false, false) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::{MaxSize, Options};

    /// Checks the limits directly, since some are too large to reach with a rendered clip.
    #[test]
    fn a_sites_bytes_are_the_limit_unless_the_users_are_fewer() {
        for (target, format, bytes) in [
            (Target::Bluesky, Format::Mp4, 300_000_000),
            (Target::X, Format::Mp4, 512_000_000),
            (Target::Mastodon, Format::Webm, 103_809_024),
            (Target::Mastodon, Format::Gif, 16_777_216),
            (Target::Github, Format::Mp4, 10_000_000),
            (Target::Discord, Format::Gif, 20_000_000),
        ] {
            let site = limits(Some(target), Destination::Clip(format)).unwrap();
            let limit = |max_size| {
                let options = Options {
                    target: Some(target),
                    max_size,
                    ..Options::default()
                };
                site.with_max_size(&options, Destination::Clip(format))
                    .bytes
            };
            assert_eq!(limit(MaxSize::Auto), Some(bytes));
            assert_eq!(limit(MaxSize::Unlimited), Some(bytes));
            assert_eq!(limit(MaxSize::Bytes(bytes + 1)), Some(bytes));
            assert_eq!(limit(MaxSize::Bytes(77)), Some(77));
        }
    }
}
