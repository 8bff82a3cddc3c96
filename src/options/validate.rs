//! Refuses options that are out of range or contradict each other, before any work.

use crate::error::{Error, Result};
use crate::limits;
use crate::options::{MaxSize, Options};
use crate::recording::compile_regex;

fn require(holds: bool, problem: impl Into<String>) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::Options(problem.into()))
    }
}

pub fn validate(options: &Options) -> Result<()> {
    let Options {
        samples,
        windows,
        motion,
        picture,
        view,
        ..
    } = options;
    for (option, pattern) in [
        ("--thread", &samples.thread),
        ("--focus", &samples.focus),
        ("--exclude", &samples.exclude),
        ("--search", &view.search),
    ] {
        compile_regex(option, pattern.as_deref())?;
    }
    require(
        samples
            .from
            .zip(samples.to)
            .is_none_or(|(from, to)| from < to),
        "--from must be earlier than --to",
    )?;
    require(
        windows.count.is_none() || windows.length.is_none(),
        "give --windows or --window, not both",
    )?;
    let counts = 1..=limits::WINDOWS;
    require(
        windows.count.is_none_or(|count| counts.contains(&count)),
        format!(
            "--windows must be within the limit of 1 to {}",
            limits::WINDOWS
        ),
    )?;
    require(
        windows.length.is_none_or(|length| !length.is_zero()),
        "--window must be longer than 0",
    )?;
    require(
        windows
            .smooth
            .is_none_or(|smooth| (0.0..=100.0).contains(&smooth)),
        "--smooth must be from 0 to 100 windows",
    )?;
    require(
        motion.tween.is_none_or(|tween| tween < limits::TICKS),
        format!("--tween passes the limit of {} ticks", limits::TICKS),
    )?;
    require(
        motion.fps.is_none_or(|fps| (0.01..=240.0).contains(&fps)),
        "--fps must be from 0.01 to 240 (a GIF's limit is 50)",
    )?;
    require(
        motion
            .duration
            .is_none_or(|duration| (0.02..=86_400.0).contains(&duration.as_secs_f64())),
        "--duration must be from 20ms to 24h",
    )?;
    require(
        motion.hold.is_none_or(|hold| hold.as_secs() <= 600),
        "--hold must be at most 10m",
    )?;
    let sides = 1..=limits::CANVAS_SIDE;
    let fits = |(width, height)| sides.contains(&width) && sides.contains(&height);
    require(
        picture.size.is_none_or(fits),
        format!(
            "--size must be within the limit of 1 to {} px a side",
            limits::CANVAS_SIDE
        ),
    )?;
    require(
        picture
            .area
            .is_none_or(|[.., width, height]| fits((width, height))),
        "--area needs a width and a height that fit the canvas",
    )?;
    require(
        picture
            .font_size
            .is_none_or(|size| (4.0..=400.0).contains(&size)),
        "--font-size must be from 4 to 400 px",
    )?;
    require(
        picture
            .min_width
            .is_none_or(|width| (0.0..=8192.0).contains(&width)),
        "--min-width must be from 0 to 8192 px",
    )?;
    require(
        options.max_size != MaxSize::Bytes(0),
        "--max-size must be more than 0; `none` lifts the limit",
    )?;
    let clashes = [
        ("--reverse", view.reverse),
        ("--diff", view.diff.is_some()),
        ("--cumulative", windows.cumulative),
        ("--skip-idle", windows.skip_idle),
    ];
    clashes.into_iter().try_for_each(|(option, is_set)| {
        require(
            !(is_set && view.flamechart),
            format!(
                "--flamechart draws samples along real time, and cannot be combined with {option}"
            ),
        )
    })
}
