//! py-spy's `--format chrometrace`. Its events are not calls, but the differences between samples.
//!
//! For each thread id, py-spy remembers the last stack that it saw, and writes an `E` for each frame
//! that has gone and a `B` for each that is new. Replaying those gives the sampled stacks back. It
//! does not record that a thread has ended, and forked processes share their parent's thread id, so
//! how long a stack lasted is sometimes inferred.

use std::collections::BTreeMap;

use super::{Converted, Event, id_text, nanos, sample};
use crate::common::units;
use crate::recording::names::{python_process, python_waits};
use crate::recording::{Evidence, FrameId, FrameKind, NANOS_A_MICRO, ROOT, Recording, StackId};

/// `record` adds this event, whose `dur` is the time between two samples.
const INTERVAL_EVENT: &str = "sampling_interval";
const MAIN_THREAD: &str = "MainThread";
/// Threads that are seen within this many nanoseconds of each other were sampled together.
const SAME_ROUND: i64 = 1_000_000;
/// A process that shares a thread id is written again in every round of sampling while it runs. One
/// that is absent for this many usual rounds has stopped.
const MOST_MISSED_ROUNDS: i64 = 20;
/// A thread whose end is uncertain by this share of the recording gets a warning.
const NOTABLE_DOUBT: f64 = 0.05;

/// py-spy's default interval, in nanoseconds, and the longest that a trace is taken to show.
const USUAL_INTERVAL: i64 = 10_000_000;
const LONGEST_INTERVAL: i64 = 50_000_000;

#[derive(Clone, Copy)]
struct Level {
    stack: StackId,
    is_waiting: bool,
    /// The thread's name, if py-spy ran with `--threads`.
    thread: Option<FrameId>,
}

/// A stack that py-spy saw.
struct Sighting {
    time: i64,
    pid: String,
    /// `None` if it had no frames. py-spy also closes every frame when it stops.
    innermost: Option<Level>,
}

/// All that was written under one thread id.
#[derive(Default)]
struct Stream {
    name: String,
    /// `threading` started it, so it is not the main thread.
    is_started: bool,
    levels: Vec<Level>,
    sightings: Vec<Sighting>,
}

#[derive(Default)]
pub struct Replay {
    streams: BTreeMap<String, Stream>,
    /// In nanoseconds, if `record` has noted it.
    stated_interval: Option<i64>,
}

impl Stream {
    fn begin(&mut self, event: &Event<'_>, recording: &mut Recording) -> Converted<()> {
        let caller = self.levels.last().copied();
        let level = if let Some(process) = python_process(&event.name) {
            // The frames so far are the processes that started this one, which do none of its work.
            let heading = recording.frames.intern(&process, FrameKind::Thread);
            Level {
                stack: recording.stack(&[heading])?,
                is_waiting: true,
                thread: None,
            }
        } else if let Some(rest) = event.name.strip_prefix("thread (") {
            let name = rest.split_once("): ").map(|(_, name)| name);
            let thread = name.map(|name| recording.frames.intern(name, FrameKind::Thread));
            // The process stands for its main thread, which has no name until `threading` is loaded.
            let stack = match thread.filter(|_| name != Some(MAIN_THREAD)) {
                Some(heading) => recording.stack(&[heading])?,
                None => caller.map_or(ROOT, |process| process.stack),
            };
            Level {
                stack,
                is_waiting: true,
                thread,
            }
        } else {
            let arguments = event.arguments();
            let (path, line) = (&arguments.filename, arguments.line.index().unwrap_or(0));
            let method = event.name.rsplit('.').next().unwrap_or_default();
            let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
            self.is_started |= (file, method) == ("threading.py", "_bootstrap");
            let name = format!("{} ({path}:{line})", event.name);
            let frame = recording.frames.intern(&name, FrameKind::Jit);
            let outer = caller.map_or(ROOT, |caller| caller.stack);

            Level {
                stack: recording.callee(outer, self.levels.len(), frame)?,
                is_waiting: python_waits(&event.name, path),
                thread: caller.and_then(|caller| caller.thread),
            }
        };
        self.levels.push(level);
        Ok(())
    }

    /// All the events of one sample have the same time and process.
    fn note_stack(&mut self, time: i64, pid: String) {
        self.sightings
            .pop_if(|last| last.time == time && last.pid == pid);
        self.sightings.push(Sighting {
            time,
            pid,
            innermost: self.levels.last().copied(),
        });
    }

    /// For each sighting, the index of the next one of the same process that has a stack.
    fn successors(&self) -> Vec<Option<usize>> {
        let mut next_of_process = BTreeMap::new();
        let mut successors = vec![None; self.sightings.len()];
        for (index, sighting) in self.sightings.iter().enumerate().rev() {
            if sighting.innermost.is_some() {
                successors[index] = next_of_process.insert(&sighting.pid, index);
            }
        }
        successors
    }

    /// The median time until a process is seen again, when another was seen in between.
    fn usual_round(&self, successors: &[Option<usize>]) -> i64 {
        let round = |(index, next): (usize, &Option<usize>)| {
            let next = next.filter(|&next| next > index + 1)?;
            Some(self.sightings[next].time - self.sightings[index].time)
        };
        let mut rounds: Vec<i64> = successors.iter().enumerate().filter_map(round).collect();
        rounds.sort_unstable();
        rounds.get(rounds.len() / 2).copied().unwrap_or(0)
    }

    /// When each sighting's stack ended. `None` for a thread's last, unless it is the main thread,
    /// which is seen first and lives as long as the program.
    fn ends(&self, timeline: &Timeline) -> impl Iterator<Item = Option<i64>> {
        let successors = self.successors();
        let round = self.usual_round(&successors);
        let is_first = |one: &Sighting| one.time - timeline.first <= SAME_ROUND;
        let is_main = !self.is_started && self.sightings.first().is_some_and(is_first);
        self.sightings
            .iter()
            .enumerate()
            .map(move |(index, sighting)| {
                let next = self.sightings.get(index + 1);
                let Some(next) = next.filter(|next| next.time < timeline.last) else {
                    return is_main.then_some(timeline.last);
                };
                if next.pid == sighting.pid {
                    return Some(next.time);
                }
                let latest = sighting
                    .time
                    .saturating_add(round.saturating_mul(MOST_MISSED_ROUNDS));
                let again = successors[index].map(|again| self.sightings[again].time);
                let after_one_round = sighting.time.saturating_add(round).min(timeline.last);
                Some(
                    again
                        .filter(|&again| again <= latest)
                        .unwrap_or(after_one_round.max(next.time)),
                )
            })
    }
}

impl Replay {
    pub fn add(&mut self, event: &Event<'_>, recording: &mut Recording) -> Converted<()> {
        if event.name == INTERVAL_EVENT && event.ph == "M" {
            self.stated_interval = nanos(event.dur).filter(|&nanos| nanos > 0);
            return Ok(());
        }
        let stream = self.streams.entry(id_text(event.tid)).or_default();
        let Some(time) = nanos(event.ts) else {
            return Ok(());
        };
        match &*event.ph {
            "B" => stream.begin(event, recording)?,
            "E" => drop(stream.levels.pop()),
            _ => {
                // Newer versions name a thread `ID: NAME`.
                let name = event.arguments().name;
                stream.name = name.split_once(": ").map_or("", |(_, name)| name).into();
                return Ok(());
            }
        }
        stream.note_stack(time, id_text(event.pid));
        Ok(())
    }

    /// A stack that changes at every sample shows the interval. One that seldom changes does not.
    fn interval(&self) -> i64 {
        let pairs = self
            .streams
            .values()
            .flat_map(|stream| stream.sightings.array_windows());
        let mut gaps = Vec::from_iter(pairs.map(|[earlier, later]| later.time - earlier.time));
        gaps.retain(|gap| (SAME_ROUND..LONGEST_INTERVAL).contains(gap));
        gaps.sort_unstable();
        // Most gaps may span several samples, and the very shortest follow a late one.
        gaps.get(gaps.len() / 4).copied().unwrap_or(USUAL_INTERVAL)
    }

    pub fn finish(self, recording: &mut Recording, event: usize) -> Converted<()> {
        let Some(timeline) = Timeline::of(&self.streams) else {
            return Ok(());
        };
        let worth =
            self.stated_interval.unwrap_or_else(|| self.interval()) as f64 / NANOS_A_MICRO as f64;
        recording.events[event].meaning.evidence = Evidence::Sampled { worth };
        let mut doubtful = 0;
        for stream in self.streams.values() {
            let mut threads = BTreeMap::new();
            let mut levels = stream.sightings.iter().filter_map(|one| one.innermost);
            let first_name = levels.find_map(|level| level.thread);
            for (sighting, end) in stream.sightings.iter().zip(stream.ends(&timeline)) {
                let Some(level) = sighting.innermost else {
                    continue;
                };
                let end = end.unwrap_or_else(|| {
                    let end = timeline.next_work_after(sighting.time);
                    doubtful += usize::from(timeline.is_early(end) && !level.is_waiting);
                    end
                });
                let name = level.thread.or(first_name);
                let thread = *threads.entry((&sighting.pid, name)).or_insert_with(|| {
                    let name = name
                        .map_or(&*stream.name, |name| recording.frames.name(name))
                        .to_owned();
                    recording.thread(&name, recording.threads.len() as i64 + 1)
                });
                let stack = match level.is_waiting {
                    true => recording.idle_in(level.stack),
                    false => level.stack,
                };
                recording.push(
                    event,
                    sample(sighting.time, end.max(sighting.time), stack, thread),
                )?;
            }
        }
        if doubtful > 0 {
            recording.warn(format!(
                "py-spy does not record when a thread ends, so each is taken to end at its last \
                 change of stack; that is well before the recording's end for {}",
                units::counted(doubtful as f64, "thread")
            ));
        }
        Ok(())
    }
}

/// When any thread was seen.
struct Timeline {
    first: i64,
    last: i64,
    /// The times at which a thread was seen at work, in order.
    working: Vec<i64>,
}

impl Timeline {
    fn of(streams: &BTreeMap<String, Stream>) -> Option<Self> {
        let sightings = || streams.values().flat_map(|stream| &stream.sightings);
        let is_working = |one: &&Sighting| one.innermost.is_some_and(|level| !level.is_waiting);
        let mut working: Vec<i64> = sightings().filter(is_working).map(|one| one.time).collect();
        working.sort_unstable();
        Some(Self {
            first: sightings().map(|one| one.time).min()?,
            last: sightings().map(|one| one.time).max()?,
            working,
        })
    }

    /// The end of a thread's last stack: it may have run for as long as the others only waited.
    fn next_work_after(&self, time: i64) -> i64 {
        let index = self
            .working
            .partition_point(|&other| other <= time + SAME_ROUND);
        self.working.get(index).copied().unwrap_or(self.last)
    }

    fn is_early(&self, time: i64) -> bool {
        (self.last - time) as f64 > NOTABLE_DOUBT * (self.last - self.first) as f64
    }
}
