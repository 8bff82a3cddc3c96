//! What perf's text and binary readers share, so that both give the same stacks.

use crate::error::Result;
use crate::recording::{FrameId, Recording, StackId};

/// The kernel's default `perf_event_max_stack`. A stack of this length has lost its outer frames.
const MAX_STACK: usize = 127;

/// A frame without a symbol is named after its library: `[libc.so.6]`.
pub fn unresolved_name(library: &str) -> String {
    let library = library.strip_suffix(" (deleted)").unwrap_or(library);
    match library.rsplit('/').next().unwrap_or_default() {
        "" | "inlined" => "[unknown]".into(),
        file if file.starts_with('[') => file.into(),
        file => format!("[{file}]"),
    }
}

/// Interns the frames under the thread's name, and leaves `leaf_first` empty.
pub fn intern(
    recording: &mut Recording,
    thread: u32,
    leaf_first: &mut Vec<FrameId>,
) -> Result<StackId> {
    if leaf_first.len() == MAX_STACK {
        leaf_first.push(recording.lost_root_mark());
    }
    if !recording.thread_name(thread).is_empty() {
        leaf_first.push(recording.threads[thread as usize].0);
    }
    leaf_first.reverse();
    let stack = recording.stack(leaf_first);
    leaf_first.clear();
    stack
}
