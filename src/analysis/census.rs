//! The samples that findings are searched in, each as a short list of the functions on its stack.
//!
//! A list has each function once, where it is first called, so recursion scatters nothing. A file or
//! a package is listed like a function, just before its first one. A large recording is thinned, so
//! every figure that is stated is counted again from all the samples, by `evidence`.

use std::ops::Range;

use foldhash::HashMap;

use super::evidence::Evidence;
use super::functions::ALL;
use super::path::{MOST, Merit};
use super::{Activity, Function, FunctionId, Origin};
use crate::recording::{FrameKind, Sample, StackId, Time};

/// More samples are thinned to this many, which still give a share to within half a point.
const MOST_TRACES: usize = 65_536;
/// Bounds the memory that very deep stacks take.
const MOST_CALLS_A_TRACE: usize = 512;

pub type ListId = u32;

/// One sample, or a part of its stack.
#[derive(Clone, Copy)]
pub struct Trace<'a> {
    pub second: f64,
    /// In independent samples, as the statistical tests assume.
    pub weight: f64,
    pub activity: Option<Activity>,
    /// The outermost first.
    pub calls: &'a [FunctionId],
    /// The list that `calls` are from.
    pub list: ListId,
}

impl Trace<'_> {
    pub fn has(&self, function: FunctionId) -> bool {
        self.calls.contains(&function)
    }

    /// What the function calls, if it is here.
    pub fn beneath(self, function: FunctionId) -> Option<Self> {
        let at = self.calls.iter().position(|&call| call == function)?;
        Some(Self {
            calls: &self.calls[at + 1..],
            ..self
        })
    }
}

struct Entry {
    second: f64,
    work: f64,
    activity: Option<Activity>,
    list: ListId,
}

pub struct Census<'a> {
    pub functions: &'a [Function],
    /// The work that one independent sample stands for.
    pub grain: f64,
    entries: Vec<Entry>,
    /// All the lists, end to end. That of an activity's sample begins with the activity.
    calls: Vec<FunctionId>,
    /// Where each list is in `calls`. The first ones are each activity alone.
    lists: Vec<Range<usize>>,
    merits: Vec<Merit>,
    has_own_code: bool,
}

impl<'a> Census<'a> {
    pub fn new(evidence: Evidence<'a>, samples: &[Sample]) -> Self {
        let selection = evidence.selection;
        let mut calls = Vec::from_iter(Activity::ALL.iter().map(|activity| activity.id()));
        let mut lists = Vec::from_iter((0..calls.len()).map(|index| index..index + 1));
        let mut known: HashMap<StackId, ListId> = HashMap::default();
        let mut lister = Lister::new(evidence);
        let entry = |(sample, work): (&Sample, f64)| Entry {
            second: selection.seconds(sample.time),
            work,
            activity: evidence.activities[sample.stack as usize],
            list: *known.entry(sample.stack).or_insert_with(|| {
                lists.push(lister.append(sample.stack, &mut calls));
                lists.len() as ListId - 1
            }),
        };
        let weighed = samples
            .iter()
            .map(|sample| (sample, selection.work(sample)));
        let (entries, merits) = rayon::join(
            || Vec::from_iter(thinned(weighed).map(entry)),
            || evidence.code.functions.iter().map(Merit::of).collect(),
        );
        let works = || entries.iter().map(|entry| entry.work);
        // Unequal weights are weaker evidence than equal ones. This gives Kish's effective sample size.
        let of_rows = works().map(|work| work * work).sum::<f64>() / works().sum::<f64>();
        let grain = match selection.grain() {
            Some(grain) if selection.meaning.time == Time::None => grain,
            // The pieces of a span are no more evidence than the samples that the profiler took.
            grain => of_rows.max(grain.unwrap_or(0.0)),
        };
        let mut census = Self {
            functions: evidence.code.functions,
            grain,
            entries,
            calls,
            lists,
            merits,
            has_own_code: evidence
                .code
                .functions
                .iter()
                .any(|function| function.is_own && !function.is_entry),
        };
        census.weigh_libraries();
        if selection.meaning.has_estimated_stacks {
            // What the functions of a file or a package have together was not measured.
            let merits = census.merits.iter_mut().zip(census.functions);
            merits
                .filter(|(_, function)| function.is_group())
                .for_each(|(merit, _)| *merit = Merit::None);
        }
        census
    }

    /// The merit of a library's function depends on its place. One that mostly calls the program back is not
    /// the cost. One that the program mostly calls itself is an entry, and with its type says enough.
    fn weigh_libraries(&mut self) {
        let mut sums = vec![[0.0; 3]; self.functions.len()];
        for trace in self.merged(self.traces()) {
            let last_own = trace.calls.iter().rposition(|&id| self.function(id).is_own);
            let mut is_entered = last_own.is_none();
            for (depth, &id) in trace.calls.iter().enumerate() {
                let [all, calling_back, as_entry] = &mut sums[id as usize];
                *all += trace.weight;
                if Some(depth) <= last_own {
                    *calling_back += trace.weight;
                } else if !is_entered && !self.function(id).is_stand_in {
                    is_entered = true;
                    *as_entry += trace.weight;
                }
            }
        }
        for ((merit, function), [all, calling_back, as_entry]) in
            self.merits.iter_mut().zip(self.functions).zip(sums)
        {
            *merit = match (*merit, function.origin) {
                _ if function.is_own => *merit,
                (Merit::Library, Origin::Dependency) if calling_back > MOST * all => {
                    Merit::Framework
                }
                _ if calling_back > MOST * all => Merit::None,
                (Merit::Foreign, Origin::Library | Origin::Dependency)
                    if as_entry > MOST * all
                        && !function.is_generic()
                        && !function.is_anonymous =>
                {
                    Merit::Library
                }
                _ => *merit,
            };
        }
    }

    pub fn function(&self, id: FunctionId) -> &'a Function {
        &self.functions[id as usize]
    }

    pub fn merit(&self, id: FunctionId) -> Merit {
        self.merits[id as usize]
    }

    /// The standard library and the kernel only do what they are asked to, and less of it for each request
    /// in a busier server. So what they do over time is news only if there is no own code.
    pub fn can_be_blamed(&self, id: FunctionId) -> bool {
        let function = self.function(id);
        let is_system = (Origin::Kernel..=Origin::Library).contains(&function.origin);
        !(is_system && self.has_own_code) || function.stands_for_activity().is_some()
    }

    fn trace(&self, entry: &Entry, list: ListId) -> Trace<'_> {
        Trace {
            second: entry.second,
            weight: entry.work / self.grain,
            activity: entry.activity,
            calls: &self.calls[self.lists[list as usize].clone()],
            list,
        }
    }

    /// In the order of time. An activity's work counts only for it, not for the code that it interrupts.
    pub fn traces(&self) -> impl Iterator<Item = Trace<'_>> {
        let list = |entry: &Entry| entry.activity.map_or(entry.list, |its| its as ListId);
        self.entries
            .iter()
            .map(move |entry| self.trace(entry, list(entry)))
    }

    /// The program's own work: that of no activity.
    pub fn of_program(&self) -> Vec<Trace<'_>> {
        self.of_activity(None)
    }

    /// With their whole stacks, and `merged`.
    pub fn of_activity(&self, activity: Option<Activity>) -> Vec<Trace<'_>> {
        let its = self
            .entries
            .iter()
            .filter(|entry| entry.activity == activity);
        self.merged(its.map(|entry| self.trace(entry, entry.list)))
    }

    /// One trace for each list, with the weight of all that have it. A path takes many passes, and needs no times.
    pub fn merged<'t>(&self, traces: impl IntoIterator<Item = Trace<'t>>) -> Vec<Trace<'t>> {
        let mut places: Vec<Option<u32>> = vec![None; self.lists.len()];
        let mut merged: Vec<Trace<'t>> = Vec::new();
        for trace in traces {
            let place = *places[trace.list as usize].get_or_insert(merged.len() as u32);
            match merged.get_mut(place as usize) {
                Some(alike) => alike.weight += trace.weight,
                None => merged.push(trace),
            }
        }
        merged
    }

    pub fn tally<'t>(&self, traces: impl IntoIterator<Item = Trace<'t>>) -> Tally {
        let mut tally = Tally {
            sums: vec![[0.0; 2]; self.functions.len()],
            seen: Vec::new(),
            total: f64::MIN_POSITIVE,
        };
        for trace in traces {
            tally.total += trace.weight;
            for (depth, &id) in (0_u32..).zip(trace.calls) {
                let [work, moment] = &mut tally.sums[id as usize];
                if *work == 0.0 {
                    tally.seen.push(id);
                }
                *work += trace.weight;
                *moment += trace.weight * f64::from(depth);
            }
        }
        tally
    }
}

/// The busy samples. If they are too many, each keeps as many equal parts of the whole as end within it
/// (systematic resampling), so that a heavy one is never lost.
fn thinned<'s>(
    weighed: impl ExactSizeIterator<Item = (&'s Sample, f64)> + Clone,
) -> impl Iterator<Item = (&'s Sample, f64)> {
    let all = || weighed.clone().map(|(_, work)| work).sum::<f64>();
    let part = (weighed.len() > MOST_TRACES).then(|| all() / MOST_TRACES as f64);
    let mut carried = 0.0;
    let rounded = weighed.map(move |(sample, work)| {
        carried += work;
        let kept = part.map_or(carried, |part| (carried / part).floor() * part);
        carried -= kept;
        (sample, kept)
    });
    rounded.filter(|&(_, work)| work > 0.0)
}

/// Turns stacks into lists.
struct Lister<'a> {
    evidence: Evidence<'a>,
    /// For each frame: its file or package, and its function. `ALL` for what can never be named.
    of_frame: Vec<[FunctionId; 2]>,
    /// For each function, the stack whose list last had it.
    listed_in: Vec<StackId>,
    frames: Vec<u32>,
}

impl<'a> Lister<'a> {
    fn new(evidence: Evidence<'a>) -> Self {
        let code = evidence.code;
        let of_frame = |&id: &FunctionId| {
            let function = code.function(id);
            let is_named = function.origin >= Origin::Kernel || function.kind == FrameKind::Thread;
            [function.group, if is_named { id } else { ALL }]
        };
        Self {
            evidence,
            of_frame: code.function_of.iter().map(of_frame).collect(),
            listed_in: vec![StackId::MAX; code.functions.len()],
            frames: Vec::new(),
        }
    }

    fn append(&mut self, stack: StackId, calls: &mut Vec<FunctionId>) -> Range<usize> {
        let code = self.evidence.code;
        let start = calls.len();
        calls.extend(self.evidence.activities[stack as usize].map(Activity::id));
        self.frames.extend(code.stacks.leaf_first(stack));
        for frame in self.frames.drain(..).rev() {
            for id in self.of_frame[frame as usize] {
                if id != ALL && std::mem::replace(&mut self.listed_in[id as usize], stack) != stack
                {
                    calls.push(id);
                }
            }
        }
        calls.truncate(start + MOST_CALLS_A_TRACE);
        start..calls.len()
    }
}

/// The inclusive work of every function in some traces.
pub struct Tally {
    /// For each function: its work, and the sum of work × depth.
    sums: Vec<[f64; 2]>,
    seen: Vec<FunctionId>,
    pub total: f64,
}

impl Tally {
    /// Those that have any work.
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + Clone {
        self.seen.iter().copied()
    }

    pub fn work(&self, id: FunctionId) -> f64 {
        let [work, _] = self.sums[id as usize];
        work
    }

    pub fn share(&self, id: FunctionId) -> f64 {
        self.work(id) / self.total
    }

    /// Its mean place in the lists.
    pub fn depth(&self, id: FunctionId) -> f64 {
        let [work, moment] = self.sums[id as usize];
        moment / work
    }
}
