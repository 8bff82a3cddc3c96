//! Java thread dumps, from `jstack`, `jcmd Thread.print` or `kill -3`, alone or inside a log.
//!
//! Each thread that has a stack is one sample of `wall`, and by its state also of `cpu` or `lock`.

mod cpu_clocks;
mod thread;
mod times;

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

pub use self::cpu_clocks::CpuClocks;
use self::thread::Thread;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, lines};
use super::{Context, InputFormat};
use crate::common::named::Named;
use crate::common::units;
use crate::error::Result;
use crate::recording::{
    Clock, Evidence, FrameKind, Meaning, MeasureName, NANOS, Recording, Sample,
};

const CPU: &str = "cpu";
const LOCK: &str = "lock";
const WALL: &str = "wall";
const TITLE: &str = "Full thread dump ";
/// What follows the threads. The report of a deadlock repeats some of their stacks.
const ENDINGS: [&str; 3] = ["JNI global ref", "Found one Java-level", "<EndOfDump>"];

pub fn detect(head: &[u8]) -> bool {
    lines(head)
        .map(|line| as_plain_text(&decode(line)))
        .any(|line| prefix_of_title(&line).is_some() || Thread::is_header_from_jmx(&line))
}

/// A log may have a terminal's colours, and a copy from a ticket or a chat may have no-break spaces.
fn as_plain_text(line: &str) -> String {
    static COLOR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[mK]").expect("the pattern is valid"));
    let spaced = line.replace('\u{a0}', " ");
    // `detect` sees the start of every text input, so the pattern is compiled only when it can match.
    match spaced.contains('\x1b') {
        true => COLOR.replace_all(&spaced, "").into_owned(),
        false => spaced,
    }
}

/// What stands before a dump's title in its line, such as a container's name or a log's time.
fn prefix_of_title(line: &str) -> Option<&str> {
    Some(line.split_once(TITLE)?.0)
}

/// The line without a log's prefix, in which only the digits may differ. `None` for a line from elsewhere.
fn without_prefix<'a>(line: &'a str, prefix: &str) -> Option<&'a str> {
    let prefix = prefix.trim_end();
    let is_alike = |(ours, theirs): (u8, u8)| {
        ours == theirs || (ours.is_ascii_digit() && theirs.is_ascii_digit())
    };
    let (start, rest) = line.split_at_checked(prefix.len())?;
    start
        .bytes()
        .zip(prefix.bytes())
        .all(is_alike)
        .then_some(rest)
}

fn meaning(event: &str) -> Meaning {
    let measure = match event {
        CPU => MeasureName::Cpu,
        LOCK => MeasureName::Blocked,
        _ => MeasureName::Wall,
    };
    Meaning::sampled(measure, None).in_totals(Evidence::COUNTED)
}

/// Run once all files are read.
pub fn settle(recording: &mut Recording, clocks: &CpuClocks) {
    if recording.format == InputFormat::Jstack.name() {
        clocks.correct(recording);
        times::spread_over_time(recording);
    }
}

#[derive(Default)]
struct Dumps {
    clocks: CpuClocks,
    recording: Recording,
    /// The date of each dump so far, in seconds. Until `finish`, a sample's time is an index here.
    dates: Vec<Option<u64>>,
    /// The date stands on the line above a dump's title.
    last_line: String,
    /// What the log puts before each line of the current dump.
    prefix: String,
    is_in_dump: bool,
    /// The threads so far, of a dump without a title. When one comes again, the next dump has begun.
    untitled: Option<HashSet<i64>>,
    /// The JVM itself wrote this dump, so it must close with one of the `ENDINGS`.
    expects_ending: bool,
    thread: Option<Thread>,
    /// In the current dump, by a lock's address: the thread that holds it, and the waits for it.
    holders: HashMap<String, u32>,
    waits: Vec<(String, Sample)>,
    is_after_blank: bool,
    skipped: Skipped,
}

impl Dumps {
    fn take_line(&mut self, line: &str, number: u64) -> Result<()> {
        let line = &as_plain_text(line);
        if let Some(prefix) = prefix_of_title(line) {
            prefix.clone_into(&mut self.prefix);
        }
        let Some(line) = without_prefix(line, &self.prefix).map(str::trim_start) else {
            line.clone_into(&mut self.last_line);
            return Ok(());
        };
        self.is_after_blank = line.is_empty();
        if line.is_empty() || self.thread.as_mut().is_some_and(|open| open.take(line)) {
            return Ok(());
        }
        self.close_thread()?;
        if self.begins_untitled_dump(line) {
            self.begin_dump();
        }
        if line.starts_with(TITLE) {
            self.untitled = None;
            self.begin_dump();
        } else if ENDINGS.iter().any(|ending| line.starts_with(ending)) {
            self.is_in_dump = false;
            self.expects_ending = false;
        } else if self.is_in_dump && line.starts_with("at ") {
            self.skipped.add(number);
        } else if self.is_in_dump {
            self.thread = Thread::from_header(line);
            self.expects_ending |= line.contains(" nid=");
        }
        line.clone_into(&mut self.last_line);
        Ok(())
    }

    fn begin_dump(&mut self) {
        self.note_holders();
        self.dates.push(times::date_in(&self.last_line));
        self.is_in_dump = true;
    }

    /// A program that prints what `ThreadMXBean` gives it writes no title.
    fn begins_untitled_dump(&mut self, line: &str) -> bool {
        let may_begin =
            (self.dates.is_empty() || self.untitled.is_some()) && Thread::is_header_from_jmx(line);
        let Some(thread) = may_begin.then(|| Thread::from_header(line)).flatten() else {
            return false;
        };
        let begins = self
            .untitled
            .as_mut()
            .is_none_or(|seen| !seen.insert(thread.id));
        if begins {
            self.untitled = Some(HashSet::from_iter([thread.id]));
        }
        begins
    }

    fn close_thread(&mut self) -> Result<()> {
        let Some(thread) = self.thread.take().filter(Thread::has_stack) else {
            return Ok(());
        };
        let recording = &mut self.recording;
        let mark = thread.is_truncated.then(|| recording.lost_root_mark());
        let intern = |name| recording.frames.intern(name, FrameKind::Jit);
        let frames: Vec<_> = mark
            .into_iter()
            .chain(thread.root_first().map(intern))
            .collect();
        let sample = Sample {
            time: self.dates.len() as u64 - 1,
            value: 1.0,
            stack: recording.stack(&frames)?,
            thread: recording.thread(&thread.name, thread.id),
        };
        for name in thread.event().into_iter().chain([WALL]) {
            let event = recording.event(name, || meaning(name));
            recording.push(event, sample)?;
        }
        self.clocks.note(&thread);
        let is_blocked = thread.event() == Some(LOCK);
        self.waits.extend(
            thread
                .awaited
                .filter(|_| is_blocked)
                .map(|lock| (lock, sample)),
        );
        self.holders
            .extend(thread.held.into_iter().map(|lock| (lock, sample.thread)));
        Ok(())
    }

    /// Call it at the end of each dump.
    fn note_holders(&mut self) {
        for (lock, wait) in self.waits.drain(..) {
            let event = self.recording.event(LOCK, || meaning(LOCK));
            let holder = self
                .holders
                .get(&lock)
                .map(|&thread| Sample { thread, ..wait });
            self.recording.events[event].holders.extend(holder);
        }
        self.holders.clear();
    }

    /// Gives the samples their times. `starts` has an entry for each dump of the earlier files.
    fn finish(mut self, starts: &mut Vec<u64>) -> Recording {
        self.note_holders();
        let earlier = starts.len() as u64;
        let dates: Option<Vec<u64>> = self.dates.iter().copied().collect();
        for sample in self.recording.samples_mut() {
            let index = sample.time;
            sample.time = match &dates {
                Some(dates) => times::provisional(dates[index as usize], earlier + index),
                None => index * NANOS as u64,
            };
        }
        if dates.is_none() {
            self.recording.clock = Clock::Profiles(self.dates.len());
        }
        starts.extend(self.dates.iter().map(|date| date.unwrap_or(0)));
        self.recording
    }
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let mut dumps = Dumps {
        clocks: std::mem::take(&mut context.java),
        ..Dumps::default()
    };
    for_each_line(source, |line, number, _| {
        dumps.take_line(decode(line).trim_start(), number)
    })?;
    if dumps.dates.is_empty() {
        return Err(source.invalid(format!(
            "no line starts with `{TITLE}`; give the whole output of jstack"
        )));
    }
    // A blank line follows every stack, so without one the outer frames may be missing.
    let open = dumps.thread.take_if(|_| !dumps.is_after_blank);
    if open.is_some() || dumps.expects_ending {
        dumps.recording.warn(source.cut_off_warning());
    }
    dumps.close_thread()?;
    let undated = dumps.dates.iter().filter(|date| date.is_none()).count();
    if undated > 0 && dumps.dates.len() > 1 {
        dumps.recording.warn(format!(
            "{} has {} without a date on the line above, so all are played in the file's order",
            source.name.display(),
            units::counted(undated as f64, "dump")
        ));
    }
    dumps.skipped.report(source, &mut dumps.recording);
    context.java = std::mem::take(&mut dumps.clocks);
    Ok(dumps.finish(&mut context.starts))
}
