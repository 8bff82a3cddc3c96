//! Sorts `jdk.ExecutionSample` into CPU and wall-clock samples: async-profiler wrote both as that.

use super::chunk::meaning;
use super::cursor::Value;
use super::pools::Pools;
use crate::input::meanings;
use crate::recording::{Meaning, MeasureName, Recording, Sample};

pub const CLASS: &str = "jdk.ExecutionSample";
pub const SETTING_CLASS: &str = "jdk.ActiveSetting";
/// async-profiler's events whose interval is in nanoseconds of CPU time.
const CPU_TIMERS: [&str; 4] = ["cpu", "cpu-clock", "itimer", "ctimer"];
/// What async-profiler means by an interval of 0.
const DEFAULT_INTERVAL: u64 = 10_000_000;

/// The samples of a whole file, by their thread's state.
#[derive(Default)]
pub struct Executions {
    /// async-profiler's CPU timer does not look at the state.
    unexamined: Vec<Sample>,
    runnable: Vec<Sample>,
    sleeping: Vec<Sample>,
    /// The JDK's setting, in nanoseconds.
    period: Option<u64>,
    /// async-profiler's setting, in units of its event.
    interval: Option<u64>,
    has_cpu_timer: bool,
}

impl Executions {
    pub fn add(&mut self, sample: Sample, state: Option<&str>) {
        match state {
            Some("STATE_DEFAULT") => self.unexamined.push(sample),
            Some("STATE_SLEEPING") => self.sleeping.push(sample),
            _ => self.runnable.push(sample),
        }
    }

    pub fn note_setting<'a>(&mut self, pools: &Pools<'a>, setting: Value<'a>) {
        let text = |field: &str| pools.text(setting, field).unwrap_or_default();
        let id = pools.integer(setting, "id");
        let class = id.and_then(|id| pools.types.classes.get(&id));
        let is_ours = class.is_some_and(|class| class.name == CLASS);
        match text("name").as_str() {
            "period" if is_ours => self.period = nanos_in(&text("value")),
            "interval" if is_ours => self.interval = text("value").parse().ok(),
            "event" => self.has_cpu_timer = CPU_TIMERS.contains(&text("value").as_str()),
            _ => {}
        }
    }

    fn nanos_a_sample(&self) -> Option<u64> {
        match self.interval.filter(|_| self.has_cpu_timer) {
            Some(0) => Some(DEFAULT_INTERVAL),
            interval => interval.or(self.period),
        }
    }

    pub fn add_to(self, recording: &mut Recording) {
        let interval = self.nanos_a_sample();
        let is_java_only = self.interval.is_none() && self.unexamined.is_empty();
        let has_two_samplers = !self.unexamined.is_empty() && !self.runnable.is_empty();
        let mut cpu = self.unexamined;
        let mut wall = self.sleeping;
        if has_two_samplers {
            wall.extend(self.runnable);
        } else {
            cpu.extend(self.runnable);
            if !wall.is_empty() {
                // A wall-clock sampler alone: the threads that it found awake are the CPU's work.
                wall.extend(&cpu);
            }
        }
        if !cpu.is_empty() {
            let event = recording.event("cpu", || meaning("cpu"));
            recording.events[event].samples = cpu;
            recording.events[event].meaning = Meaning {
                is_java_only,
                ..Meaning::sampled(MeasureName::Cpu, interval)
            };
        }
        if !wall.is_empty() {
            let event = recording.event("wall", || meaning("wall"));
            recording.events[event].samples.extend(wall);
        }
    }
}

/// Reads `20 ms`.
fn nanos_in(period: &str) -> Option<u64> {
    let (number, unit) = period.split_at(period.find(|c: char| !c.is_ascii_digit())?);
    let unit = meanings::nanos_in(unit.trim())?;
    number.parse::<u64>().ok()?.checked_mul(unit)
}
