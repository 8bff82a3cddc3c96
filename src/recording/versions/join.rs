//! Lays the versions of a comparison end to end in one selection, so that they share their frames
//! and stacks. The runs of one version lie on top of each other, each from its own first sample.

use std::borrow::Cow;

use crate::error::Result;
use crate::recording::scale::{Scale, Weighing};
use crate::recording::select::Narrowing;
use crate::recording::{
    Clock, Event, Evidence, FrameId, Meaning, NANOS, Recording, Sample, Selection, Shape, Time,
};

/// A joined thread's id is its run's index shifted by this many bits, plus its own index. Filters
/// renumber threads, but keep their ids.
const RUN_SHIFT: u32 = 32;

/// One run, and how to merge it.
pub struct Part<'a> {
    pub selection: &'a Selection<'a>,
    /// A sample's weight in its side's mean run, in the unit that all share.
    pub weigh: Box<dyn Fn(&Sample) -> f64 + 'a>,
    /// For each frame, the same function in the last run, if that has it.
    pub counterparts: Vec<Option<FrameId>>,
}

impl Part<'_> {
    fn work(&self) -> f64 {
        let samples = self.selection.samples.iter();
        let busy = samples.filter(|sample| self.selection.work(sample) > 0.0);
        busy.map(&self.weigh).sum()
    }
}

/// The time range that one recording occupies in the joined selection.
#[derive(Clone, Copy, Debug)]
pub struct Stint {
    /// The joined time that is second 0 of this recording.
    pub origin: u64,
    /// Both ends included.
    pub range: (u64, u64),
}

impl Stint {
    pub fn seconds(self) -> std::ops::Range<f64> {
        let (first, last) = self.range;
        (first - self.origin) as f64 / NANOS..(last - self.origin) as f64 / NANOS
    }
}

impl Selection<'static> {
    /// The last run gives the names. Unless all have timestamps, each side becomes one profile of totals.
    pub fn join(versions: &[&[Part<'_>]]) -> Result<(Self, Vec<Stint>)> {
        let parts = || versions.iter().copied().flatten();
        let last = parts()
            .next_back()
            .expect("each version has a run")
            .selection;
        let mut joined = last.recording.emptied();
        joined.files = parts()
            .flat_map(|part| part.selection.recording.files.clone())
            .collect();
        let has_time = parts().all(|part| part.selection.clock == Clock::Timestamps);
        joined.clock = if has_time {
            Clock::Timestamps
        } else {
            Clock::Profiles(versions.len())
        };
        let mut samples = Vec::new();
        let mut stints: Vec<Stint> = Vec::new();
        for runs in versions {
            let origin = stints
                .last()
                .map_or(0, |earlier| earlier.range.1.saturating_add(1));
            stints.push(joined.adopt_side(runs, origin, &mut samples)?);
        }
        let ((start, _), (_, end)) = (stints[0].range, stints[stints.len() - 1].range);
        samples.sort_by_key(|sample| sample.time);

        let taken = parts().map(|part| part.selection.samples_taken(&part.selection.samples));
        let work: f64 = parts().map(Part::work).sum();
        let meaning = Meaning {
            shape: Shape::Flow,
            evidence: match taken.sum::<Option<f64>>() {
                Some(taken @ 1.0..) => Evidence::Sampled {
                    worth: work / taken,
                },
                _ => Evidence::Unknown,
            },
            time: if has_time { Time::Instant } else { Time::None },
            ..last.meaning.clone()
        };
        let event = Event {
            samples: samples.clone(),
            ..Event::new(last.event.name.clone(), meaning.clone())
        };
        let selection = Self {
            meaning,
            clock: joined.clock,
            scale: Scale {
                factor: 1.0,
                ..last.scale
            },
            narrowing: Narrowing::None,
            idle_stacks: Cow::Owned(joined.idle_stacks()),
            recording: Cow::Owned(joined),
            event: Cow::Owned(event),
            samples: Cow::Owned(samples),
            origin: 0,
            range: (start, end),
            versions: None,
            lanes: Vec::new(),
            unsplit_samples: None,
            warnings: Vec::new(),
            weighing: Weighing::Value(1.0),
        };
        Ok((selection, stints))
    }
}

impl Selection<'_> {
    /// The samples of one of the joined versions. Empty if a filter removed them all.
    pub fn part(&self, Stint { origin, range }: Stint) -> Selection<'_> {
        let (first, last) = range;
        let start = self.samples.partition_point(|sample| sample.time < first);
        let end = self.samples.partition_point(|sample| sample.time <= last);
        Selection {
            recording: Cow::Borrowed(&self.recording),
            event: Cow::Borrowed(&self.event),
            samples: Cow::Borrowed(&self.samples[start..end]),
            idle_stacks: Cow::Borrowed(&self.idle_stacks),
            origin,
            range,
            versions: None,
            lanes: Vec::new(),
            unsplit_samples: None,
            warnings: Vec::new(),
            meaning: self.meaning.clone(),
            ..*self
        }
    }
}

impl Recording {
    /// Which of its side's runs a joined sample is from.
    pub(super) fn run_of(&self, sample: &Sample) -> usize {
        let (_, id) = self.threads[sample.thread as usize];
        (id >> RUN_SHIFT) as usize
    }

    fn adopt_side(
        &mut self,
        runs: &[Part<'_>],
        origin: u64,
        samples: &mut Vec<Sample>,
    ) -> Result<Stint> {
        let (mut start, mut end) = (u64::MAX, origin);
        for (run, part) in (0..).zip(runs) {
            let (first, last) = self.adopt(part, run, origin, samples)?;
            (start, end) = (start.min(first), end.max(last));
        }
        Ok(Stint {
            origin,
            range: (start, end),
        })
    }

    /// Merges in a part's stacks and threads. Appends its samples, shifted to start from `origin`,
    /// and returns their range.
    fn adopt(
        &mut self,
        Part {
            selection,
            weigh,
            counterparts,
        }: &Part<'_>,
        run: i64,
        origin: u64,
        samples: &mut Vec<Sample>,
    ) -> Result<(u64, u64)> {
        let theirs = &selection.recording;
        let mut frames = self.frames.absorb(&theirs.frames);
        for (adopted, &counterpart) in frames.iter_mut().zip(counterparts) {
            if let Some(same) = counterpart.filter(|same| same != adopted) {
                let aliases = self.history.aliases.entry(same).or_default();
                aliases.push(std::mem::replace(adopted, same));
            }
        }
        let rename = |frame: FrameId| Some(frames[frame as usize]);
        let stacks = self.stacks.absorb(&theirs.stacks, rename)?;
        let adopt_thread = |(index, &(name, _)): (i64, &(FrameId, i64))| {
            self.thread_of(frames[name as usize], run << RUN_SHIFT | index)
        };
        let threads: Vec<u32> = (0..).zip(&theirs.threads).map(adopt_thread).collect();
        let has_time = self.clock == Clock::Timestamps;
        let moved = |time: u64| origin.saturating_add(time - selection.origin);
        samples.extend(selection.samples.iter().map(|sample| Sample {
            time: if has_time { moved(sample.time) } else { origin },
            value: weigh(sample),
            stack: stacks[sample.stack as usize],
            thread: threads[sample.thread as usize],
        }));
        let (first, last) = selection.range;
        Ok(match has_time {
            true => (moved(first), moved(last)),
            false => (origin, origin + NANOS as u64 - 1),
        })
    }
}
