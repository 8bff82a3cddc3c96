//! The report of macOS's `sample`: an indented tree for each thread, whose counts include callees.

use super::Context;
use super::perf_stack::unresolved_name;
use super::source::Source;
use super::text::{Skipped, decode, for_each_line, lines};
use crate::error::Result;
use crate::recording::{Evidence, FrameId, FrameKind, Meaning, MeasureName, Recording};

const TREE_TITLE: &str = "Call graph:";
/// What is drawn in front of a count.
const BRANCHES: [char; 5] = [' ', '+', '!', ':', '|'];
/// Every thread is sampled, and these are where one waits for work.
const WAITS: [&str; 33] = [
    "__accept",
    "__accept_nocancel",
    "__psynch_cvwait",
    "__psynch_mutexwait",
    "__psynch_rw_rdlock",
    "__psynch_rw_wrlock",
    "__pselect",
    "__select",
    "__select_nocancel",
    "__semwait_signal",
    "__semwait_signal_nocancel",
    "__sigsuspend",
    "__sigsuspend_nocancel",
    "__sigwait",
    "__ulock_wait",
    "__ulock_wait2",
    "__wait4",
    "__wait4_nocancel",
    "__workq_kernreturn",
    "kevent",
    "kevent64",
    "kevent_id",
    "kevent_qos",
    "mach_msg_trap",
    "mach_msg2_trap",
    "mach_msg_overwrite_trap",
    "mach_wait_until",
    "poll",
    "sem_wait",
    "semaphore_timedwait_trap",
    "semaphore_timedwait_signal_trap",
    "semaphore_wait_signal_trap",
    "semaphore_wait_trap",
];

pub fn detect(head: &[u8]) -> bool {
    let mut filled = lines(head).filter(|line| !line.is_empty());
    filled.any(|line| line == TREE_TITLE.as_bytes())
        && filled
            .next()
            .is_some_and(|line| row(&decode(line)).is_some())
}

/// The column of its count, the count, and the rest.
fn row(line: &str) -> Option<(usize, u64, &str)> {
    let text = line.trim_start_matches(BRANCHES);
    let (count, rest) = text.split_once(' ')?;
    Some((line.len() - text.len(), count.parse().ok()?, rest.trim()))
}

struct Call {
    column: usize,
    /// Without the callees so far.
    count: u64,
}

struct Tree {
    recording: Recording,
    thread: u32,
    open: Vec<Call>,
    frames: Vec<FrameId>,
}

impl Tree {
    fn close_from(&mut self, column: usize) -> Result<()> {
        while let Some(call) = self.open.pop_if(|call| call.column >= column) {
            self.recording
                .add_count_on(self.thread, &self.frames, call.count as f64)?;
            self.frames.pop();
        }
        Ok(())
    }

    fn add(&mut self, column: usize, count: u64, text: &str) -> Result<()> {
        self.close_from(column)?;
        let frame = match self.open.last_mut() {
            Some(caller) => {
                caller.count = caller.count.saturating_sub(count);
                self.function(text)
            }
            None => {
                let name = thread_name(text);
                self.thread = self.recording.thread(name, 0);
                self.recording.frames.intern(name, FrameKind::Thread)
            }
        };
        self.frames.push(frame);
        self.open.push(Call { column, count });
        Ok(())
    }

    /// `main  (in app) + 41  [0x10384b549]`
    fn function(&mut self, text: &str) -> FrameId {
        let (name, module) = match text.rsplit_once("  (in ") {
            Some((name, rest)) => (name, rest.split(')').next().unwrap_or(rest)),
            None => (text.split("  [0x").next().unwrap_or(text), ""),
        };
        let frames = &mut self.recording.frames;
        match name {
            "???" => frames.intern(&unresolved_name(module), FrameKind::Native),
            _ if WAITS.contains(&name) && module.starts_with("libsystem") => {
                frames.intern(name, FrameKind::Idle)
            }
            _ => frames.intern_in(name, FrameKind::Native, module),
        }
    }
}

/// From `Thread_7`, `Thread_7: worker` or `Thread_7   DispatchQueue_1: com.apple.main-thread  (serial)`.
fn thread_name(text: &str) -> &str {
    let name = text.split_once(": ").map_or(text, |(_, name)| name);
    name.split("  ").next().unwrap_or(name)
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let mut tree = Tree {
        recording: Recording::aggregated(),
        thread: 0,
        open: Vec::new(),
        frames: Vec::new(),
    };
    let on_the_clock = Meaning::sampled(MeasureName::Wall, None);
    tree.recording
        .event("", || on_the_clock.in_totals(Evidence::COUNTED));
    let mut skipped = Skipped::default();
    let mut is_in_tree = false;
    for_each_line(source, |line, number, _| {
        let line = decode(line);
        if !line.is_empty() && !line.starts_with(' ') {
            is_in_tree = line == TREE_TITLE;
        } else if is_in_tree && !line.is_empty() {
            match row(&line) {
                Some((column, count, text)) => tree.add(column, count, text)?,
                None => skipped.add(number),
            }
        }
        Ok(())
    })?;
    if is_in_tree {
        // The callees that are still to come would be taken for their callers' own work.
        tree.open.clear();
        tree.recording.warn(source.cut_off_warning());
    }
    tree.close_from(0)?;
    skipped.report(source, &mut tree.recording);
    Ok(tree.recording)
}
