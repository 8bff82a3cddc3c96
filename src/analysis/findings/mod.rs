//! What there is to say of the samples, whichever way they are drawn.
//!
//! One recording has a `story`. Its shape comes from its `history`, where `stages`, `changes` and `news`
//! read the cuts of one segmentation, or from `memory` and `stalls`. Two versions have a `difference`.
//! Each names its functions by a path.
//!
//! A threshold here is a judgement unless its comment derives it. Most trade missed findings against
//! false alarms, and a false alarm is taken to be the worse mistake.

mod changes;
mod difference;
mod history;
mod memory;
mod movers;
mod news;
mod stages;
mod stalls;
mod story;
#[cfg(test)]
mod tests;

pub use self::changes::{Change, NOTABLE_SHARE};
pub use self::difference::{Cause, Comparison, Difference, Verdict};
pub use self::history::{Changes, Silence, Stage};
pub use self::stalls::Stall;
pub use self::story::{Doubt, Finding, Story};
use super::census::Census;
use super::evidence::Evidence;
use super::path::MOST;
use super::{Function, FunctionId};
use crate::common::named::named_enum;

/// With fewer samples, only a near-total change could pass: 0% to 100% takes 26 at the very least.
const FEWEST_SAMPLES: f64 = 40.0;
/// A comparison's captions name at most this many causes.
const NAMED_CAUSES: usize = 2;

named_enum! {
    /// The shape of a run.
    FindingKind {
        /// Earlier work stops as later work begins.
        Stages = "stages",
        /// The usual work goes on, and something is added to it.
        Incident = "incident",
        /// The same shares, at another rate.
        Load = "load",
        /// None of those, once warm-up and shut-down are set aside.
        Steady = "steady",
        /// There are too few samples to tell, or their stacks are broken or have no names.
        Unclear = "unclear",
    }
}

pub enum Findings {
    /// Nothing would show them, or the recording is a live stream.
    NotAsked,
    Story(Box<Story>),
    Comparison(Box<Comparison>),
}

impl Findings {
    pub(super) fn new(evidence: Evidence<'_>, census: &Census<'_>) -> Self {
        match &evidence.selection.versions {
            Some(versions) => {
                Self::Comparison(Box::new(Comparison::new(evidence, census, versions)))
            }
            None => Self::Story(Box::new(Story::new(evidence, census))),
        }
    }

    pub fn story(&self) -> Option<&Story> {
        match self {
            Self::Story(story) => Some(story),
            Self::NotAsked | Self::Comparison(_) => None,
        }
    }

    pub fn finding(&self) -> Option<&Finding> {
        Some(&self.story()?.finding)
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        match self {
            Self::Comparison(comparison) => Some(comparison),
            Self::NotAsked | Self::Story(_) => None,
        }
    }

    /// The functions that sentences name, which so need a box that can be seen.
    pub fn named(&self, functions: &[Function]) -> Vec<FunctionId> {
        match self {
            Self::NotAsked => Vec::new(),
            Self::Story(story) => {
                let detail = story.path.as_ref().and_then(|path| path.detail(functions));
                let others = detail
                    .iter()
                    .filter(|detail| detail.share > MOST)
                    .chain(story.finding.rivals());
                story
                    .culprits()
                    .chain(others.map(|step| step.function))
                    .collect()
            }
            Self::Comparison(comparison) => comparison
                .steps
                .iter()
                .flat_map(|step| step.causes.iter().take(NAMED_CAUSES))
                .map(|cause| cause.function)
                .collect(),
        }
    }

    /// The functions of the story's path.
    pub fn path(&self) -> Vec<FunctionId> {
        let steps = self
            .story()
            .into_iter()
            .flat_map(|story| &story.path)
            .flat_map(|path| &path.steps);
        steps.map(|step| step.function).collect()
    }

    /// The functions that automatic captions point at.
    pub fn captioned(&self) -> Vec<FunctionId> {
        match self {
            Self::NotAsked => Vec::new(),
            Self::Story(story) => story
                .stage_functions()
                .chain(story.culprits())
                .chain(self.path())
                .collect(),
            Self::Comparison(comparison) => comparison.culprits().collect(),
        }
    }
}
