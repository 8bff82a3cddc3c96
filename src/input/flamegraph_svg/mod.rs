//! A finished flamegraph from flamegraph.pl or inferno, which cargo-flamegraph and py-spy use.
//!
//! `markup` finds the boxes, `tooltip` reads each one's name and count, and `nesting` works out
//! from their positions which box called which. One file is one profile, without time.

mod markup;
mod nesting;
mod tooltip;

use memchr::memmem;

use self::markup::Drawing;
use self::nesting::Tree;
use super::folded::split_kind;
use super::snapshots::Snapshots;
use super::source::Source;
use super::text::{decode, without_offset};
use super::{Context, idle, meanings};
use crate::common::units;
use crate::error::Result;
use crate::recording::{ROOT, Recording, StackId};

const EXAMINED_BYTES: usize = 4096;
const OPENINGS: [&[u8]; 4] = [b"<?xml", b"<!DOCTYPE", b"<!--", b"<svg"];
const USUAL_UNIT: &str = "samples";
/// How `encode::svg` opens every clip.
const OUR_OPENING: &[u8] = br#"role="img"><title>"#;

const NO_FLAMEGRAPH: &str = "this SVG is not a flamegraph from flamegraph.pl or inferno: \
    no box has a tooltip such as `main (12 samples, 3.45%)`; \
    give the recording that it was drawn from";
const OUR_OWN: &str = "this SVG looks like a clip that flamereel drew, which holds no counts; \
    give the recording that it was drawn from";
const LEFT_OUT: &str = "a flamegraph SVG leaves out its narrowest boxes, \
    so their samples count as their parents' own";
const DIFFERENTIAL: &str = "this is a differential flamegraph; using its widths, \
    which are those of the second profile, and not its colours";
const ROUNDED: &str = "the counts in the SVG's tooltips do not match its boxes, \
    as when fractions were rounded; using the boxes' widths";

/// Where the document starts, below any title or shell prompt.
fn start(head: &[u8]) -> Option<usize> {
    let head = &head[..head.len().min(EXAMINED_BYTES)];
    let root = memmem::find(head, b"<svg")?;
    let later_lines = memchr::memchr_iter(b'\n', &head[..root]).map(|end| end + 1);
    let opens_markup = |&line: &usize| {
        let text = head[line..].trim_ascii_start();
        OPENINGS.iter().any(|opening| text.starts_with(opening))
    };
    let start = std::iter::once(0).chain(later_lines).find(opens_markup)?;
    let is_in_page = memmem::find(&head[..root].to_ascii_lowercase(), b"<html").is_some();
    (!is_in_page).then_some(start)
}

/// Takes any SVG, because only the whole file shows whether it is a flamegraph.
pub fn detect(head: &[u8]) -> bool {
    start(head).is_some()
}

pub fn is_ours(head: &[u8]) -> bool {
    detect(head) && memmem::find(&head[..head.len().min(EXAMINED_BYTES)], OUR_OPENING).is_some()
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    source.skip_head(start(source.head()).unwrap_or(0));
    let bytes = source.read_whole()?;
    let drawing = Drawing::parse(&decode(&bytes)).map_err(|problem| source.invalid(problem))?;
    if drawing.boxes.is_empty() {
        let refusal = if is_ours(&bytes) {
            OUR_OWN
        } else {
            NO_FLAMEGRAPH
        };
        return Err(source.invalid(refusal));
    }
    let tree = Tree::of(&drawing.boxes).map_err(|problem| source.invalid(problem))?;
    let mut recording = record(&tree).map_err(|error| source.invalid(error))?;
    idle::mark(&mut recording);

    recording.warn(LEFT_OUT.into());
    if drawing.boxes.iter().any(|one| one.tooltip.has_change) {
        recording.warn(DIFFERENTIAL.into());
    }
    if tree.is_by_width {
        recording.warn(ROUNDED.into());
    }
    if drawing.uncounted > 0 {
        let name = source.name.display();
        let tooltips = units::counted(drawing.uncounted as f64, "tooltip");
        recording.warn(format!(
            "{name}: found {tooltips} without a count; those functions are left out"
        ));
    }
    Ok(recording)
}

fn record(tree: &Tree<'_>) -> Result<Recording> {
    let mut profile = Snapshots::default();
    // Another unit gets an event of its own, so that bytes are never added to samples.
    let name = match tree.unit {
        USUAL_UNIT => "",
        unit => unit,
    };
    let event = profile.recording.event(name, || meanings::of_unit(name));
    let thread = profile.recording.thread("", 0);
    let mut stacks: Vec<StackId> = Vec::with_capacity(tree.calls.len());
    for call in &tree.calls {
        let stack = match call.caller {
            None => ROOT,
            Some(caller) => {
                let (name, kind) = split_kind(call.name);
                let name = decode(without_offset(name.as_bytes()));
                let recording = &mut profile.recording;
                let frame = recording.frames.intern(&name, kind);
                recording.callee(stacks[caller], call.depth - 1, frame)?
            }
        };
        stacks.push(stack);
        profile.add(event, thread, stack, call.own.max(0.0))?;
    }
    Ok(profile.recording)
}
