//! An overview as lines that fit the terminal.

use std::io::{self, IsTerminal};
use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::heatmap::HeatMap;
use crate::cli::color_depth::Depth;
use crate::cli::console;
use crate::common::units;

use flamereel::{Change, HotFunction, Overview, Phase, SampleCount, Step};

const MOST_LISTED: usize = 6;
/// Times have the digits that a range this many times as long as the change needs.
const STEPS_A_CHANGE: f64 = 40.0;
/// The bar of a phase takes one of this many parts of the page.
const PHASE_BAR_PARTS: usize = 4;
const USUAL_WIDTH: usize = 80;
const NARROWEST: usize = 24;
const WIDEST: usize = 400;

struct Row {
    figure: String,
    name: String,
}

struct Page {
    width: usize,
    lines: Vec<String>,
}

pub fn lines(overview: &Overview, command: &str) -> Vec<String> {
    let mut page = Page {
        width: terminal_width(),
        lines: Vec::new(),
    };
    page.paragraph(&format!("{}.", overview.finding.headline));
    page.path(&overview.finding.path);
    for (event, finding) in &overview.other_findings {
        page.paragraph(&format!("With --event {event}: {}.", finding.headline));
    }
    page.line("");
    let span = overview.range.as_ref().map(|range| range.end - range.start);
    let extent = match span {
        Some(span) => format!(" over {}", units::seconds(span, span)),
        None => ", no timestamps".to_owned(),
    };
    page.line(&format!("{}: {}{extent}", overview.format, overview.source));
    if let Some(range) = overview.range.as_ref().filter(|range| !range.is_empty()) {
        let colors = console::wants_color(&io::stdout()).then(Depth::of_terminal);
        page.line("");
        page.lines
            .extend(HeatMap::new(&overview.busy_times, range, page.width).lines(colors));
    }
    page.section("Events", counts(&overview.events));
    page.section("Threads", counts(&overview.threads));
    let hot = |hot: &HotFunction| Row {
        figure: format!("{:.1}%", hot.share * 100.0),
        name: hot.name.clone(),
    };
    page.section(
        "Hottest functions",
        overview.hottest.iter().take(MOST_LISTED).map(hot),
    );
    if let Some(range) = &overview.range {
        page.phases(&overview.phases, range);
    }
    let change = |change: &Change| {
        let when = |span: f64| {
            let Range { start, end } = change.during;
            let time =
                |second: f64| units::seconds(second, span.min((end - start) * STEPS_A_CHANGE));
            if change.lasts {
                format!("from {}", time(start))
            } else {
                format!("{} to {}", time(start), time(end))
            }
        };
        Row {
            figure: span.map(when).unwrap_or_default(),
            name: change.text.clone(),
        }
    };
    page.section("Largest changes", overview.changes.iter().map(change));
    page.line("");
    if let Some(reason) = &overview.no_change_reason {
        page.paragraph(reason);
    }
    page.line("To render the finding:");
    // The command is never shortened, so that it can be copied.
    page.lines.push(format!("  {command}"));
    page.lines
}

fn counts(list: &[SampleCount]) -> impl Iterator<Item = Row> {
    let named = list.iter().filter(|count| !count.name.is_empty());
    named.map(|count| Row {
        figure: count.total.clone(),
        name: count.name.clone(),
    })
}

fn terminal_width() -> usize {
    let of_terminal = match io::stdout().is_terminal().then(crossterm::terminal::size) {
        Some(Ok((columns @ 1.., _))) => Some(usize::from(columns)),
        _ => None,
    };
    let width = of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok());
    width.unwrap_or(USUAL_WIDTH).clamp(NARROWEST, WIDEST)
}

impl Page {
    /// Adds a line, cut to the page's width.
    fn line(&mut self, text: &str) {
        let cells = |c: char| c.width().unwrap_or(0);
        if text.chars().map(cells).sum::<usize>() <= self.width {
            return self.lines.push(text.to_owned());
        }
        let mut kept = String::new();
        let mut used = 0;
        for c in text.chars() {
            used += cells(c);
            if used >= self.width {
                break;
            }
            kept.push(c);
        }
        self.lines.push(kept + "…");
    }

    /// The steps as a tree, each with its share and its place.
    fn path(&mut self, steps: &[Step]) {
        for (depth, step) in steps.iter().enumerate() {
            let branch = depth
                .checked_sub(1)
                .map(|indent| "  ".repeat(indent) + "└ ");
            let place = match (&step.file, step.line) {
                (Some(file), Some(line)) => format!("  {file}:{line}"),
                (Some(file), None) if !step.function.contains(file) => format!("  {file}"),
                _ => String::new(),
            };
            let share = units::percent(step.share);
            self.line(&format!(
                "  {share:>4}  {}{}{place}",
                branch.unwrap_or_default(),
                step.function
            ));
        }
    }

    /// Each phase with a bar that shows its time.
    fn phases(&mut self, phases: &[Phase], range: &Range<f64>) {
        if !phases.is_empty() {
            self.line("");
            self.line("Phases");
        }
        let span = range.end - range.start;
        let cells = self.width / PHASE_BAR_PARTS;
        let cell_of =
            |second: f64| (((second - range.start) / span * cells as f64) as usize).min(cells - 1);
        for Phase {
            function,
            during,
            share,
            ..
        } in phases
        {
            let active = cell_of(during.start)..=cell_of(during.end);
            let bar: String = (0..cells)
                .map(|cell| if active.contains(&cell) { '━' } else { '┈' })
                .collect();
            let (start, end) = (
                units::seconds(during.start, span),
                units::seconds(during.end, span),
            );
            self.line(&format!(
                "  {bar} {:>4}  {function}, {start} to {end}",
                units::percent(*share)
            ));
        }
    }

    /// Adds plain words, in as many lines as they need.
    fn paragraph(&mut self, text: &str) {
        let mut line = String::new();
        for word in text.split(' ') {
            if line.len() + word.len() > self.width {
                self.line(line.trim_end());
                line.clear();
            }
            line += word;
            line.push(' ');
        }
        self.line(line.trim_end());
    }

    fn section(&mut self, heading: &str, rows: impl Iterator<Item = Row>) {
        let rows: Vec<Row> = rows.collect();
        let (listed, left_out) = rows.split_at(rows.len().min(MOST_LISTED));
        let Some(indent) = listed.iter().map(|row| row.figure.chars().count()).max() else {
            return;
        };
        self.line("");
        self.line(heading);
        for Row { figure, name } in listed {
            self.line(&format!("  {figure:>indent$}  {name}"));
        }
        if !left_out.is_empty() {
            self.line(&format!("  and {} more", left_out.len()));
        }
    }
}
