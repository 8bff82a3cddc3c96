//! Replays records in the order of time: follows processes and their mappings, and turns samples into stacks.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::abi::context;
use super::address_space::{AddressSpace, Region};
use super::callers::{Processor, Walker};
use super::description::Events;
use super::frames::Namer;
use super::records::{Fork, RawSample, Record, Task};
use crate::error::Result;
use crate::input::symbolize::unwind::Cache;
use crate::input::symbolize::{Mapping, Modules, Place};
use crate::input::{ReadOptions, perf_events, perf_stack};
use crate::recording::{Clock, FrameId, NANOS, Recording, Sample, StackId};

/// So many samples are unwound at once, and by one thread at least so many of them.
const BATCH: usize = 2048;
const SAMPLES_A_TASK: usize = 128;
/// A task's last samples come after its exit record, so it is forgotten only this many exits later.
const REMEMBERED_EXITS: usize = 1024;
const IDLE_TID: i32 = 0;

/// A sample with all that is known of its thread at its time, so that it can be dealt with later.
struct Pending {
    time: u64,
    raw: RawSample,
    space: AddressSpace,
    thread_name: Option<Arc<str>>,
    has_lost_root: bool,
}

/// Two counts of the same lost samples.
#[derive(Default)]
pub struct Lost {
    in_kernels_notices: u64,
    in_perfs_totals: u64,
}

impl Lost {
    pub fn samples(&self) -> u64 {
        self.in_kernels_notices.max(self.in_perfs_totals)
    }
}

#[derive(Default)]
pub struct Machine {
    pub options: ReadOptions,
    pub modules: Modules,
    pub lost: Lost,
    /// It has stacks of a kind that only perf can unwind.
    pub needs_perf: bool,
    recording: Recording,
    kernel: AddressSpace,
    processes: HashMap<i32, AddressSpace>,
    thread_names: HashMap<i32, Arc<str>>,
    exited: VecDeque<Task>,
    pending: Vec<Pending>,
    /// Samples whose user frames are still to come, by their cookie.
    waiting: BTreeMap<u64, Vec<Pending>>,
    /// Each counter's last value, by its id and its thread.
    counters: HashMap<(u64, i32), u64>,
    frames: HashMap<Place, Box<[FrameId]>>,
    leaf_first: Vec<FrameId>,
    longest_chain: usize,
}

impl Machine {
    /// Gives the samples so far, and goes on with none.
    pub fn take_recording(&mut self) -> Result<Recording> {
        self.frames.clear();
        perf_stack::settle_after(std::mem::take(&mut self.recording), self.longest_chain)
    }

    pub fn apply(&mut self, time: u64, record: Record, events: &Events) -> Result<()> {
        let noticed = &mut self.lost.in_kernels_notices;
        let in_total = &mut self.lost.in_perfs_totals;
        match record {
            Record::Sample(sample) => self.hold(time, sample),
            Record::Deferred { cookie, callers } => {
                for mut sample in self.waiting.remove(&cookie).unwrap_or_default() {
                    sample.raw.chain.push(context::USER);
                    sample.raw.chain.extend_from_slice(&callers);
                    self.pending.push(sample);
                }
            }
            Record::Mapping(mapping) => self.map(&mapping),
            Record::Name { tid, name } => {
                self.thread_names.insert(tid, name.into());
            }
            Record::Fork(fork) => self.fork(&fork),
            Record::Exit(task) => self.exit(task),
            Record::Lost(count) => *noticed = noticed.saturating_add(count),
            Record::LostSamples(count) => *in_total = in_total.saturating_add(count),
        }
        if self.pending.len() < BATCH {
            Ok(())
        } else {
            self.flush(events)
        }
    }

    fn hold(&mut self, time: u64, mut raw: RawSample) {
        let mut queue = &mut self.pending;
        if let [.., context::USER_DEFERRED, cookie] = raw.chain[..] {
            raw.chain.truncate(raw.chain.len() - 2);
            queue = self.waiting.entry(cookie).or_default();
        }
        queue.push(Pending {
            time,
            space: self
                .processes
                .get(&raw.task.pid)
                .cloned()
                .unwrap_or_default(),
            thread_name: self.thread_names.get(&raw.task.tid).cloned(),
            raw,
            has_lost_root: false,
        });
    }

    /// The samples whose user frames never came keep the kernel's.
    pub fn give_up_waiting(&mut self) {
        self.pending
            .extend(std::mem::take(&mut self.waiting).into_values().flatten());
    }

    /// Adds the pending samples to the recording.
    pub fn flush(&mut self, events: &Events) -> Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        if pending.iter().any(|sample| sample.raw.user.is_some()) {
            self.unwind(&mut pending);
        }
        pending
            .iter()
            .try_for_each(|sample| self.add(sample, events))
    }

    fn unwind(&mut self, samples: &mut [Pending]) {
        let architecture = self.modules.origin.architecture.as_deref();
        let processor = Processor::named(architecture.unwrap_or(std::env::consts::ARCH));
        for sample in samples.iter_mut() {
            let foreign = sample
                .raw
                .user
                .take_if(|user| processor.is_none() || !user.is_64_bit);
            self.needs_perf |= foreign.is_some_and(|user| !user.stack.is_empty());
        }
        let Some(processor) = processor else {
            return;
        };
        let modules = &self.modules;
        let complete = |cache: &mut Cache, sample: &mut Pending| {
            let walker = Walker {
                processor,
                modules,
                space: &sample.space,
            };
            sample.has_lost_root = walker.complete(&mut sample.raw, cache);
        };
        samples
            .par_iter_mut()
            .with_min_len(SAMPLES_A_TASK)
            .for_each_init(Cache::default, complete);
    }

    fn fork(&mut self, fork: &Fork) {
        let Fork { child, parent, .. } = fork;
        self.exited.retain(|task| task.tid != child.tid);
        if let Some(name) = self.thread_names.get(&parent.tid) {
            self.thread_names.insert(child.tid, name.clone());
        }
        if child.pid != parent.pid && fork.inherits_maps {
            let space = self.processes.get(&parent.pid).cloned().unwrap_or_default();
            self.processes.insert(child.pid, space);
        }
    }

    fn exit(&mut self, task: Task) {
        self.exited.push_back(task);
        if self.exited.len() > REMEMBERED_EXITS
            && let Some(oldest) = self.exited.pop_front()
        {
            self.thread_names.remove(&oldest.tid);
            if oldest.pid == oldest.tid {
                self.processes.remove(&oldest.pid);
            }
        }
    }

    fn map(&mut self, mapping: &Mapping) {
        let module = self.modules.of(mapping);
        let base = if self.modules.is_by_file_offset(module) {
            mapping.start.wrapping_sub(mapping.offset)
        } else {
            0
        };
        let space = if mapping.is_kernel {
            &mut self.kernel
        } else {
            self.processes.entry(mapping.pid).or_default()
        };
        space.map(Region {
            start: mapping.start,
            end: mapping.start.saturating_add(mapping.length),
            module,
            base,
        });
    }

    fn add(&mut self, pending: &Pending, events: &Events) -> Result<()> {
        let raw = &pending.raw;
        let attributes = &events.list[raw.event];
        let thread = self.thread(pending);
        let stack = self.stack(pending, thread, attributes.needs_unwinding())?;
        let time = if attributes.has_time() {
            pending.time
        } else {
            self.recording.clock = Clock::SampleOrder;
            self.recording.len() as u64 * NANOS as u64
        };
        let mut push = |event: usize, period: u64| {
            let name = &events.list[event].name;
            let index = self
                .recording
                .event(name, || perf_events::meaning(name, period));
            let value = period as f64;
            self.recording.push(
                index,
                Sample {
                    time,
                    value,
                    stack,
                    thread,
                },
            )
        };
        if raw.counters.is_empty() {
            return push(raw.event, raw.period.max(1));
        }
        let owner = if attributes.is_inherited {
            raw.task.tid
        } else {
            0
        };
        for counter in &raw.counters {
            let before = self.counters.insert((counter.id, owner), counter.value);
            let rise = counter.value.saturating_sub(before.unwrap_or(0));
            if let Some(event) = events.with_id(counter.id).filter(|_| rise > 0) {
                push(event, rise)?;
            }
        }
        Ok(())
    }

    fn stack(&mut self, pending: &Pending, thread: u32, is_unwound: bool) -> Result<StackId> {
        let chain = &pending.raw.chain;
        let mut namer = Namer {
            modules: &mut self.modules,
            kernel: &self.kernel,
            options: &self.options,
            frames: &mut self.recording.frames,
            known: &mut self.frames,
        };
        namer.name(chain, &pending.space, &mut self.leaf_first);
        let mut has_lost_root = pending.has_lost_root;
        if !is_unwound {
            let addresses = chain.iter().filter(|&&entry| entry < context::MAX).count();
            self.longest_chain = self.longest_chain.max(addresses);
            has_lost_root = addresses == perf_stack::MAX_STACK;
        }
        perf_stack::intern_cut(
            &mut self.recording,
            thread,
            &mut self.leaf_first,
            has_lost_root,
        )
    }

    fn thread(&mut self, pending: &Pending) -> u32 {
        let tid = pending.raw.task.tid;
        match &pending.thread_name {
            Some(name) => self.recording.thread(name.trim(), tid.into()),
            None if tid == IDLE_TID => self.recording.thread("swapper", tid.into()),
            None => self.recording.thread(&format!(":{tid}"), tid.into()),
        }
    }
}
