//! Refuses options that are out of range or contradict each other, before any work.

use std::ops::RangeBounds;

use super::{Beat, MaxSize, MotionOptions, Options, PictureOptions, Scale, WindowOptions};
use crate::error::{Error, Result};
use crate::limits;
use crate::recording::SampleOptions;

pub(super) fn require(holds: bool, problem: impl Into<String>) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::Options(problem.into()))
}

fn require_within<T: PartialOrd>(
    value: Option<T>,
    range: impl RangeBounds<T>,
    problem: impl Into<String>,
) -> Result<()> {
    require(value.is_none_or(|value| range.contains(&value)), problem)
}

/// `clashes` are options, each with whether it is set.
fn refuse_any<const N: usize>(clashes: [(&str, bool); N], why: &str) -> Result<()> {
    clashes.into_iter().try_for_each(|(option, is_set)| {
        require(
            !is_set,
            format!("{why}, and cannot be combined with {option}"),
        )
    })
}

impl Options {
    /// Checks what can be checked without a recording. Every render does this first.
    /// Patterns are not checked here: `operator[]` is valid if the recording has that name.
    ///
    /// # Errors
    /// [`Error::Options`] if a value is out of range, or two contradict each other.
    pub fn validate(&self) -> Result<()> {
        check_samples(&self.samples)?;
        check_windows(&self.windows)?;
        check_motion(&self.motion)?;
        check_picture(&self.picture)?;
        require(
            self.max_size != MaxSize::Bytes(0),
            "--max-size must be more than 0; `none` lifts the limit",
        )?;
        self.view.beats.iter().try_for_each(Beat::validate)?;
        check_flame_chart(self)
    }

    /// As `validate`, for a comparison.
    pub(crate) fn validate_comparison(&self) -> Result<()> {
        self.validate()?;
        let clashes = [
            ("--flamechart", self.view.flamechart),
            ("--diff", self.view.diff.is_some()),
            ("--skip-idle", self.windows.skip_idle),
            ("--scale share", self.windows.scale == Some(Scale::Share)),
        ];
        refuse_any(
            clashes,
            "a comparison draws all recordings on one scale and one clock",
        )
    }
}

fn check_samples(samples: &SampleOptions) -> Result<()> {
    let range = samples.from.zip(samples.to);
    require(
        range.is_none_or(|(from, to)| from < to),
        "--from must be earlier than --to",
    )
}

fn check_windows(windows: &WindowOptions) -> Result<()> {
    require(
        windows.count.is_none() || windows.length.is_none(),
        "give --windows or --window, not both",
    )?;
    let most = limits::WINDOWS;
    require_within(
        windows.count,
        1..=most,
        format!("--windows must be within the limit of 1 to {most}"),
    )?;
    require(
        windows.length.is_none_or(|length| !length.is_zero()),
        "--window must be longer than 0",
    )?;
    require_within(
        windows.smooth,
        0.0..=100.0,
        "--smooth must be from 0 to 100 windows",
    )
}

fn check_motion(motion: &MotionOptions) -> Result<()> {
    require_within(
        motion.tween,
        ..limits::TICKS,
        format!("--tween passes the limit of {} ticks", limits::TICKS),
    )?;
    require_within(
        motion.fps,
        0.01..=240.0,
        "--fps must be from 0.01 to 240 (a GIF's limit is 50)",
    )?;
    require_within(
        motion.duration.map(|duration| duration.as_secs_f64()),
        0.02..=limits::CLIP_SECONDS,
        "--duration must be from 20ms to 24h",
    )?;
    require_within(
        motion.hold.map(|hold| hold.as_secs()),
        ..=600,
        "--hold must be at most 10m",
    )
}

fn check_picture(picture: &PictureOptions) -> Result<()> {
    let most = limits::CANVAS_SIDE;
    let fits = |(width, height)| (1..=most).contains(&width) && (1..=most).contains(&height);
    require(
        picture.size.is_none_or(fits),
        format!("--size must be within the limit of 1 to {most} px a side"),
    )?;
    let area_size = picture.area.map(|[_, _, width, height]| (width, height));
    require(
        area_size.is_none_or(fits),
        "--area needs a width and a height that fit the canvas",
    )?;
    require(
        picture.font.is_none() || picture.font_bytes.is_none(),
        "give `font` or `font_bytes`, not both",
    )?;
    require(
        picture.colors.is_none() || picture.palette.is_empty(),
        "give `colors` or `palette`, not both",
    )?;
    require(
        picture.palette.len() <= limits::COLORS,
        format!("--colors takes at most {} colours", limits::COLORS),
    )?;
    require_within(
        picture.font_size,
        4.0..=400.0,
        "--font-size must be from 4 to 400 px",
    )?;
    require_within(
        picture.min_width,
        0.0..=most as f32,
        format!("--min-width must be from 0 to {most} px"),
    )
}

fn check_flame_chart(options: &Options) -> Result<()> {
    if !options.view.flamechart {
        return Ok(());
    }
    let clashes = [
        ("--reverse", options.view.reverse),
        ("--diff", options.view.diff.is_some()),
        ("--cumulative", options.windows.cumulative),
        ("--skip-idle", options.windows.skip_idle),
    ];
    refuse_any(clashes, "--flamechart draws samples along real time")
}
