//! Replays records in the order of time: follows processes and their mappings, and turns samples into stacks.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;

use super::modules::{ModuleId, Modules};
use super::records::{Attributes, CONTEXT_MARKS, KERNEL_CONTEXT, Mapping, Record, USER_CONTEXT};
use crate::error::Result;
use crate::input::perf_stack;
use crate::recording::{Clock, FrameId, FrameKind, Measure, NANOS, Recording, Sample};

/// A task's last samples come after its exit record, so it is forgotten only this many exits later.
const REMEMBERED_EXITS: usize = 1024;

#[derive(Clone, Copy)]
struct Region {
    end: u64,
    module: ModuleId,
    /// An address minus this is a place in the module.
    base: u64,
}

/// By start address. A child shares its parent's until either changes.
type AddressSpace = Arc<BTreeMap<u64, Region>>;

#[derive(Default)]
pub struct Machine {
    pub recording: Recording,
    pub modules: Modules,
    pub lost: u64,
    kernel: AddressSpace,
    processes: HashMap<i32, AddressSpace>,
    thread_names: HashMap<i32, String>,
    exited: VecDeque<(i32, i32)>,
    frames: HashMap<(ModuleId, u64), FrameId>,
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
            Record::Sample {
                event,
                pid,
                tid,
                period,
                chain,
            } => {
                return self.sample(time, &events[event], (pid, tid), period, &chain);
            }
            Record::Mapping(mapping) => self.map(&mapping),
            Record::Name { tid, name } => drop(self.thread_names.insert(tid, name)),
            Record::Fork {
                pid,
                tid,
                parent_pid,
                parent_tid,
                inherits_maps,
            } => {
                self.exited.retain(|exit| exit.1 != tid);
                self.thread_names.extend(
                    self.thread_names
                        .get(&parent_tid)
                        .cloned()
                        .map(|name| (tid, name)),
                );
                if pid != parent_pid && inherits_maps {
                    self.processes.insert(
                        pid,
                        self.processes.get(&parent_pid).cloned().unwrap_or_default(),
                    );
                }
            }
            Record::Exit { pid, tid } => {
                self.exited.push_back((pid, tid));
                if let Some((pid, tid)) = (self.exited.len() > REMEMBERED_EXITS)
                    .then(|| self.exited.pop_front())
                    .flatten()
                {
                    self.thread_names.remove(&tid);
                    if pid == tid {
                        self.processes.remove(&pid);
                    }
                }
            }
            Record::Lost(count) => self.lost = self.lost.saturating_add(count),
        }
        Ok(())
    }

    /// A new mapping replaces whatever it overlaps.
    fn map(&mut self, mapping: &Mapping) {
        let (module, is_by_offset) = self.modules.of(mapping);
        let space = Arc::make_mut(if mapping.is_kernel {
            &mut self.kernel
        } else {
            self.processes.entry(mapping.pid).or_default()
        });
        let (start, end) = (mapping.start, mapping.start.saturating_add(mapping.length));
        let overlapped: Vec<(u64, Region)> = space
            .range(..end)
            .rev()
            .take_while(|(_, old)| old.end > start)
            .map(|(&at, &old)| (at, old))
            .collect();
        for (old_start, old) in overlapped {
            space.remove(&old_start);
            space.extend((old_start < start).then_some((old_start, Region { end: start, ..old })));
            space.extend((old.end > end).then_some((end, old)));
        }
        space.insert(
            start,
            Region {
                end,
                module,
                base: if is_by_offset {
                    start.wrapping_sub(mapping.offset)
                } else {
                    0
                },
            },
        );
    }

    fn sample(
        &mut self,
        time: u64,
        event: &Attributes,
        (pid, tid): (i32, i32),
        period: u64,
        chain: &[u64],
    ) -> Result<()> {
        let recording = &mut self.recording;
        let process = self.processes.get(&pid);
        let (mut space, mut unknown_kind) = (None, FrameKind::Native);
        for &address in chain {
            if address >= CONTEXT_MARKS {
                (space, unknown_kind) = match address {
                    KERNEL_CONTEXT => (Some(&self.kernel), FrameKind::Kernel),
                    USER_CONTEXT => (process, FrameKind::Native),
                    _ => (None, FrameKind::Native),
                };
                continue;
            }
            let region = space
                .and_then(|space| space.range(..=address).next_back())
                .map(|entry| entry.1)
                .filter(|region| address < region.end);
            self.leaf_first.push(
                match region.map(|region| (region.module, address.wrapping_sub(region.base))) {
                    Some((module, place)) => {
                        *self.frames.entry((module, place)).or_insert_with(|| {
                            let (name, kind) = self.modules.name(module, place);
                            recording.frames.intern(&name, kind)
                        })
                    }
                    None => recording.frames.intern("[unknown]", unknown_kind),
                },
            );
        }
        let thread = match self.thread_names.get(&tid) {
            Some(name) => recording.thread(name.trim(), tid.into()),
            None => recording.thread(
                &if tid == 0 {
                    "swapper".into()
                } else {
                    format!(":{tid}")
                },
                tid.into(),
            ),
        };
        if !event.has_time() {
            recording.clock = Clock::SampleOrder;
        }
        let time = if event.has_time() {
            time
        } else {
            recording.len() as u64 * NANOS as u64
        };
        let stack = perf_stack::intern(recording, thread, &mut self.leaf_first)?;
        let index = recording.event(&event.name, Measure::Period);
        recording.push(
            index,
            Sample {
                time,
                value: period as f64,
                stack,
                thread,
            },
        )
    }
}
