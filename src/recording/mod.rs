//! The in-memory form of a profile, and the filters that select from it.
//!
//! Every reader fills a [`Recording`]: interned frame names, a prefix tree of stacks, and a list of
//! samples for each event. Applying the user's filters gives a [`Selection`], the samples of one
//! event in time order, which later stages work on. `names` parses symbols into labels, and `versions`
//! joins the versions for a comparison.

mod absorb;
pub mod activities;
mod choose;
mod counterparts;
mod event;
mod evidence;
mod filter;
mod fold;
mod frames;
mod group;
mod levels;
mod meaning;
mod measure;
pub mod names;
pub mod naming;
pub mod pattern;
mod privacy;
mod refine;
mod renaming;
mod reshape;
mod rewrite;
pub mod versions;

mod scale;
mod select;
mod series;
mod slices;
mod stacks;
mod time_range;

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use foldhash::HashMap;

pub use counterparts::Counterparts;
pub use event::{Event, bare_name};
pub use filter::{Filter, Rule, SampleOptions};
pub use fold::{Folded, NO_STACK, folded_name};
pub use frames::{FrameId, FrameKind, Frames};
pub use group::Group;
pub use meaning::{Evidence, Meaning, Rank, Shape, Time, Unit};
pub use measure::{Measure, MeasureName, MeasureUnit};
pub use refine::{select, select_baseline};
pub use rewrite::{Fate, Renamed};
pub use select::{Selection, ThreadTotal, Weight};
pub use slices::{Slice, Slicing};
pub use stacks::{Children, ROOT, StackId, Stacks};

use self::event::Hybrid;
use self::rewrite::History;
use crate::common::printable::printable;
use crate::error::{Error, Result};
use crate::limits;

pub const NANOS: f64 = 1e9;
pub const NANOS_A_MICRO: u64 = 1000;
/// The time from one profile of a series to the next.
pub const PROFILE: u64 = NANOS as u64;

/// What the axis of time counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clock {
    #[default]
    Timestamps,
    /// The file has no timestamps: the n-th sample is at n seconds.
    SampleOrder,
    /// A series of this many profiles without timestamps: the n-th is placed at n seconds.
    Profiles(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// Nanoseconds.
    pub time: u64,
    pub value: f64,
    pub stack: StackId,
    pub thread: u32,
}

impl Sample {
    fn check(&self) -> Result<()> {
        let (weight, most) = (self.value, limits::WEIGHT);
        if (0.0..=most).contains(&weight) {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "a sample has the weight {weight:e}; weights must lie between 0 and {most:e}"
        )))
    }

    /// The time at which the sample ends. Only spans have a length; other samples are instants.
    fn end(&self, time: Time) -> u64 {
        match time {
            Time::Span(unit) => self.time.saturating_add((self.value * unit as f64) as u64),
            _ => self.time,
        }
    }
}

/// A profiler's samples, read from files or built in memory.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub(crate) format: &'static str,
    /// The input files, kept so that no output overwrites one. `-` is standard input.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) clock: Clock,
    /// The file lists calls opening and closing, not samples.
    pub(crate) is_traced: bool,
    /// `fold` writes its samples' values, and does not count them.
    pub(crate) folds_values: bool,
    /// perf named its JIT code from a map, which misnames an address that was reused.
    pub(crate) has_jit_map: bool,
    /// Its format tells inlined calls from others.
    pub(crate) marks_inlined: bool,
    /// Each source line of a function counts as a separate function.
    pub(crate) has_lines: bool,
    /// It was read with `no_inline`.
    pub(crate) skips_inlined: bool,
    /// This is the built-in demo, so advice on how to record it better would be useless.
    pub(crate) is_demo: bool,
    /// The event to show by default, if the file names one, as pprof can.
    pub(crate) default_event: Option<String>,
    /// The total duration of the profiles, if they have no timestamps and each states its length.
    pub(crate) profile_seconds: Option<f64>,
    /// Set for an excerpt of a live stream: the time of the stream's first sample, and the time
    /// range of the excerpt.
    pub(crate) stretch: Option<(u64, (u64, u64))>,
    /// The time that the profiler ran, if its events share one clock. Waits are too few to show that.
    pub(crate) extent: Option<(u64, u64)>,
    /// The source maps that the file holds, each with its script's URL, until they are applied.
    pub(crate) source_maps: Vec<(String, String)>,
    pub(crate) frames: Frames,
    pub(crate) history: History,
    pub(crate) stacks: Stacks,
    /// Each thread's name and id. Threads of one name stay apart, as a flame chart needs.
    pub(crate) threads: Vec<(FrameId, i64)>,
    thread_index: HashMap<(FrameId, i64), u32>,
    pub(crate) events: Vec<Event>,
    event_index: HashMap<String, usize>,
    /// Events merged across core types. Built on first use, and kept for selections to borrow.
    hybrids: OnceLock<Vec<Hybrid>>,
    pub(crate) warnings: Vec<String>,
}

impl Recording {
    /// An empty recording, to fill with [`add_sample`](Self::add_sample).
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one sample of `stack`, outermost frame first. Samples may come in any order.
    ///
    /// # Errors
    /// If `weight` is negative or not finite, or the call tree passes its limit.
    pub fn add_sample(
        &mut self,
        time: Duration,
        stack: &[impl AsRef<str>],
        weight: f64,
    ) -> Result<()> {
        self.add_sample_on("", time, stack, weight)
    }

    /// As [`add_sample`](Self::add_sample), for a sample of the thread of this name.
    ///
    /// # Errors
    /// As for [`add_sample`](Self::add_sample).
    pub fn add_sample_on(
        &mut self,
        thread: &str,
        time: Duration,
        stack: &[impl AsRef<str>],
        weight: f64,
    ) -> Result<()> {
        let mut frames = Vec::with_capacity(stack.len() + 1);
        if !thread.is_empty() {
            frames.push(self.frames.intern(thread, FrameKind::Thread));
        }
        for name in stack {
            frames.push(self.frames.intern(name.as_ref(), FrameKind::Native));
        }
        let sample = Sample {
            time: u64::try_from(time.as_nanos()).unwrap_or(u64::MAX),
            value: weight,
            stack: self.stack(&frames)?,
            thread: self.thread(thread, 0),
        };
        let event = self.event("", || Meaning::sampled(MeasureName::Count, None));
        self.push(event, sample)
    }

    /// What the reader skipped, guessed or could not resolve.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// An empty profile of totals without timestamps, to fill with `add_count`.
    pub(crate) fn aggregated() -> Self {
        Self {
            clock: Clock::Profiles(1),
            ..Self::default()
        }
    }

    pub(crate) fn add_count(&mut self, root_first: &[FrameId], count: f64) -> Result<()> {
        let thread = self.thread("", 0);
        self.add_count_on(thread, root_first, count)
    }

    pub(crate) fn add_count_on(
        &mut self,
        thread: u32,
        root_first: &[FrameId],
        count: f64,
    ) -> Result<()> {
        let sample = Sample {
            time: 0,
            value: count,
            stack: self.stack(root_first)?,
            thread,
        };
        let event = self.event("", Meaning::bare_counts);
        if count == 0.0 {
            Ok(())
        } else {
            self.push(event, sample)
        }
    }

    pub(crate) fn push(&mut self, event: usize, sample: Sample) -> Result<()> {
        sample.check()?;
        self.events[event].samples.push(sample);
        Ok(())
    }

    /// Like `push` for many samples. Reuses the larger of the two vectors, to save memory.
    pub(crate) fn push_all(&mut self, event: usize, mut samples: Vec<Sample>) -> Result<()> {
        samples.iter().try_for_each(Sample::check)?;
        let known = &mut self.events[event].samples;
        if known.len() < samples.len() {
            samples.splice(..0, known.drain(..));
            *known = samples;
        } else {
            known.append(&mut samples);
        }
        Ok(())
    }

    /// Interns a stack. One past the depth limit keeps its outer frames and ends in `[too deep]`.
    pub(crate) fn stack(&mut self, root_first: &[FrameId]) -> Result<StackId> {
        let (kept, cut) = root_first.split_at(root_first.len().min(limits::STACK_DEPTH));
        let mark = (!cut.is_empty()).then(|| self.too_deep_mark());
        self.stacks.insert(kept.iter().copied().chain(mark))
    }

    /// Like `stack`, but adds one frame, for formats that store a tree. `depth` is the caller's.
    pub(crate) fn callee(
        &mut self,
        caller: StackId,
        depth: usize,
        frame: FrameId,
    ) -> Result<StackId> {
        self.stacks.check_size()?;
        let frame = match depth {
            ..limits::STACK_DEPTH => frame,
            limits::STACK_DEPTH => self.too_deep_mark(),
            _ => return Ok(caller),
        };
        Ok(self.stacks.child(caller, frame))
    }

    fn too_deep_mark(&mut self) -> FrameId {
        self.warn(format!(
            "stacks deeper than the limit of {} frames were cut and marked [too deep]",
            limits::STACK_DEPTH
        ));
        self.frames.intern("[too deep]", FrameKind::Native)
    }

    /// Replaces or drops frames in every stack.
    pub(crate) fn replace_frames(
        &mut self,
        replace: impl Fn(FrameId) -> Option<FrameId>,
    ) -> Result<()> {
        let old = std::mem::take(&mut self.stacks);
        let new_ids = self.stacks.absorb(&old, replace)?;
        for sample in self.samples_mut() {
            sample.stack = new_ids[sample.stack as usize];
        }
        Ok(())
    }

    /// Appends an `(idle)` frame to `stack`, for a thread that was doing nothing there.
    pub(crate) fn idle_in(&mut self, stack: StackId) -> StackId {
        let mark = self.frames.intern("(idle)", FrameKind::Idle);
        self.stacks.child(stack, mark)
    }

    pub(crate) fn lost_root_mark(&mut self) -> FrameId {
        self.frames.intern("[truncated]", FrameKind::LostRoot)
    }

    pub(crate) fn thread(&mut self, name: &str, id: i64) -> u32 {
        let name = self.frames.intern(name, FrameKind::Thread);
        self.thread_of(name, id)
    }

    /// Numbers the threads that have no name, if there are several, so that they can be told apart.
    pub(crate) fn name_threads(&mut self) {
        let is_nameless = |&index: &usize| {
            self.thread_name(index as u32).is_empty() && self.threads[index].1 != 0
        };
        let nameless: Vec<usize> = (0..self.threads.len()).filter(is_nameless).collect();
        for (number, &index) in (1..).zip(&nameless).filter(|_| nameless.len() > 1) {
            self.threads[index].0 = self
                .frames
                .intern(&format!("thread {number}"), FrameKind::Thread);
        }
    }

    fn thread_of(&mut self, name: FrameId, id: i64) -> u32 {
        *self.thread_index.entry((name, id)).or_insert_with(|| {
            self.threads.push((name, id));
            self.threads.len() as u32 - 1
        })
    }

    pub(crate) fn thread_name(&self, thread: u32) -> &str {
        self.frames.name(self.threads[thread as usize].0)
    }

    /// A thread's name, as it may be published.
    pub(crate) fn thread_label(&self, thread: u32) -> Cow<'_, str> {
        privacy::without_secrets(self.thread_name(thread))
    }

    /// Finds the event of this name, or else adds it.
    pub(crate) fn event(&mut self, name: &str, meaning: impl FnOnce() -> Meaning) -> usize {
        if let Some(&index) = self.event_index.get(name) {
            return index;
        }
        self.event_index.insert(name.to_owned(), self.events.len());
        self.events
            .push(Event::new(printable(name).into_owned(), meaning()));
        self.events.len() - 1
    }

    /// Does nothing if the new name is taken.
    pub(crate) fn rename_event(&mut self, from: &str, to: &str) {
        if !self.event_index.contains_key(to)
            && let Some(index) = self.event_index.remove(from)
        {
            self.event_index.insert(to.to_owned(), index);
            self.events[index].name = to.to_owned();
        }
    }

    pub(crate) fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    pub(crate) fn samples(&self) -> impl Iterator<Item = &Sample> {
        self.events.iter().flat_map(|event| &event.samples)
    }

    pub(crate) fn samples_mut(&mut self) -> impl Iterator<Item = &mut Sample> {
        self.events
            .iter_mut()
            .flat_map(|event| event.samples.iter_mut().chain(&mut event.holders))
    }

    /// For each stack, whether the program is doing nothing in it.
    fn idle_stacks(&self) -> Vec<bool> {
        let is_idle = |frame| self.frames.kind(frame) == FrameKind::Idle;
        if !self.frames.ids().any(is_idle) {
            return vec![false; self.stacks.len()];
        }
        self.stacks.containing(is_idle)
    }

    pub(crate) fn len(&self) -> usize {
        self.events.iter().map(|event| event.samples.len()).sum()
    }
}

/// Whether a frame is only an address or a library, as `[libc.so.6]` and `0x7f3a` are.
pub fn is_unresolved(name: &str) -> bool {
    (name.starts_with('[') && name.ends_with(']')) || name.starts_with("0x")
}
