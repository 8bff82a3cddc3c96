//! Renders a GIF to memory with progress, and then again, cancelling halfway:
//! `cargo run --example to_memory -- RECORDING`

use std::ops::ControlFlow;

use flamereel::{Error, Format, Options, Progress, Recording, Reel};

/// Tells `show` the part that is done, and gives up once that reaches `patience`.
pub fn render_gif(
    recording: &Recording,
    patience: f64,
    show: impl Fn(f64) + Send + Sync,
) -> Result<Vec<u8>, Error> {
    let watcher = move |progress: Progress| {
        let part = progress.done as f64 / progress.total as f64;
        show(part);
        if part >= patience {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    };
    let reel = Reel::new(recording, &Options::default())?.on_progress(watcher);
    let mut gif = Vec::new();
    reel.write_to(Format::Gif, &mut gif)?;
    Ok(gif)
}

#[cfg(not(test))]
fn main() -> Result<(), Error> {
    let path = std::env::args_os()
        .nth(1)
        .unwrap_or_else(|| "perf.data".into());
    let recording = Recording::read(&[path])?;
    let show = |part: f64| eprint!("{:.0}% ", part * 100.0);
    for patience in [f64::INFINITY, 0.5] {
        match render_gif(&recording, patience, show) {
            Ok(gif) => eprintln!("made {} bytes", gif.len()),
            Err(Error::Cancelled) => eprintln!("cancelled"),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
