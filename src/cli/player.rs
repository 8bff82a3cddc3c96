//! Plays a show on the screen, and answers the keys.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::Loop;
use crate::cli::terminal::Show;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};

use super::screen::Screen;

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);
const SPEEDS: Range<f64> = 0.125..16.0;

/// Why playing stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Quit,
    /// The show has to be made again: the terminal was resized, or a live step is over.
    Again,
}

pub struct Player {
    pub screen: Screen,
    /// Seconds into the loop.
    clock: f64,
    speed: f64,
    pub is_paused: bool,
    /// Windows to step, which keys have asked for.
    steps: isize,
    next_frame: Instant,
}

impl Player {
    pub fn new(screen: Screen) -> Self {
        Self {
            screen,
            clock: 0.0,
            speed: 1.0,
            is_paused: false,
            steps: 0,
            next_frame: Instant::now(),
        }
    }

    /// Takes keys until the next frame is due.
    pub fn wait(&mut self) -> io::Result<Option<Stop>> {
        self.next_frame = (self.next_frame + FRAME).max(Instant::now());
        while event::poll(self.next_frame.saturating_duration_since(Instant::now()))? {
            let key = match event::read()? {
                Event::Resize(..) => return Ok(Some(Stop::Again)),
                Event::Key(key) if key.kind != KeyEventKind::Release => key,
                _ => continue,
            };
            match key.code {
                KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    return Ok(Some(Stop::Quit));
                }
                KeyCode::Char('q' | 'Q') | KeyCode::Esc => return Ok(Some(Stop::Quit)),
                KeyCode::Char(' ') => self.is_paused = !self.is_paused,
                KeyCode::Char('+' | '=') => self.speed = (self.speed * 2.0).min(SPEEDS.end),
                KeyCode::Char('-' | '_') => self.speed = (self.speed / 2.0).max(SPEEDS.start),
                KeyCode::Right | KeyCode::Up | KeyCode::Left | KeyCode::Down => {
                    self.steps = if matches!(key.code, KeyCode::Right | KeyCode::Up) {
                        1
                    } else {
                        -1
                    };
                    self.next_frame = Instant::now();
                    break;
                }
                _ => {}
            }
        }
        Ok(None)
    }

    pub fn replay(&mut self, show: &Show<'_>) -> io::Result<Stop> {
        let timing = *show.timing();
        let (mut drawn, mut last) = (None, Instant::now());
        loop {
            let elapsed = std::mem::replace(&mut last, Instant::now())
                .elapsed()
                .as_secs_f64();
            self.clock += if self.is_paused {
                0.0
            } else {
                elapsed * self.speed
            };
            if self.clock >= timing.duration() {
                // A clip that plays once stays on its last frame, until space starts it again.
                let was_at_end = self.clock - elapsed * self.speed >= timing.duration();
                self.is_paused |= timing.looping == Loop::Once && !was_at_end;
                self.clock = if self.is_paused {
                    timing.duration()
                } else {
                    self.clock % timing.duration()
                };
            }
            let tick_at = |clock: f64| {
                timing.forward_tick(((clock * timing.fps) as usize).min(timing.played_ticks() - 1))
            };
            if self.steps != 0 {
                let window = show
                    .window(tick_at(self.clock))
                    .0
                    .saturating_add_signed(std::mem::take(&mut self.steps))
                    .min(timing.windows - 1);
                self.clock = ((window * (timing.ticks - 1)).div_ceil((timing.windows - 1).max(1))
                    as f64
                    + 0.5)
                    / timing.fps;
                self.is_paused = true;
            }
            let tick = tick_at(self.clock);
            let (state, (window, second)) = (
                if self.is_paused { "paused " } else { "playing" },
                show.window(tick),
            );
            let keys = "space pause  ←→ step  +- speed  q quit";
            let status = format!(
                "{state} {}x  window {}/{}  {second:.1} s   {keys}",
                self.speed,
                window + 1,
                timing.windows
            );
            self.screen.draw(
                (drawn.replace(tick) != Some(tick)).then(|| show.cells(tick)),
                &status,
            )?;
            if let Some(stop) = self.wait()? {
                return Ok(stop);
            }
        }
    }

    /// Plays one step of a live stream, or holds its end if the stream has not moved.
    pub fn live_step(
        &mut self,
        show: &Show<'_>,
        ticks: Range<usize>,
        has_moved: bool,
    ) -> io::Result<Stop> {
        for tick in ticks
            .clone()
            .map(|tick| if has_moved { tick } else { ticks.end })
        {
            let mut picture = Some(show.cells(tick));
            while picture.is_some() || self.is_paused {
                let state = if self.is_paused { "paused" } else { "live  " };
                self.screen.draw(
                    picture.take(),
                    &format!(
                        "{state}  {:.1} s   space pause  q quit",
                        show.window(tick).1
                    ),
                )?;
                if let Some(stop) = self.wait()? {
                    return Ok(stop);
                }
            }
        }
        self.steps = 0;
        Ok(Stop::Again)
    }
}
