//! `flamereel info`: what is in a recording, and which seconds are worth a clip.

mod heatmap;
mod shell;
mod text;

use std::ops::Range;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::args::InfoArgs;
use super::flags::Flags;
use super::{console, json};
use crate::common::units;
use flamereel::{Change, Error, Finding, HotFunction, Options, Overview, SampleCount};

pub fn run(args: &InfoArgs, flags: &Flags) -> Result<(), Error> {
    let options = flags.alone()?.options;
    let overview = super::read(&args.inputs.paths, &options.read)?.overview(&options)?;
    console::warnings(&overview.warnings, args.quiet);
    let command = suggested_command(&overview, &args.inputs.paths, options);
    let text = if args.json {
        as_json(&overview, &command).to_string()
    } else {
        text::lines(&overview, &command).join("\n")
    };
    console::result(|out| writeln!(out, "{text}"))
}

fn as_json(overview: &Overview, command: &str) -> Value {
    let count =
        |count: &SampleCount| json!({ "name": count.name, "samples": json::count(count.samples) });
    let hot = |hot: &HotFunction| json!({ "name": hot.name, "share": json::rounded(hot.share) });
    let change = |change: &Change| {
        json!({
            "function": change.function,
            "before": json::rounded(change.before),
            "after": json::rounded(change.after),
            "start_s": json::rounded(change.during.start),
            "end_s": json::rounded(change.during.end),
            "kind": change.kind.to_string(),
            "text": change.text,
            "load_factor": change.load_factor.map(json::rounded),
            "times": change.repeats.len() + 1,
            "cost": json::rounded(change.cost),
        })
    };
    let other = |(event, finding): &(String, Finding)| json!({ "event": event, "finding": json::finding(finding) });
    let duration = overview
        .range
        .as_ref()
        .map_or(0.0, |range| range.end - range.start);
    json!({
        "format": overview.format,
        "event": overview.event,
        "measure": json::measure(&overview.measure),
        "finding": json::finding(&overview.finding),
        "other_findings": Value::from_iter(overview.other_findings.iter().map(other)),
        "samples": json::count(overview.samples),
        "duration_s": json::rounded(duration),
        "events": Value::from_iter(overview.events.iter().map(count)),
        "threads": Value::from_iter(overview.threads.iter().map(count)),
        "hottest": Value::from_iter(overview.hottest.iter().map(hot)),
        "phases": json::phases(&overview.phases),
        "changes": Value::from_iter(overview.changes.iter().map(change)),
        "no_change_reason": overview.no_change_reason,
        "command": command,
        "warnings": overview.warnings,
    })
}

/// The command that renders what `info` found.
fn suggested_command(overview: &Overview, inputs: &[PathBuf], options: Options) -> String {
    let mut words = vec!["flamereel".to_owned()];
    words.extend(inputs.iter().map(|path| shell::input(path)));
    let Options {
        samples: options,
        frames,
        read,
        ..
    } = options;
    let is_narrowed = options.from.is_some() || options.to.is_some();

    let filters = [
        ("input-format", read.format.map(|format| format.to_string())),
        ("event", options.event),
        ("thread", options.thread),
        ("focus", options.focus),
        ("exclude", options.exclude),
        ("weight", options.weight.map(|weight| weight.to_string())),
        ("root", options.root),
        ("group", options.group.map(|group| group.to_string())),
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
    let maps = read.source_maps.iter();
    words.extend(maps.map(|path| format!("--source-map={}", shell::input(path))));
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
    let is_the_finding = |change: &&Change| Some(change.during.start) == overview.finding.start;
    let change = overview.changes.iter().find(is_the_finding);
    words.push("--style blog".to_owned());
    match (change, &overview.range) {
        (Some(change), Some(_)) => words.push(range_options(&change.context)),
        (None, Some(range)) if is_narrowed => words.push(range_options(range)),
        _ => {}
    }
    words.join(" ")
}

fn range_options(range: &Range<f64>) -> String {
    /// The range is rounded outwards, to about this many steps.
    const STEPS_A_RANGE: f64 = 20.0;
    let step = units::round_step((range.end - range.start) / STEPS_A_RANGE);
    let from = (range.start / step).floor() * step;
    let to = ((range.end / step).floor() + 1.0) * step;
    format!(
        "--from {} --to {}",
        units::decimal(from, step),
        units::decimal(to, step)
    )
}
