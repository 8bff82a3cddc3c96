//! Merges recordings: the blocks of one file, the files of a series, or the pieces of a stream.

use super::{Clock, NANOS, Recording, Sample};
use crate::error::{Error, Result};

impl Recording {
    /// Appends `other`. If its samples have no timestamps, they are placed after the existing ones.
    pub(crate) fn absorb(&mut self, other: &Self) -> Result<()> {
        for warning in &other.warnings {
            self.warn(warning.clone());
        }
        let (clock, seconds_before) = self.clock_with(other)?;
        self.clock = clock;
        self.has_lines |= other.has_lines;
        self.source_maps.extend_from_slice(&other.source_maps);
        self.profile_seconds = self
            .profile_seconds
            .zip(other.profile_seconds)
            .map(|(ours, theirs)| ours + theirs);
        let extents = [self.extent, other.extent].into_iter().flatten();
        self.extent = extents.reduce(|(a, b), (c, d)| (a.min(c), b.max(d)));
        self.is_traced |= other.is_traced;
        self.folds_values |= other.folds_values;
        self.has_jit_map |= other.has_jit_map;
        self.marks_inlined |= other.marks_inlined;
        if self.format.is_empty() {
            self.format = other.format;
        }
        self.hybrids.take();

        let frames = self.frames.absorb(&other.frames);
        let rename = |frame| Some(frames[frame as usize]);
        let stacks = self.stacks.absorb(&other.stacks, rename)?;
        let threads: Vec<u32> = other
            .threads
            .iter()
            .map(|&(name, id)| self.thread_of(frames[name as usize], id))
            .collect();
        let adopt = |sample: &Sample| Sample {
            time: sample.time + seconds_before as u64 * NANOS as u64,
            value: sample.value,
            stack: stacks[sample.stack as usize],
            thread: threads[sample.thread as usize],
        };
        for theirs in &other.events {
            let index = self.event(&theirs.name, || theirs.meaning.clone());
            let ours = &mut self.events[index];
            if ours.samples.is_empty() {
                ours.meaning = theirs.meaning.clone();
            }
            let factor = ours.meaning.merge(&theirs.meaning);
            let adopt = |sample: &Sample| Sample {
                value: factor * sample.value,
                ..adopt(sample)
            };
            ours.warning = ours.warning.take().or(theirs.warning.clone());
            ours.holders.extend(theirs.holders.iter().map(adopt));
            ours.heap.extend(&theirs.heap);
            ours.resumed.extend(&theirs.resumed);
            ours.samples.extend(theirs.samples.iter().map(adopt));
        }
        Ok(())
    }

    /// The clock of the merged recording, and the offset in seconds to add to `other`'s samples.
    fn clock_with(&self, other: &Self) -> Result<(Clock, usize)> {
        let is_fresh = self.len() == 0 && self.clock == Clock::Timestamps;
        match (self.clock, other.clock) {
            (_, clock) if is_fresh => Ok((clock, 0)),
            (Clock::Profiles(before), Clock::Profiles(more)) => {
                Ok((Clock::Profiles(before + more), before))
            }
            (clock, _) if other.len() == 0 => Ok((clock, 0)),
            (Clock::SampleOrder, Clock::SampleOrder) => Ok((Clock::SampleOrder, self.len())),
            (Clock::Timestamps, Clock::Timestamps) => Ok((Clock::Timestamps, 0)),
            _ => Err(Error::Input(
                "samples with and without timestamps cannot form one recording; \
                 render them separately"
                    .into(),
            )),
        }
    }
}
