//! Draws scenes in a terminal: shapes as half blocks, two pixels to a cell, and text as text.

use tiny_skia::Pixmap;
use unicode_width::UnicodeWidthChar;

use crate::playback::Timing;
use crate::raster::{Animation, Pixel, pixels};
use crate::scene::{Form, Rect, Role, Text};
use crate::settings::{CELL_HEIGHT, CELL_WIDTH};

/// One character on the screen. Colours are red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub symbol: char,
    pub ink: [u8; 3],
    pub ground: [u8; 3],
}

impl Cell {
    /// A placeholder symbol for the cell under the right half of a double-width character.
    pub const COVERED: char = '\0';

    fn halves(upper: [u8; 3], lower: [u8; 3]) -> Self {
        Self {
            symbol: if upper == lower { ' ' } else { '▀' },
            ink: upper,
            ground: lower,
        }
    }
}

pub struct CellClip<'a> {
    pub(super) animation: Animation<'a>,
    pub warnings: &'a [String],
}

/// Where in the recording a tick is.
pub struct Place {
    pub window: usize,
    /// When that window starts.
    pub second: f64,
}

impl CellClip<'_> {
    pub fn timing(&self) -> &Timing {
        &self.animation.timing
    }

    pub fn place_of(&self, tick: usize) -> Place {
        let storyboard = &self.animation.storyboard;
        let moment = storyboard.moments()[self.timing().shot(tick).scene];
        let window = moment.position.round() as usize;
        let second = storyboard.windows()[window].start;
        Place { window, second }
    }

    /// The rows of cells of a forward tick.
    pub fn cells(&self, tick: usize) -> Vec<Vec<Cell>> {
        let mut rows = self.animation.with_frame(tick, half_blocks);
        let shot = self.timing().shot(tick);
        let scene = self.animation.scene(shot.scene + shot.mix.round() as usize);
        let ground = self.animation.storyboard.spec().inks.ground.0;
        for shape in &scene.shapes {
            if let (Role::Bar, Form::Block(rect)) = (shape.role, &shape.form) {
                mark_left_edge(&mut rows, *rect, ground);
            }
        }
        for text in &scene.texts {
            write_text(&mut rows, text);
        }
        rows
    }
}

fn half_blocks(frame: &Pixmap) -> Vec<Vec<Cell>> {
    let width = frame.width() as usize;
    let color = |&[r, g, b, _]: &Pixel| [r, g, b];
    let row = |two_rows: &[Pixel]| {
        let (upper, lower) = two_rows.split_at(width);
        let pairs = upper.iter().zip(lower);
        pairs
            .map(|(upper, lower)| Cell::halves(color(upper), color(lower)))
            .collect()
    };
    pixels(frame).chunks_exact(2 * width).map(row).collect()
}

fn column_of(x: i32) -> usize {
    ((x + CELL_WIDTH / 2 - 1) / CELL_WIDTH).max(0) as usize
}

/// A whole cell between boxes would hide the narrow ones, so a thin line marks where each starts.
fn mark_left_edge(rows: &mut [Vec<Cell>], rect: Rect, ink: [u8; 3]) {
    let row = rows.get_mut((rect.y / CELL_HEIGHT) as usize);
    if let Some(cell) = row.and_then(|row| row.get_mut(column_of(rect.x))) {
        cell.symbol = '▏';
        cell.ink = ink;
    }
}

fn write_text(rows: &mut [Vec<Cell>], text: &Text) {
    let middle = text.y + text.height / 2;
    let Some(row) = rows.get_mut((middle / CELL_HEIGHT) as usize) else {
        return;
    };
    let mut column = column_of(text.x);
    for symbol in text.content.chars() {
        // Control characters have no width, so none can reach the terminal from here.
        let Some(width @ 1..) = symbol.width() else {
            continue;
        };
        let Some(cells) = row.get_mut(column..column + width) else {
            return;
        };
        cells.fill(Cell {
            symbol: Cell::COVERED,
            ink: text.ink.0,
            ground: text.ground.0,
        });
        cells[0].symbol = symbol;
        column += width;
    }
}
