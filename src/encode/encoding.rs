//! Which encoder writes a format, and with which settings.

use crate::playback::Timing;
use crate::settings::{Codec, Format, PaletteSpec, Settings, Transition};

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Gif(PaletteSpec),
    Png,
    Apng,
    /// A still or an APNG, in one palette.
    IndexedPng(PaletteSpec),
    Svg(SvgSpec),
    Video(VideoSpec),
    Html,
}

const LARGE_FIRE_PIXELS: u32 = 1920 * 1080;

#[derive(Clone, Copy, Debug)]
pub struct SvgSpec {
    /// Key frames a second.
    pub key_rate: f64,
    /// For a picture in the background.
    pub jpeg_quality: u8,
    pub embeds_font: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct VideoSpec {
    pub codec: Codec,
    /// How hard to compress: from 0 (not visibly) to 1 (the most that is acceptable), and on.
    pub strain: f64,
    /// Flat boxes and text take fewer bytes exactly than a lossy WebP needs to come near them.
    pub is_lossless: bool,
    /// Flames in so many pixels hide small errors, which would show on a figure's flat boxes.
    pub is_large_fire: bool,
    pub bars_edit_list: bool,
    /// Each tick needs a frame, even where the picture stays.
    pub is_rate_constant: bool,
}

/// Which colours a clip draws besides those of its boxes and text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Blends {
    Few,
    /// Along flames.
    OfEdges,
    /// In a fade, in soft flames, or where a picture stands still to be looked at.
    Many,
}

impl Encoding {
    pub fn new(format: Format, settings: &Settings, timing: &Timing) -> Self {
        let Settings {
            reduction, style, ..
        } = settings;
        let blends = match (timing.transition, style.has_blends) {
            (Transition::Fade, _) if timing.ticks > timing.windows => Blends::Many,
            (_, true) if timing.ticks == 1 || settings.picture.background.is_users_picture() => {
                Blends::Many
            }
            (_, true) => Blends::OfEdges,
            (_, false) => Blends::Few,
        };
        let video = |codec: Codec| {
            let (width, height) = settings.picture.size;
            let strain = reduction.video_strain();
            Self::Video(VideoSpec {
                codec,
                strain,
                is_lossless: codec == Codec::Webp && blends == Blends::Few && strain <= 1.0,
                is_large_fire: style.burns && width * height >= LARGE_FIRE_PIXELS,
                bars_edit_list: settings.limits.bars_edit_list,
                // libwebp merges equal frames itself, and gives the last one the mean length.
                is_rate_constant: settings.limits.least_fps > 0.0 || codec == Codec::Webp,
            })
        };
        let palette = reduction.palette(blends == Blends::OfEdges);
        match format {
            Format::Gif => Self::Gif(palette),
            Format::Png | Format::Apng if reduction.loses_detail() => Self::IndexedPng(palette),
            Format::Png => Self::Png,
            Format::Apng => Self::Apng,
            Format::Svg => Self::Svg(SvgSpec {
                key_rate: style.key_rate,
                jpeg_quality: reduction.jpeg_quality(),
                embeds_font: reduction.affords_a_font(),
            }),
            Format::Html => Self::Html,
            Format::Mp4 => video(Codec::H264),
            Format::Webm => video(Codec::Vp9),
            Format::Webp => video(Codec::Webp),
        }
    }
}
