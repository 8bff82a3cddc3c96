//! `flamereel info`: what is in a recording, and which seconds are worth a clip.

mod heatmap;
mod shell;
mod suggestion;
mod text;

use serde_json::{Value, json};

use super::args::InfoArgs;
use super::{console, json};
use crate::analysis::select;
use crate::recording::Selection;
use crate::reel::unused;
use crate::{Change, Error, HotFunction, Overview, SampleCount};

pub fn run(args: &InfoArgs) -> Result<(), Error> {
    let recording = super::read(&args.inputs.paths, &args.input.options())?;
    let options = args.options();
    let mut selection = select(&recording, &options.samples)?;
    let unused = unused::in_reading(&options, &[&recording]);
    selection.warnings.extend(unused);
    let overview = Overview::of(&recording, &mut selection, &options)?;
    console::warnings(&overview.warnings, args.quiet);
    let command = suggestion::command(&overview, args);
    let text = if args.json {
        as_json(&overview, &command).to_string()
    } else {
        text::lines(&overview, &busy_times(&selection), &command).join("\n")
    };
    console::result(|out| writeln!(out, "{text}"))
}

/// The second of each sample in which the program was working.
fn busy_times(selection: &Selection<'_>) -> Vec<f64> {
    let busy = selection
        .samples
        .iter()
        .filter(|sample| selection.work(sample) > 0.0);
    busy.map(|sample| selection.seconds(sample.time)).collect()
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
    let duration = overview
        .range
        .as_ref()
        .map_or(0.0, |range| range.end - range.start);
    json!({
        "format": overview.format,
        "event": overview.event,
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
