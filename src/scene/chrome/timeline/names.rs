//! Puts each band's name inside its area, or else in a line above the chart, over its peak.

use super::area::Chart;
use crate::analysis::member_of;
use crate::analysis::timeline::load::Column;
use crate::scene::chrome::pen::Pen;
use crate::scene::{Rect, Role, Scene, Text, palette};

/// A name fits in a band that is this many ems thick.
const THICK_ENOUGH: f32 = 0.95;
/// A name in a line loses its qualifier if it is wider than the strip's width divided by this.
const WIDEST_PARTS: i32 = 3;
/// With more bands than this, all names in lines lose their qualifiers.
const MOST_WHOLE_NAMES: usize = 4;
/// Half the width of the leader line from a name to its band, in stroke widths.
const HALF_LEADER: f32 = 0.35;
/// Thickness beyond this multiple of what a name needs does not make a place any better.
const AIRY: f32 = 1.5;

struct Name {
    band: usize,
    words: String,
    rect: Rect,
    /// For a name in a line: the point in its band that the leader line ends at.
    anchor: Option<[i32; 2]>,
}

pub struct Names {
    names: Vec<Name>,
    pub lines: usize,
}

/// A name that has still to find room in a line.
struct Waiting {
    band: usize,
    words: String,
    width: i32,
    anchor: [i32; 2],
}

impl Names {
    /// Places the bands' names, in at most `most_lines` lines as wide as `strip`.
    pub fn place(pen: &Pen<'_>, chart: &Chart<'_>, strip: Rect, most_lines: usize) -> Self {
        let metrics = &pen.spec.metrics;
        let bands = &chart.profile.timeline.phases.bands;
        let label = |band: usize| {
            pen.typeface
                .drawable(&chart.profile.short_label(bands[band].function))
        };
        let mut names = Vec::new();
        let mut waiting = Vec::new();
        let is_drawn = |&band: &usize| chart.columns.iter().any(|column| column.loads[band] > 0.0);
        for band in (0..bands.len()).filter(is_drawn) {
            let whole = label(band);
            let is_twin =
                |other: usize| other != band && member_of(&label(other)) == member_of(&whole);
            let short = if (0..bands.len()).any(is_twin) {
                &whole
            } else {
                member_of(&whole)
            };
            let inside = |words: &str| {
                let rect = room_inside(pen, chart, band, pen.width(words, metrics.note))?;
                Some(Name {
                    band,
                    words: words.to_owned(),
                    rect,
                    anchor: None,
                })
            };
            if let Some(name) = inside(&whole).or_else(|| inside(short)) {
                names.push(name);
                continue;
            }
            let is_long = pen.width(&whole, metrics.note) > strip.width / WIDEST_PARTS
                || chart.profile.timeline.phases.layers().count() > MOST_WHOLE_NAMES + 1;
            let words = if is_long { short } else { &whole };
            let words = words.to_owned();
            let width = pen.width(&words, metrics.note);
            waiting.push(Waiting {
                band,
                words,
                width,
                anchor: peak_of(chart, band),
            });
        }
        let gap = 2 * metrics.padding;
        let needed: i32 = waiting.iter().map(|name| name.width + gap).sum();
        let lines = ((needed + strip.width - 1) / strip.width.max(1)) as usize;
        let lines = lines.min(most_lines);
        // The most important bands go first, and so keep their names if not all fit.
        waiting.sort_by_key(|name| bands[name.band].rank);
        let mut rows: Vec<Vec<Waiting>> = (0..lines).map(|_| Vec::new()).collect();
        for name in waiting {
            let used = |row: &Vec<Waiting>| row.iter().map(|name| name.width + gap).sum::<i32>();
            let nearest = |row: &Vec<Waiting>| {
                row.iter()
                    .map(|other| other.anchor[0].abs_diff(name.anchor[0]))
                    .min()
            };
            let open = rows
                .iter_mut()
                .filter(|row| used(row) + name.width <= strip.width);
            if let Some(row) = open
                .rev()
                .max_by_key(|row| nearest(row).unwrap_or(u32::MAX))
            {
                row.push(name);
            }
        }
        for (row, line) in rows.into_iter().zip(1..) {
            let y = chart.area.y - metrics.stroke - line * metrics.note.line;
            names.extend(spread(
                row,
                Rect {
                    y,
                    height: metrics.note.line,
                    ..strip
                },
                gap,
            ));
        }
        Self { names, lines }
    }

    pub fn draw(&self, scene: &mut Scene, pen: &Pen<'_>, chart: &Chart<'_>) {
        let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
        for Name {
            band,
            words,
            rect,
            anchor,
        } in &self.names
        {
            let hue = palette::of_band(chart.profile.timeline.phases.bands[*band].rank, inks);
            let Some([x, y]) = *anchor else {
                let text = pen.text(*rect, words, metrics.note, palette::ink_on(hue));
                scene.texts.push(Text {
                    ground: hue,
                    ..text
                });
                continue;
            };
            scene
                .texts
                .push(pen.text(*rect, words, metrics.note, palette::as_text(hue, inks)));
            let from = x.clamp(rect.x, rect.right());
            let crosses = |other: &Name| {
                let is_below = other.anchor.is_some() && other.rect.y > rect.y;
                is_below
                    && from.min(x) < other.rect.right() + metrics.padding
                    && other.rect.x - metrics.padding < from.max(x)
            };
            // Omit a leader line that would cross another name. Colour still identifies the band.
            if metrics.stroke > 0 && !self.names.iter().any(crosses) {
                let half = metrics.stroke as f32 * HALF_LEADER;
                let from = from as f32;
                let (top, x, y) = (rect.bottom() as f32, x as f32, y as f32);
                let corners = [
                    [from - half, top],
                    [from + half, top],
                    [x + half, y],
                    [x - half, y],
                ];
                scene.polygon(Role::Guide, 1 + *band as u32, hue, &corners);
            }
        }
    }
}

/// The place inside a band where a name of this width has most room, if it has enough anywhere.
fn room_inside(pen: &Pen<'_>, chart: &Chart<'_>, band: usize, width: i32) -> Option<Rect> {
    let metrics = &pen.spec.metrics;
    let needed = (width + metrics.padding) as f32;
    let least = (metrics.note.style.size * THICK_ENOUGH).max(metrics.grid as f32);
    let columns = chart.columns;
    let seconds = &chart.profile.timeline.phases.bands[band].seconds;
    let centre = chart.x(seconds.start.midpoint(seconds.end));
    let candidate = |first: usize| {
        let left = chart.x(columns[first].start);
        let last =
            (first..columns.len()).find(|&last| chart.x(columns[last].end) >= left + needed)?;
        let extents = || {
            columns[first..=last]
                .iter()
                .map(|column| chart.extent(column, band))
        };
        let bottom = chart.y(extents().map(|extent| extent.start).fold(0.0, f64::max));
        let top = chart.y(extents().map(|extent| extent.end).fold(f64::MAX, f64::min));
        let middle = left.midpoint(chart.x(columns[last].end));
        let height = metrics.note.line;
        let y = (top.midpoint(bottom) as i32 - height / 2 + metrics.grid / 2) / metrics.grid
            * metrics.grid;
        // Prefer a thick place and, among those thick enough, one near the band's middle.
        let merit =
            (bottom - top).min(AIRY * least) - (middle - centre).abs() / chart.area.width as f32;
        (bottom - top >= least).then_some((
            merit,
            Rect::new(middle as i32 - width / 2, y, width, height),
        ))
    };
    let (_, rect) = (0..columns.len())
        .filter_map(candidate)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(rect)
}

/// A leader line's end point: mid-band in the median column of those at least half the thickest.
fn peak_of(chart: &Chart<'_>, band: usize) -> [i32; 2] {
    let thickest = chart
        .columns
        .iter()
        .map(|column| column.loads[band])
        .fold(0.0, f64::max);
    let thick: Vec<&Column> = chart
        .columns
        .iter()
        .filter(|column| column.loads[band] >= thickest / 2.0)
        .collect();
    let column = thick[thick.len() / 2];
    let extent = chart.extent(column, band);
    [
        chart.x(column.start.midpoint(column.end)) as i32,
        chart.y(extent.start.midpoint(extent.end)) as i32,
    ]
}

/// Puts names in a line, each as near to its anchor as the others let it be.
fn spread(mut row: Vec<Waiting>, line: Rect, gap: i32) -> Vec<Name> {
    row.sort_by_key(|name| name.anchor);
    let mut lefts: Vec<i32> = row
        .iter()
        .map(|name| name.anchor[0] - name.width / 2)
        .collect();
    // Relaxation: push overlapping neighbours apart, each by half the overlap, and repeat.
    for _ in 0..2 * row.len() {
        for index in 1..row.len() {
            let overlap = (lefts[index - 1] + row[index - 1].width + gap - lefts[index]).max(0);
            lefts[index - 1] -= overlap / 2;
            lefts[index] += overlap - overlap / 2;
        }
    }
    let mut reached = line.x;
    for (left, name) in lefts.iter_mut().zip(&row) {
        *left = reached.max(*left);
        reached = *left + name.width + gap;
    }
    let mut limit = line.right();
    for (left, name) in lefts.iter_mut().zip(&row).rev() {
        *left = (limit - name.width).min(*left);
        limit = *left - gap;
    }
    let placed = |(name, x): (Waiting, i32)| Name {
        band: name.band,
        words: name.words,
        rect: Rect {
            x,
            width: name.width,
            ..line
        },
        anchor: Some(name.anchor),
    };
    row.into_iter().zip(lefts).map(placed).collect()
}
