//! The moments at which a clip stops.

use std::time::Duration;

use super::validate::require;
use crate::error::Result;

const LONGEST_PAUSE: Duration = Duration::from_secs(600);

/// Where in a clip a [`Beat`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum At {
    /// This long after the recording's first sample.
    Time(Duration),
    /// On the old graph of a comparison.
    Before,
    /// On the last graph: the whole recording, or the result of a comparison.
    End,
    /// At no time: it is a step of a tour, on the graph of the whole range.
    Step,
}

/// A moment that a clip stops for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Beat {
    /// Where it is.
    pub at: At,
    /// With a time in `at`: the graph shows all samples from then until this time.
    pub until: Option<Duration>,
    /// The caption. It may be empty.
    pub text: String,
    /// A second sentence, which is set more quietly.
    pub detail: String,
    /// Point at the functions that match this pattern, which is read as in
    /// [`SampleOptions`](crate::SampleOptions).
    pub highlight: Option<String>,
    /// Keep `highlight` to the calls beneath the functions that match this pattern.
    pub under: Option<String>,
    /// Whether the widest highlighted box grows to the full width, and then returns. By default
    /// a step's does, and otherwise only a very narrow one is magnified, a little.
    pub zoom: Option<bool>,
    /// How long the clip stops. By default, long enough to read the text.
    pub pause: Option<Duration>,
}

impl Beat {
    /// As `text` or `detail`: the words of the automatic caption that the beat edits. If there is none, `text` is
    /// the name of the highlighted function.
    pub const AUTOMATIC: &'static str = "{auto}";

    /// A beat with a caption, and nothing else.
    pub fn new(at: At, text: impl Into<String>) -> Self {
        Self {
            at,
            until: None,
            text: text.into(),
            detail: String::new(),
            highlight: None,
            under: None,
            zoom: None,
            pause: None,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let is_in_order = |until: Duration| matches!(self.at, At::Time(at) if at < until);
        require(
            self.until.is_none_or(is_in_order),
            "a beat's `until` needs an earlier time in `at`",
        )?;
        require(
            self.zoom != Some(true) || self.highlight.is_some(),
            "a beat's `zoom` needs a `highlight` to zoom in on",
        )?;
        require(
            self.under.is_none() || self.highlight.is_some(),
            "a beat's `under` needs a `highlight` to look for beneath it",
        )?;
        require(
            self.pause.is_none_or(|pause| pause <= LONGEST_PAUSE),
            "a beat's `pause` must be at most 10m",
        )
    }
}
