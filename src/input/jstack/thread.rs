//! One thread's entry in a dump: its header, state and frames.

use super::{CPU, LOCK};

/// Native methods that wait for the network, a process or the collector. The JVM cannot see into
/// them, and calls such a thread `RUNNABLE`. Each is the end of a frame's name.
const NATIVE_WAITS: [&str; 26] = [
    ".accept0",
    ".connect0",
    ".epollWait",
    ".epollWait0",
    ".getQueuedCompletionStatus",
    ".kevent0",
    ".keventWait",
    ".poll0",
    ".receive0",
    ".socketAccept",
    ".socketConnect",
    ".socketRead0",
    ".takeVirtualThreadListToUnblock",
    ".waitForProcessExit",
    ".waitForProcessExit0",
    ".waitForReferencePendingList",
    "EPoll.wait",
    "KQueue.poll",
    "LinuxWatchService.poll",
    "Net.accept",
    "Net.poll",
    "Object.wait",
    "Object.wait0",
    "SocketDispatcher.read0",
    "Thread.sleep",
    "Unsafe.park",
];
/// What stands before a thread's number, in the JVM's dumps and in those made through JMX.
const ID_MARKS: [&str; 4] = ["#", "id=", "Id=", "t@"];

const MILLIS_A_SECOND: f64 = 1000.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Runnable,
    /// It waits for a lock that another thread holds.
    Blocked,
    Waiting,
}

impl State {
    /// From a `Thread.State` line, or from a header, which is all that some dumps have.
    fn named_in(text: &str) -> Self {
        if text.contains("RUNNABLE") || text.contains("runnable") {
            Self::Runnable
        } else if text.contains("BLOCKED") || text.contains("waiting for monitor entry") {
            Self::Blocked
        } else {
            Self::Waiting
        }
    }
}

/// A thread's `cpu=` and `elapsed=`, in seconds.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub cpu: f64,
    pub elapsed: f64,
}

impl Reading {
    fn in_header(details: &str) -> Option<Self> {
        let number = |key: &str, unit: &str| -> Option<f64> {
            let mut words = details.split(' ');
            let digits = words.find_map(|word| word.strip_prefix(key)?.strip_suffix(unit))?;
            // The JVM writes the decimal mark of its locale.
            digits.replace(',', ".").parse().ok()
        };
        Some(Self {
            cpu: number("cpu=", "ms")? / MILLIS_A_SECOND,
            elapsed: number("elapsed=", "s")?,
        })
    }
}

pub struct Thread {
    pub name: String,
    pub id: i64,
    /// The dump left out its outer frames, as `ThreadInfo.toString` does after eight.
    pub is_truncated: bool,
    /// The address of the lock that it waits for, and those of the locks that it holds.
    pub awaited: Option<String>,
    pub held: Vec<String>,
    pub reading: Option<Reading>,
    pub is_in_native_code: bool,
    is_carrier: bool,
    state: State,
    leaf_first: Vec<String>,
    /// The frames of a platform thread that runs a virtual one. They are listed first, but are the
    /// outer ones.
    carrier: Vec<String>,
}

impl Thread {
    /// `"main" prio=5 Id=1 RUNNABLE`, as `ThreadInfo.toString` writes it.
    pub fn is_header_from_jmx(line: &str) -> bool {
        const STATES: [&str; 4] = ["RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING"];
        let state = line
            .split_once(" Id=")
            .and_then(|(_, rest)| rest.split(' ').nth(1));
        line.starts_with('"') && state.is_some_and(|state| STATES.contains(&state.trim_end()))
    }

    /// `"main" #1 prio=5 tid=0x7f98 nid=0x73d8 runnable`. Quotes in the name are not escaped.
    pub fn from_header(line: &str) -> Option<Self> {
        // Through JMX, the header of a blocked thread ends with the lock's owner, also in quotes.
        let own_part = line.split(" owned by \"").next()?;
        let (name, details) = own_part.strip_prefix('"')?.rsplit_once('"')?;
        let id_in = |word: &str| {
            let number = ID_MARKS.iter().find_map(|mark| word.strip_prefix(mark))?;
            number.parse().ok()
        };
        Some(Self {
            name: name.to_owned(),
            id: details.split(' ').find_map(id_in).unwrap_or(0),
            is_truncated: false,
            awaited: None,
            held: Vec::new(),
            reading: Reading::in_header(details),
            is_in_native_code: false,
            is_carrier: false,
            state: State::named_in(details),
            leaf_first: Vec::new(),
            carrier: Vec::new(),
        })
    }

    /// False if the line is not part of a thread's entry.
    pub fn take(&mut self, line: &str) -> bool {
        if let Some(frame) = line.strip_prefix("at ") {
            if self.leaf_first.is_empty() {
                self.is_in_native_code = frame.contains("Native Method");
            }
            self.leaf_first.push(method_name(frame).to_owned());
        } else if let Some(state) = line.strip_prefix("java.lang.Thread.State:") {
            self.state = State::named_in(state);
        } else if line.starts_with("- parking to wait for") && is_lock(line) {
            self.state = State::Blocked;
            self.awaited = address_in(line);
        } else if line.starts_with("- waiting to lock") {
            self.awaited = address_in(line);
        } else if line.starts_with("- locked") || line.starts_with("- <") {
            self.held.extend(address_in(line));
        } else if line == "..." {
            self.is_truncated = true;
        } else if line.starts_with("Carrying virtual thread") {
            self.state = State::Runnable;
            self.is_carrier = true;
        } else if line.starts_with("Mounted virtual thread") {
            self.carrier = std::mem::take(&mut self.leaf_first);
        } else {
            // Notes on monitors, and the owner of the one that is awaited.
            return line.starts_with("- ")
                || line.starts_with("Locked ownable")
                || line.starts_with("owned by ");
        }
        true
    }

    /// It runs a virtual thread, whose frames the dump leaves out.
    pub fn hides_virtual_thread(&self) -> bool {
        self.is_carrier && self.carrier.is_empty()
    }

    pub fn has_stack(&self) -> bool {
        self.root_first().next().is_some()
    }

    pub fn root_first(&self) -> impl Iterator<Item = &str> {
        let leaf_first = self.leaf_first.iter().chain(&self.carrier);
        leaf_first.rev().map(String::as_str)
    }

    /// The event that it belongs to besides `wall`.
    pub fn event(&self) -> Option<&'static str> {
        let is_wait = |leaf: &String| NATIVE_WAITS.iter().any(|wait| leaf.ends_with(wait));
        match self.state {
            State::Runnable if !self.leaf_first.first().is_some_and(is_wait) => Some(CPU),
            State::Blocked => Some(LOCK),
            State::Runnable | State::Waiting => None,
        }
    }
}

/// `0x7f2a` of `- locked <0x7f2a> (a java.lang.Object)`.
fn address_in(line: &str) -> Option<String> {
    let (_, rest) = line.split_once('<')?;
    Some(rest.split_once('>')?.0.to_owned())
}

/// Threads also park on queues, futures and conditions, where they only wait for work.
fn is_lock(parking: &str) -> bool {
    (parking.contains("Lock$") && parking.contains("Sync)")) || parking.contains("StampedLock)")
}

/// `java.lang.Thread.run` for `java.base@17/java.lang.Thread.run(Thread.java:840)`.
fn method_name(frame: &str) -> &str {
    let name = frame.split('(').next().unwrap_or(frame).trim();
    // A slash before a digit is part of a lambda's class: `Kiln$$Lambda$1/0x7f97.run`.
    let ends_module = |&start: &usize| !name[start..].starts_with(|c: char| c.is_ascii_digit());
    let mut after_slashes = name.rmatch_indices('/').map(|(slash, _)| slash + 1);
    &name[after_slashes.find(ends_module).unwrap_or(0)..]
}
