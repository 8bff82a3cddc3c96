//! Makes the best file that is within a size limit.

mod aim;
mod next;
mod search;

use std::io::{self, Write};

use self::aim::{Setting, Shot};
use self::next::Knowledge;
use super::Reel;
use super::report::Outcome;
use crate::encode::{Encoder, Job, Tool, tool_for};
use crate::error::{Error, Result};
use crate::plan::{Container, Format, LAST_LEVEL, Plan, Reduction, Rules, losses, sites};

/// A reduced file should use at least this part of the limit.
const WELL_USED: f64 = 0.86;
/// After this many encodings any that fits is taken.
const MOST_ATTEMPTS: usize = 6;

/// One real encoding.
pub struct Attempt<W> {
    /// From 0.
    pub number: usize,
    pub file: W,
    pub outcome: Outcome,
    setting: Setting,
}

impl<W> Attempt<W> {
    fn is_full_quality(&self) -> bool {
        self.setting == Setting::at(0.0)
    }
}

/// The setting that was last estimated, which is usually the next to be written.
struct Prepared<'a> {
    setting: Setting,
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
            None => self.attempt(Setting::at(0.0), &create)?,
        };
        let lossless_rules = self.rules.without_losses();
        let full = self.reel.plan(
            self.reel.medium_of(self.format),
            &lossless_rules,
            Reduction::NONE,
        )?;
        let fitted = self.plan(best.setting)?;
        best.outcome.reduced = losses::describe(brief, self.format, &full, &fitted);
        best.outcome.warnings.extend(fitted.warnings);
        Ok(best)
    }

    fn plan(&self, Setting { level, trim }: Setting) -> Result<Plan> {
        let mut reduction = Reduction::at(level);
        reduction.trim = trim;
        let medium = self.reel.medium_of(self.format);
        self.reel.plan(medium, &self.rules, reduction)
    }

    fn estimate(&mut self, setting: Setting) -> Result<Option<Shot>> {
        let job = self.job;
        let bytes = self.encoder(setting)?.estimate(job)?;
        Ok(bytes.map(|bytes| Shot { setting, bytes }))
    }

    fn encoder(&mut self, setting: Setting) -> Result<&Encoder<'a>> {
        let prepared = match self
            .prepared
            .take()
            .filter(|prepared| prepared.setting == setting)
        {
            Some(prepared) => prepared,
            None => {
                let plan = self.plan(setting)?;
                (self.job.progress)(0, plan.timing.ticks)?;
                let encoding = plan.encoding(&self.reel.brief, self.format);
                let encoder = Encoder::new(encoding, self.tool, self.reel.animate(&plan)?);
                Prepared { setting, encoder }
            }
        };
        Ok(&self.prepared.insert(prepared).encoder)
    }

    fn attempt<W: Write>(
        &mut self,
        setting: Setting,
        create: impl Fn(usize) -> io::Result<W>,
    ) -> Result<Attempt<W>> {
        let (job, medium, number) = (self.job, self.reel.medium_of(self.format), self.attempts);
        self.attempts += 1;
        let encoder = self.encoder(setting)?;
        let mut counted = Counted {
            file: create(number).map_err(job.failed())?,
            bytes: 0,
        };
        let encoded = encoder.write(job, &mut counted)?;
        Ok(Attempt {
            number,
            file: counted.file,
            outcome: Outcome::new(encoder.animation(), medium, encoded, counted.bytes),
            setting,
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
            let setting = self.next_setting(limit as f64, &mut known)?;
            let attempt = self.attempt(setting, &create)?;
            let bytes = attempt.outcome.bytes;
            smallest = smallest.min(bytes);
            known.add(setting, bytes as f64, bytes <= limit);
            if bytes <= limit {
                let merit =
                    |attempt: &Attempt<W>| (attempt.is_full_quality(), attempt.outcome.bytes);
                best = best.into_iter().chain([attempt]).max_by_key(merit);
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
