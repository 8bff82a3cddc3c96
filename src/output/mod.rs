//! Gets a clip into a file: within a site's limits, within a size, and never half written.
//!
//! `sites` has each site's limits, which become part of the settings. `fit` encodes the clip, and if
//! the file is too large it asks for the clip again with reduced settings. That is the only loop in
//! the pipeline, and it goes through the [`Render`] trait. `staging` keeps each file in a hidden
//! directory until all outputs are done, so a failure leaves earlier files untouched.

mod fit;
mod losses;
pub mod sites;
pub mod staging;

use std::fs::File;

pub use self::fit::Fitter;
use self::staging::Staging;
use crate::encode::{Encoded, Job, png};
use crate::error::Result;
use crate::playback::Plan;
use crate::raster::Animation;
use crate::settings::{Destination, Settings, Unused};

/// The stages before encoding, for any settings of one output.
pub trait Render {
    fn plan(&self, settings: &Settings) -> Result<Plan>;
    fn animate(&self, settings: &Settings) -> Result<Animation<'_>>;
}

/// The facts about an output that has been encoded.
pub struct Written {
    pub bytes: u64,
    pub encoded: Encoded,
    /// In seconds.
    pub duration: f64,
    /// The number of windows, without the extra ones that captions pause on.
    pub windows: usize,
    /// What was given up to meet a limit.
    pub reduced: Vec<String>,
    pub warnings: Vec<String>,
    pub unused: Vec<Unused>,
}

impl Written {
    /// For an output that is no picture.
    pub fn of_text(bytes: usize) -> Self {
        Self {
            bytes: bytes as u64,
            encoded: Encoded {
                frames: 0,
                size: (0, 0),
                encoder: None,
            },
            duration: 0.0,
            windows: 0,
            reduced: Vec::new(),
            warnings: Vec::new(),
            unused: Vec::new(),
        }
    }

    fn new(settings: &Settings, animation: &Animation<'_>, encoded: Encoded, bytes: u64) -> Self {
        let storyboard = &animation.storyboard;
        let regular = storyboard
            .windows()
            .iter()
            .filter(|window| window.stop.is_none());
        Self {
            bytes,
            encoded,
            duration: if settings.is_still {
                0.0
            } else {
                animation.timing.duration()
            },
            windows: if settings.is_still {
                1
            } else {
                regular.count().max(1)
            },
            reduced: Vec::new(),
            warnings: storyboard.warnings(),
            unused: settings.unused_options(!storyboard.spec().captions.is_empty()),
        }
    }
}

/// Writes an output into its staging directory. For one file, it also gives the number of the draft
/// that holds the best attempt.
pub fn draft(
    render: &dyn Render,
    settings: &Settings,
    job: &Job<'_>,
    staging: &Staging,
) -> Result<(Written, Option<usize>)> {
    if let Some(format) = settings.destination.format() {
        let create = |attempt: usize| File::create(staging.draft(attempt));
        let best = Fitter::new(render, settings, format, job).run(create)?;
        return Ok((best.written, Some(best.number)));
    }
    // A directory of frames is for checking and further work, so no size limit applies to it.
    (job.progress)(0, render.plan(settings)?.timing.ticks)?;
    let animation = render.animate(settings)?;
    let path_of = |index| staging.draft(index);
    let (encoded, bytes) = match settings.destination {
        Destination::Steps => png::stills(
            &animation,
            &animation.storyboard.resting_ticks(),
            job,
            path_of,
        )?,
        _ => png::series(&animation, job, path_of)?,
    };
    Ok((Written::new(settings, &animation, encoded, bytes), None))
}
