//! Writes samples as folded stacks: `root;child;leaf 12`.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use super::{Children, FrameId, FrameKind, ROOT, Selection, StackId, Stacks};
use crate::error::Result;

/// What is written for samples without a frame.
pub const NO_STACK: &str = "[no stack]";
const BUFFER_BYTES: usize = 1 << 16;

/// Samples as folded stacks, the text that other flamegraph tools read: `root;child;leaf 12`.
pub struct Folded<'a> {
    pub(crate) selection: Selection<'a>,
    /// In alphabetical order. Frames of equal name are one frame.
    names: Vec<String>,
    /// The stacks over indices into `names`, and the map from the recording's stack ids to these.
    printed: Stacks,
    printed_of: Vec<StackId>,
}

/// A stack that is still to be written, and the length of its caller's line.
struct Pending {
    stack: StackId,
    prefix: usize,
}

/// Replaces `;` in a name with `:`, because `;` separates frames in folded stacks.
pub fn folded_name(name: &str) -> Cow<'_, str> {
    if name.contains(';') {
        name.replace(';', ":").into()
    } else {
        name.into()
    }
}

impl<'a> Folded<'a> {
    pub(crate) fn new(selection: Selection<'a>) -> Result<Self> {
        let recording = &selection.recording;
        let frames = &recording.frames;
        let mut sorted: Vec<(String, FrameId)> = frames
            .ids()
            .filter(|&id| frames.kind(id) != FrameKind::LostRoot)
            .map(|id| (folded_name(frames.name(id)).into_owned(), id))
            .collect();
        sorted.sort_unstable();
        let mut names: Vec<String> = Vec::new();
        let mut rank = vec![None; frames.ids().len()];
        for (name, id) in sorted {
            if names.last() != Some(&name) {
                names.push(name);
            }
            rank[id as usize] = Some(names.len() as FrameId - 1);
        }
        let mut printed = Stacks::default();
        let printed_of = printed.absorb(&recording.stacks, |frame| rank[frame as usize])?;
        Ok(Self {
            selection,
            names,
            printed,
            printed_of,
        })
    }
}

impl fmt::Debug for Folded<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Folded").finish_non_exhaustive()
    }
}

impl Folded<'_> {
    /// What the reader skipped or guessed, and which event was chosen among several.
    pub fn warnings(&self) -> &[String] {
        &self.selection.warnings
    }

    /// Writes one line for each distinct stack, sorted. Of a series of heap profiles it writes the last.
    ///
    /// # Errors
    /// Those of `writer`.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.write_part(self.selection.whole_indices(), &mut writer)
    }

    /// As `write_to`, for some of the selection's samples.
    pub(crate) fn write_part(&self, samples: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
        let mut weights: Vec<Option<f64>> = vec![None; self.printed.len()];
        let mut is_linked = vec![false; self.printed.len()];
        let mut links = Vec::new();
        for sample in &self.selection.samples[samples] {
            let mut stack = self.printed_of[sample.stack as usize];
            *weights[stack as usize].get_or_insert(0.0) += self.selection.weight(sample);
            while stack != ROOT && !is_linked[stack as usize] {
                is_linked[stack as usize] = true;
                let parent = self.printed.parent(stack);
                links.push((parent, stack));
                stack = parent;
            }
        }
        let mut children = Children::new(self.printed.len(), links.iter().copied());
        let mut line = Vec::new();
        let mut pending = vec![Pending {
            stack: ROOT,
            prefix: 0,
        }];
        while let Some(Pending { stack, prefix }) = pending.pop() {
            line.truncate(prefix);
            if stack != ROOT {
                let name = &self.names[self.printed.frame(stack) as usize];
                line.extend_from_slice(name.as_bytes());
            }
            // In a trace, a call with no self time gets no line of its own.
            let is_worth_a_line =
                |&weight: &f64| weight > 0.0 || !self.selection.recording.is_traced;
            if let Some(weight) = weights[stack as usize].filter(is_worth_a_line) {
                out.write_all(if stack == ROOT {
                    NO_STACK.as_bytes()
                } else {
                    &line
                })?;
                write_weight(weight, &mut out)?;
            }
            if stack != ROOT {
                line.push(b';');
            }
            let callees = children.of(stack);
            callees.sort_unstable_by_key(|&child| self.printed.frame(child));
            let prefix = line.len();
            pending.extend(callees.iter().rev().map(|&stack| Pending { stack, prefix }));
        }
        out.flush()
    }
}

fn write_weight(weight: f64, out: &mut impl Write) -> io::Result<()> {
    if weight.fract() == 0.0 {
        return writeln!(out, " {}", weight as u128);
    }
    // Rounding to nine decimals hides the floating-point error of the sum.
    let digits = format!("{weight:.9}");
    writeln!(
        out,
        " {}",
        digits.trim_end_matches('0').trim_end_matches('.')
    )
}
