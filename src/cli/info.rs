//! `flamereel info`: what is in a recording, and which seconds are worth a clip.

use std::io::{self, IsTerminal};

use crate::Error;
use crate::analysis::overview::Overview;
use crate::cli::terminal::Depth;
use crate::options::named::Named;
use serde_json::json;
use unicode_width::UnicodeWidthChar;

use super::args::InfoArgs;
use super::console::{self, json_count, json_rounded};
use super::heatmap::HeatMap;

const MOST_LISTED: usize = 6;

pub fn run(args: &InfoArgs) -> Result<(), Error> {
    let recording = super::read(&args.inputs.paths)?;
    let overview = Overview::new(&recording, &args.samples.options())?;
    console::warnings(&overview.warnings, args.quiet);
    let text = if args.json {
        as_json(&overview, args).to_string()
    } else {
        as_lines(&overview, args).join("\n")
    };
    console::result(|out| writeln!(out, "{text}"))
}

fn as_json(overview: &Overview<'_>, args: &InfoArgs) -> serde_json::Value {
    let counts = |list: &[(&str, f64)]| {
        list.iter()
            .map(|&(name, count)| json!({ "name": name, "samples": json_count(count) }))
            .collect::<Vec<_>>()
    };
    let change = |change: &crate::analysis::overview::Shift| {
        let [before, after, start, end] = [
            change.before,
            change.after,
            change.during.start,
            change.during.end,
        ]
        .map(json_rounded);
        json!({ "function": change.function, "before": before, "after": after, "start_s": start, "end_s": end })
    };
    json!({
        "format": overview.format,
        "event": overview.event,
        "samples": json_count(overview.samples),
        "duration_s": json_rounded(overview.range.as_ref().map_or(0.0, |range| range.end - range.start)),
        "events": counts(&overview.events),
        "threads": counts(&overview.threads),
        "hottest": overview.hottest.iter().map(|(name, share)| json!({ "name": name, "share": json_rounded(*share) })).collect::<Vec<_>>(),
        "changes": overview.changes.iter().map(change).collect::<Vec<_>>(),
        "command": suggested_command(overview, args),
        "warnings": overview.warnings,
    })
}

fn terminal_width() -> usize {
    let of_terminal = io::stdout()
        .is_terminal()
        .then(crossterm::terminal::size)
        .and_then(Result::ok)
        .map(|size| usize::from(size.0));
    of_terminal
        .filter(|&width| width > 0)
        .or_else(|| std::env::var("COLUMNS").ok()?.parse().ok())
        .unwrap_or(80)
        .clamp(24, 400)
}

fn shortened(line: &str, width: usize) -> String {
    let widths = || line.chars().map(|c| c.width().unwrap_or(0));
    if widths().sum::<usize>() <= width {
        return line.to_owned();
    }
    let mut used = 0;
    line.chars()
        .zip(widths())
        .take_while(|&(_, more)| (used += more, used < width).1)
        .map(|entry| entry.0)
        .chain(['…'])
        .collect()
}

fn as_lines(overview: &Overview<'_>, args: &InfoArgs) -> Vec<String> {
    let width = terminal_width();
    let span = overview.range.as_ref().map(|range| range.end - range.start);
    let extent = span.map_or(", no timestamps".into(), |span| {
        format!(" over {}", crate::common::units::seconds(span, span))
    });
    let samples = crate::common::units::counted(
        overview.samples,
        format!("{} sample", overview.event).trim_start(),
    );
    let mut lines = vec![shortened(
        &format!("{}: {samples}{extent}", overview.format),
        width,
    )];
    if let Some(range) = overview
        .range
        .as_ref()
        .filter(|range| range.end > range.start)
    {
        let colors = console::wants_color(&io::stdout()).then(Depth::of_terminal);
        lines.push(String::new());
        lines.extend(
            HeatMap::new(&overview.busy_times().collect::<Vec<_>>(), range, width).lines(colors),
        );
    }
    let mut section = |heading: &str, rows: Vec<(String, String)>| {
        let indent = rows
            .iter()
            .take(MOST_LISTED)
            .map(|row| row.0.chars().count())
            .max()
            .unwrap_or(0);
        lines.extend(
            [String::new(), heading.to_owned()]
                .into_iter()
                .filter(|_| !rows.is_empty()),
        );
        lines.extend(
            rows.iter()
                .take(MOST_LISTED)
                .map(|(figure, name)| shortened(&format!("  {figure:>indent$}  {name}"), width)),
        );
        lines.extend(
            (rows.len() > MOST_LISTED).then(|| format!("  and {} more", rows.len() - MOST_LISTED)),
        );
    };
    let counts = |list: &[(&str, f64)]| {
        list.iter()
            .filter(|row| !row.0.is_empty())
            .map(|&(name, count)| (crate::common::units::count(count), name.to_owned()))
            .collect()
    };
    section("Events", counts(&overview.events));
    section("Threads", counts(&overview.threads));
    section(
        "Hottest functions",
        overview
            .hottest
            .iter()
            .take(MOST_LISTED)
            .map(|(name, share)| (format!("{:.1}%", share * 100.0), name.clone()))
            .collect(),
    );
    let when = |change: &crate::analysis::overview::Shift| {
        span.map_or(String::new(), |span| {
            format!(
                "at {}",
                crate::common::units::seconds(change.during.start, span)
            )
        })
    };
    section(
        "Largest changes",
        overview
            .changes
            .iter()
            .map(|change| (when(change), change.text.clone()))
            .collect(),
    );
    let purpose = if overview.changes.is_empty() {
        "No change stands clear of noise. To render it all:"
    } else {
        "To render the largest change:"
    };
    // The command is never shortened, so that it can be copied.
    lines.extend([
        String::new(),
        shortened(purpose, width),
        format!("  {}", suggested_command(overview, args)),
    ]);
    lines
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./:=,+@".contains(c));
    if is_plain {
        word.to_owned()
    } else {
        format!(
            "'{}'",
            crate::common::printable::printable(word).replace('\'', r"'\''")
        )
    }
}

fn suggested_command(overview: &Overview<'_>, args: &InfoArgs) -> String {
    let mut words = vec!["flamereel".to_owned()];
    words.extend(
        args.inputs
            .paths
            .iter()
            .map(|path| quoted(&path.to_string_lossy())),
    );
    let options = args.samples.options();
    let weight = options.weight.map(|weight| weight.name().to_owned());
    let filters = [
        ("event", options.event),
        ("thread", options.thread),
        ("focus", options.focus),
        ("exclude", options.exclude),
        ("weight", weight),
    ];
    words.extend(
        filters
            .into_iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", quoted(&value?)))),
    );
    words.extend(overview.changes.first().map(|_| "--style blog".to_owned()));
    let around_change = overview.changes.first().map(|change| &change.context);
    let narrowed = overview
        .range
        .as_ref()
        .filter(|_| options.from.is_some() || options.to.is_some());
    if let Some(range) = around_change
        .filter(|_| overview.range.is_some())
        .or(narrowed)
    {
        let step = crate::common::units::round_step((range.end - range.start) / 20.0);
        let (from, to) = (
            (range.start / step).floor() * step,
            ((range.end / step).floor() + 1.0) * step,
        );
        words.push(format!(
            "--from {} --to {}",
            crate::common::units::decimal(from, step),
            crate::common::units::decimal(to, step)
        ));
    }
    words.join(" ")
}
