//! Notes when each thread was last alive, which py-spy does not. Only Linux says.

use std::collections::BTreeMap;
use std::fs;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// By the system's thread id, in the time since py-spy began.
pub type LastSeen = BTreeMap<u32, Duration>;

pub struct Watch {
    stop: Sender<()>,
    thread: JoinHandle<LastSeen>,
}

impl Watch {
    /// Watches a running process and its descendants, or else our own.
    pub fn start(running: Option<u32>) -> Self {
        let (stop, stopped) = mpsc::channel();
        let watch = move || {
            let (mut origin, mut last_seen) = (Instant::now(), LastSeen::new());
            while stopped.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let (processes, threads) = family_of(running.unwrap_or(std::process::id()));
                // py-spy's clock starts as it starts its child, which is the third process with us and itself.
                if running.is_none() && processes < 3 && last_seen.is_empty() {
                    origin = Instant::now();
                    continue;
                }
                last_seen.extend(threads.into_iter().map(|thread| (thread, origin.elapsed())));
            }
            last_seen
        };
        Self {
            stop,
            thread: std::thread::spawn(watch),
        }
    }

    pub fn finish(self) -> LastSeen {
        drop(self.stop);
        self.thread.join().unwrap_or_default()
    }
}

/// The number of processes, and all their threads.
fn family_of(root: u32) -> (usize, Vec<u32>) {
    let (mut processes, mut threads) = (vec![root], Vec::new());
    let mut visited = 0;
    while let Some(process) = processes.get(visited) {
        visited += 1;
        for task in fs::read_dir(format!("/proc/{process}/task"))
            .into_iter()
            .flatten()
            .flatten()
        {
            threads.extend(
                task.file_name()
                    .to_str()
                    .and_then(|id| id.parse::<u32>().ok()),
            );
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            processes.extend(
                children
                    .split_whitespace()
                    .filter_map(|id| id.parse::<u32>().ok()),
            );
        }
    }
    (processes.len(), threads)
}
