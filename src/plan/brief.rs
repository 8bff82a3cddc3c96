//! The choices that depend on the options alone, and what a plan must know of the recording.

use super::format::Medium;
use super::sites;
use super::style::StyleTraits;
use super::surface::Surface;
use crate::analysis::compare::Pair;
use crate::common::color::Rgb;
use crate::options::{Background, Colors, Options, Style};
use crate::recording::Selection;
use crate::scene::{Caption, Heading, Inks};

pub struct Brief {
    pub options: Options,
    pub style: StyleTraits,
    pub surface: Surface,
    pub background: Background,
}

impl Brief {
    pub fn new(options: &Options, surface: Surface) -> Self {
        let picture = &options.picture;
        let style = StyleTraits::of(picture.style.unwrap_or(sites::usual_style(options.target)));
        let background = match &picture.background {
            Some(background) => background.clone(),
            None if style.burns => Background::Fireplace,
            None => Background::Color(Inks::new(picture.theme, None).ground.opaque()),
        };
        Self {
            options: options.clone(),
            style,
            surface,
            background,
        }
    }

    pub fn of_comparison(options: &Options) -> Self {
        let mut options = options.clone();
        options.picture.style.get_or_insert(Style::Blog);
        Self::new(&options, Surface::Pixels)
    }

    /// The background's colour, if it is flat and opaque.
    pub fn flat_ground(&self) -> Option<Rgb> {
        match self.background {
            Background::Color([r, g, b, u8::MAX]) => Some(Rgb([r, g, b])),
            _ => None,
        }
    }

    /// The canvas before any reduction, and whatever a site's rules allow.
    pub fn size(&self) -> (u32, u32) {
        self.options
            .picture
            .size
            .unwrap_or(sites::usual_size(self.options.target))
    }

    /// Whether it is a still for which no moment was chosen.
    pub fn wants_poster(&self, medium: Medium) -> bool {
        medium.is_still && self.options.view.at.is_none()
    }

    pub fn shows_phases(&self) -> bool {
        self.style.explains || self.options.picture.colors == Some(Colors::Phases)
    }

    /// How many threads a flame chart has room for.
    pub fn chart_lanes(&self) -> usize {
        /// In lines of labels, with each lane's part of the heading and the timeline.
        const LINES_A_LANE: f32 = 9.0;
        const MOST_LANES: usize = 6;
        let size = self.size();
        let (_, height) = size;
        let line = self.surface.metrics(size).note.line as f32;
        let lanes = (height as f32 / line / LINES_A_LANE).round() as usize;
        if self.style.explains {
            lanes.clamp(1, MOST_LANES)
        } else {
            1
        }
    }

    pub fn has_users_picture(&self) -> bool {
        match self.background {
            Background::File(_) | Background::Bytes(_) => true,
            Background::Fireplace | Background::Transparent | Background::Color(_) => false,
        }
    }
}

/// What the clip is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub selection: &'a Selection<'a>,
    /// If the selection is two recordings, joined.
    pub pair: Option<&'a Pair>,
    pub heading: &'a Heading,
    /// In the order in which a clip comes to them, and last the summary.
    pub captions: &'a [Caption],
    /// False where the selection holds pieces of spans, which are not samples.
    pub counts_samples: bool,
}
