//! Rebuilds a selection's stacks after frames are renamed, hidden, or cut off at a new root.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Event, FrameId, ROOT, Recording, Sample, Selection, StackId, Stacks};
use crate::error::Result;

/// The original frames behind those that were renamed or merged.
#[derive(Clone, Debug, Default)]
pub struct History {
    pub renamed: HashMap<FrameId, Renamed>,
    /// For each frame, the frames that were merged into it. Patterns still match it by their names.
    pub aliases: HashMap<FrameId, Vec<FrameId>>,
    /// The labels and symbols that the user has taken out, each with its new label unless it was hidden.
    pub retired: Vec<(String, Option<String>)>,
}

/// A renamed frame. Its origin and package still come from `original`, as a new name may hide them.
#[derive(Clone, Debug)]
pub struct Renamed {
    pub original: FrameId,
    pub label: String,
    pub identity: String,
}

/// What becomes of a frame in every stack.
#[derive(Clone, Copy)]
pub struct Fate {
    /// The frame that replaces it, or `None` to remove it.
    pub becomes: Option<FrameId>,
    /// Stacks are cut to start at their outermost frame with this flag, for `--root`.
    pub is_root: bool,
    /// It is left out where its caller has become the same frame.
    pub merges_repeats: bool,
}

impl Recording {
    /// A copy with the same frames and metadata, but no stacks, threads or samples.
    pub(crate) fn emptied(&self) -> Self {
        Self {
            format: self.format,
            files: self.files.clone(),
            clock: self.clock,
            is_traced: self.is_traced,
            folds_values: self.folds_values,
            has_jit_map: self.has_jit_map,
            marks_inlined: self.marks_inlined,
            has_lines: self.has_lines,
            skips_inlined: self.skips_inlined,
            is_demo: self.is_demo,
            profile_seconds: self.profile_seconds,
            stretch: self.stretch,
            extent: self.extent,
            frames: self.frames.clone(),
            history: self.history.clone(),
            ..Self::default()
        }
    }
}

impl Selection<'_> {
    /// Rebuilds the selection in `target`, its recording `emptied`. `fates` is indexed by frame.
    pub fn rewrite(&mut self, mut target: Recording, fates: &[Fate]) -> Result<()> {
        let stacks = rewrite_stacks(&self.recording.stacks, fates, &mut target.stacks)?;
        let mut rewrite_thread = |&(name, id): &(FrameId, i64)| match fates[name as usize].becomes {
            Some(name) => target.thread_of(name, id),
            None => target.thread("", id),
        };
        let threads = self.recording.threads.iter();
        let threads: Vec<u32> = threads.map(&mut rewrite_thread).collect();
        let rewritten = |samples: &[Sample]| -> Vec<Sample> {
            let rewrite = |sample: &Sample| Sample {
                stack: stacks[sample.stack as usize],
                thread: threads[sample.thread as usize],
                ..*sample
            };
            samples.iter().map(rewrite).collect()
        };
        self.samples = Cow::Owned(rewritten(&self.samples));
        self.event = Cow::Owned(Event {
            name: self.event.name.clone(),
            meaning: self.event.meaning.clone(),
            warning: None,
            samples: rewritten(&self.event.samples),
            holders: rewritten(&self.event.holders),
            heap: self.event.heap.clone(),
            resumed: self.event.resumed.clone(),
            ..*self.event
        });
        self.idle_stacks = Cow::Owned(target.idle_stacks());
        self.recording = Cow::Owned(target);
        Ok(())
    }
}

/// Gives the new id of each of the `old` stacks.
fn rewrite_stacks(old: &Stacks, fates: &[Fate], new: &mut Stacks) -> Result<Vec<StackId>> {
    let has_root = old.containing(|frame| fates[frame as usize].is_root);
    let mut ids = vec![ROOT; old.len()];
    for stack in 1..old.len() {
        new.check_size()?;
        let parent = old.parent(stack as StackId) as usize;
        let starts_anew = has_root[stack] && !has_root[parent];
        let caller = if starts_anew { ROOT } else { ids[parent] };
        let fate = fates[old.frame(stack as StackId) as usize];
        let is_repeat =
            |frame: &FrameId| fate.merges_repeats && caller != ROOT && new.frame(caller) == *frame;
        let frame = fate.becomes.filter(|frame| !is_repeat(frame));
        ids[stack] = frame.map_or(caller, |frame| new.child(caller, frame));
    }
    Ok(ids)
}
