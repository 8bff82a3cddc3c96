//! The file and the package that a frame belongs to, and `--group`, which draws those in its place.

use super::names::{Description, Origin};
use super::naming::Naming;
use super::{Fate, FrameId, FrameKind, Renamed, Selection};
use crate::common::named::named_enum;
use crate::error::Result;

named_enum! {
    /// What one box stands for, in place of a function.
    Group {
        /// A source file. A frame without one uses its class, or else its module.
        File = "file",
        /// A package, crate or library. A frame without one uses its file.
        Package = "package",
    }
}

const KERNEL: &str = "[kernel]";
/// Many directories have a file with one of these stems, so the directory is part of its name.
const COMMON_STEMS: [&str; 10] = [
    "__init__", "base", "common", "core", "helpers", "index", "models", "util", "utils", "views",
];

impl Naming<'_> {
    /// The name of the frame's file or package. `None` if that is unknown, or it is not code.
    pub fn group_of(&self, frame: FrameId, group: Group) -> Option<String> {
        let about = self.of(frame);
        match self.kind(frame) {
            FrameKind::Kernel => return Some(KERNEL.into()),
            FrameKind::Native | FrameKind::Jit if about.origin != Origin::Heading => {}
            _ => return None,
        }
        let module = || self.module_name(frame);
        match group {
            Group::File => file(about).or_else(|| class(about)).or_else(module),
            Group::Package => package(about)
                .or_else(|| file(about))
                .or_else(module)
                .or_else(|| class(about)),
        }
    }

    pub fn file_of(&self, frame: FrameId) -> Option<String> {
        file(self.of(frame))
    }

    /// The frame's file, or else its class. Unlike a group, never a whole binary.
    pub fn source_of(&self, frame: FrameId) -> Option<String> {
        file(self.of(frame)).or_else(|| class(self.of(frame)))
    }

    /// `libx264` for code in `/usr/lib/libx264.so.164`, also if only its name in brackets says so.
    pub fn module_name(&self, frame: FrameId) -> Option<String> {
        let bracketed = self
            .of(frame)
            .identity
            .strip_prefix('[')
            .and_then(|name| name.strip_suffix(']'));
        let module = Some(self.recording.frames.module(frame)).filter(|path| !path.is_empty());
        let file = module.or(bracketed)?.rsplit(['/', '\\']).next()?;
        let name = [".so", ".dylib", ".dll", ".exe"]
            .iter()
            .find_map(|end| Some(&file[..file.find(end)?]));
        let name = name.unwrap_or(file).trim_matches(['[', ']']);
        let is_nameless = name.is_empty() || name == "unknown" || name.starts_with("perf-");
        (!is_nameless).then(|| name.to_owned())
    }
}

fn file(about: &Description) -> Option<String> {
    let path = &about.place.as_ref()?.path;
    if path.starts_with("node:") {
        return Some(path.to_owned());
    }
    let mut parts = path.rsplit(['/', '\\']);
    let name = parts.next().filter(|name| !name.is_empty())?;
    let is_common = name
        .split('.')
        .next()
        .is_some_and(|stem| COMMON_STEMS.contains(&stem));
    Some(match parts.next().filter(|_| is_common) {
        Some(directory) => format!("{directory}/{name}"),
        None => name.to_owned(),
    })
}

/// `Cart` for `Cart.total` and for `Cart::total`. For a plain function of Go or Rust, its module.
fn class(about: &Description) -> Option<String> {
    let label = Some(&about.label).filter(|_| about.origin != Origin::Unresolved)?;
    let (class, _) = label.rsplit_once("::").or(label.rsplit_once('.'))?;
    (!class.is_empty() && !label.contains(' ')).then(|| class.to_owned())
}

fn package(about: &Description) -> Option<String> {
    let is_node = about
        .place
        .as_ref()
        .is_some_and(|place| place.path.starts_with("node:"));
    let package = if is_node { "node" } else { &about.package };
    (!package.is_empty()).then(|| package.to_owned())
}

/// Replaces each frame by its group, and merges the frames of one group that call each other.
pub fn apply(selection: &mut Selection<'_>, group: Group) -> Result<()> {
    let naming = Naming::new(&selection.recording);
    let mut target = selection.recording.emptied();
    let fate = |frame: FrameId| {
        let becomes = naming.group_of(frame, group).map_or(frame, |name| {
            let grouped = target.frames.intern(&name, FrameKind::Label);
            let history = &mut target.history;
            let mut former = history.aliases.get(&frame).cloned().unwrap_or_default();
            former.push(frame);
            history.aliases.entry(grouped).or_default().extend(former);
            let renamed = Renamed {
                original: frame,
                label: name.clone(),
                identity: name,
            };
            // A group is described like its most ordinary member, not like an entry point or a stub.
            let rank = |frame: FrameId| {
                let about = naming.of(frame);
                (about.origin, !about.is_entry, !about.is_anonymous)
            };
            let known = history.renamed.get(&grouped);
            if !naming.frames().contains(&grouped)
                && known.is_none_or(|known| rank(frame) > rank(known.original))
            {
                history.renamed.insert(grouped, renamed);
            }
            grouped
        });
        Fate {
            becomes: Some(becomes),
            is_root: false,
            merges_repeats: becomes != frame,
        }
    };
    let fates: Vec<Fate> = naming.frames().map(fate).collect();
    selection.rewrite(target, &fates)
}
