//! A page always tells the blog style's story, whichever style the other outputs have.

use super::Reel;
use crate::error::Result;
use crate::options::{Background, Layout, Loop, Style, Transition};
use crate::plan::{Brief, Format, Medium};
use crate::recording::Clock;

impl Reel<'_> {
    /// The reel to make this format from, if it is not this one.
    pub(super) fn restyled_for(&self, format: Format) -> Result<Option<Self>> {
        if format != Format::Html {
            return Ok(None);
        }
        let mut options = self.brief.options.clone();
        let picture = &mut options.picture;
        picture.style = Some(Style::Blog);
        picture.area = None;
        picture
            .background
            .take_if(|ground| !matches!(ground, Background::Color([.., u8::MAX])));
        options.motion.transition = Some(Transition::Morph);
        options
            .motion
            .looping
            .take_if(|looping| *looping == Loop::Palindrome);
        options
            .compare
            .layout
            .take_if(|layout| *layout != Layout::Morph);
        let brief = Brief::new(&options, self.brief.surface);
        let pair = self.profile.pair.as_ref();
        Self::of_selection(brief, self.selection.clone(), self.extent, pair, None).map(Some)
    }

    /// One profile has no story to play, but its page can still be zoomed and searched.
    pub(super) fn medium_of(&self, format: Format) -> Medium {
        let is_timeless =
            self.selection.recording.clock == Clock::Profiles(1) && self.profile.pair.is_none();
        let mut medium = format.medium();
        medium.is_still |= format == Format::Html && is_timeless;
        medium
    }
}
