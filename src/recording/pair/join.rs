//! Lays two selections end to end in one, so that they share their frames and stacks.

use std::borrow::Cow;

use crate::error::Result;
use crate::recording::{Clock, Event, FrameId, NANOS, Recording, Sample, Selection, Values};

/// One of the two selections, and how to weigh it.
pub struct Part<'a> {
    pub selection: &'a Selection<'a>,
    /// A sample's weight in the unit that both share.
    pub weigh: &'a dyn Fn(&Sample) -> f64,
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
    /// `counterpart` maps a frame of `before` to the same function in `after`. Unless both have
    /// timestamps, each side is collapsed into one profile of totals.
    pub fn join(
        [before, after]: [Part<'_>; 2],
        counterpart: impl Fn(FrameId) -> Option<FrameId>,
    ) -> Result<(Self, [Stint; 2])> {
        let (old, new) = (&before.selection.recording, &after.selection.recording);
        let mut joined = new.emptied();
        joined.files.extend_from_slice(&old.files);
        let has_time = old.clock == Clock::Timestamps && new.clock == Clock::Timestamps;
        if !has_time {
            joined.clock = Clock::Profiles(2);
        }
        let mut old_frames = joined.frames.absorb(&old.frames);
        for (frame, adopted) in (0..).zip(&mut old_frames) {
            if let Some(same) = counterpart(frame).filter(|same| same != adopted) {
                let aliases = joined.history.aliases.entry(same).or_default();
                aliases.push(std::mem::replace(adopted, same));
            }
        }
        let new_frames: Vec<FrameId> = new.frames.ids().collect();

        let mut samples = Vec::new();
        let first = joined.adopt(&before, &old_frames, 0, &mut samples)?;
        let (start, first_end) = first.range;
        let origin = first_end.saturating_add(1);
        let second = joined.adopt(&after, &new_frames, origin, &mut samples)?;
        let (_, end) = second.range;

        let is_counted = |part: &Part<'_>| {
            let first = &part.selection.samples[0];
            part.selection.event.values == Values::Count && (part.weigh)(first) == first.value
        };
        let event = Event {
            name: after.selection.event.name.clone(),
            values: match is_counted(&before) || is_counted(&after) {
                true => Values::Count,
                false => Values::Amount,
            },
            samples: samples.clone(),
            ..Event::default()
        };
        let selection = Self {
            idle_stacks: Cow::Owned(joined.idle_stacks()),
            recording: Cow::Owned(joined),
            event: Cow::Owned(event),
            samples: Cow::Owned(samples),
            origin: 0,
            range: (start, end),
            pair: None,
            lanes: Vec::new(),
            unsplit_samples: None,
            warnings: Vec::new(),
            by_value: true,
        };
        Ok((selection, [first, second]))
    }
}

impl Selection<'_> {
    /// The samples of one of the two joined recordings. Empty if a filter removed them all.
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
            pair: None,
            lanes: Vec::new(),
            unsplit_samples: None,
            warnings: Vec::new(),
            by_value: self.by_value,
        }
    }
}

impl Recording {
    /// Merges in a part's stacks and threads. Appends its samples, shifted to start from `origin`.
    fn adopt(
        &mut self,
        Part { selection, weigh }: &Part<'_>,
        frames: &[FrameId],
        origin: u64,
        samples: &mut Vec<Sample>,
    ) -> Result<Stint> {
        let theirs = &selection.recording;
        let rename = |frame: FrameId| Some(frames[frame as usize]);
        let stacks = self.stacks.absorb(&theirs.stacks, rename)?;
        let adopt_thread = |&(name, id): &(FrameId, i64)| self.thread_of(frames[name as usize], id);
        let threads: Vec<u32> = theirs.threads.iter().map(adopt_thread).collect();
        let has_time = self.clock == Clock::Timestamps;
        let moved = |time: u64| origin.saturating_add(time - selection.origin);
        samples.extend(selection.samples.iter().map(|sample| Sample {
            time: if has_time { moved(sample.time) } else { origin },
            value: weigh(sample),
            stack: stacks[sample.stack as usize],
            thread: threads[sample.thread as usize],
        }));
        let (first, last) = selection.range;
        let range = match has_time {
            true => (moved(first), moved(last)),
            false => (origin, origin + NANOS as u64 - 1),
        };
        Ok(Stint { origin, range })
    }
}
