//! Go's profiles as text, from `/debug/pprof/heap?debug=1` and its like.
//!
//! After a header, each stack is a line of numbers and addresses, then a `#` line for each frame,
//! leaf first, and a blank line.

mod kind;

use self::kind::{Kind, numbers};
use super::snapshots::Snapshots;
use super::source::Source;
use super::symbolize::Located;
use super::text::{Skipped, decode, for_each_line, lines};
use super::{Context, ReadOptions};
use crate::error::Result;
use crate::recording::{FrameId, FrameKind, Recording};

const EXAMINED_LINES: usize = 40;
const HEX: u32 = 16;
/// A stack's outermost frame has one of its last two addresses, since `runtime.goexit` is hidden.
const OUTER_ADDRESSES: usize = 2;

pub fn detect(head: &[u8]) -> bool {
    let mut first_lines = lines(head).take(EXAMINED_LINES);
    first_lines.any(|line| Kind::from_header(decode(line).trim_start()).is_some())
}

fn address(word: &str) -> Option<u64> {
    u64::from_str_radix(word.strip_prefix("0x")?, HEX).ok()
}

/// Reads what follows the `#` in `#  0x4a1010  main.load+0x30  /src/cart.go:21`.
fn frame(text: &str) -> Option<(u64, Located)> {
    let text = text.trim_start();
    let Some((word, rest)) = text.split_once(char::is_whitespace) else {
        return Some((address(text)?, Located::bare("[unknown]".into())));
    };
    let (function, rest) = rest.split_once("+0x")?;
    let (_offset, place) = rest.split_once(char::is_whitespace)?;
    let (path, line) = place.trim().rsplit_once(':')?;
    let located = Located {
        function: function.trim().to_owned(),
        line: Some((path.to_owned(), line.parse().ok()?)),
    };
    Some((address(word)?, located))
}

struct Stack {
    line_number: u64,
    numbers: Vec<f64>,
    outer_addresses: Vec<u64>,
    leaf_first: Vec<FrameId>,
    /// How many of the outermost addresses have no frame so far. Zero after a blank line.
    unnamed: usize,
}

impl Stack {
    /// `2: 8192 [6: 24576] @ 0x4a1011 0x4a2022`
    fn from_line(line: &str, line_number: u64) -> Option<Self> {
        let (values, addresses) = line.split_once('@')?;
        let outer = addresses.split_whitespace().rev().take(OUTER_ADDRESSES);
        Some(Self {
            line_number,
            numbers: numbers(values)?,
            outer_addresses: outer.filter_map(address).collect(),
            leaf_first: Vec::new(),
            unnamed: OUTER_ADDRESSES,
        })
    }
}

struct Profiles<'a> {
    options: &'a ReadOptions,
    snapshots: Snapshots,
    kind: Option<Kind>,
    stack: Option<Stack>,
    /// The headers' totals, less the stacks so far.
    missing: f64,
    skipped: Skipped,
}

impl Profiles<'_> {
    fn take_line(&mut self, line: &str, number: u64) -> Result<()> {
        if line.is_empty() {
            if let Some(stack) = &mut self.stack {
                stack.unnamed = 0;
            }
        } else if let Some(comment) = line.strip_prefix('#') {
            self.take_comment(comment, number);
        } else {
            self.close_stack()?;
            self.stack = Stack::from_line(line, number);
            if self.stack.is_none() {
                self.take_heading(line, number);
            }
        }
        Ok(())
    }

    /// Besides frames there are a goroutine's labels, and the runtime's statistics at the end.
    fn take_comment(&mut self, comment: &str, number: u64) {
        if !comment.trim_start().starts_with("0x") {
            return;
        }
        let Some((stack, (address, located))) = self.stack.as_mut().zip(frame(comment)) else {
            return self.skipped.add(number);
        };
        let frames = &mut self.snapshots.recording.frames;
        let id = frames.intern(&located.name(self.options), FrameKind::Native);
        stack.leaf_first.push(id);
        // The first line has return addresses, and a frame has the byte before, inside the call.
        let place = stack
            .outer_addresses
            .iter()
            .position(|&outer| outer == address.wrapping_add(1));
        stack.unnamed = place.unwrap_or(OUTER_ADDRESSES);
    }

    fn take_heading(&mut self, line: &str, number: u64) {
        if let Some((kind, total)) = Kind::from_header(line) {
            self.snapshots.begin();
            let default = &mut self.snapshots.recording.default_event;
            default.get_or_insert_with(|| kind.default_event().to_owned());
            self.missing += total;
            self.kind = Some(kind);
            return;
        }
        match (&mut self.kind, line.split_once('=')) {
            (Some(Kind::Contention { cycles_a_second }), Some(("cycles/second", speed))) => {
                *cycles_a_second = speed.parse().ok().filter(|&speed| speed > 0.0);
            }
            // Current versions of Go have already multiplied by it.
            (_, Some(("sampling period", _))) => {}
            (Some(_), _) => self.skipped.add(number),
            (None, _) => {}
        }
    }

    fn close_stack(&mut self) -> Result<()> {
        let Some(mut stack) = self.stack.take() else {
            return Ok(());
        };
        let kind = self.kind.as_ref();
        let Some((kind, values)) = kind.zip(kind.and_then(|kind| kind.values(&stack.numbers)))
        else {
            self.skipped.add(stack.line_number);
            return Ok(());
        };
        self.missing -= kind.counted(&stack.numbers);
        stack.leaf_first.reverse();
        let id = self.snapshots.recording.stack(&stack.leaf_first)?;
        let thread = self.snapshots.recording.thread("", 0);
        for (name, value) in values {
            let event = self.snapshots.recording.event(name, || kind.meaning(name));
            self.snapshots.add(event, thread, id, value)?;
        }
        Ok(())
    }
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let mut profiles = Profiles {
        options: context.options,
        snapshots: Snapshots::default(),
        kind: None,
        stack: None,
        missing: 0.0,
        skipped: Skipped::default(),
    };
    for_each_line(source, |line, number, _| {
        profiles.take_line(decode(line).trim_start(), number)
    })?;
    // One address without a frame may be `runtime.goexit`, unless the totals show that the file is cut off.
    let unfinished = profiles.stack.take_if(|stack| {
        let counted = profiles
            .kind
            .as_ref()
            .map_or(0.0, |kind| kind.counted(&stack.numbers));
        stack.unnamed > usize::from(profiles.missing <= counted)
    });
    profiles.close_stack()?;
    let mut recording = profiles.snapshots.recording;
    if unfinished.is_some() || profiles.missing > 0.0 {
        recording.warn(source.cut_off_warning());
    }
    profiles.skipped.report(source, &mut recording);
    Ok(recording)
}
