//! Chooses one event, and filters its samples by time, thread and stack.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use regex::Regex;

use super::{Clock, Event, FrameId, FrameKind, Measure, NANOS, Recording, Sample};
use crate::common::units;
use crate::error::{Error, Result};
use crate::options::named::named_enum;

named_enum! {
    /// What a box's width is proportional to.
    Weight {
        /// The number of samples.
        Count = "count",
        /// The sum of the samples' periods, or of their bytes or durations.
        Period = "period",
    }
}

/// Which samples to use.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SampleOptions {
    /// Leave out samples before this time, counted from the first sample.
    pub from: Option<Duration>,
    /// Leave out samples at or after this time.
    pub to: Option<Duration>,
    /// The event to use. By default, the likeliest CPU event.
    pub event: Option<String>,
    /// Keep threads whose name matches this regular expression.
    pub thread: Option<String>,
    /// Keep samples with a frame that matches this regular expression.
    pub focus: Option<String>,
    /// Drop samples with a frame that matches this regular expression.
    pub exclude: Option<String>,
    /// By default samples are counted, unless the format gives each one an amount.
    pub weight: Option<Weight>,
}

/// The samples of one event that passed the filters, in time order. Never empty.
pub struct Selection<'a> {
    pub recording: &'a Recording,
    pub event: &'a Event,
    pub samples: Cow<'a, [Sample]>,
    /// The time of the event's first sample, from which users count.
    pub origin: u64,
    /// The time that the clip covers, both ends included.
    pub range: (u64, u64),
    pub warnings: Vec<String>,
    by_value: bool,
    idle_stacks: Vec<bool>,
}

pub fn compile_regex(option: &str, pattern: Option<&str>) -> Result<Option<Regex>> {
    let explain = |error: regex::Error| {
        let text = error.to_string();
        let reason = text
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        Error::Options(format!(
            "{option} is not a valid regular expression ({reason}); put \\ before a literal ( [ + or *"
        ))
    };
    pattern
        .map(|pattern| Regex::new(pattern).map_err(explain))
        .transpose()
}

impl<'a> Selection<'a> {
    pub fn new(recording: &'a Recording, options: &SampleOptions) -> Result<Self> {
        let mut warnings = recording.warnings.clone();
        let event = choose_event(recording, options.event.as_deref(), &mut warnings)?;
        let mut samples = Cow::Borrowed(event.samples.as_slice());
        if !samples.is_sorted_by_key(|sample| sample.time) {
            samples.to_mut().sort_by_key(|sample| sample.time);
        }
        // A series begins with its first file, even if that is empty.
        let origin = if matches!(recording.clock, Clock::Profiles(_)) {
            0
        } else {
            samples[0].time
        };
        keep_time_range(recording, &mut samples, options)?;
        keep_matching(recording, &mut samples, options)?;
        let by_value = match (event.measure, options.weight) {
            (Measure::Count, _) => true,
            (_, Some(weight)) => weight == Weight::Period,
            (measure, None) => measure != Measure::Period,
        };
        let idle_stacks = recording
            .stacks
            .containing(|frame| recording.frames.kind(frame) == FrameKind::Idle);
        let mut selection = Self {
            recording,
            event,
            samples,
            origin,
            range: (0, 0),
            warnings,
            by_value,
            idle_stacks,
        };
        selection.range = match recording.clock {
            Clock::Profiles(count) => (0, count as u64 * NANOS as u64),
            _ => (
                selection.samples[0].time,
                selection
                    .samples
                    .iter()
                    .map(|s| selection.end_of(s))
                    .max()
                    .unwrap_or(0),
            ),
        };
        (selection.origin, selection.range) =
            recording.stretch.unwrap_or((origin, selection.range));
        if let (Some(to), Measure::Span(_)) = (options.to, event.measure) {
            selection.range.1 = selection.range.1.min(after(origin, to));
        }
        Ok(selection)
    }

    /// When a sample's stack stopped standing. Only spans have a length.
    pub fn end_of(&self, sample: &Sample) -> u64 {
        match self.event.measure {
            Measure::Span(unit) => sample
                .time
                .saturating_add((sample.value * unit as f64) as u64),
            _ => sample.time,
        }
    }

    pub fn weight(&self, sample: &Sample) -> f64 {
        if self.by_value { sample.value } else { 1.0 }
    }

    /// The weight that is drawn: none for an idle sample.
    pub fn work(&self, sample: &Sample) -> f64 {
        if self.idle_stacks[sample.stack as usize] {
            0.0
        } else {
            self.weight(sample)
        }
    }

    pub fn count(&self) -> f64 {
        self.event.count(&self.samples)
    }

    /// Each thread name with its number of samples, the largest first.
    pub fn threads(&self) -> Vec<(&'a str, f64)> {
        let mut counts: BTreeMap<FrameId, f64> = BTreeMap::new();
        for run in self.samples.chunk_by(|a, b| a.thread == b.thread) {
            *counts
                .entry(self.recording.threads[run[0].thread as usize].0)
                .or_default() += self.event.count(run);
        }
        let mut threads: Vec<_> = counts
            .into_iter()
            .map(|(name, count)| (self.recording.frames.name(name), count))
            .collect();
        threads.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(b.0)));
        threads
    }

    /// Seconds from the first sample.
    pub fn seconds(&self, time: u64) -> f64 {
        time.saturating_sub(self.origin) as f64 / NANOS
    }

    pub fn duration(&self) -> f64 {
        (self.range.1 - self.range.0) as f64 / NANOS
    }
}

fn after(origin: u64, offset: Duration) -> u64 {
    origin.saturating_add(u64::try_from(offset.as_nanos()).unwrap_or(u64::MAX))
}

fn keep_time_range(
    recording: &Recording,
    samples: &mut Cow<'_, [Sample]>,
    options: &SampleOptions,
) -> Result<()> {
    match (options.from, options.to) {
        (None, None) => return Ok(()),
        (Some(from), Some(to)) if from >= to => {
            return Err(Error::Options("--from must be earlier than --to".into()));
        }
        _ if recording.clock != Clock::Timestamps => {
            return Err(Error::Input(
                "this recording has no timestamps; leave out --from and --to".into(),
            ));
        }
        _ => {}
    }
    let (origin, last) = (samples[0].time, samples[samples.len() - 1].time);
    let index =
        |offset: Duration| samples.partition_point(|sample| sample.time < after(origin, offset));
    let range = options.from.map_or(0, index)..options.to.map_or(samples.len(), index);
    if range.is_empty() {
        let length = (last - origin) as f64 / NANOS;
        return Err(Error::NoSamples(format!(
            "no samples in the range of --from and --to; times count from the first sample, and the last is at {length:.3} s"
        )));
    }
    *samples = match samples {
        Cow::Borrowed(all) => Cow::Borrowed(&all[range]),
        Cow::Owned(all) => Cow::Owned(all[range].to_vec()),
    };
    Ok(())
}

fn keep_matching(
    recording: &Recording,
    samples: &mut Cow<'_, [Sample]>,
    options: &SampleOptions,
) -> Result<()> {
    let mut keep = |option: &str, test: &dyn Fn(&Sample) -> bool| {
        *samples = samples
            .iter()
            .filter(|sample| test(sample))
            .copied()
            .collect();
        if samples.is_empty() {
            let fix = "`flamereel info` lists the threads and the hottest functions";
            return Err(Error::NoSamples(format!(
                "no samples are left after {option}; {fix}"
            )));
        }
        Ok(())
    };
    if let Some(regex) = compile_regex("--thread", options.thread.as_deref())? {
        let wanted: Vec<bool> = recording
            .threads
            .iter()
            .map(|&(name, _)| regex.is_match(recording.frames.name(name)))
            .collect();
        keep("--thread", &|sample| wanted[sample.thread as usize])?;
    }
    for (option, pattern, wanted) in [
        ("--focus", &options.focus, true),
        ("--exclude", &options.exclude, false),
    ] {
        if let Some(regex) = compile_regex(option, pattern.as_deref())? {
            let frames: Vec<bool> = recording
                .frames
                .ids()
                .map(|id| regex.is_match(recording.frames.name(id)))
                .collect();
            let stacks = recording.stacks.containing(|frame| frames[frame as usize]);
            keep(option, &|sample| stacks[sample.stack as usize] == wanted)?;
        }
    }
    Ok(())
}

/// `cycles` for `cycles:ppp` and for `cpu_core/cycles:u/`.
fn bare_event_name(name: &str) -> &str {
    let mut parts = name.split('/');
    let name = match (parts.next(), parts.next()) {
        (Some(unit), Some(event)) if unit.starts_with("cpu") && !unit.contains('-') => event,
        (first, _) => first.unwrap_or(name),
    };
    match name.rsplit_once(':') {
        Some((event, modifiers)) if modifiers.bytes().all(|b| b"ukhIGHpPSDWeb".contains(&b)) => {
            event
        }
        _ => name,
    }
}

/// Events that stand for time, the likeliest to mean CPU time first.
const TIME_EVENTS: [&str; 10] = [
    "cpu",
    "cpu-time",
    "time",
    "cycles",
    "cpu-cycles",
    "cpu-clock",
    "task-clock",
    "ref-cycles",
    "wall",
    "instructions",
];

fn choose_event<'a>(
    recording: &'a Recording,
    wanted: Option<&str>,
    warnings: &mut Vec<String>,
) -> Result<&'a Event> {
    let events = || {
        recording
            .events
            .iter()
            .filter(|event| !event.samples.is_empty())
    };
    let listing = || {
        events()
            .take(12)
            .map(|e| format!("{} ({})", e.name, units::count(e.count(&e.samples))))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let rank = |event: &Event| {
        TIME_EVENTS
            .iter()
            .position(|name| *name == bare_event_name(&event.name))
    };
    let likeliest = |event: &&Event| {
        (
            rank(event).unwrap_or(usize::MAX),
            std::cmp::Reverse(event.samples.len()),
        )
    };
    let default = events()
        .min_by_key(likeliest)
        .ok_or_else(|| Error::NoSamples("the recording has no samples".into()))?;
    if let Some(wanted) = wanted {
        return events()
            .find(|event| event.name == wanted)
            .or_else(|| {
                events()
                    .filter(|event| bare_event_name(&event.name) == wanted)
                    .min_by_key(likeliest)
            })
            .ok_or_else(|| {
                Error::NoSamples(format!(
                    "no samples of the event '{wanted}'; --event can be one of: {}",
                    listing()
                ))
            });
    }
    if recording.format == "jfr" && rank(default).is_none() {
        return Err(Error::NoSamples(format!(
            "the recording has no CPU samples; choose other samples with --event: {}",
            listing()
        )));
    }
    if default.name == "wall" {
        warnings.push(
            "there are no CPU samples; using wall-clock samples, which include waiting threads"
                .into(),
        );
    }
    if events().count() > 1 {
        warnings.push(format!(
            "using the event {}; choose another with --event: {}",
            default.name,
            listing()
        ));
    }
    Ok(default)
}
