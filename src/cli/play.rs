//! `flamereel play`: a recording, or a live stream, in the terminal.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::cli::terminal::History;
use crate::cli::terminal::Theatre;
use crate::{Error, Recording};

use super::args::PlayArgs;
use super::console;
use super::player::{Player, Stop};
use super::screen::Screen;

/// A pipe that ends sooner than this after its first sample was a finished recording, not a live one.
const SHORTEST_LIVE: Duration = Duration::from_millis(1500);

fn terminal_error(error: io::Error) -> Error {
    crate::error::write_error(Path::new("the terminal"), error)
}

pub fn run(args: &PlayArgs) -> Result<(), Error> {
    let mut theatre = Theatre::new(args.look.options()?);
    if !io::stdout().is_terminal() {
        return Err(Error::Program(
            "play needs a terminal, and standard output is not one; to make a file, leave out `play`".into(),
        ));
    }
    let is_live = matches!(args.inputs.paths.as_slice(), [only] if only.as_os_str() == "-")
        && !io::stdin().is_terminal();
    let recording = if is_live {
        None
    } else {
        Some(super::read(&args.inputs.paths)?)
    };
    let mut player = Player::new(Screen::take().map_err(terminal_error)?);
    let Some(recording) = recording.map_or_else(
        || follow_stream(&mut theatre, &mut player),
        |whole| Ok(Some(whole)),
    )?
    else {
        return Ok(());
    };
    let mut warnings = Vec::new();
    let mut stop = Stop::Again;
    while stop == Stop::Again {
        let cells = player.screen.measure().map_err(terminal_error)?;
        let watch = |show: &crate::cli::terminal::Show<'_>| {
            warnings = show.warnings().to_vec();
            player.replay(show)
        };
        stop = theatre
            .replay(&recording, cells, args.realtime, watch)?
            .map_err(terminal_error)?;
    }
    drop(player);
    console::warnings(&warnings, args.quiet);
    Ok(())
}

/// Shows samples as they arrive. When the stream ends, gives what is kept of it; when the user quits, nothing.
fn follow_stream(theatre: &mut Theatre, player: &mut Player) -> Result<Option<Recording>, Error> {
    let shared = Arc::new(Mutex::new(History::default()));
    let feed = Arc::clone(&shared);
    let reader = std::thread::spawn(move || {
        crate::input::read_live(&mut |piece| {
            feed.lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(piece)
        })
    });
    let history = || shared.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut first_sample, mut ended_after) = (None::<Instant>, None);
    let mut steps = 0_u32;
    loop {
        if reader.is_finished() {
            let was_live = *ended_after.get_or_insert(first_sample.map(|first| first.elapsed()))
                > Some(SHORTEST_LIVE);
            if !was_live || !history().has_unplayed() {
                reader
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                return history().whole().map(Some);
            }
        }
        let cells = player.screen.measure().map_err(terminal_error)?;
        let stretch = history().advance()?;
        let played = stretch.map(|(stretch, has_moved)| {
            first_sample.get_or_insert_with(Instant::now);
            steps += u32::from(has_moved);
            theatre.live(&stretch, cells, steps, |show, ticks| {
                player.live_step(show, ticks, has_moved)
            })
        });
        let stop = match played {
            // The filters may yet match something.
            None | Some(Err(Error::NoSamples(_))) => player
                .screen
                .draw(None, "waiting for samples   q quit")
                .and_then(|()| player.wait()),
            Some(played) => played?.map(Some),
        };
        if stop.map_err(terminal_error)? == Some(Stop::Quit) {
            return Ok(None);
        }
    }
}
