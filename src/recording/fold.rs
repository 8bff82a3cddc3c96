//! Writes samples as folded stacks: `root;child;leaf 12`.

use std::io::{self, Write};
use std::ops::Range;

use super::{
    Children, FrameId, FrameKind, ROOT, Recording, SampleOptions, Selection, StackId, Stacks,
    Weight,
};
use crate::error::Result;

/// The recording's stacks as they are printed: frames of equal name are one frame, numbered alphabetically.
pub struct Folder<'a> {
    selection: &'a Selection<'a>,
    names: Vec<String>,
    printed: Stacks,
    printed_of: Vec<StackId>,
}

impl<'a> Selection<'a> {
    /// Folded stacks count samples unless the user asks otherwise. Calls that open and close are not samples, so their time counts.
    pub fn for_folding(recording: &'a Recording, options: &SampleOptions) -> Result<Self> {
        let default = if recording.is_traced {
            Weight::Period
        } else {
            Weight::Count
        };
        Self::new(
            recording,
            &SampleOptions {
                weight: options.weight.or(Some(default)),
                ..options.clone()
            },
        )
    }

    pub fn folder(&self) -> Result<Folder<'_>> {
        let frames = &self.recording.frames;
        let mut sorted: Vec<(String, FrameId)> = frames
            .ids()
            .map(|id| (frames.name(id).replace(';', ":"), id))
            .collect();
        sorted.sort_unstable();
        let mut names: Vec<String> = Vec::new();
        let mut rank = vec![None; sorted.len()];
        for (name, id) in sorted
            .into_iter()
            .filter(|&(_, id)| frames.kind(id) != FrameKind::LostRoot)
        {
            if names.last() != Some(&name) {
                names.push(name);
            }
            rank[id as usize] = Some(names.len() as FrameId - 1);
        }
        let mut printed = Stacks::default();
        let printed_of = printed.absorb(&self.recording.stacks, |frame| rank[frame as usize])?;
        Ok(Folder {
            selection: self,
            names,
            printed,
            printed_of,
        })
    }
}

impl Folder<'_> {
    /// Writes the given samples of the selection, one line for each distinct stack, sorted.
    pub fn write(&self, samples: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
        let mut weights: Vec<Option<f64>> = vec![None; self.printed.len()];
        let mut used = vec![false; self.printed.len()];
        let mut links = Vec::new();
        for sample in &self.selection.samples[samples] {
            let mut stack = self.printed_of[sample.stack as usize];
            *weights[stack as usize].get_or_insert(0.0) += self.selection.weight(sample);
            while stack != ROOT && !std::mem::replace(&mut used[stack as usize], true) {
                links.push((self.printed.parent(stack), stack));
                stack = self.printed.parent(stack);
            }
        }
        let mut children = Children::new(self.printed.len(), links.iter().copied());
        let mut line = Vec::new();
        let mut pending = vec![(ROOT, 0)];
        while let Some((stack, prefix)) = pending.pop() {
            line.truncate(prefix);
            if stack != ROOT {
                line.extend_from_slice(self.names[self.printed.frame(stack) as usize].as_bytes());
            }
            if let Some(weight) = weights[stack as usize] {
                out.write_all(if stack == ROOT { b"[no stack]" } else { &line })?;
                write_weight(weight, out)?;
            }
            if stack != ROOT {
                line.push(b';');
            }
            let callees = children.of(stack);
            callees.sort_unstable_by_key(|&child| self.printed.frame(child));
            pending.extend(callees.iter().rev().map(|&child| (child, line.len())));
        }
        out.flush()
    }
}

fn write_weight(weight: f64, out: &mut dyn Write) -> io::Result<()> {
    if weight.fract() == 0.0 {
        return writeln!(out, " {}", weight as u128);
    }
    // Nine decimals hide the error that adding binary fractions leaves.
    writeln!(
        out,
        " {}",
        format!("{weight:.9}")
            .trim_end_matches('0')
            .trim_end_matches('.')
    )
}
