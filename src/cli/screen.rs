//! Takes the terminal over, and gives it back as it was: on quit, error, panic and signal alike.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use crate::cli::terminal::Cell;
use crate::cli::terminal::Depth;
use crate::cli::terminal::Painter;
use crossterm::{cursor, execute, style, terminal};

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
    size: (u16, u16),
    status: String,
}

impl Screen {
    pub fn take() -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let depth = super::console::wants_color(&io::stdout()).then(Depth::of_terminal);
        let screen = Self {
            painter: Painter::new(depth),
            size: (0, 0),
            status: String::new(),
        };
        let mut is_taken = IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner);
        terminal::enable_raw_mode()?;
        *is_taken = true;
        execute!(
            io::stdout(),
            terminal::EnterAlternateScreen,
            terminal::DisableLineWrap,
            cursor::Hide
        )?;
        Ok(screen)
    }

    /// The columns and rows that a picture has, above the status line. Clears the screen if they have changed.
    pub fn measure(&mut self) -> io::Result<(u16, u16)> {
        let size = terminal::size()
            .ok()
            .filter(|size| size.0 > 0 && size.1 > 0)
            .unwrap_or((80, 24));
        if std::mem::replace(&mut self.size, size) != size {
            self.painter.forget();
            self.status.clear();
            write_out("\x1b[0m\x1b[2J")?;
        }
        Ok((size.0, (size.1 - 1).max(1)))
    }

    pub fn draw(&mut self, picture: Option<Vec<Vec<Cell>>>, status: &str) -> io::Result<()> {
        let mut out = picture
            .map(|rows| self.painter.paint(rows))
            .unwrap_or_default();
        if self.status != status && self.size.1 > 1 {
            status.clone_into(&mut self.status);
            let shown: String = crate::common::printable::printable(status)
                .chars()
                .take(usize::from(self.size.0) - 1)
                .collect();
            out += &format!("\x1b[0m\x1b[{};1H{shown}\x1b[K", self.size.1);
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
