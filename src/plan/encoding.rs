//! Which encoder writes a format, and with which settings.

use super::Brief;
use super::format::{Codec, Format};
use super::reduction::{PaletteSpec, Reduction};

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Gif(PaletteSpec),
    Png,
    Apng,
    /// A still or an APNG, in one palette.
    IndexedPng(PaletteSpec),
    Svg(SvgSpec),
    Video(VideoSpec),
    Html(PageSpec),
}

#[derive(Clone, Copy, Debug)]
pub struct PageSpec {
    /// How many boxes a zoom can reach, beside those of the clip.
    pub most_calls: usize,
    /// How finely a range can be chosen.
    pub most_bins: usize,
    /// The author has not chosen between light and dark.
    pub follows_reader: bool,
}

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
    pub bars_edit_list: bool,
}

/// Which colours a clip draws besides those of its boxes and text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blends {
    Few,
    /// Along flames.
    OfEdges,
    /// In a fade, or where a picture stands still to be looked at.
    Many,
}

impl Encoding {
    pub(super) fn new(
        format: Format,
        reduction: Reduction,
        brief: &Brief,
        blends: Blends,
        bars_edit_list: bool,
    ) -> Self {
        let video = |codec: Codec| {
            let strain = reduction.video_strain();
            Self::Video(VideoSpec {
                codec,
                strain,
                is_lossless: codec == Codec::Webp && blends == Blends::Few && strain <= 1.0,
                bars_edit_list,
            })
        };
        let palette = reduction.palette(blends == Blends::OfEdges);
        match format {
            Format::Gif => Self::Gif(palette),
            Format::Png | Format::Apng if reduction.loses_detail() => Self::IndexedPng(palette),
            Format::Png => Self::Png,
            Format::Apng => Self::Apng,
            Format::Svg => Self::Svg(SvgSpec {
                key_rate: brief.style.tempo.key_rate,
                jpeg_quality: reduction.jpeg_quality(),
                embeds_font: reduction.affords_a_font(),
            }),
            Format::Html => {
                let picture = &brief.options.picture;
                Self::Html(PageSpec {
                    most_calls: reduction.calls_in_a_page(),
                    most_bins: reduction.bins_in_a_page(),
                    follows_reader: picture.theme.is_none() && picture.background.is_none(),
                })
            }
            Format::Mp4 => video(Codec::H264),
            Format::Webm => video(Codec::Vp9),
            Format::Webp => video(Codec::Webp),
        }
    }
}
