//! The facts about a recording that `flamereel info` shows.

use std::ops::Range;

use super::{Order, Profile, ProfileSpec};
use crate::error::Result;
use crate::options::Options;
use crate::recording::{Clock, Event, Recording, Selection};

const HOTTEST: usize = 8;

/// What is in a recording, and what changes in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overview {
    /// The format that was read, such as `perf-data`. Empty for samples built in memory.
    pub format: String,
    /// The event that the other figures are about.
    pub event: String,
    /// How many samples passed the filters.
    pub samples: f64,
    /// The seconds that they cover, if they have timestamps.
    pub range: Option<Range<f64>>,
    /// All of the recording's events.
    pub events: Vec<SampleCount>,
    /// The busiest first.
    pub threads: Vec<SampleCount>,
    /// The functions that do most work themselves, the hottest first.
    pub hottest: Vec<HotFunction>,
    /// The changes that stand clear of sampling noise, the largest first.
    pub changes: Vec<Change>,
    /// What the caller should know about the recording.
    pub warnings: Vec<String>,
}

/// How many samples an event or a thread has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SampleCount {
    /// Empty where the format names none.
    pub name: String,
    /// Folded stacks can have fractions.
    pub samples: f64,
}

/// A function in which the program spends its time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HotFunction {
    /// As a box is labelled.
    pub name: String,
    /// Its part of all work, without its callees, from 0 to 1.
    pub share: f64,
}

/// A change in what the program does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The function that explains it, as a box is labelled.
    pub function: String,
    /// The change in words.
    pub text: String,
    /// The function's part of all work, with its callees, from 0 to 1.
    pub before: f64,
    /// As `before`.
    pub after: f64,
    /// When it happens, in seconds from the first sample.
    pub during: Range<f64>,
    /// A range of seconds that shows it well.
    pub context: Range<f64>,
}

impl Recording {
    /// Sums up the samples that `options.samples` selects. Nothing is drawn.
    ///
    /// # Errors
    /// If a filter is invalid, or leaves no sample.
    pub fn overview(&self, options: &Options) -> Result<Overview> {
        Overview::of(&mut Selection::new(self, &options.samples)?)
    }
}

impl Overview {
    /// Leaves the selection's spans split.
    pub(crate) fn of(selection: &mut Selection<'_>) -> Result<Self> {
        let recording = selection.recording;
        let count = |name: &str, samples: f64| SampleCount {
            name: name.to_owned(),
            samples,
        };
        let samples = selection.count();
        let threads = selection.threads().into_iter();
        let threads = threads
            .map(|(name, samples)| count(name, samples))
            .collect();
        let events = recording
            .events
            .iter()
            .filter(|event| !event.samples.is_empty());
        let count_event = |event: &Event| count(&event.name, event.count(&event.samples));
        selection.split_spans();
        let spec = ProfileSpec {
            raw: false,
            reverse: false,
            order: Order::Alphabetical,
            find_changes: true,
            search: None,
            baseline: None,
        };
        let profile = Profile::new(selection, &spec)?;
        let hottest = profile
            .hottest(HOTTEST)
            .into_iter()
            .map(|(function, share)| HotFunction {
                name: function.label.clone(),
                share,
            });
        let changes = profile.changes.iter().map(|change| Change {
            function: profile.functions[change.function as usize].label.clone(),
            text: profile.describe(change),
            before: change.before,
            after: change.after,
            during: change.start..change.end,
            context: change.compared.clone(),
        });
        let (first, last) = selection.range;
        let range = selection.seconds(first)..selection.seconds(last);
        Ok(Self {
            format: recording.format.to_owned(),
            event: selection.event.name.clone(),
            samples,
            range: (recording.clock == Clock::Timestamps).then_some(range),
            events: events.map(count_event).collect(),
            threads,
            hottest: hottest.collect(),
            changes: changes.collect(),
            warnings: selection.warnings.clone(),
        })
    }
}
