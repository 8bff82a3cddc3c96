//! Collects profiles without time, of which one file may hold several in a row.

use crate::error::Result;
use crate::recording::{Clock, NANOS, Recording, Sample, StackId};

pub struct Snapshots {
    pub recording: Recording,
    /// The place of the current profile in the file.
    index: usize,
    has_begun: bool,
}

impl Default for Snapshots {
    fn default() -> Self {
        Self {
            recording: Recording::aggregated(),
            index: 0,
            has_begun: false,
        }
    }
}

impl Snapshots {
    /// Call it at each profile's header. Samples may come without one.
    pub fn begin(&mut self) {
        self.index += usize::from(self.has_begun);
        self.has_begun = true;
        self.recording.clock = Clock::Profiles(self.index + 1);
    }

    /// Adds to the current profile, unless the value is zero.
    pub fn add(&mut self, event: usize, thread: u32, stack: StackId, value: f64) -> Result<()> {
        self.has_begun = true;

        if value == 0.0 {
            return Ok(());
        }
        let sample = Sample {
            time: self.index as u64 * NANOS as u64,
            value,
            stack,
            thread,
        };
        self.recording.push(event, sample)
    }
}
