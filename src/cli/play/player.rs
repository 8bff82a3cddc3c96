//! Plays a clip on the screen, and answers the keys.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use super::screen::Screen;
use flamereel::Loop;
use flamereel::terminal::{CellClip, Place, TERMINAL_FPS};

const FRAME: Duration = Duration::from_nanos((1e9 / TERMINAL_FPS) as u64);
const SLOWEST: f64 = 0.125;
const FASTEST: f64 = 16.0;
const KEYS: &str = "space pause  ←→ step  +- speed  q quit";

/// Why playing stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Quit,
    /// The clip has to be made again: the terminal was resized, or a live step is over.
    Again,
}

pub struct Player {
    pub screen: Screen,
    /// Seconds into the loop.
    clock: f64,
    speed: f64,
    is_paused: bool,
    /// Windows to step, which keys have asked for.
    steps: isize,
    next_frame: Instant,
}

fn is_quit(key: KeyEvent) -> bool {
    match key.code {
        KeyCode::Char('c') => key.modifiers.contains(KeyModifiers::CONTROL),
        code => matches!(code, KeyCode::Char('q' | 'Q') | KeyCode::Esc),
    }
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
    fn wait(&mut self) -> io::Result<Option<Stop>> {
        self.next_frame = (self.next_frame + FRAME).max(Instant::now());
        while event::poll(self.next_frame.saturating_duration_since(Instant::now()))? {
            let key = match event::read()? {
                Event::Resize(..) => return Ok(Some(Stop::Again)),
                Event::Key(key) if key.kind != KeyEventKind::Release => key,
                _ => continue,
            };
            match key.code {
                _ if is_quit(key) => return Ok(Some(Stop::Quit)),
                KeyCode::Char(' ') => self.is_paused = !self.is_paused,
                KeyCode::Char('+' | '=') => self.speed = (self.speed * 2.0).min(FASTEST),
                KeyCode::Char('-' | '_') => self.speed = (self.speed / 2.0).max(SLOWEST),
                KeyCode::Right | KeyCode::Up => return Ok(self.step_at_once(1)),
                KeyCode::Left | KeyCode::Down => return Ok(self.step_at_once(-1)),
                _ => {}
            }
        }
        Ok(None)
    }

    fn step_at_once(&mut self, windows: isize) -> Option<Stop> {
        self.steps = windows;
        self.next_frame = Instant::now();
        None
    }

    fn tick(&self, clip: &CellClip<'_>) -> usize {
        let timing = clip.timing();
        let played = (self.clock * timing.fps) as usize;
        timing.forward_tick(played.min(timing.played_ticks() - 1))
    }

    fn advance(&mut self, elapsed: Duration, clip: &CellClip<'_>) {
        let timing = clip.timing();
        let end = timing.duration();
        let was_at_end = self.clock >= end;
        if !self.is_paused {
            self.clock += elapsed.as_secs_f64() * self.speed;
        }
        if self.clock >= end {
            // A clip that plays once stays on its last frame, until space starts it again.
            self.is_paused |= timing.looping == Loop::Once && !was_at_end;
            self.clock = if self.is_paused {
                end
            } else {
                self.clock % end
            };
        }
    }

    fn take_steps(&mut self, clip: &CellClip<'_>) {
        let timing = clip.timing();
        let from = clip.place_of(self.tick(clip)).window;
        let window = from
            .saturating_add_signed(self.steps)
            .min(timing.windows - 1);
        let tick = timing.tick_of(window as f64).ceil();
        self.clock = (tick + 0.5) / timing.fps;
        self.steps = 0;
        self.is_paused = true;
    }

    pub fn replay(&mut self, clip: &CellClip<'_>) -> io::Result<Stop> {
        let timing = clip.timing();
        let mut drawn = None;
        let mut last = Instant::now();
        loop {
            let now = Instant::now();
            self.advance(now - last, clip);
            last = now;
            if self.steps != 0 {
                self.take_steps(clip);
            }
            let tick = self.tick(clip);
            let Place { window, second } = clip.place_of(tick);
            let state = if self.is_paused { "paused " } else { "playing" };
            let status = format!(
                "{state} {}x  window {}/{}  {second:.1} s   {KEYS}",
                self.speed,
                window + 1,
                timing.windows
            );
            let picture = (drawn != Some(tick)).then(|| clip.cells(tick));
            drawn = Some(tick);
            self.screen.draw(picture, &status)?;
            if let Some(stop) = self.wait()? {
                return Ok(stop);
            }
        }
    }

    pub fn await_samples(&mut self) -> io::Result<Stop> {
        self.screen.draw(None, "waiting for samples   q quit")?;
        Ok(self.wait()?.unwrap_or(Stop::Again))
    }

    /// Plays one step of a live stream, or holds its end if the stream has not moved.
    pub fn live_step(
        &mut self,
        clip: &CellClip<'_>,
        ticks: Range<usize>,
        has_moved: bool,
    ) -> io::Result<Stop> {
        for tick in ticks.clone() {
            let tick = if has_moved { tick } else { ticks.end };
            let second = clip.place_of(tick).second;
            let mut picture = Some(clip.cells(tick));
            while picture.is_some() || self.is_paused {
                let state = if self.is_paused { "paused" } else { "live  " };
                let status = format!("{state}  {second:.1} s   space pause  q quit");
                self.screen.draw(picture.take(), &status)?;
                if let Some(stop) = self.wait()? {
                    return Ok(stop);
                }
            }
        }
        self.steps = 0;
        Ok(Stop::Again)
    }
}
