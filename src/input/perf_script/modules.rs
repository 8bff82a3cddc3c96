//! Corrects two ways in which `perf script` puts a frame in the wrong place.

use std::collections::BTreeSet;

use super::frame::Frame;
use crate::error::Result;
use crate::input::perf_stack::{module_path, unresolved_name};
use crate::input::text::decode;
use crate::recording::{FrameId, FrameKind, Frames, Recording};

/// How glibc's internal names start.
const GLIBC_PREFIXES: [&str; 8] = [
    "__GI_",
    "__libc_",
    "__mem",
    "__str",
    "__pthread_",
    "___pthread_",
    "_IO_",
    "_dl_",
];
const GLIBC: &str = "libc.so.6";
/// A sample this far into a symbol suggests that the symbol has no size. Hardly any function is so long.
pub const LONGEST_FUNCTION: u64 = 128 << 10;

/// perf prints `(inlined)` in place of a module. Such frames wait here for the function that holds
/// them, which is the next line with the same address.
#[derive(Default)]
pub struct Inlined<'a> {
    address: &'a [u8],
    waiting: Vec<FrameId>,
}

impl<'a> Inlined<'a> {
    /// Takes each distinct frame line in order, with the frames that it was interned as.
    pub fn note(&mut self, line: &Frame<'a>, ids: &[FrameId], frames: &mut Frames) {
        if line.address != self.address {
            self.give_up(frames);
            self.address = line.address;
        }
        match line.library {
            Some(b"inlined") => self.waiting.extend(ids),
            Some(library) if !self.waiting.is_empty() => {
                self.place(module_path(&decode(library)), frames);
            }
            _ => {}
        }
    }

    /// perf marks even the holder as inlined if its symbol and its debug information name it
    /// differently. That is usual in glibc, whose public names are aliases.
    pub fn give_up(&mut self, frames: &mut Frames) {
        let is_glibc = self.waiting.last().is_some_and(|&holder| {
            let name = frames.name(holder);
            GLIBC_PREFIXES.iter().any(|start| name.starts_with(start))
        });
        self.place(if is_glibc { GLIBC } else { "" }, frames);
    }

    fn place(&mut self, module: &str, frames: &mut Frames) {
        for frame in self.waiting.drain(..) {
            frames.place_in(frame, module);
        }
    }
}

/// perf lets a symbol of size 0 reach to the next symbol, which in a stripped library is far away.
/// Renames such `sprawling` symbols after their library, like its other code without names.
pub fn unname(recording: &mut Recording, sprawling: &BTreeSet<String>) -> Result<()> {
    let mut renamed = Vec::new();
    for name in sprawling {
        let frame = recording.frames.intern(name, FrameKind::Native);
        let library = unresolved_name(recording.frames.module(frame));
        let known_frames = recording.frames.ids().end;
        let unnamed = recording.frames.intern(&library, FrameKind::Native);
        let is_stripped = unnamed < known_frames;
        if is_stripped {
            renamed.push((frame, unnamed));
            recording.warn(format!(
                "perf named over {} kB of the stripped {library} as {name}, which likely has no \
                 size; those frames are named after the library",
                LONGEST_FUNCTION >> 10
            ));
        }
    }
    if renamed.is_empty() {
        return Ok(());
    }
    let renamed: foldhash::HashMap<FrameId, FrameId> = renamed.into_iter().collect();
    recording.replace_frames(|frame| Some(renamed.get(&frame).copied().unwrap_or(frame)))
}
