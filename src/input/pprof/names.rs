//! The frames of a profile's locations.

use foldhash::HashMap;

use super::schema::{Function, Location, Mapping, Profile};
use crate::input::ReadOptions;
use crate::input::symbolize::{Library, Located, Offset};
use crate::recording::{FrameId, FrameKind, Recording};

/// Functions in such files are told apart by them, since their own names have no scope.
const SCRIPTS: [&str; 7] = [".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".php"];

struct Names<'a> {
    profile: &'a Profile,
    options: &'a ReadOptions,
    functions: HashMap<u64, &'a Function>,
    mappings: HashMap<u64, (&'a Mapping, Library)>,
}

/// By each location's id, the outermost first.
pub fn of_locations(
    profile: &Profile,
    options: &ReadOptions,
    recording: &mut Recording,
) -> HashMap<u64, Vec<FrameId>> {
    let library = |mapping: &Mapping| {
        Library::new(&profile.text(mapping.path), &profile.text(mapping.build_id))
    };
    let names = Names {
        profile,
        options,
        functions: profile.functions.iter().map(|one| (one.id, one)).collect(),
        mappings: profile
            .mappings
            .iter()
            .map(|one| (one.id, (one, library(one))))
            .collect(),
    };
    let locations = profile.locations.iter();
    let frames = locations
        .map(|one| (one.id, names.frames_of(one, recording)))
        .collect();
    let in_order = profile.mappings.iter().map(|one| {
        let (_, library) = &names.mappings[&one.id];
        library
    });
    recording.warnings.extend(Library::warning(in_order));
    frames
}

impl Names<'_> {
    fn frames_of(&self, location: &Location, recording: &mut Recording) -> Vec<FrameId> {
        let mapping = self.mappings.get(&location.mapping);
        let module = mapping.map_or("", |(_, library)| library.path());
        let most = if self.options.no_inline {
            1
        } else {
            usize::MAX
        };
        let mut frames = Vec::new();
        for line in location.lines.iter().rev().take(most) {
            if let Some(function) = self.functions.get(&line.function) {
                let (name, kind) = self.name(function, line.number);
                frames.push(recording.frames.intern_in(&name, kind, module));
            }
        }
        match mapping {
            _ if !frames.is_empty() => frames,
            Some((mapping, library)) => {
                let inside = location.address.wrapping_sub(mapping.memory_start);
                let offset = Offset::InFile(inside.wrapping_add(mapping.file_offset));
                library.frames_at(offset, self.options, recording)
            }
            None => vec![recording.frames.intern("[unknown]", FrameKind::Native)],
        }
    }

    fn name(&self, function: &Function, running_line: i64) -> (String, FrameKind) {
        let text = |index: u64| self.profile.text(index);
        let mut names = [
            text(function.name),
            text(function.symbol),
            "(anonymous)".into(),
        ]
        .into_iter();
        let name = names.find(|name| !name.is_empty()).unwrap_or_default();
        let path = text(function.path);
        if SCRIPTS.iter().any(|ending| path.ends_with(ending)) || path.starts_with("node:") {
            let has_first = function.first_line > 0 && !self.options.lines;
            let line = if has_first {
                function.first_line
            } else {
                running_line
            };
            return (format!("{name} ({path}:{line})"), FrameKind::Jit);
        }
        let line = u32::try_from(running_line).ok().filter(|&line| line > 0);
        let located = Located {
            function: name.into_owned(),
            line: line.map(|line| (path.into_owned(), line)),
        };
        (located.name(self.options).into_owned(), FrameKind::Native)
    }
}
