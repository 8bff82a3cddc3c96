//! The JVM calls a thread `RUNNABLE` while it waits in native code. Its `cpu=` shows which it does.

use foldhash::HashMap;

use super::thread::{Reading, Thread};
use super::{CPU, LOCK, WALL};
use crate::recording::Recording;

/// A thread in native code that uses less of a CPU than this is waiting there.
const LEAST_RUNNING_SHARE: f64 = 0.01;
const IDLE: &str = "The program was idle: no thread was running in any dump";
const HIDDEN: &str = "The work is in virtual threads, whose frames are not in such a dump";
const HOW_TO_SEE_HIDDEN: &str = "the frames of virtual threads are not in such a dump; \
     record them with `flamereel record -p PID`";

/// A thread's name and number.
type Key = (String, i64);

/// What is known of one sample of `cpu`.
struct Runnable {
    /// For a thread in native code: which thread, and which of its readings this is.
    in_native_code: Option<(Key, usize)>,
    hides_virtual_thread: bool,
}

/// The clocks of all threads, in all the dumps that were read.
#[derive(Default)]
pub struct CpuClocks {
    readings: HashMap<Key, Vec<Reading>>,
    /// In the order of the samples of `cpu`.
    runnable: Vec<Runnable>,
}

impl CpuClocks {
    pub(super) fn note(&mut self, thread: &Thread) {
        let place = thread.reading.map(|reading| {
            let key = (thread.name.clone(), thread.id);
            let readings = self.readings.entry(key.clone()).or_default();
            readings.push(reading);
            (key, readings.len() - 1)
        });
        if thread.event() == Some(CPU) {
            self.runnable.push(Runnable {
                in_native_code: place.filter(|_| thread.is_in_native_code),
                hides_virtual_thread: thread.hides_virtual_thread(),
            });
        }
    }

    /// Goes by the time to the dumps on either side, or else by the thread's whole life.
    fn is_running(&self, sample: &Runnable) -> bool {
        let Some((key, index)) = &sample.in_native_code else {
            return true;
        };
        let readings = &self.readings[key];
        let around = &readings[index.saturating_sub(1)..readings.len().min(index + 2)];
        let is_busy = |from: &Reading, to: &Reading| {
            (to.cpu - from.cpu).abs() > LEAST_RUNNING_SHARE * (to.elapsed - from.elapsed).abs()
        };
        match around {
            [only] => is_busy(&Reading::default(), only),
            _ => around.array_windows().any(|[from, to]| is_busy(from, to)),
        }
    }

    /// Takes the waiting threads out of `cpu`, and says so if the dumps cannot show any work.
    pub(super) fn correct(&self, recording: &mut Recording) {
        let running = Vec::from_iter(self.runnable.iter().filter(|one| self.is_running(one)));
        let hidden = running
            .iter()
            .filter(|one| one.hides_virtual_thread)
            .count();
        let has_waits = recording
            .events
            .iter()
            .any(|event| event.name == LOCK && !event.samples.is_empty());
        if running.is_empty() && has_waits {
            recording.default_event = Some(LOCK.into());
        }
        for event in &mut recording.events {
            if event.name == CPU {
                let mut known = self.runnable.iter();
                event
                    .samples
                    .retain(|_| known.next().is_none_or(|one| self.is_running(one)));
                event.warning = (hidden > 0).then(|| HOW_TO_SEE_HIDDEN.into());
                event.no_answer = (hidden > running.len() / 2).then_some(HIDDEN);
            } else if event.name == WALL && running.is_empty() && !has_waits {
                event.no_answer = Some(IDLE);
            }
        }
    }
}
