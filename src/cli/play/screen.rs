//! Takes the terminal over, and gives it back as it was: on quit, error, panic and signal alike.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crossterm::{cursor, event, execute, style, terminal};

use super::painter::Painter;
use crate::cli::color_depth::Depth;
use crate::common::printable::printable;
use flamereel::terminal::Cell;

/// Columns and rows, for a terminal that does not tell.
const FALLBACK_SIZE: (u16, u16) = (80, 24);
const PLAIN_STYLE: &str = "\x1b[0m";
const ERASE_SCREEN: &str = "\x1b[2J";
const ERASE_REST_OF_LINE: &str = "\x1b[K";

/// Held while writing, so that nothing is drawn after a signal has restored the terminal.
static IS_TAKEN: Mutex<bool> = Mutex::new(false);

pub fn restore() {
    let mut is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::take(&mut *is_taken) {
        let reset = style::SetAttribute(style::Attribute::Reset);
        let _ = execute!(
            io::stdout(),
            reset,
            terminal::EnableLineWrap,
            cursor::Show,
            terminal::LeaveAlternateScreen
        );
        let _ = terminal::disable_raw_mode();
    }
}

pub struct Screen {
    painter: Painter,
    columns: u16,
    rows: u16,
    status: String,
}

impl Screen {
    pub fn take() -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let depth = crate::cli::console::wants_color(&io::stdout()).then(Depth::of_terminal);
        let screen = Self {
            painter: Painter::new(depth),
            columns: 0,
            rows: 0,
            status: String::new(),
        };
        let mut is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        terminal::enable_raw_mode()?;
        *is_taken = true;
        // crossterm listens for resizes from its first poll on, so an earlier one would be lost.
        event::poll(Duration::ZERO)?;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )?;
        Ok(screen)
    }

    /// The columns and rows that a picture has, above the status line. Clears the screen if they
    /// have changed.
    pub fn measure(&mut self) -> io::Result<(u16, u16)> {
        let (columns, rows) = terminal::size()
            .ok()
            .filter(|&(columns, rows)| columns > 0 && rows > 0)
            .unwrap_or(FALLBACK_SIZE);
        if columns != self.columns || rows != self.rows {
            self.columns = columns;
            self.rows = rows;
            self.painter.forget();
            self.status.clear();
            write_out(&format!("{PLAIN_STYLE}{ERASE_SCREEN}"))?;
        }
        Ok((columns, (rows - 1).max(1)))
    }

    pub fn draw(&mut self, picture: Option<Vec<Vec<Cell>>>, status: &str) -> io::Result<()> {
        let mut out = picture
            .map(|rows| self.painter.paint(rows))
            .unwrap_or_default();
        if self.status != status && self.rows > 1 {
            status.clone_into(&mut self.status);
            let room = usize::from(self.columns) - 1;
            let shown: String = printable(status).chars().take(room).collect();
            let to_last_row = cursor::MoveTo(0, self.rows - 1);
            out += &format!("{PLAIN_STYLE}{to_last_row}{shown}{ERASE_REST_OF_LINE}");
        }
        write_out(&out)
    }
}

fn write_out(text: &str) -> io::Result<()> {
    let is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
    if *is_taken && !text.is_empty() {
        io::stdout().write_all(text.as_bytes())?;
        io::stdout().flush()?;
    }
    Ok(())
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}
