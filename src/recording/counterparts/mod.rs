//! Matches each frame of a baseline run ("theirs") with the same function in this run ("ours").
//!
//! Functions with a source location are matched by `places`, which allows for moved files and
//! lines. The rest are matched by symbol, and then by identity. Last, if the binary seems to have
//! been renamed between the runs, its main threads are matched with each other.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

mod places;

use crate::recording::names::Origin;
use crate::recording::naming::Naming;
use crate::recording::{FrameId, FrameKind, ROOT, Selection, folded_name};

/// Linux cuts a binary's name to this length to name its thread.
const THREAD_NAME_BYTES: usize = 15;

/// For each frame of the baseline, one of ours that is the same function.
pub struct Counterparts(Vec<Option<FrameId>>);

impl Counterparts {
    pub fn new(
        ours: &Naming<'_>,
        selection: &Selection<'_>,
        theirs: &Naming<'_>,
        baseline: &Selection<'_>,
    ) -> Self {
        let by_symbol = Index::new(ours, |frame| ours.symbol(frame));
        let by_identity = Index::new(ours, |frame| &ours.of(frame).identity);
        let by_place = places::pair(ours, theirs);
        let find = |frame: FrameId| {
            let identity = theirs.of(frame).identity.as_str();
            let kind = theirs.kind(frame);
            let namesake = by_symbol.find(theirs.symbol(frame), kind);
            let Some(&moved) = by_place.get(identity) else {
                return namesake.or_else(|| by_identity.find(identity, kind));
            };
            // After lines move, an equal symbol may be another function, so the place decides.
            let is_same = |&other: &FrameId| ours.of(other).identity == ours.of(moved).identity;
            namesake.filter(is_same).or(Some(moved))
        };
        let mut counterparts = Self(theirs.frames().map(find).collect());
        counterparts.follow_renaming(
            &Program::all(ours, selection),
            &Program::all(theirs, baseline),
        );
        counterparts
    }

    pub fn of(&self, frame: FrameId) -> Option<FrameId> {
        self.0[frame as usize]
    }

    /// Handles a renamed binary, by matching the busiest unmatched program of each run.
    fn follow_renaming(&mut self, ours: &[Program], theirs: &[Program]) {
        let taken: HashSet<FrameId> = self.0.iter().flatten().copied().collect();
        let new = ours.iter().find(|new| !taken.contains(&new.root));
        let old = theirs.iter().find(|old| self.of(old.root).is_none());
        if let (Some(new), Some(old)) = (new, old) {
            self.0[old.root as usize] = Some(new.root);
            if let Some(binary) = old.binary {
                self.0[binary as usize] = self.of(binary).or(new.binary);
            }
        }
    }
}

/// Frames by symbol or identity. Formats differ in frame kinds and in `;`, so neither has to match.
struct Index<'a> {
    naming: &'a Naming<'a>,
    frames: HashMap<Cow<'a, str>, Vec<FrameId>>,
}

impl<'a> Index<'a> {
    fn new(naming: &'a Naming<'a>, name: impl Fn(FrameId) -> &'a str) -> Self {
        let mut frames: HashMap<_, Vec<FrameId>> = HashMap::default();
        for frame in naming.frames() {
            let namesakes = frames.entry(folded_name(name(frame))).or_default();
            let is_like = |&other: &FrameId| naming.kind(other) == naming.kind(frame);
            if !namesakes.iter().any(is_like) {
                namesakes.push(frame);
            }
        }
        Self { naming, frames }
    }

    /// Prefers a frame of the same kind.
    fn find(&self, name: &str, kind: FrameKind) -> Option<FrameId> {
        let namesakes = self.frames.get(folded_name(name).as_ref())?.iter().copied();
        namesakes.min_by_key(|&frame| self.naming.kind(frame) != kind)
    }
}

/// The frames that carry a binary's name.
struct Program {
    /// Its main thread.
    root: FrameId,
    /// The frame `[name]`, which stands for the binary's code that has no symbols.
    binary: Option<FrameId>,
}

impl Program {
    /// The programs at the roots of the selection's stacks, the busiest first.
    fn all(naming: &Naming<'_>, selection: &Selection<'_>) -> Vec<Self> {
        /// Only this many of the busiest threads are considered.
        const CANDIDATES: usize = 16;
        let stacks = &naming.recording.stacks;
        let mut totals = selection.stack_weights();
        stacks.accumulate(&mut totals);
        let is_root = |stack| stack != ROOT && stacks.parent(stack) == ROOT;
        let mut roots = Vec::new();
        for stack in stacks.ids().filter(|&stack| totals[stack as usize] > 0.0) {
            let frame = stacks.frame(stack);
            let about = naming.of(frame);
            let starts_program = about.is_entry || about.origin == Origin::Plumbing;
            if is_root(stack) && naming.kind(frame) == FrameKind::Thread {
                roots.push(stack);
            } else if starts_program && is_root(stacks.parent(stack)) {
                // Folded stacks do not mark threads: a root that calls an entry point is one.
                roots.push(stacks.parent(stack));
            }
        }
        roots.sort_by(|&a, &b| {
            totals[b as usize]
                .total_cmp(&totals[a as usize])
                .then(a.cmp(&b))
        });
        roots.dedup();
        roots.truncate(CANDIDATES);
        let program = |root: FrameId| Self {
            root,
            binary: naming
                .frames()
                .find(|&frame| is_binary_of(naming.symbol(frame), naming.symbol(root))),
        };
        roots
            .iter()
            .map(|&root| program(stacks.frame(root)))
            .collect()
    }
}

fn is_binary_of(symbol: &str, thread: &str) -> bool {
    let file = symbol.strip_prefix('[').and_then(|s| s.strip_suffix(']'));
    let may_be_cut = thread.len() == THREAD_NAME_BYTES;
    file.is_some_and(|file| file == thread || (may_be_cut && file.starts_with(thread)))
}
