//! The facts about a recording that `flamereel info` shows.

use std::ops::Range;

use crate::analysis::{Order, Profile, ProfileSpec};
use crate::error::Result;
use crate::recording::{Clock, Recording, SampleOptions, Selection};
use crate::reel::wording::describe_change;

pub struct Shift {
    pub function: String,
    /// `dedupeScan 0% → 36%`
    pub text: String,
    pub before: f64,
    pub after: f64,
    /// Seconds from the first sample: when it happens, and a range that shows it well.
    pub during: Range<f64>,
    pub context: Range<f64>,
}

pub struct Overview<'a> {
    pub format: &'a str,
    pub event: &'a str,
    pub samples: f64,
    /// The seconds that the samples cover, if they have timestamps.
    pub range: Option<Range<f64>>,
    pub events: Vec<(&'a str, f64)>,
    pub threads: Vec<(&'a str, f64)>,
    /// Functions by their own share of the work.
    pub hottest: Vec<(String, f64)>,
    /// The largest first.
    pub changes: Vec<Shift>,
    pub warnings: Vec<String>,
    selection: Selection<'a>,
}

impl<'a> Overview<'a> {
    pub fn new(recording: &'a Recording, options: &SampleOptions) -> Result<Self> {
        let mut selection = Selection::new(recording, options)?;
        let (samples, threads) = (selection.count(), selection.threads());
        selection.split_spans();
        let spec = ProfileSpec {
            raw: false,
            reverse: false,
            order: Order::Alphabetical,
            find_changes: true,
            search: None,
            baseline: None,
        };
        let profile = Profile::new(&selection, &spec)?;
        let shift = |change: &crate::analysis::Change| Shift {
            function: profile.functions[change.function as usize].label.clone(),
            text: describe_change(&profile, change),
            before: change.before,
            after: change.after,
            during: change.start..change.end,
            context: change.compared.clone(),
        };
        let events = recording
            .events
            .iter()
            .filter(|event| !event.samples.is_empty());
        Ok(Self {
            format: recording.format,
            event: &selection.event.name,
            samples,
            range: (recording.clock == Clock::Timestamps).then(|| {
                selection.seconds(selection.range.0)..selection.seconds(selection.range.1)
            }),
            events: events
                .map(|event| (event.name.as_str(), event.count(&event.samples)))
                .collect(),
            threads,
            hottest: profile
                .hottest(8)
                .into_iter()
                .map(|(function, share)| (function.label.clone(), share))
                .collect(),
            changes: profile.changes.iter().map(shift).collect(),
            warnings: std::mem::take(&mut selection.warnings),
            selection,
        })
    }

    /// The second of each sample in which the program was working.
    pub fn busy_times(&self) -> impl Iterator<Item = f64> {
        let selection = &self.selection;
        selection
            .samples
            .iter()
            .filter(|sample| selection.work(sample) > 0.0)
            .map(|sample| selection.seconds(sample.time))
    }
}
