//! The facts about a recording that `flamereel info` shows.

use std::ops::Range;

use super::{Finding, select};
use crate::analysis::findings::FindingKind;
use crate::analysis::{self, Profile, advice, timeline::Band};
use crate::captions::{ENDING, Sentences};
use crate::common::named::named_enum;
use crate::common::units;
use crate::error::Result;
use crate::options::Options;
use crate::recording::{Clock, Event, Measure, Recording, SampleOptions, Selection, ThreadTotal};
use crate::settings::Analysis;

const HOTTEST: usize = 8;
/// A change is shown with half its length on each side. A spike gets this many times its length, up to
/// this part of the recording.
const SIDES_A_SPIKE: f64 = 3.0;
const WIDEST_SIDE: f64 = 0.05;

/// What is in a recording, and what changes in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overview {
    /// The format that was read, such as `perf-data`. Empty for samples built in memory.
    pub format: String,
    /// The event that the other figures are about.
    pub event: String,
    /// What that event measures.
    pub measure: Measure,
    /// The shape of the run, and where its cost goes.
    pub finding: Finding,
    /// The leaks and stalls that the recording's other events show, each after its event's name.
    pub other_findings: Vec<(String, Finding)>,
    /// How many samples passed the filters.
    pub samples: f64,
    /// What the figures are of, in words: `937 samples` or `15.0 s of CPU time`.
    pub source: String,
    /// The seconds that they cover, if they have timestamps.
    pub range: Option<Range<f64>>,
    /// The second of each of those samples in which the program was working, in order. A traced
    /// call of some length has several.
    pub busy_times: Vec<f64>,
    /// How much work each of those stands for, in proportion to the others.
    pub busy_weights: Vec<f64>,
    /// All of the recording's events.
    pub events: Vec<SampleCount>,
    /// The busiest first, by names that a filter on threads takes. Empty if the file names none.
    pub threads: Vec<SampleCount>,
    /// The functions that do most work themselves, the hottest first.
    pub hottest: Vec<HotFunction>,
    /// In the order of time. A steady run may have some too.
    pub phases: Vec<Phase>,
    /// The changes that stand clear of sampling noise: rises before falls, and the costliest first.
    pub changes: Vec<Change>,
    /// Why there is no change, as a sentence, if there is none.
    pub no_change_reason: Option<String>,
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
    /// Its total in its own unit, such as `15.0 s of CPU time` for an event, or `3.2 s` for a thread.
    pub total: String,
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

/// A stage of the run, or a function that an incident adds to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Phase {
    /// As a box is labelled.
    pub function: String,
    /// When it runs, in seconds from the first sample. Stages do not overlap.
    pub during: Range<f64>,
    /// Its part of all work, with its callees, from 0 to 1.
    pub share: f64,
}

impl Phase {
    pub(super) fn all(profile: &Profile) -> Vec<Phase> {
        let phase = |band: &Band| Phase {
            function: profile.label(band.function),
            during: band.seconds.clone(),
            share: band.share,
        };
        profile.timeline.phases.in_time().map(phase).collect()
    }
}

/// A change in what the program does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// What changed.
    pub kind: ChangeKind,
    /// The function that explains it, as a box is labelled. `all` for a change of load.
    pub function: String,
    /// The change in words.
    pub text: String,
    /// The function's part of all work, with its callees, from 0 to 1.
    pub before: f64,
    /// As `before`.
    pub after: f64,
    /// The work in a second afterwards, as a multiple of that before, if it changed notably.
    pub load_factor: Option<f64>,
    /// From when it begins until it is over, in seconds from the first sample.
    pub during: Range<f64>,
    /// Whether it goes on until the recording ends.
    pub lasts: bool,
    /// When it happens again.
    pub repeats: Vec<Range<f64>>,
    /// The part of all work that it adds or takes away, from 0 to 1.
    pub cost: f64,
    /// A range of seconds that shows it well.
    pub context: Range<f64>,
}

named_enum! {
    /// What a [`Change`] is of.
    ChangeKind {
        /// A function's part of the work. The load may have changed with it.
        Share = "share",
        /// Only the amount of work.
        Load = "load",
    }
}

impl Change {
    /// `range` is that of all samples, idle ones included.
    fn new(change: &analysis::Change, sentences: &Sentences<'_>, range: &Range<f64>) -> Self {
        let Sentences { selection, profile } = sentences;
        let Range { start, end } = change.during;
        let around_spike = (SIDES_A_SPIKE * (end - start)).min(WIDEST_SIDE * selection.duration());
        let side = ((end - start) / 2.0)
            .max(around_spike)
            .min(start - change.before.seconds.start);
        let (_, last) = selection.range;
        Self {
            kind: if change.culprit.is_none() {
                ChangeKind::Load
            } else {
                ChangeKind::Share
            },
            function: change
                .function()
                .map_or_else(|| "all".into(), |id| profile.label(id)),
            text: sentences.describe(change),
            before: change.before.share,
            after: change.after.share,
            load_factor: change.load_factor(),
            during: change.during.clone(),
            lasts: end >= range.end - (range.end - range.start) * ENDING,
            repeats: change.repeats.clone(),
            cost: change.cost,
            context: start - side..(end + side).min(selection.seconds(last)),
        }
    }
}

impl Recording {
    /// Sums up the samples that `options.samples` selects, as `options.frames` says.
    /// Nothing is drawn.
    ///
    /// # Errors
    /// If a filter is invalid, or leaves no sample.
    pub fn overview(&self, options: &Options) -> Result<Overview> {
        let mut overview = self.overview_of_one_event(options)?;
        let can_hide_a_story =
            |event: &&Event| event.name != overview.event && !event.meaning.measure.has_rate();
        let story = |event: &Event| {
            let mut options = options.clone();
            options.samples.event = Some(event.name.clone());
            let finding = self.overview_of_one_event(&options).ok()?.finding;
            (finding.kind == FindingKind::Incident).then(|| (event.name.clone(), finding))
        };
        overview.other_findings = self
            .events
            .iter()
            .filter(can_hide_a_story)
            .filter_map(story)
            .collect();
        Ok(overview)
    }

    fn overview_of_one_event(&self, options: &Options) -> Result<Overview> {
        let mut selection = select(self, options)?;
        let (samples, source) = (selection.count(), selection.size_in_words());
        let measure = selection.measure();
        let count_thread = |thread: ThreadTotal<'_>| SampleCount {
            name: thread.name.into_owned(),
            samples: thread.count,
            total: match selection.is_of_survivors() {
                true => units::count(thread.count),
                false => measure.write(thread.work * selection.scale.factor),
            },
        };
        let mut threads = Vec::from_iter(selection.threads().into_iter().map(count_thread));
        threads.retain(|thread| !thread.name.is_empty());
        let count_event = |event: &Event| {
            let only = SampleOptions {
                event: Some(event.name.clone()),
                ..SampleOptions::default()
            };
            Some(SampleCount {
                name: event.name.clone(),
                samples: event.count(&event.samples),
                total: Selection::new(self, &only).ok()?.total_in_words(),
            })
        };
        let advice = advice::about_stacks(&selection);
        let range = selection.range_seconds();
        selection.reshape(None)?;
        let (profile, events) = rayon::join(
            || Profile::new(&selection, &Analysis::for_overview(options)),
            || self.events.iter().filter_map(count_event).collect(),
        );
        let profile = profile?;
        let sentences = Sentences {
            selection: &selection,
            profile: &profile,
        };
        let hottest = profile
            .hottest(HOTTEST)
            .into_iter()
            .map(|(function, share)| HotFunction {
                name: function.label.clone(),
                share,
            });
        let changes = profile
            .findings
            .story()
            .into_iter()
            .flat_map(|story| &story.changes.largest);
        let changes = changes.map(|change| Change::new(change, &sentences, &range));
        let busy = selection
            .samples
            .iter()
            .filter(|sample| selection.work(sample) > 0.0);
        Ok(Overview {
            format: self.format.to_owned(),
            event: selection.event.name.clone(),
            measure: profile.measure,
            finding: Finding::new(&sentences).expect("an overview always looks for a finding"),
            other_findings: Vec::new(),
            samples,
            range: (selection.clock == Clock::Timestamps).then_some(range.clone()),
            busy_weights: busy.clone().map(|sample| selection.work(sample)).collect(),
            busy_times: busy.map(|sample| selection.seconds(sample.time)).collect(),
            events,
            source,
            threads,
            hottest: hottest.collect(),
            phases: Phase::all(&profile),
            changes: changes.collect(),
            no_change_reason: sentences.silence(),
            warnings: [&selection.warnings[..], &profile.warnings, &advice].concat(),
        })
    }
}
