//! Which samples the user wants, and the filters on threads and frames.

use std::borrow::Cow;
use std::time::Duration;

use super::{FrameId, Group, Recording, Sample, Weight};
use crate::error::{Error, Result};

const WHERE_NAMES_ARE: &str = "`flamereel info` lists the threads and the hottest functions";

/// Which samples to use, and which of their frames.
///
/// A pattern is a regular expression, which is tried on each frame's symbol and on its label. One
/// that has special characters and is exactly a name that flamereel prints for the recording, such
/// as `operator[]`, means that name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SampleOptions {
    /// Leave out samples before this time, counted from the first sample.
    pub from: Option<Duration>,
    /// Leave out samples at or after this time.
    pub to: Option<Duration>,
    /// The event to use. By default, the likeliest CPU event.
    pub event: Option<String>,
    /// Keep threads whose name matches this pattern.
    pub thread: Option<String>,
    /// Keep samples with a frame that matches this pattern.
    pub focus: Option<String>,
    /// Drop samples with a frame that matches this pattern.
    pub exclude: Option<String>,
    /// By default a sample weighs its period, bytes or duration. `fold` counts samples.
    pub weight: Option<Weight>,
    /// Keep samples with a frame that matches this pattern, and start their stacks at the
    /// outermost such frame.
    pub root: Option<String>,
    /// Take frames that match one of these patterns out of their stacks. Their callees move down
    /// to their callers, so no other function gains or loses a sample.
    pub hide: Vec<String>,
    /// In every name, replace what matches each pattern with its text, in which `$1` is a group.
    /// Other patterns match a renamed frame by its old names and by its new ones.
    pub rename: Vec<(String, String)>,
    /// Replace each function by its file or its package, after the other options have applied.
    pub group: Option<Group>,
}

impl SampleOptions {
    /// The filter patterns that the user gave, in the order in which they apply.
    pub(crate) fn patterns(&self) -> impl Iterator<Item = (Rule, &str)> {
        let all = [
            (Rule::Thread, &self.thread),
            (Rule::Focus, &self.focus),
            (Rule::Exclude, &self.exclude),
            (Rule::Root, &self.root),
        ];
        all.into_iter()
            .filter_map(|(rule, text)| Some((rule, text.as_deref()?)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Thread,
    Focus,
    Exclude,
    Root,
}

impl Rule {
    pub fn option(self) -> &'static str {
        match self {
            Self::Thread => "--thread",
            Self::Focus => "--focus",
            Self::Exclude => "--exclude",
            Self::Root => "--root",
        }
    }
}

/// A filter's pattern, already matched against every frame of one recording.
pub struct Filter {
    pub rule: Rule,
    /// Whether each frame matches.
    pub frames: Vec<bool>,
    /// Whether each stack does.
    pub stacks: Vec<bool>,
}

impl Filter {
    fn passing(&self, recording: &Recording, samples: &[Sample]) -> Vec<Sample> {
        let matches = |frame: FrameId| self.frames[frame as usize];
        let passes = |sample: &&Sample| {
            let is_in_stack = self.stacks[sample.stack as usize];
            let (thread, _) = recording.threads[sample.thread as usize];
            match self.rule {
                Rule::Thread => is_in_stack || matches(thread),
                Rule::Focus | Rule::Root => is_in_stack,
                Rule::Exclude => !is_in_stack,
            }
        };
        samples.iter().filter(passes).copied().collect()
    }
}

pub fn keep_matching(
    recording: &Recording,
    samples: &mut Cow<'_, [Sample]>,
    filters: &[Filter],
    warnings: &mut Vec<String>,
) -> Result<()> {
    for filter in filters {
        let option = filter.rule.option();
        let kept = filter.passing(recording, samples);
        if kept.is_empty() {
            return Err(Error::NoSamples(format!(
                "no samples are left after {option}; {WHERE_NAMES_ARE}"
            )));
        }
        if filter.rule == Rule::Exclude && kept.len() == samples.len() {
            warnings.push(format!("{option} matches no frame; {WHERE_NAMES_ARE}"));
        }
        *samples = Cow::Owned(kept);
    }
    Ok(())
}
