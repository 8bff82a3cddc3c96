//! Cells to escape sequences, for only the cells that changed.

use std::fmt::Write;

use super::Depth;
use crate::common::color::Rgb;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub symbol: char,
    pub ink: Rgb,
    pub ground: Rgb,
}

impl Cell {
    /// The right half of a wide character.
    pub const COVERED: char = '\0';

    pub fn halves(upper: Rgb, lower: Rgb) -> Self {
        Self {
            symbol: if upper == lower { ' ' } else { '▀' },
            ink: upper,
            ground: lower,
        }
    }

    /// For a terminal without colour: the brightness as a shade.
    fn shade(self) -> char {
        let brightness: u32 = self
            .ink
            .0
            .iter()
            .chain(&self.ground.0)
            .map(|&channel| u32::from(channel))
            .sum();
        match self.symbol {
            ' ' | '▀' => {
                [' ', '░', '▒', '▓', '█'][(brightness.saturating_sub(60) / 240).min(4) as usize]
            }
            text => text,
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
        let (mut ink, mut ground) = (None, None);
        for (y, row) in rows.iter_mut().enumerate() {
            let before = self
                .on_screen
                .get(y)
                .filter(|before| before.len() == row.len());
            let mut cursor = None;
            for (x, cell) in row.iter_mut().enumerate() {
                // Colours that the terminal cannot tell apart are no change.
                *cell = match self.depth {
                    Some(depth) => Cell {
                        ink: depth.shown(cell.ink),
                        ground: depth.shown(cell.ground),
                        ..*cell
                    },
                    None => Cell {
                        symbol: cell.shade(),
                        ink: Rgb::default(),
                        ground: Rgb::default(),
                    },
                };
                if before.is_some_and(|before| before[x] == *cell) || cell.symbol == Cell::COVERED {
                    continue;
                }
                if cursor != Some(x) {
                    let _ = write!(out, "\x1b[{};{}H", y + 1, x + 1);
                }
                let wanted = [
                    ("48", &mut ground, Some(cell.ground)),
                    (
                        "38",
                        &mut ink,
                        Some(cell.ink).filter(|_| cell.symbol != ' '),
                    ),
                ];
                for (layer, current, color) in wanted {
                    if let (Some(depth), Some(color)) =
                        (self.depth, color.filter(|_| color != *current))
                    {
                        out.push_str("\x1b[");
                        depth.push(&mut out, layer, color);
                        out.push('m');
                        *current = Some(color);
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
