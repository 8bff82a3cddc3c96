//! The command that renders what `info` found.

use std::ops::Range;

use super::shell;
use crate::Overview;
use crate::cli::args::InfoArgs;
use crate::common::units;

/// A range is rounded outwards, to about this many steps.
const STEPS_A_RANGE: f64 = 20.0;

pub fn command(overview: &Overview, args: &InfoArgs) -> String {
    let mut words = vec!["flamereel".to_owned()];
    words.extend(args.inputs.paths.iter().map(|path| shell::input(path)));
    let options = args.samples.options();
    let frames = args.frames.options();
    let is_narrowed = options.from.is_some() || options.to.is_some();
    let read = args.input.options();
    let filters = [
        ("input-format", read.format.map(|format| format.to_string())),
        ("event", options.event),
        ("thread", options.thread),
        ("focus", options.focus),
        ("exclude", options.exclude),
        ("weight", options.weight.map(|weight| weight.to_string())),
        ("root", options.root),
        ("own", frames.own),
    ];
    let hidden = options
        .hide
        .into_iter()
        .map(|pattern| ("hide", Some(pattern)));
    let renamings = options.rename.iter();
    let renamed = renamings.map(|(pattern, text)| ("rename", Some(format!("{pattern}={text}"))));
    for (name, value) in filters.into_iter().chain(hidden).chain(renamed) {
        if let Some(value) = value {
            words.push(format!("--{name}={}", shell::quoted(value.as_ref())));
        }
    }
    let switches = [
        ("--lines", read.lines),
        ("--no-inline", read.no_inline),
        ("--merge-threads", frames.merge_threads),
    ];
    words.extend(
        switches
            .into_iter()
            .filter(|&(_, is_on)| is_on)
            .map(|(name, _)| name.to_owned()),
    );
    let change = overview.changes.first();
    if change.is_some() {
        words.push("--style blog".to_owned());
    }
    match (change, &overview.range) {
        (Some(change), Some(_)) => words.push(range_options(&change.context)),
        (None, Some(range)) if is_narrowed => words.push(range_options(range)),
        _ => {}
    }
    words.join(" ")
}

fn range_options(range: &Range<f64>) -> String {
    let step = units::round_step((range.end - range.start) / STEPS_A_RANGE);
    let from = (range.start / step).floor() * step;
    let to = ((range.end / step).floor() + 1.0) * step;
    format!(
        "--from {} --to {}",
        units::decimal(from, step),
        units::decimal(to, step)
    )
}
