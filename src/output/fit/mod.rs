//! Makes the best file that is within a size limit.
//!
//! A [`Reduction`] has a level, from 0 (full quality) to `LAST_LEVEL`, and files shrink as it
//! rises. [`Fitter`] encodes at one level after another until a file fits, and either is at full
//! quality or nearly fills the limit. Encoding is slow, so `next` picks levels from cheap estimates
//! where it can: `search` interpolates between known sizes, and `aim` models the size of a video.

mod aim;
mod next;
mod search;

use std::io::{self, Write};

use self::aim::Measurement;
use self::next::History;
use super::{Render, Written, losses};
use crate::encode::{Encoder, Encoding, Job};
use crate::error::{Error, Result};
use crate::playback::Plan;
use crate::settings::{Format, LAST_LEVEL, Limits, Reduction, Settings};

/// A reduced file should use at least this part of the limit.
const WELL_USED: f64 = 0.86;
/// After this many encodings, the best one that fits is accepted, however small.
const MOST_ATTEMPTS: usize = 6;

/// One complete encoding, as opposed to an estimate.
pub struct Attempt<W> {
    /// The index of this attempt, from 0.
    pub number: usize,
    pub file: W,
    pub written: Written,
    reduction: Reduction,
}

impl<W> Attempt<W> {
    fn is_full_quality(&self) -> bool {
        self.reduction == Reduction::at(0.0)
    }
}

/// The encoder of the latest reduction, cached because an estimate is usually followed by a write.
struct Prepared<'a> {
    reduction: Reduction,
    encoder: Encoder<'a>,
}

pub struct Fitter<'a> {
    render: &'a dyn Render,
    /// The settings at full quality.
    settings: &'a Settings,
    format: Format,
    job: &'a Job<'a>,
    prepared: Option<Prepared<'a>>,
    attempts: usize,
}

impl<'a> Fitter<'a> {
    pub fn new(
        render: &'a dyn Render,
        settings: &'a Settings,
        format: Format,
        job: &'a Job<'a>,
    ) -> Self {
        Self {
            render,
            settings,
            format,
            job,
            prepared: None,
            attempts: 0,
        }
    }

    /// `create` gives an empty file for the attempt of that number.
    pub fn run<W: Write>(mut self, create: impl Fn(usize) -> io::Result<W>) -> Result<Attempt<W>> {
        let mut best = match self.settings.limits.bytes {
            Some(limit) => self.fit(limit, &create)?,
            None => self.attempt(Reduction::NONE, &create)?,
        };
        // Losses are measured against a plan without the site's limits, so that dropped frames are
        // reported. The canvas is already chosen, so an emoji's small size is not a loss.
        let limits = Limits {
            least_fps: self.settings.limits.least_fps,
            ..Limits::NONE
        };
        let mut unlimited = self.settings.clone();
        unlimited.limits = limits;
        let full = self.render.plan(&unlimited)?;
        let settings = self.settings.reduced(best.reduction);
        best.written.reduced =
            losses::describe(&settings, self.format, &full, &self.plan(best.reduction)?);
        Ok(best)
    }

    fn plan(&self, reduction: Reduction) -> Result<Plan> {
        self.render.plan(&self.settings.reduced(reduction))
    }

    fn estimate(&mut self, reduction: Reduction) -> Result<Option<Measurement>> {
        let job = self.job;
        let bytes = self.encoder(reduction)?.estimate(job)?;
        Ok(bytes.map(|bytes| Measurement { reduction, bytes }))
    }

    fn encoder(&mut self, reduction: Reduction) -> Result<&Encoder<'a>> {
        let prepared = match self
            .prepared
            .take()
            .filter(|prepared| prepared.reduction == reduction)
        {
            Some(prepared) => prepared,
            None => {
                let plan = self.plan(reduction)?;
                (self.job.progress)(0, plan.timing.ticks)?;
                let settings = self.settings.reduced(reduction);
                let encoding = Encoding::new(self.format, &settings, &plan.timing);
                let encoder =
                    Encoder::new(encoding, self.job.tool, self.render.animate(&settings)?);
                Prepared { reduction, encoder }
            }
        };
        Ok(&self.prepared.insert(prepared).encoder)
    }

    fn attempt<W: Write>(
        &mut self,
        reduction: Reduction,
        create: impl Fn(usize) -> io::Result<W>,
    ) -> Result<Attempt<W>> {
        let (job, settings, number) = (self.job, self.settings, self.attempts);
        self.attempts += 1;
        let encoder = self.encoder(reduction)?;
        let mut counted = Counted {
            file: create(number).map_err(job.failed())?,
            bytes: 0,
        };
        let encoded = encoder.write(job, &mut counted)?;
        Ok(Attempt {
            number,
            file: counted.file,
            written: Written::new(settings, encoder.animation(), encoded, counted.bytes),
            reduction,
        })
    }

    /// The search loop. Estimates choose the levels to try, but only a real size accepts one.
    fn fit<W: Write>(
        &mut self,
        limit: u64,
        create: impl Fn(usize) -> io::Result<W>,
    ) -> Result<Attempt<W>> {
        let mut history = History::default();
        let mut best: Option<Attempt<W>> = None;
        let mut smallest = u64::MAX;
        loop {
            let reduction = self.next_reduction(limit as f64, &mut history)?;
            let attempt = self.attempt(reduction, &create)?;
            let bytes = attempt.written.bytes;
            smallest = smallest.min(bytes);
            history.add(reduction, bytes as f64, bytes <= limit);
            if bytes <= limit {
                let merit =
                    |attempt: &Attempt<W>| (attempt.is_full_quality(), attempt.written.bytes);
                best = best.into_iter().chain([attempt]).max_by_key(merit);
            }
            let is_good = |best: &mut Attempt<W>| {
                let is_well_used = best.written.bytes as f64 >= WELL_USED * limit as f64;
                best.is_full_quality() || is_well_used || self.attempts >= MOST_ATTEMPTS
            };
            if let Some(best) = best.take_if(is_good) {
                return Ok(best);
            }
            if history.bounds.too_large == LAST_LEVEL {
                return best.ok_or_else(|| Error::TooLarge {
                    limit,
                    smallest,
                    advice: losses::advice(self.settings),
                });
            }
        }
    }
}

struct Counted<W> {
    file: W,
    bytes: u64,
}

impl<W: Write> Write for Counted<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
