//! Makes the best file that is within a size limit.

use std::io::{self, Write};

use super::Reel;
use super::report::Outcome;
use super::search::{Bounds, Curve};
use crate::encode::{Encoder, Job, Tool, tool_for};
use crate::error::{Error, Result};
use crate::plan::{Container, Format, LAST_LEVEL, Plan, Reduction, Rules, losses, sites};

/// Parts of the limit. A reduced file should use at least the first.
const WELL_USED: f64 = 0.86;
const LEAST_ESTIMATE: f64 = 0.9;
const MOST_ESTIMATE: f64 = 0.975;
const AIM: f64 = 0.93;
/// This many encodings are chosen by estimates, with this many estimates each.
const ESTIMATED_ATTEMPTS: usize = 3;
const ESTIMATES: usize = 4;
/// After this many encodings any that fits is taken, and after this many the smallest is tried.
const MOST_ATTEMPTS: usize = 6;
const LAST_ATTEMPT: usize = 9;

/// One real encoding.
pub struct Attempt<W> {
    /// From 0.
    pub number: usize,
    pub file: W,
    pub outcome: Outcome,
    level: f64,
}

impl<W> Attempt<W> {
    fn is_full_quality(&self) -> bool {
        self.level == 0.0
    }
}

/// The level that was last estimated, which is usually the next to be written.
struct Prepared<'a> {
    level: f64,
    encoder: Encoder<'a>,
}

pub struct Fitter<'a> {
    reel: &'a Reel<'a>,
    format: Format,
    tool: Tool,
    rules: Rules,
    job: &'a Job<'a>,
    prepared: Option<Prepared<'a>>,
    attempts: usize,
}

impl<'a> Fitter<'a> {
    pub fn new(reel: &'a Reel<'a>, format: Format, job: &'a Job<'a>) -> Result<Self> {
        Ok(Self {
            reel,
            format,
            tool: tool_for(format)?,
            rules: Rules::of(reel.brief.options.target, Container::File(format))?,
            job,
            prepared: None,
            attempts: 0,
        })
    }

    /// `create` gives an empty file for the attempt of that number.
    pub fn run<W: Write>(mut self, create: impl Fn(usize) -> io::Result<W>) -> Result<Attempt<W>> {
        let brief = &self.reel.brief;
        let mut best = match sites::byte_limit(&brief.options, self.format, &self.rules) {
            Some(limit) => self.fit(limit, &create)?,
            None => self.attempt(0.0, &create)?,
        };
        let lossless_rules = self.rules.without_losses();
        let full = self.reel.plan(
            self.reel.medium_of(self.format),
            &lossless_rules,
            Reduction::NONE,
        )?;
        let fitted = self.plan(best.level)?;
        best.outcome.reduced = losses::describe(brief, self.format, &full, &fitted);
        best.outcome.warnings.extend(fitted.warnings);
        Ok(best)
    }

    fn plan(&self, level: f64) -> Result<Plan> {
        self.reel.plan(
            self.reel.medium_of(self.format),
            &self.rules,
            Reduction::at(level),
        )
    }

    fn encoder(&mut self, level: f64) -> Result<&Encoder<'a>> {
        let prepared = match self
            .prepared
            .take()
            .filter(|prepared| prepared.level == level)
        {
            Some(prepared) => prepared,
            None => {
                let plan = self.plan(level)?;
                (self.job.progress)(0, plan.timing.ticks)?;
                let encoding = plan.encoding(&self.reel.brief, self.format);
                let encoder = Encoder::new(encoding, self.tool, self.reel.animate(&plan)?);
                Prepared { level, encoder }
            }
        };
        Ok(&self.prepared.insert(prepared).encoder)
    }

    fn attempt<W: Write>(
        &mut self,
        level: f64,
        create: impl Fn(usize) -> io::Result<W>,
    ) -> Result<Attempt<W>> {
        let (job, medium, number) = (self.job, self.reel.medium_of(self.format), self.attempts);
        self.attempts += 1;
        let encoder = self.encoder(level)?;
        let mut counted = Counted {
            file: create(number).map_err(job.failed())?,
            bytes: 0,
        };
        let encoded = encoder.write(job, &mut counted)?;
        Ok(Attempt {
            number,
            file: counted.file,
            outcome: Outcome::new(encoder.animation(), medium, encoded, counted.bytes),
            level,
        })
    }

    /// Estimates choose each level to try, and only real bytes decide.
    fn fit<W: Write>(
        &mut self,
        limit: u64,
        create: impl Fn(usize) -> io::Result<W>,
    ) -> Result<Attempt<W>> {
        let mut known = Knowledge::default();
        let mut best: Option<Attempt<W>> = None;
        let mut smallest = u64::MAX;
        loop {
            let level = self.next_level(limit as f64, &mut known)?;
            let attempt = self.attempt(level, &create)?;
            let bytes = attempt.outcome.bytes;
            smallest = smallest.min(bytes);
            known.add(level, bytes as f64);
            if bytes <= limit {
                known.bounds.fitting = level;
                let merit =
                    |attempt: &Attempt<W>| (attempt.is_full_quality(), attempt.outcome.bytes);
                best = best.into_iter().chain([attempt]).max_by_key(merit);
            } else {
                known.bounds.too_large = level;
            }
            let is_good = |best: &mut Attempt<W>| {
                let is_well_used = best.outcome.bytes as f64 >= WELL_USED * limit as f64;
                best.is_full_quality() || is_well_used || self.attempts >= MOST_ATTEMPTS
            };
            if let Some(best) = best.take_if(is_good) {
                return Ok(best);
            }
            if known.bounds.too_large == LAST_LEVEL {
                return best.ok_or_else(|| Error::TooLarge {
                    limit,
                    smallest,
                    advice: losses::advice(&self.reel.brief),
                });
            }
        }
    }

    fn next_level(&mut self, limit: f64, known: &mut Knowledge) -> Result<f64> {
        if self.attempts >= LAST_ATTEMPT {
            return Ok(LAST_LEVEL);
        }
        if self.format != Format::Gif || self.attempts >= ESTIMATED_ATTEMPTS {
            return Ok(known.sizes.guess(AIM * limit, known.bounds));
        }
        let in_estimates = |part: f64| part * limit / known.correction;
        let wanted = in_estimates(LEAST_ESTIMATE)..=in_estimates(MOST_ESTIMATE);
        let estimate = |level: f64| Ok(self.encoder(level)?.estimate().unwrap_or(0.0));
        known
            .estimates
            .solve(wanted, known.bounds, ESTIMATES, estimate)
    }
}

/// What the attempts so far have shown.
struct Knowledge {
    sizes: Curve,
    estimates: Curve,
    /// Real bytes for each estimated one.
    correction: f64,
    bounds: Bounds,
}

impl Default for Knowledge {
    fn default() -> Self {
        Self {
            sizes: Curve::default(),
            estimates: Curve::default(),
            correction: 1.0,
            bounds: Bounds::OPEN,
        }
    }
}

impl Knowledge {
    /// Each real size corrects the estimates.
    fn add(&mut self, level: f64, bytes: f64) {
        self.sizes.add(level, bytes);
        if let Some(estimate) = self.estimates.size_at(level) {
            self.correction = bytes / estimate;
        }
        self.estimates.add(level, bytes / self.correction);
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
