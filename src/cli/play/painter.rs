//! Cells to escape sequences, for only the cells that changed.

use std::fmt::Write;

use crate::cli::color_depth::{Depth, Layer};
use crate::common::color::Rgb;
use flamereel::terminal::Cell;

/// For a terminal without colour: the brightness as a shade.
fn shade(cell: Cell) -> char {
    const SHADES: [char; 5] = [' ', '░', '▒', '▓', '█'];
    /// Brightness is the sum of both colours' channels.
    const BLACK_LEVEL: usize = 60;
    const BRIGHTNESS_PER_SHADE: usize = 240;
    if !matches!(cell.symbol, ' ' | '▀') {
        return cell.symbol;
    }
    let channels = cell.ink.into_iter().chain(cell.ground);
    let brightness: usize = channels.map(usize::from).sum();
    let shade = brightness.saturating_sub(BLACK_LEVEL) / BRIGHTNESS_PER_SHADE;
    SHADES[shade.min(SHADES.len() - 1)]
}

fn as_shown(cell: Cell, depth: Option<Depth>) -> Cell {
    match depth {
        Some(depth) => Cell {
            symbol: cell.symbol,
            ink: depth.shown(Rgb(cell.ink)).0,
            ground: depth.shown(Rgb(cell.ground)).0,
        },
        None => Cell {
            symbol: shade(cell),
            ink: [0; 3],
            ground: [0; 3],
        },
    }
}

/// The colour that one layer is set to, if that is known.
struct Pen {
    layer: Layer,
    color: Option<Rgb>,
}

impl Pen {
    fn new(layer: Layer) -> Self {
        Self { layer, color: None }
    }

    fn select(&mut self, out: &mut String, depth: Depth, color: Rgb) {
        if self.color != Some(color) {
            self.color = Some(color);
            out.push_str("\x1b[");
            depth.push(out, self.layer, color);
            out.push('m');
        }
    }
}

pub struct Painter {
    /// `None` paints without colour.
    depth: Option<Depth>,
    on_screen: Vec<Vec<Cell>>,
}

impl Painter {
    pub fn new(depth: Option<Depth>) -> Self {
        Self {
            depth,
            on_screen: Vec::new(),
        }
    }

    /// The next picture is painted whole.
    pub fn forget(&mut self) {
        self.on_screen.clear();
    }

    /// What turns the last picture into this one.
    pub fn paint(&mut self, mut rows: Vec<Vec<Cell>>) -> String {
        let mut out = String::new();
        let mut ink = Pen::new(Layer::Ink);
        let mut ground = Pen::new(Layer::Ground);
        for (y, row) in rows.iter_mut().enumerate() {
            let before = self
                .on_screen
                .get(y)
                .filter(|before| before.len() == row.len());
            let mut cursor = None;
            for (x, cell) in row.iter_mut().enumerate() {
                // Colours that the terminal cannot tell apart are no change.
                *cell = as_shown(*cell, self.depth);
                if before.is_some_and(|before| before[x] == *cell) || cell.symbol == Cell::COVERED {
                    continue;
                }
                if cursor != Some(x) {
                    let _ = write!(out, "\x1b[{};{}H", y + 1, x + 1);
                }
                if let Some(depth) = self.depth {
                    ground.select(&mut out, depth, Rgb(cell.ground));
                    if cell.symbol != ' ' {
                        ink.select(&mut out, depth, Rgb(cell.ink));
                    }
                }
                out.push(cell.symbol);
                cursor = Some(x + 1);
            }
        }
        self.on_screen = rows;
        out
    }
}
