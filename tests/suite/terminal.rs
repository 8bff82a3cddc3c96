//! `play`, driven in a pseudo-terminal and watched through a terminal emulator.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::samples::{perf_data, perf_text};
use crate::support::{BINARY, Place};

struct Session {
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    raw: Vec<u8>,
    modes_before: String,
}

fn cells(count: u16) -> std::num::NonZeroU16 {
    count.try_into().unwrap()
}

fn size(rows: u16, cols: u16) -> PtySize {
    PtySize {
        rows,
        cols,
        ..PtySize::default()
    }
}

impl Session {
    /// `arguments` may hold shell redirections.
    fn start(place: &Place, colors: &str, arguments: &str) -> Self {
        let pair = native_pty_system().openpty(size(30, 100)).unwrap();
        let modes_before = format!("{:?}", pair.master.get_termios());
        let mut command = CommandBuilder::new("sh");
        command.args([
            "-c",
            &format!("echo before; exec \"$0\" play {arguments}"),
            BINARY,
        ]);
        command.cwd(place.path(""));
        [
            ("TERM", "xterm-256color"),
            ("COLORTERM", colors),
            ("NO_COLOR", ""),
        ]
        .into_iter()
        .for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let ((sender, output), mut reader) = (channel(), pair.master.try_clone_reader().unwrap());
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 16];
            while reader
                .read(&mut buffer)
                .is_ok_and(|length| length > 0 && sender.send(buffer[..length].to_vec()).is_ok())
            {
            }
        });
        let keys = pair.master.take_writer().unwrap();
        Self {
            master: pair.master,
            keys,
            child,
            output,
            emulator: vt100::Parser::new(cells(30), cells(100), 0),
            raw: Vec::new(),
            modes_before,
        }
    }

    /// Takes output for up to this long. False if none came.
    fn listen(&mut self, patience: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(patience) else {
            return false;
        };
        self.emulator.process(&bytes);
        self.raw.extend(bytes);
        true
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&vt100::Screen) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !holds(self.emulator.screen()) {
            assert!(
                Instant::now() < deadline,
                "the screen stayed:\n{}",
                self.emulator.screen().contents()
            );
            self.listen(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn shows(&mut self, words: &str) {
        self.until(|screen| screen.contents().contains(words));
    }

    fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    fn ends_restored(&mut self, code: u32) {
        self.until(|screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.contents().starts_with("before")
        });
        assert_eq!(self.child.wait().unwrap().exit_code(), code);
        assert_eq!(
            format!("{:?}", self.master.get_termios()),
            self.modes_before
        );
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}

fn picture(screen: &vt100::Screen) -> Vec<vt100::Color> {
    (0..29)
        .flat_map(|row| (0..100).map(move |column| screen.cell(row, column).unwrap().bgcolor()))
        .collect()
}

#[test]
fn the_fire_moves_and_the_keys_work() {
    let place = Place::new();
    let mut session = Session::start(&place, "truecolor", "s --windows 10");
    session.shows("playing 1x");
    let first = picture(session.emulator.screen());
    assert!(
        first
            .iter()
            .all(|color| matches!(color, vt100::Color::Rgb(..)))
            && session.emulator.screen().contents().contains('▀')
    );
    session.until(|screen| picture(screen) != first);
    session.press(" ");
    session.shows("paused");
    assert!(
        !session.listen(Duration::from_millis(300)),
        "a paused picture is drawn again"
    );
    for (keys, status) in [
        ("\x1b[D".repeat(12).as_str(), "window 1/10"),
        ("\x1b[C\x1b[C", "window 3/10"),
        ("+", " 2x"),
        ("--", " 0.5x"),
        (" ", "playing"),
    ] {
        session.press(keys);
        session.shows(status);
    }
    session.press("q");
    session.ends_restored(0);
}

#[test]
fn the_blog_style_has_real_text_in_256_colours_and_follows_a_resize() {
    let place = Place::new();
    let mut session = Session::start(&place, "", "s --style blog --realtime --from 3");
    session.shows("handleRequest");
    session.shows("playing");
    assert!(
        picture(session.emulator.screen())
            .iter()
            .all(|color| matches!(color, vt100::Color::Idx(_)))
    );
    session
        .emulator
        .screen_mut()
        .set_size(cells(40), cells(140));
    session.master.resize(size(40, 140)).unwrap();
    session.until(|screen| {
        screen.rows(110, 30).any(|row| row.contains("library code"))
            && screen.contents_between(39, 0, 39, 20).contains("playing")
    });
    session.press("\x03");
    session.ends_restored(0);
}

#[test]
fn a_signal_and_an_error_restore_the_terminal() {
    let place = Place::new();
    let mut session = Session::start(&place, "", "s");
    session.shows("playing");
    let pid = rustix::process::Pid::from_raw(session.child.process_id().unwrap() as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    session.ends_restored(130);
    let mut session = Session::start(&place, "", "s --focus nothing");
    session.shows("error: no samples");
    session.ends_restored(1);
}

/// Starts `play -` on a pipe that stays open for as long as the file that is returned.
fn start_live(place: &Place, more: &str) -> (Session, std::fs::File) {
    place.tool("mkfifo", "pipe");
    let arguments = format!("- --style blog --raw < pipe {more}");
    let mut session = Session::start(place, "truecolor", &arguments);
    let pipe = std::fs::OpenOptions::new()
        .write(true)
        .open(place.path("pipe"))
        .unwrap();
    session.shows("waiting for samples");
    (session, pipe)
}

#[test]
fn slow_text_is_drawn_before_it_ends_and_names_stay_text() {
    let place = Place::new();
    let (mut session, mut pipe) = start_live(&place, "");
    for (second, name) in [(0.0, "first\x1b]title\x07"), (2.0, "second")] {
        pipe.write_all(
            perf_text((0..200).map(|index| (second + f64::from(index) / 100.0, name))).as_bytes(),
        )
        .unwrap();
        session.shows(&name[..5]);
    }
    session.shows("idle");
    drop(pipe);
    session.shows("playing");
    assert!(!session.raw.contains(&7) && memchr::memmem::find(&session.raw, b"\x1b]").is_none());
    session.press("q");
    session.ends_restored(0);
}

#[test]
fn a_perf_pipe_is_drawn_before_it_ends() {
    let place = Place::new();
    let (mut session, mut pipe) = start_live(&place, "");
    pipe.write_all(&perf_data("/opt/demo/libkiln.so", true, false))
        .unwrap();
    session.shows("libkiln.so");
    session.shows("live");
    session.press("q");
    session.ends_restored(0);
}

#[test]
fn options_that_a_terminal_cannot_use_are_named_after_quitting() {
    let place = Place::new();
    place.write("one", "main;work 500\n");
    for (arguments, unused) in [
        (
            "s --size 99x99 --area 0,0,9,9 --font none --font-size 9",
            &["size", "area", "font", "font-size"][..],
        ),
        ("s --realtime --hold 3 --at 2", &["hold", "at"]),
        ("one --realtime", &["realtime"]),
        ("s --style blog --hold 3 --theme light", &[]),
    ] {
        let mut session = Session::start(&place, "", &format!("{arguments} 2> err"));
        session.shows("playing");
        session.press("q");
        session.ends_restored(0);
        let warnings = place.text("err");
        let is_named = |option: &&str| warnings.contains(&format!("--{option} has no effect"));
        let count = warnings.matches("has no effect").count();
        assert!(
            count == unused.len() && unused.iter().all(is_named),
            "{warnings}"
        );
    }
}

#[test]
fn a_live_stream_keeps_its_own_time_and_says_so() {
    let place = Place::new();
    let (mut session, mut pipe) = start_live(&place, "--from 9 --fps 5 2> err");
    let samples = (0..200).map(|index| (f64::from(index) / 100.0, "first"));
    pipe.write_all(perf_text(samples).as_bytes()).unwrap();
    session.shows("first");
    session.press("q");
    session.ends_restored(0);
    let warnings = place.text("err");
    assert_eq!(
        warnings.matches("no effect while a stream is live").count(),
        2,
        "{warnings}"
    );
}
