//! What perf's text and binary readers share, so that both give the same stacks.

use super::idle;
use crate::error::Result;
use crate::recording::{FrameId, FrameKind, Recording, StackId};

/// The kernel's default `perf_event_max_stack`. A stack of this length may have lost outer frames.
pub const MAX_STACK: usize = 127;
/// Where threads start, without leading underscores. A stack that reaches one is whole.
const ENTRY_POINTS: [&str; 14] = [
    "start",
    "libc_start_main",
    "libc_start_call_main",
    "clone",
    "clone3",
    "GI___clone",
    "GI___clone3",
    "start_thread",
    "thread_start",
    "ret_from_fork",
    "ret_from_fork_asm",
    "runtime.goexit",
    "runtime.goexit.abi0",
    "runtime.mstart",
];

/// Neither a thread's name nor the mark of a lost root.
pub fn is_code(kind: FrameKind) -> bool {
    !matches!(kind, FrameKind::Thread | FrameKind::LostRoot)
}

fn without_deleted(library: &str) -> &str {
    library.strip_suffix(" (deleted)").unwrap_or(library)
}

/// The path in perf's library column. Empty where the column names no file.
pub fn module_path(library: &str) -> &str {
    match library {
        "inlined" | "unknown" | "[unknown]" => "",
        _ => without_deleted(library),
    }
}

/// A frame without a symbol is named after its library: `[libc.so.6]`.
pub fn unresolved_name(library: &str) -> String {
    let library = without_deleted(library);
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
    intern_cut(recording, thread, leaf_first, leaf_first.len() == MAX_STACK)
}

/// As `intern`, for a stack that `may_be_cut` whatever its number of frames.
pub fn intern_cut(
    recording: &mut Recording,
    thread: u32,
    leaf_first: &mut Vec<FrameId>,
    may_be_cut: bool,
) -> Result<StackId> {
    let needs_no_mark = |&outermost: &FrameId| {
        is_entry_point(recording.frames.name(outermost))
            || recording.frames.kind(outermost) == FrameKind::LostRoot
    };
    if may_be_cut && !leaf_first.last().is_some_and(needs_no_mark) {
        leaf_first.push(recording.lost_root_mark());
    }
    if !recording.thread_name(thread).is_empty() {
        let (name, _) = recording.threads[thread as usize];
        leaf_first.push(name);
    }
    leaf_first.reverse();
    let stack = recording.stack(leaf_first);
    leaf_first.clear();
    stack
}

fn is_entry_point(symbol: &str) -> bool {
    let (name, _version) = symbol.split_once('@').unwrap_or((symbol, ""));
    // Unlike `_start`, these two can be a program's own functions.
    !matches!(name, "start" | "clone") && ENTRY_POINTS.contains(&name.trim_start_matches('_'))
}

/// Makes the corrections that need all of the stacks.
pub fn settle(recording: Recording) -> Result<Recording> {
    let deepest = if has_marks(&recording) {
        greatest_depth(&recording)
    } else {
        0
    };
    settle_after(recording, deepest)
}

/// As `settle`, where the longest call chain is known.
pub fn settle_after(mut recording: Recording, longest_chain: usize) -> Result<Recording> {
    if longest_chain > MAX_STACK && has_marks(&recording) {
        // The limit was raised, so nothing was cut at the default one.
        let mark = recording.lost_root_mark();
        recording.replace_frames(|frame| (frame != mark).then_some(frame))?;
    }
    idle::mark(&mut recording);
    let frames = &recording.frames;
    recording.has_jit_map = frames.ids().any(|id| frames.kind(id) == FrameKind::Jit);
    Ok(recording)
}

fn has_marks(Recording { frames, .. }: &Recording) -> bool {
    frames
        .ids()
        .any(|id| frames.kind(id) == FrameKind::LostRoot)
}

fn greatest_depth(Recording { frames, stacks, .. }: &Recording) -> usize {
    stacks.height(|stack| is_code(frames.kind(stacks.frame(stack))))
}
