//! Renders a GIF from samples that are built in memory: `cargo run --example from_samples -- out.gif`

use std::path::Path;
use std::time::Duration;

use flamereel::{Error, MaxSize, Options, Recording, Report, Style};

/// Ten seconds of a server in which compression takes over from the fifth second on.
pub fn render_server(output: &Path) -> Result<Report, Error> {
    let mut recording = Recording::new();
    for millisecond in 0..10_000 {
        let stack: &[&str] = match millisecond % 5 {
            0 => &["main", "accept"],
            1 => &["main", "handle", "parse"],
            2 | 3 if millisecond >= 5_000 => &["main", "handle", "respond", "compress"],
            _ => &["main", "handle", "respond", "write"],
        };
        recording.add_sample(Duration::from_millis(millisecond), stack, 1.0)?;
    }
    let mut options = Options::default();
    options.picture.style = Some(Style::Blog);
    options.picture.title = Some("A server starts to compress".into());
    options.max_size = MaxSize::Bytes(200_000);
    flamereel::render(&recording, &options, output)
}

#[cfg(not(test))]
fn main() -> Result<(), Error> {
    let output = std::env::args_os()
        .nth(1)
        .unwrap_or_else(|| "server.gif".into());
    println!("{}", render_server(Path::new(&output))?.alt_text);
    Ok(())
}
