//! What all scenes of one clip share: the settings, and the lengths and colours that follow from
//! them on this canvas.

use super::metrics::Metrics;
use super::stage::{Placement, Scenery, Stage};
use super::{Backdrop, Font, Inks, Ramp, Type, palette};
use crate::analysis::{Profile, Verdict};
use crate::captions::{Caption, Heading};
use crate::common::color::Rgb;
use crate::error::Result;
use crate::playback::Playback;
use crate::recording::{Clock, Selection};
use crate::settings::{Colors, Mode, Picture, Reduction, Settings, StyleTraits};

#[derive(Clone, Debug)]
pub struct SceneSpec {
    pub mode: Mode,
    pub style: StyleTraits,
    pub picture: Picture,
    pub reduction: Reduction,
    /// How long earlier clips of a live stream have played, so that the flames carry on from them.
    pub seconds_before: f64,
    /// The canvas after any reduction, in the scene's units.
    pub size: (u32, u32),
    pub metrics: Metrics,
    pub stage: Stage,
    pub inks: Inks,
    /// `None` if all text on a picture needs a plate.
    pub backdrop: Option<Backdrop>,
    /// This field and the next three cache the `Settings` methods of the same names.
    pub font_size: f32,
    pub min_width: f32,
    pub min_width_in_detail: f32,
    pub damping: f32,
    pub heading: Heading,
    pub captions: Vec<Caption>,
    pub clock: Clock,
    pub is_cumulative: bool,
    /// Whether to show sample counts.
    pub counts_samples: bool,
}

impl SceneSpec {
    pub fn new(
        settings: &Settings,
        selection: &Selection<'_>,
        profile: &Profile,
        heading: &Heading,
        playback: &Playback,
        scenery: Scenery,
    ) -> Result<Self> {
        let size = playback.size;
        let units = Metrics::new(&settings.picture, size).units_per_pixel;
        let stage = Stage::new(settings, heading, size, units, &scenery)?;
        let figure = stage.figure(size);
        // In a frame, a figure is drawn as it would be on a canvas of that size.
        let figure_size = (figure.width as u32, figure.height as u32);
        let metrics = Metrics::new(&settings.picture, figure_size);
        let comparison = profile.findings.comparison();
        let inks = Inks::of(
            &settings.picture,
            scenery
                .backdrop
                .as_ref()
                .and_then(|backdrop| backdrop.ground_of(figure)),
            comparison.is_some_and(|comparison| comparison.whole.verdict == Verdict::Less),
        );
        Ok(Self {
            mode: settings.mode.clone(),
            style: settings.style,
            picture: settings.picture.clone(),
            reduction: settings.reduction,
            seconds_before: settings.motion.seconds_before,
            size,
            metrics,
            stage,
            inks,
            backdrop: scenery.backdrop.map(|backdrop| backdrop.for_inks(&inks)),
            font_size: settings.font_size(figure_size),
            min_width: settings.min_width(figure_size),
            min_width_in_detail: settings.min_width_in_detail(figure_size),
            damping: settings.damping(figure_size),
            heading: heading.clone(),
            captions: playback.captions.clone(),
            clock: selection.clock,
            is_cumulative: settings.windows.is_cumulative,
            counts_samples: selection.counts_samples(),
        })
    }

    pub(super) fn label_type(&self) -> Type {
        Type {
            font: Font::Code,
            size: self.font_size,
        }
    }

    pub fn pixel_size(&self) -> (u32, u32) {
        let (width, height) = self.size;
        let units = self.metrics.units_per_pixel;
        (width / units, height / units)
    }

    pub(super) fn search_color(&self) -> Rgb {
        const MAGENTA: Rgb = Rgb::hex(0xf06bf0);
        self.inks.accent.unwrap_or(match self.picture.colors {
            // To a reader who cannot see red, magenta looks like the blue of kernel frames.
            Colors::Colorblind => self.inks.text,
            _ => MAGENTA,
        })
    }

    pub(super) fn accent(&self) -> Rgb {
        let usual = || palette::accent(self.picture.colors, self.picture.baseline.is_some());
        self.inks.accent.unwrap_or_else(usual)
    }

    pub(super) fn is_on_logs(&self) -> bool {
        matches!(self.stage.placement, Placement::OnLogs(_))
    }

    pub fn flame(&self) -> Ramp {
        self.inks
            .palette
            .unwrap_or(palette::heat(self.picture.colors))
    }
}
