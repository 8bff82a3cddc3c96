//! Python's cProfile data: for each function and each of its callers, counts of calls and exact times.
//!
//! It has no whole stacks, so `estimate` makes some that agree with those times.

mod estimate;
mod graph;
mod marshal;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::graph::{Call, Function, Graph};
use self::marshal::{Object, REFERENCE_FLAG, Reader};
use super::Context;
use super::source::Source;
use crate::common::units;
use crate::error::Result;
use crate::recording::names::python_built_in;
use crate::recording::{
    Evidence, FrameId, FrameKind, Meaning, MeasureName, NANOS, NANOS_A_MICRO, Recording, Sample,
    Unit,
};

/// The file of a function that is written in C.
const BUILT_IN: &str = "~";
/// A larger error in a function's total, as a share of all time, gets a warning.
const NOTABLE_ERROR: f64 = 0.01;
/// No profile lasts longer, in seconds.
const LONGEST_TIME: f64 = 1e9;

/// A dictionary whose first key is a tuple of file, line and name.
pub fn detect(head: &[u8]) -> bool {
    const KEY_LENGTH: u8 = 3;
    let [dictionary, tuple, KEY_LENGTH, ..] = *head else {
        return false;
    };
    dictionary & !REFERENCE_FLAG == b'{' && matches!(tuple & !REFERENCE_FLAG, b'(' | b')')
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    file: Rc<str>,
    name: Rc<str>,
    line: u32,
}

impl Key {
    fn of(object: &Object) -> Option<Self> {
        let Object::Tuple(parts) = object else {
            return None;
        };
        let [Object::Text(file), Object::Number(line), Object::Text(name)] = &parts[..] else {
            return None;
        };
        Some(Self {
            file: file.clone(),
            name: name.clone(),
            line: *line as u32,
        })
    }
}

/// The counts of calls, and the own and total seconds, with which a row begins.
fn numbers(row: &Object) -> Option<[f64; 4]> {
    let Object::Tuple(parts) = row else {
        return None;
    };
    let [
        Object::Number(a),
        Object::Number(b),
        Object::Number(own),
        Object::Number(total),
        ..,
    ] = parts[..]
    else {
        return None;
    };
    // Subtracting the callees' time can leave a little less than nothing.
    (own < LONGEST_TIME && total < LONGEST_TIME).then_some([
        a,
        b,
        own.max(0.0),
        total.max(own).max(0.0),
    ])
}

/// The keys in order, and the graph with a function for each and one for what is missing. A file of `size` bytes has fewer calls than that.
fn graph_of(profile: &Object, size: usize) -> Option<(Vec<Key>, Graph)> {
    let Object::Dictionary(entries) = profile else {
        return None;
    };
    let rows: BTreeMap<Key, &Object> = entries
        .iter()
        .map(|(key, row)| Some((Key::of(key)?, row)))
        .collect::<Option<_>>()?;
    let keys: Vec<Key> = rows.keys().cloned().collect();
    let mut graph = Graph::default();
    let mut room = size;
    for (index, row) in rows.into_values().enumerate() {
        let [outermost_calls, all_calls, own, total] = numbers(row)?;
        let Object::Tuple(parts) = row else {
            return None;
        };
        let Object::Dictionary(callers) = parts.last()? else {
            return None;
        };
        room = room.checked_sub(callers.len())?;
        let mut function = Function {
            own,
            total,
            is_recursive: all_calls > outermost_calls,
            ..Function::default()
        };
        let (mut uncalled, mut called_time) = (all_calls, 0.0);
        for (caller, row) in callers.iter() {
            let [count, _, own, total] = match *row {
                // The module `profile` only counts the calls.
                Object::Number(count) => {
                    let part = Some(count / all_calls).filter(|part| (0.0..=1.0).contains(part))?;
                    [count, count, part * own, part * total]
                }
                _ => numbers(row)?,
            };
            let Ok(caller) = keys.binary_search(&Key::of(caller)?) else {
                continue;
            };
            uncalled -= count;
            if caller != index {
                called_time += total;
                function.calls.push(graph.calls.len());
                graph.calls.push(Call { caller, own, total });
            }
        }
        if uncalled > 0.0 {
            // A root's recursive calls have callers, whose time is its own once more.
            let by_count = if function.is_recursive {
                total * (uncalled / outermost_calls).min(1.0)
            } else {
                0.0
            };
            function.as_root = (total - called_time).max(by_count).clamp(0.0, total);
        }
        graph.functions.push(function);
    }
    graph.mend();
    Some((keys, graph))
}

/// cProfile knows no classes, so the later functions of one name in a file are numbered, as `forward#2`.
fn frames_of(keys: &[Key], recording: &mut Recording) -> Vec<FrameId> {
    let mut frames = Vec::new();
    for namesakes in keys.chunk_by(|a, b| (&a.file, &a.name) == (&b.file, &b.name)) {
        for (number, Key { file, name, line }) in (1..).zip(namesakes) {
            let file = file.replace('\\', "/");
            let name = match number {
                _ if file == BUILT_IN => python_built_in(&plain_name(name)),
                2.. if !name.starts_with('<') => format!("{name}#{number} ({file}:{line})"),
                _ => format!("{name} ({file}:{line})"),
            };
            frames.push(recording.frames.intern(&name, FrameKind::Jit));
        }
    }
    frames.push(recording.frames.intern("[not recorded]", FrameKind::Jit));
    frames
}

/// `time.sleep` for `<built-in method time.sleep>`, and `list.sort` for `<method 'sort' of 'list' objects>`.
fn plain_name(built_in: &str) -> String {
    let words: Vec<&str> = built_in
        .split(['<', '>', ' ', '\''])
        .filter(|word| !word.is_empty())
        .collect();
    match words[..] {
        ["method", method, "of", class, ..] => format!("{class}.{method}"),
        ["built-in", _, name, ..] | ["function", name, ..] | [name] => {
            name.trim_start_matches("builtins.").to_owned()
        }
        _ => built_in.to_owned(),
    }
}

pub fn read(source: &mut Source<'_>, _: &mut Context<'_>) -> Result<Recording> {
    let bytes = source.read_whole()?;
    let profile = Reader::new(&bytes).object(0);
    let (keys, graph) = profile.and_then(|profile| graph_of(&profile, bytes.len())).ok_or_else(|| {
        source.invalid("this cProfile data is cut off or damaged; copy it again as a binary file, or record it again")
    })?;
    let mut recording = Recording::aggregated();
    recording.folds_values = true;
    let frames = frames_of(&keys, &mut recording);
    let thread = recording.thread("", 0);
    let event = recording.event("time", || Meaning {
        has_estimated_stacks: true,
        ..Meaning::new(MeasureName::Wall, Unit::Nanos(NANOS_A_MICRO)).in_totals(Evidence::Exact)
    });
    let (stacks, error) = estimate::stacks(&graph);
    for stack in &stacks {
        let root_first: Vec<FrameId> = stack
            .leaf_first
            .iter()
            .rev()
            .map(|&function| frames[function])
            .collect();
        let sample = Sample {
            time: 0,
            value: stack.seconds * NANOS / NANOS_A_MICRO as f64,
            stack: recording.stack(&root_first)?,
            thread,
        };
        recording.push(event, sample)?;
    }
    if error > NOTABLE_ERROR {
        recording.warn(format!(
            "this profile's totals contradict each other, as with threads, so a function's share may be off by {}; \
             `flamereel record -- python SCRIPT` records true stacks",
            units::percent(error.min(1.0))
        ));
    }
    Ok(recording)
}
