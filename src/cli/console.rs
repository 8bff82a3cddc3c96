//! What the command prints: results to stdout, and everything else to stderr.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crossterm::style::{StyledContent, Stylize};
use indicatif::{ProgressBar, ProgressStyle};

use crate::common::printable::printable;
use flamereel::Error;

const STDOUT_BUFFER: usize = 1 << 16;

pub fn wants_color(stream: &impl IsTerminal) -> bool {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
    stream.is_terminal() && !is_refused && !is_dumb
}

/// With stderr closed there is nobody to tell, so failures are ignored.
pub fn note(message: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

fn labelled(label: StyledContent<&str>, message: &str) {
    let label = if wants_color(&io::stderr()) {
        label.bold().to_string()
    } else {
        (*label.content()).to_owned()
    };
    let _ = writeln!(io::stderr(), "{label} {}", printable(message));
}

pub fn error(message: &str) {
    labelled("error:".red(), message);
}

pub fn warnings<'a>(messages: impl IntoIterator<Item = &'a String>, quiet: bool) {
    if quiet {
        return;
    }
    let mut shown = Vec::new();
    for message in messages {
        if !shown.contains(&message) {
            labelled("warning:".yellow(), message);
            shown.push(message);
        }
    }
}

pub fn cannot_write(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::Program(format!(
            "cannot write {}: {error}; check the directory, its permissions and its free space",
            path.display()
        ))
    }
}

/// Writes a result to stdout. A reader that has had enough is no error.
pub fn result(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Error> {
    let mut out = io::BufWriter::with_capacity(STDOUT_BUFFER, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(cannot_write(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

/// A bar on stderr if that is a terminal. It leaves nothing behind.
pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let bar = if quiet {
            ProgressBar::hidden()
        } else {
            ProgressBar::no_length()
        };
        Self { bar }
    }

    pub fn begin(&self, step: &str) {
        self.bar.unset_length();
        self.restyle("{msg}");
        self.bar.set_message(printable(step).into_owned());
    }

    pub fn advance(&self, done: usize, total: usize, things: &str) {
        if self.bar.length().is_none() {
            self.restyle(&format!("{{msg}} [{{bar:30}}] {{pos}}/{{len}} {things}"));
        }
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
    }

    fn restyle(&self, template: &str) {
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar.set_style(style.progress_chars("=> "));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
