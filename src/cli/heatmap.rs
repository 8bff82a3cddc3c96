//! A sub-second heat map: time across, the fraction of each column's time down, and colour for samples.

use std::ops::Range;

use crate::cli::terminal::Depth;
use crate::common::color::Rgb;
use crate::common::units::decimal;
use crate::common::units::round_step;

const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
const GUTTER: usize = 9;
const MOST_ROWS: usize = 10;

pub struct HeatMap {
    /// The second at which the first column starts, and the seconds in each.
    start: f64,
    step: f64,
    rows: usize,
    /// Column after column. `None` is outside the recording.
    cells: Vec<Option<u32>>,
    /// Characters for each column.
    cell_width: usize,
    /// The count that gets the hottest colour. A few bursts must not wash the rest out.
    full: u32,
}

fn length(seconds: f64) -> String {
    let (value, unit) = if seconds < 1.0 {
        (seconds * 1e3, "ms")
    } else {
        (seconds, "s")
    };
    format!("{} {unit}", (value * 1e3).round() / 1e3)
}

impl HeatMap {
    pub fn new(times: &[f64], range: &Range<f64>, width: usize) -> Self {
        let (room, span) = (
            width.saturating_sub(GUTTER + 1).max(4),
            range.end - range.start,
        );
        // A column is a second where that gives a useful number of them.
        let step = if span >= 8.0 && span < (room - 1) as f64 {
            1.0
        } else {
            round_step(span / (room - 2).min(if span < 8.0 { 32 } else { room }) as f64)
        };
        let start = (range.start / step).floor() * step;
        let columns = ((range.end - start) / step) as usize + 1;
        // With under a few samples a cell, the map would show the sampling rate rather than the load.
        let rows = [MOST_ROWS, 5, 2]
            .into_iter()
            .find(|rows| times.len() >= 3 * rows * columns)
            .unwrap_or(1);
        let cell_of =
            |time: f64| (((time - start) / step * rows as f64) as usize).min(rows * columns - 1);
        let mut cells = vec![None; rows * columns];
        cells[cell_of(range.start)..=cell_of(range.end)].fill(Some(0));
        times
            .iter()
            .for_each(|&time| *cells[cell_of(time)].get_or_insert(0) += 1);
        let mut counts: Vec<u32> = cells
            .iter()
            .flatten()
            .copied()
            .filter(|&count| count > 0)
            .collect();
        counts.sort_unstable();
        let full = counts
            .get(counts.len().saturating_sub(1) * 97 / 100)
            .copied()
            .unwrap_or(1);
        Self {
            start,
            step,
            rows,
            cells,
            cell_width: (room / columns).clamp(1, 4),
            full,
        }
    }

    fn cell(&self, count: u32, width: usize, colors: Option<Depth>) -> String {
        let density = (count as f32 / self.full as f32).min(1.0);
        match colors {
            Some(depth) if count > 0 => {
                let color: Rgb = crate::scene::heat(crate::Colors::Fire, 1.0 - 0.85 * density);
                format!(
                    "\x1b[{}m{}\x1b[0m",
                    depth.foreground(color),
                    "█".repeat(width)
                )
            }
            _ => SHADES[(density * 4.0).ceil() as usize]
                .to_string()
                .repeat(width),
        }
    }

    pub fn lines(&self, colors: Option<Depth>) -> Vec<String> {
        let columns = self.cells.len() / self.rows;
        let row = |row: usize| {
            let offset = if row == 0 {
                "+0".into()
            } else {
                format!("+{}", length(self.step * row as f64 / self.rows as f64))
            };
            let cell = |column: usize| {
                self.cells[column * self.rows + row].map_or(" ".repeat(self.cell_width), |count| {
                    self.cell(count, self.cell_width, colors)
                })
            };
            format!(
                "{offset:>width$} {}",
                (0..columns).map(cell).collect::<String>().trim_end(),
                width = GUTTER - 1
            )
        };
        let mut lines: Vec<String> = (0..self.rows).map(row).collect();
        let label = |column: usize| decimal(self.start + column as f64 * self.step, self.step);
        let every = round_step((label(columns).len() + 2) as f64 / self.cell_width as f64).max(1.0)
            as usize;
        let fits = |&column: &usize| {
            column * self.cell_width + label(column).len() <= columns * self.cell_width + 1
        };
        let axis: String = (0..columns)
            .step_by(every)
            .filter(fits)
            .map(|column| format!("{:<width$}", label(column), width = every * self.cell_width))
            .collect();
        lines.push(format!(
            "{:>width$} {}",
            "seconds",
            axis.trim_end(),
            width = GUTTER - 1
        ));
        let mut steps: Vec<u32> = (0..=4).map(|quarter| self.full * quarter / 4).collect();
        steps.dedup();
        let key: Vec<String> = steps
            .iter()
            .map(|&count| format!("{} {count}", self.cell(count, 1, colors)))
            .collect();
        lines.push(format!("  {}+", key.join(" ")));
        lines.push(format!(
            "  samples in each {}",
            length(self.step / self.rows as f64)
        ));
        lines
    }
}
