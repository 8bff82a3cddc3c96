//! A sub-second heat map: time across, the fraction of each column's time down, and colour for
//! samples.

use std::ops::Range;

use crate::cli::color_depth::Depth;
use crate::common::color::{FLAME, Rgb};
use crate::common::units::{decimal, round_step};

const SHADES: [char; 5] = ['·', '░', '▒', '▓', '█'];
/// How far towards white-hot the fullest cell's colour is.
const MOST_HEAT: f32 = 0.85;
const FULL_PERCENTILE: usize = 97;

/// Characters for a row's label, and for that with the space after it.
const LABEL_WIDTH: usize = 8;
const GUTTER: usize = LABEL_WIDTH + 1;
const LEAST_ROOM: usize = 4;
const WIDEST_CELL: usize = 4;
/// A recording of fewer seconds is cut into at most `SHORT_COLUMNS`.
const SHORT_SPAN: f64 = 8.0;
const SHORT_COLUMNS: usize = 32;

const ROW_CHOICES: [usize; 3] = [10, 5, 2];
/// With fewer, the map would show the sampling rate rather than the load.
const LEAST_SAMPLES_PER_CELL: usize = 3;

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
    let rounded = |value: f64| (value * 1e3).round() / 1e3;
    if seconds < 1.0 {
        format!("{} ms", rounded(seconds * 1e3))
    } else {
        format!("{} s", rounded(seconds))
    }
}

/// A column is a second where that gives a useful number of them.
fn seconds_per_column(span: f64, room: usize) -> f64 {
    // Either end of the recording may add a part of a column.
    let whole_columns = room - 2;
    if span < SHORT_SPAN {
        round_step(span / whole_columns.min(SHORT_COLUMNS) as f64)
    } else if span < (room - 1) as f64 {
        1.0
    } else {
        round_step(span / whole_columns as f64)
    }
}

fn full_count(cells: &[Option<u32>]) -> u32 {
    let mut counts: Vec<u32> = cells.iter().flatten().copied().collect();
    counts.retain(|&count| count > 0);
    counts.sort_unstable();
    let rank = counts.len().saturating_sub(1) * FULL_PERCENTILE / 100;
    counts.get(rank).copied().unwrap_or(1)
}

impl HeatMap {
    pub fn new(times: &[f64], range: &Range<f64>, width: usize) -> Self {
        let room = width.saturating_sub(GUTTER + 1).max(LEAST_ROOM);
        let step = seconds_per_column(range.end - range.start, room);
        let start = (range.start / step).floor() * step;
        let columns = ((range.end - start) / step) as usize + 1;
        let rows = ROW_CHOICES
            .into_iter()
            .find(|rows| times.len() >= LEAST_SAMPLES_PER_CELL * rows * columns)
            .unwrap_or(1);
        let cell_of =
            |time: f64| (((time - start) / step * rows as f64) as usize).min(rows * columns - 1);
        let mut cells = vec![None; rows * columns];
        cells[cell_of(range.start)..=cell_of(range.end)].fill(Some(0));
        for &time in times {
            *cells[cell_of(time)].get_or_insert(0) += 1;
        }
        Self {
            start,
            step,
            rows,
            full: full_count(&cells),
            cells,
            cell_width: (room / columns).clamp(1, WIDEST_CELL),
        }
    }

    pub fn lines(&self, colors: Option<Depth>) -> Vec<String> {
        let mut lines: Vec<String> = (0..self.rows).map(|row| self.row(row, colors)).collect();
        lines.push(self.axis());
        lines.push(self.key(colors));
        let cell_length = length(self.step / self.rows as f64);
        lines.push(format!("  samples in each {cell_length}"));
        lines
    }

    fn columns(&self) -> usize {
        self.cells.len() / self.rows
    }

    fn row(&self, row: usize, colors: Option<Depth>) -> String {
        let offset = match row {
            0 => "+0".into(),
            _ => format!("+{}", length(self.step * row as f64 / self.rows as f64)),
        };
        let cell = |column: &[Option<u32>]| match column[row] {
            Some(count) => self.cell(count, self.cell_width, colors),
            None => " ".repeat(self.cell_width),
        };
        let cells: String = self.cells.chunks(self.rows).map(cell).collect();
        format!("{offset:>LABEL_WIDTH$} {}", cells.trim_end())
    }

    fn cell(&self, count: u32, width: usize, colors: Option<Depth>) -> String {
        let density = (count as f32 / self.full as f32).min(1.0);
        if let Some(depth) = colors
            && count > 0
        {
            let color = Rgb::along(&FLAME.map(Rgb::hex), 1.0 - MOST_HEAT * density);
            let blocks = "█".repeat(width);
            return format!("\x1b[{}m{blocks}\x1b[0m", depth.foreground(color));
        }
        let shade = (density * (SHADES.len() - 1) as f32).ceil() as usize;
        SHADES[shade].to_string().repeat(width)
    }

    fn axis(&self) -> String {
        const BETWEEN_LABELS: usize = 2;
        let columns = self.columns();
        let label = |column: usize| decimal(self.start + column as f64 * self.step, self.step);
        let widest = label(columns).len() + BETWEEN_LABELS;
        let every = round_step(widest as f64 / self.cell_width as f64).max(1.0) as usize;
        let pitch = every * self.cell_width;
        let mut axis = String::new();
        for column in (0..columns).step_by(every) {
            let label = label(column);
            let room = (columns - column) * self.cell_width + 1;
            if label.len() <= room {
                axis += &format!("{label:<pitch$}");
            }
        }
        format!("{:>LABEL_WIDTH$} {}", "seconds", axis.trim_end())
    }

    fn key(&self, colors: Option<Depth>) -> String {
        let mut counts: Vec<u32> = (0..=4).map(|quarter| self.full * quarter / 4).collect();
        counts.dedup();
        let entry = |count: u32| format!("{} {count}", self.cell(count, 1, colors));
        let entries: Vec<String> = counts.into_iter().map(entry).collect();
        format!("  {}+", entries.join(" "))
    }
}
