//! `flamereel play`: a recording, or a live stream, in the terminal.

mod painter;
mod player;
mod screen;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use self::player::{Player, Stop};
use self::screen::Screen;
pub use self::screen::restore as restore_terminal;
use super::args::PlayArgs;
use super::console;
use super::flags::Flags;
use flamereel::terminal::{ClipMaker, History, read_live};
use flamereel::{Error, ReadOptions, Recording};

/// A pipe that ends sooner than this after its first sample was a finished recording.
const SHORTEST_LIVE: Duration = Duration::from_millis(1500);

fn terminal_error(error: io::Error) -> Error {
    console::cannot_write(Path::new("the terminal"))(error)
}

pub fn run(args: &PlayArgs, flags: &Flags) -> Result<(), Error> {
    let options = flags.alone()?.options;
    let reading = options.read.clone();
    let mut maker = ClipMaker::new(options)?;
    if !io::stdout().is_terminal() {
        return Err(Error::Program(
            "play needs a terminal, and standard output is not one; \
             to make a file, leave out `play`"
                .into(),
        ));
    }
    let paths = &args.inputs.paths;
    let is_live = paths == &[Path::new("-")] && !io::stdin().is_terminal();
    let mut recording = if is_live {
        None
    } else {
        Some(super::read(paths, &reading)?)
    };
    let mut player = Player::new(Screen::take().map_err(terminal_error)?);
    if is_live {
        recording = follow_stream(reading, &mut maker, &mut player)?;
    }
    let mut warnings = match recording {
        Some(recording) => replay(&recording, args.realtime, &mut maker, &mut player)?,
        None => Vec::new(),
    };
    drop(player);
    warnings.extend(maker.unused());
    console::warnings(&warnings, args.quiet);
    Ok(())
}

/// Plays a whole recording until the user quits, and gives the warnings about it.
fn replay(
    recording: &Recording,
    realtime: bool,
    maker: &mut ClipMaker,
    player: &mut Player,
) -> Result<Vec<String>, Error> {
    loop {
        let cells = player.screen.measure().map_err(terminal_error)?;
        let (stop, warnings) = maker.whole(recording, cells, realtime, |clip| {
            (player.replay(clip), clip.warnings.to_vec())
        })?;
        if stop.map_err(terminal_error)? == Stop::Quit {
            return Ok(warnings);
        }
    }
}

fn lock(history: &Mutex<History>) -> MutexGuard<'_, History> {
    history.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows samples as they arrive. When the stream ends, gives what is kept of it; when the user
/// quits, nothing.
fn follow_stream(
    reading: ReadOptions,
    maker: &mut ClipMaker,
    player: &mut Player,
) -> Result<Option<Recording>, Error> {
    let history = Arc::new(Mutex::new(History::default()));
    let fed = Arc::clone(&history);
    let reader =
        std::thread::spawn(move || read_live(&reading, &mut |piece| lock(&fed).push(piece)));
    let mut first_sample: Option<Instant> = None;
    let mut was_live: Option<bool> = None;
    let mut steps = 0_u32;
    loop {
        if reader.is_finished() {
            let has_lasted = first_sample.is_some_and(|first| first.elapsed() > SHORTEST_LIVE);
            if !*was_live.get_or_insert(has_lasted) || !lock(&history).has_unplayed() {
                reader
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                return lock(&history).whole().map(Some);
            }
        }
        let cells = player.screen.measure().map_err(terminal_error)?;
        let next = lock(&history).advance()?;
        let stop = match next {
            None => player.await_samples(),
            Some((stretch, has_moved)) => {
                first_sample.get_or_insert_with(Instant::now);
                steps += u32::from(has_moved);
                let played = maker.live(&stretch, cells, steps, |clip, ticks| {
                    player.live_step(clip, ticks, has_moved)
                });
                match played {
                    // The filters may yet match something.
                    Err(Error::NoSamples(_)) => player.await_samples(),
                    played => played?,
                }
            }
        };
        if stop.map_err(terminal_error)? == Stop::Quit {
            return Ok(None);
        }
    }
}
