//! Drives all other stages to make the best file that is within a size limit.

use std::path::{Path, PathBuf};

use super::search::Curve;
use crate::common::units;
use crate::encode::{Encoded, Encoder, Job, Progress, ffmpeg, frame_name};
use crate::error::{Error, Result};
use crate::limits;
use crate::options::{Diff, Loop, MaxSize, Options};
use crate::plan::Timing;
use crate::plan::losses;
use crate::plan::{Format, LAST_LEVEL, Plan, Reduction, Rules, sites};
use crate::raster::Animation;
use crate::reel::clip::Clip;
use crate::reel::report::{Caption, Report};
use crate::reel::staging::Staging;

const DEFAULT_GIF_LIMIT: u64 = 5_000_000;
/// A reduced file should use at least this much of its limit.
const WELL_USED: f64 = 0.86;
/// After this many real encodings, any that fits is taken.
const MOST_ATTEMPTS: usize = 6;

/// An output that has been checked, before any work is done for it.
pub struct Output {
    format: Format,
    rules: Rules,
    limit: Option<u64>,
    staging: Staging,
}

/// A finished file that is not yet in its place.
pub struct Finished<'o> {
    output: &'o Output,
    path: PathBuf,
    report: Report,
}

struct Attempt {
    level: f64,
    path: PathBuf,
    bytes: u64,
    encoded: Encoded,
    timing: Timing,
    /// The part of the graph that is cut off at the top.
    cut: f64,
}

impl Output {
    pub fn new(path: &Path, options: &Options) -> Result<Self> {
        let format = Format::of(path)?;
        let rules = sites::rules(options.target, format)?;
        let Options {
            picture,
            motion,
            windows,
            ..
        } = options;
        if format == Format::Gif && motion.fps.is_some_and(|fps| fps > limits::GIF_FPS) {
            return Err(Error::Options(format!(
                "a GIF's limit is {} fps; lower --fps, or write a video",
                limits::GIF_FPS
            )));
        }
        let has_defaults = picture.size.is_none()
            && motion.tween.is_none()
            && motion.fps.is_none()
            && motion.duration.is_none()
            && windows.count.is_none()
            && windows.length.is_none();
        let limit = match options.max_size {
            // Frames are for checking and further work, and go with whatever other output has the limit.
            _ if format == Format::Frames => None,
            MaxSize::Bytes(bytes) => Some(bytes.min(rules.bytes)),
            _ if options.target.is_some() => Some(rules.bytes),
            MaxSize::Auto if format == Format::Gif && has_defaults => Some(DEFAULT_GIF_LIMIT),
            _ => None,
        };
        if format.needs_ffmpeg() {
            ffmpeg::check(format)?;
        }
        Ok(Self {
            format,
            rules,
            limit,
            staging: Staging::new(path, format == Format::Frames)?,
        })
    }

    pub fn render(&self, clip: &Clip<'_>, progress: Progress<'_>) -> Result<Finished<'_>> {
        let mut fitter = Fitter {
            output: self,
            clip,
            progress,
            prepared: None,
            attempts: 0,
        };
        let attempt = match self.limit {
            Some(limit) => fitter.fit(limit)?,
            None => fitter.attempt(0.0)?,
        };
        let fitted = fitter.plan(attempt.level)?;
        // An emoji's size is its nature and no loss, but frames that a site forbids are one.
        let full = Plan::new(
            clip,
            self.format,
            &Rules {
                size: self.rules.size,
                ..Rules::ANY
            },
            Reduction::NONE,
        )?;
        let mut warnings = clip.warnings.clone();
        if attempt.cut > 0.4 {
            let share = units::percent(attempt.cut);
            warnings.push(format!("{share} of the graph is cut off at the top (marked with stripes); use a taller --size, --no-labels or --focus"));
        }
        if attempt.timing.windows == 1
            && matches!(clip.options.view.diff, Some(Diff::First | Diff::Previous))
        {
            warnings.push("one window has no earlier one for --diff to compare with; write an animation, or give --diff FILE".into());
        }
        if clip.options.motion.hold.is_some() && attempt.timing.looping == Loop::Palindrome {
            warnings.push("--hold has no effect on a palindrome; add --loop forward".into());
        }
        let caption = |caption: &crate::scene::Caption| Caption {
            text: caption.text.clone(),
            start: caption.start,
            end: caption.end,
            function: caption
                .function
                .map(|function| clip.profile.functions[function as usize].label.clone()),
        };
        let report = Report {
            output: self.staging.shown.clone(),
            bytes: attempt.bytes,
            width: attempt.encoded.size.0,
            height: attempt.encoded.size.1,
            frames: attempt.encoded.frames,
            duration: if self.format == Format::Png {
                0.0
            } else {
                attempt.timing.duration()
            },
            windows: attempt.timing.windows,
            samples: clip.samples,
            captions: clip.captions.iter().map(caption).collect(),
            alt_text: clip.alt_text(self.format != Format::Png),
            reduced: losses::describe(&full, &fitted, self.format, &clip.background),
            warnings,
        };
        Ok(Finished {
            output: self,
            path: attempt.path,
            report,
        })
    }
}

impl Finished<'_> {
    pub fn put_in_place(mut self) -> Result<Report> {
        let staging = &self.output.staging;
        match self.output.format {
            Format::Frames => self.report.warnings.extend(staging.place_series(
                &self.path,
                self.report.frames,
                frame_name,
            )?),
            _ => staging.place_file(&self.path)?,
        }
        Ok(self.report)
    }
}

struct Fitter<'a> {
    output: &'a Output,
    clip: &'a Clip<'a>,
    progress: Progress<'a>,
    /// The level that was last estimated, which is usually the next to be written.
    prepared: Option<(f64, Encoder<'a>)>,
    attempts: usize,
}

impl<'a> Fitter<'a> {
    fn plan(&self, level: f64) -> Result<Plan> {
        Plan::new(
            self.clip,
            self.output.format,
            &self.output.rules,
            Reduction::at(level),
        )
    }

    fn encoder(&mut self, level: f64) -> Result<&Encoder<'a>> {
        let encoder = match self.prepared.take().filter(|prepared| prepared.0 == level) {
            Some((_, encoder)) => encoder,
            None => Encoder::new(
                self.output.format,
                Animation::new(self.clip, &self.plan(level)?)?,
            ),
        };
        Ok(&self.prepared.insert((level, encoder)).1)
    }

    fn attempt(&mut self, level: f64) -> Result<Attempt> {
        let (staging, progress) = (&self.output.staging, self.progress);
        self.attempts += 1;
        let path = staging.scratch.path().join(self.attempts.to_string());
        let encoder = self.encoder(level)?;
        let encoded = encoder.write(&Job {
            path: &path,
            shown_path: &staging.shown,
            scratch: staging.scratch.path(),
            progress,
        })?;
        let files = if path.is_dir() {
            (0..encoded.frames)
                .map(|index| path.join(frame_name(index)))
                .collect()
        } else {
            vec![path.clone()]
        };
        let bytes = files
            .iter()
            .map(|file| Ok(file.metadata()?.len()))
            .sum::<std::io::Result<u64>>()
            .map_err(Error::writing(&staging.shown))?;
        let animation = encoder.animation();
        Ok(Attempt {
            level,
            path,
            bytes,
            encoded,
            timing: animation.timing,
            cut: animation.storyboard.usual_cut(),
        })
    }

    /// Estimates choose each level to try, and only real bytes decide. Each real size corrects the estimates.
    fn fit(&mut self, limit: u64) -> Result<Attempt> {
        let most = limit as f64;
        let (mut estimates, mut sizes) = (Curve::default(), Curve::default());
        // Levels known to be too large and to fit; and real bytes for each estimated one.
        let (mut bounds, mut correction) = ((-1.0, LAST_LEVEL + 1.0), 1.0);
        let mut best: Option<Attempt> = None;
        let mut smallest = u64::MAX;
        loop {
            let level = if self.attempts >= MOST_ATTEMPTS + 3 {
                LAST_LEVEL
            } else if self.output.format == Format::Gif && self.attempts < 3 {
                let estimate = |level: f64| Ok(self.encoder(level)?.estimate().unwrap_or(0.0));
                estimates.solve(
                    (0.9 * most / correction, 0.975 * most / correction),
                    bounds,
                    4,
                    estimate,
                )?
            } else {
                sizes.guess(0.93 * most, bounds.0, bounds.1)
            };
            let attempt = self.attempt(level)?;
            let bytes = attempt.bytes;
            smallest = smallest.min(bytes);
            sizes.add(level, bytes as f64);
            correction = estimates
                .size_at(level)
                .map_or(correction, |estimate| bytes as f64 / estimate);
            estimates.add(level, bytes as f64 / correction);
            if bytes <= limit {
                bounds.1 = level;
                best = best
                    .into_iter()
                    .chain([attempt])
                    .max_by_key(|attempt| (attempt.level == 0.0, attempt.bytes));
            } else {
                bounds.0 = level;
            }
            let is_good = |best: &mut Attempt| {
                best.level == 0.0
                    || best.bytes as f64 >= WELL_USED * most
                    || self.attempts >= MOST_ATTEMPTS
            };
            if let Some(best) = best.take_if(is_good) {
                return Ok(best);
            }
            if bounds.0 == LAST_LEVEL {
                return best.ok_or_else(|| Error::TooLarge {
                    limit,
                    smallest,
                    advice: losses::advice(self.clip.options),
                });
            }
        }
    }
}
