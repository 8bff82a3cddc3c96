//! Pairs the functions of two runs by where they are defined, though files and lines have moved.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::recording::FrameId;
use crate::recording::naming::Naming;

const SEPARATORS: [char; 2] = ['/', '\\'];
/// The longest path suffix that is compared, in components.
const MOST_PARTS: usize = 16;

#[derive(Clone, Copy)]
struct Definition<'a> {
    line: i64,
    identity: &'a str,
    frame: FrameId,
}

/// A file's functions by name. Those of one name are in the order of their lines.
type File<'a> = BTreeMap<&'a str, Vec<Definition<'a>>>;
type Files<'a> = BTreeMap<&'a str, File<'a>>;

struct Pair<T> {
    ours: T,
    theirs: T,
}

/// Maps the identity of each baseline function that has a counterpart to that frame of ours.
pub fn pair<'a>(ours: &'a Naming<'_>, theirs: &'a Naming<'_>) -> HashMap<&'a str, FrameId> {
    let (ours, theirs) = (files(ours), files(theirs));
    let paths = pair_paths(&ours, &theirs).into_iter();
    paths
        .flat_map(|path| pair_functions(&ours[path.ours], &theirs[path.theirs]))
        .map(|function| (function.theirs.identity, function.ours.frame))
        .collect()
}

fn files<'a>(naming: &'a Naming<'_>) -> Files<'a> {
    let mut files = Files::new();
    let mut seen = HashSet::default();
    for frame in naming.frames() {
        let about = naming.of(frame);
        if let Some(place) = &about.place
            && seen.insert(&about.identity)
        {
            let file = files.entry(&place.path).or_default();
            file.entry(&place.function).or_default().push(Definition {
                line: place.line.unwrap_or(0).into(),
                identity: &about.identity,
                frame,
            });
        }
    }
    for namesakes in files.values_mut().flat_map(File::values_mut) {
        // On one line, identities differ in the column, which length then text sorts as a number.
        namesakes.sort_by_key(|one| (one.line, one.identity.len(), one.identity));
    }
    files
}

/// Pairs equal paths first, and then paths by the longest suffix that is unique in both runs.
fn pair_paths<'a>(ours: &Files<'a>, theirs: &Files<'a>) -> Vec<Pair<&'a str>> {
    let mut left = Pair::<HashSet<&str>> {
        ours: ours.keys().copied().collect(),
        theirs: theirs.keys().copied().collect(),
    };
    let mut pairs = Vec::new();
    let mut settled_directories = HashSet::default();
    for parts in [usize::MAX].into_iter().chain((1..=MOST_PARTS).rev()) {
        let mut found = with_same_ending(&left, parts);
        found.sort_by_key(|pair| (directories(pair.ours).count(), pair.ours));
        for pair in found {
            // Below a paired directory, file names mislead: `json/index.js` is not `xml/index.js`.
            let mut above = directories(pair.ours).skip(1);
            if parts == 1 && above.any(|directory| settled_directories.contains(directory)) {
                continue;
            }
            settled_directories.extend(directories(pair.ours).next());
            left.ours.remove(pair.ours);
            left.theirs.remove(pair.theirs);
            pairs.push(pair);
        }
    }
    pairs
}

fn with_same_ending<'a>(paths: &Pair<HashSet<&'a str>>, parts: usize) -> Vec<Pair<&'a str>> {
    let by_ending = |paths: &HashSet<&'a str>| {
        let mut unique = HashMap::default();
        for &path in paths {
            let ending: Vec<&str> = path.rsplit(SEPARATORS).take(parts).collect();
            let entry = unique.entry(ending);
            entry.and_modify(|only| *only = None).or_insert(Some(path));
        }
        unique
    };
    let theirs = by_ending(&paths.theirs);
    let pair = |(ending, ours): (Vec<&'a str>, Option<&'a str>)| {
        Some(Pair {
            ours: ours?,
            theirs: (*theirs.get(&ending)?)?,
        })
    };
    by_ending(&paths.ours)
        .into_iter()
        .filter_map(pair)
        .collect()
}

/// The ancestor directories of a file, the nearest first, without the root.
fn directories(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices(SEPARATORS).map(|(end, _)| end);
    ends.filter(|&end| end > 0).map(|end| &path[..end])
}

fn pair_functions<'a>(ours: &File<'a>, theirs: &File<'a>) -> Vec<Pair<Definition<'a>>> {
    let mut pairs = Vec::new();
    let mut uneven = Vec::new();
    for (name, theirs) in theirs {
        match ours.get(name) {
            Some(ours) if ours.len() == theirs.len() => pairs.extend(in_order(ours, theirs)),
            Some(ours) => uneven.push(Pair { ours, theirs }),
            None => {}
        }
    }
    let shifts: BTreeMap<i64, i64> = pairs
        .iter()
        .map(|pair| (pair.theirs.line, pair.ours.line - pair.theirs.line))
        .collect();
    for Pair { ours, theirs } in uneven {
        pairs.extend(by_shift(ours, theirs, &shifts));
    }
    pairs
}

fn in_order<'a>(ours: &[Definition<'a>], theirs: &[Definition<'a>]) -> Vec<Pair<Definition<'a>>> {
    let both = ours.iter().zip(theirs);
    both.map(|(&ours, &theirs)| Pair { ours, theirs }).collect()
}

/// Pairs functions of one name when the runs sampled different numbers of them, so order is no
/// guide. Each is sought at its old line plus a neighbour's move, which `shifts` has by old line.
fn by_shift<'a>(
    ours: &[Definition<'a>],
    theirs: &[Definition<'a>],
    shifts: &BTreeMap<i64, i64>,
) -> Vec<Pair<Definition<'a>>> {
    let usual = shifts.is_empty().then(|| usual_shift(ours, theirs));
    let mut taken = HashSet::default();
    let pair = |&old: &Definition<'a>| {
        let above = shifts.range(..=old.line).next_back();
        let below = shifts.range(old.line..).next();
        let nearby = above.into_iter().chain(below).map(|(_, &shift)| shift);
        let new = nearby
            .chain(usual)
            .filter_map(|shift| alone_on(ours, old.line + shift))
            .find(|new| taken.insert(new.frame))?;
        Some(Pair {
            ours: new,
            theirs: old,
        })
    };
    theirs.iter().filter_map(pair).collect()
}

/// The line shift that matches most definitions: zero, the first one's, or the last one's.
fn usual_shift(ours: &[Definition<'_>], theirs: &[Definition<'_>]) -> i64 {
    let of_first = ours[0].line - theirs[0].line;
    let of_last = ours[ours.len() - 1].line - theirs[theirs.len() - 1].line;
    let misses = |shift: &i64| {
        let is_lost = |old: &&Definition<'_>| alone_on(ours, old.line + shift).is_none();
        theirs.iter().filter(is_lost).count()
    };
    let shifts = [0, of_first, of_last];
    shifts.into_iter().min_by_key(misses).unwrap_or(0)
}

/// The only definition on `line`. `None` if there are several, as in minified code.
fn alone_on<'a>(sorted: &[Definition<'a>], line: i64) -> Option<Definition<'a>> {
    let start = sorted.partition_point(|one| one.line < line);
    let end = sorted.partition_point(|one| one.line <= line);
    (end - start == 1).then(|| sorted[start])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::names::Place;
    use crate::recording::{FrameKind, Recording};

    fn recording(symbols: &[&str]) -> Recording {
        let mut recording = Recording::new();
        for symbol in symbols {
            recording.frames.intern(symbol, FrameKind::Jit);
        }
        recording
    }

    /// Symbols are `function:path:line`.
    fn placed(recording: &Recording) -> Naming<'_> {
        let mut naming = Naming::new(recording);
        for frame in naming.frames() {
            let symbol = naming.symbol(frame);
            let parts: Vec<&str> = symbol.split(':').collect();
            naming.of_mut(frame).identity = symbol.into();
            naming.of_mut(frame).place = Some(Place {
                function: parts[0].into(),
                path: parts[1].into(),
                line: parts[2].parse().ok(),
            });
        }
        naming
    }

    /// For each symbol in `theirs`, the index of its counterpart in `ours`.
    fn paired(ours: &[&str], theirs: &[&str]) -> Vec<Option<FrameId>> {
        let (new, old) = (recording(ours), recording(theirs));
        let (new, old) = (placed(&new), placed(&old));
        let pairs = pair(&new, &old);
        theirs.iter().map(|old| pairs.get(old).copied()).collect()
    }

    #[test]
    fn a_function_that_one_run_missed_does_not_displace_the_others() {
        let ours = ["f:/new/a.js:3", ":/new/a.js:7", ":/new/a.js:9"];
        let theirs = [
            "f:/old/a.js:1",
            ":/old/a.js:3",
            ":/old/a.js:5",
            ":/old/a.js:7",
        ];
        assert_eq!(paired(&ours, &theirs), [Some(0), None, Some(1), Some(2)]);
    }

    #[test]
    fn files_pair_by_their_longest_ending() {
        let ours = ["f:/new/m.js:1", "f:/new/a/i.js:1", "f:/new/json/i.js:1"];
        let theirs = ["f:/old/m.js:1", "f:/old/xml/i.js:1", "f:/old/a/i.js:2"];
        assert_eq!(paired(&ours, &theirs), [Some(0), None, Some(1)]);
    }
}
