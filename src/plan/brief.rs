//! The choices that depend on the options alone, and what a plan must know of the recording.

use super::style::StyleTraits;
use super::surface::Surface;
use crate::common::color::Rgb;
use crate::options::{Background, Options};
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
        let style = StyleTraits::of(picture.style);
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

    /// The background's colour, if it is flat and opaque.
    pub fn flat_ground(&self) -> Option<Rgb> {
        match self.background {
            Background::Color([r, g, b, u8::MAX]) => Some(Rgb([r, g, b])),
            _ => None,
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
    pub heading: &'a Heading,
    pub captions: &'a [Caption],
    /// False where the selection holds pieces of spans, which are not samples.
    pub counts_samples: bool,
}
