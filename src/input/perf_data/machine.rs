//! Replays records in the order of time: follows processes and their mappings, and turns samples into stacks.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::abi::context;
use super::address_space::{AddressSpace, Region};
use super::attributes::Attributes;
use super::records::{Fork, RawSample, Record, Task};
use crate::error::Result;
use crate::input::perf_stack;
use crate::input::symbolize::{Mapping, Modules, Place};
use crate::recording::{Clock, FrameId, FrameKind, Measure, NANOS, Recording, Sample};

/// A task's last samples come after its exit record, so it is forgotten only this many exits later.
const REMEMBERED_EXITS: usize = 1024;
const IDLE_TID: i32 = 0;

#[derive(Default)]
pub struct Machine {
    pub recording: Recording,
    pub modules: Modules,
    pub lost: u64,
    kernel: AddressSpace,
    processes: HashMap<i32, AddressSpace>,
    thread_names: HashMap<i32, String>,
    exited: VecDeque<Task>,
    frames: HashMap<Place, FrameId>,
    leaf_first: Vec<FrameId>,
}

impl Machine {
    /// Gives the samples so far, and goes on with none.
    pub fn take_recording(&mut self) -> Recording {
        self.frames.clear();
        std::mem::take(&mut self.recording)
    }

    pub fn apply(&mut self, time: u64, record: Record, events: &[Attributes]) -> Result<()> {
        match record {
            Record::Sample(sample) => self.sample(time, &sample, &events[sample.event])?,
            Record::Mapping(mapping) => self.map(&mapping),
            Record::Name { tid, name } => {
                self.thread_names.insert(tid, name);
            }
            Record::Fork(fork) => self.fork(&fork),
            Record::Exit(task) => self.exit(task),
            Record::Lost(count) => self.lost = self.lost.saturating_add(count),
        }
        Ok(())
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

    fn sample(&mut self, time: u64, raw: &RawSample, event: &Attributes) -> Result<()> {
        self.name_frames(raw);
        let thread = self.thread(raw.task.tid);
        let recording = &mut self.recording;
        let time = if event.has_time() {
            time
        } else {
            recording.clock = Clock::SampleOrder;
            recording.len() as u64 * NANOS as u64
        };
        let sample = Sample {
            time,
            value: raw.period as f64,
            stack: perf_stack::intern(recording, thread, &mut self.leaf_first)?,
            thread,
        };
        let index = recording.event(&event.name, Measure::Period);
        recording.push(index, sample)
    }

    /// Fills `leaf_first` from the sample's call chain.
    fn name_frames(&mut self, raw: &RawSample) {
        let process = self.processes.get(&raw.task.pid);
        let mut mark = context::MAX;
        for &address in &raw.chain {
            if address >= context::MAX {
                mark = address;
                continue;
            }
            let place = match mark {
                context::KERNEL => self.kernel.place_of(address),
                context::USER => process.and_then(|space| space.place_of(address)),
                _ => None,
            };
            let frames = &mut self.recording.frames;
            let frame = match place {
                Some(place) => *self.frames.entry(place).or_insert_with(|| {
                    let (name, kind) = self.modules.name(place);
                    let path = perf_stack::module_path(self.modules.path(place.module));
                    frames.intern_in(&name, kind, path)
                }),
                None if mark == context::KERNEL => frames.intern("[unknown]", FrameKind::Kernel),
                None => frames.intern("[unknown]", FrameKind::Native),
            };
            self.leaf_first.push(frame);
        }
    }

    fn thread(&mut self, tid: i32) -> u32 {
        match self.thread_names.get(&tid) {
            Some(name) => self.recording.thread(name.trim(), tid.into()),
            None if tid == IDLE_TID => self.recording.thread("swapper", tid.into()),
            None => self.recording.thread(&format!(":{tid}"), tid.into()),
        }
    }
}
