//! Gives the frames of bundled or compiled JavaScript their original function, file and line.
//!
//! V8 gives each function a script, a line and a column. For each script that was sampled, `search` finds
//! the maps that may be its own, and `lookup` tries them in turn. A map leads into an original source,
//! where `heads` reads the function's name.

mod files;
mod heads;
mod lookup;
mod script;
mod search;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::Value;

use self::files::Map;
pub use self::files::is_map;
use self::lookup::{Misfit, Original};
use self::search::Search;
use crate::error::Result;
use crate::input::ReadOptions;
use crate::recording::names::script_position;
use crate::recording::{FrameId, FrameKind, Recording};

/// A minifier gives names of at most this many characters, and puts code beyond this column.
const MINIFIED_NAME: usize = 2;
const MINIFIED_COLUMN: u32 = 200;
/// With this share of the samples in minified functions, the user is told how to get their names.
const NOTABLY_MINIFIED: f64 = 0.2;
const ANONYMOUS: &str = "(anonymous)";

/// Where a function of a script starts. The line and the column count from zero.
pub struct Position {
    /// Empty if it has none.
    name: String,
    url: String,
    line: u32,
    column: u32,
}

impl Position {
    fn is_top_level(&self) -> bool {
        (self.line, self.column) == (0, 0)
    }

    /// V8 makes such functions for the fields of a class.
    fn is_made_by_engine(&self) -> bool {
        self.name.starts_with('<')
    }

    fn looks_minified(&self) -> bool {
        !self.name.is_empty() && !self.has_real_name() && self.column > MINIFIED_COLUMN
    }

    fn has_real_name(&self) -> bool {
        self.name.len() > MINIFIED_NAME
    }
}

/// The maps that are at hand besides those of local scripts.
#[derive(Default)]
pub struct SourceMaps {
    /// Those that came with the recording, each with its file's name.
    loaded: Vec<(String, Map)>,
    /// The directories of the recording's files.
    homes: Vec<PathBuf>,
}

/// What the maps say.
struct Mapped {
    /// For each position, `None` if it stays as it is.
    originals: Vec<Option<Original>>,
    /// The scripts that have a map, whether it fits or not.
    scripts: Vec<String>,
    warnings: Vec<String>,
}

impl SourceMaps {
    pub fn add(&mut self, path: &Path, json: &str) {
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let directory = path.parent().filter(|_| path.is_file()).map(Path::to_owned);
        self.loaded.push((
            name,
            Map {
                directory,
                ..Map::of_text(json)
            },
        ));
    }

    pub fn look_beside(&mut self, recording: &Path) {
        self.homes.extend(recording.parent().map(Path::to_owned));
        self.homes.dedup();
    }

    pub fn apply(mut self, recording: &mut Recording, options: &ReadOptions) -> Result<()> {
        for (url, json) in std::mem::take(&mut recording.source_maps) {
            self.loaded
                .push((files::map_name(&url), Map::of_text(&json)));
        }
        let (frames, positions): (Vec<FrameId>, Vec<Position>) = recording
            .frames
            .ids()
            .filter_map(|frame| Some((frame, position_of(recording, frame)?)))
            .unzip();
        let Mapped {
            originals,
            scripts,
            mut warnings,
        } = self.look_up(&positions, options)?;
        let lacks_map = |(_, position): &(&FrameId, &Position)| !scripts.contains(&position.url);
        warnings.extend(advice(
            recording,
            frames.iter().zip(&positions).filter(lacks_map),
        ));
        warnings
            .into_iter()
            .for_each(|warning| recording.warn(warning));
        if originals.iter().all(Option::is_none) {
            return Ok(());
        }
        let mut new_frames: Vec<FrameId> = recording.frames.ids().collect();
        for (&frame, original) in frames.iter().zip(originals) {
            let name = match original {
                Some(Original::Function { name, url, line }) if name.is_empty() => {
                    format!("{ANONYMOUS} {url}:{line}")
                }
                Some(Original::Function { name, url, line }) => format!("{name} {url}:{line}"),
                Some(Original::Glue) => ANONYMOUS.to_owned(),
                Some(Original::Lost) | None => continue,
            };
            new_frames[frame as usize] = recording.frames.intern(&name, FrameKind::Jit);
        }
        recording.replace_frames(|frame| Some(new_frames[frame as usize]))
    }

    fn look_up(&self, positions: &[Position], options: &ReadOptions) -> Result<Mapped> {
        let mut of_script: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (index, position) in positions.iter().enumerate() {
            if !position.is_top_level() && !position.url.starts_with("node:") {
                of_script.entry(&position.url).or_default().push(index);
            }
        }
        let given: Vec<Vec<PathBuf>> = options
            .source_maps
            .iter()
            .map(|path| files::given(path))
            .collect::<Result<_>>()?;
        let names: Vec<String> = of_script.keys().map(|url| files::map_name(url)).collect();
        let search = Search {
            maps: self,
            given: &given,
            names: &names,
        };
        let outcomes: Vec<_> = of_script
            .par_iter()
            .map(|(url, indices)| {
                search.originals(
                    url,
                    &Vec::from_iter(indices.iter().map(|&index| &positions[index])),
                )
            })
            .collect();

        let mut mapped = Mapped {
            originals: vec![None; positions.len()],
            scripts: Vec::new(),
            warnings: Vec::new(),
        };
        for ((url, indices), outcome) in of_script.into_iter().zip(outcomes) {
            let Some(outcome) = outcome else { continue };
            mapped.scripts.push(url.to_owned());
            let name = files::file_name(url);
            match outcome {
                Ok(originals) => {
                    let is_missed = |(&index, original): (&usize, &Original)| {
                        *original == Original::Lost && positions[index].looks_minified()
                    };
                    if indices.iter().zip(&originals).any(is_missed) {
                        mapped.warnings.push(format!(
                            "some functions of {name} are not in its source map, so if that is of another build, \
                             others may have wrong names; give the recorded build's with --source-map"
                        ));
                    }
                    for (index, original) in indices.into_iter().zip(originals) {
                        let keeps_name = original == Original::Glue && positions[index].has_real_name();
                        mapped.originals[index] = Some(original).filter(|_| !keeps_name);
                    }
                }
                Err(Misfit::OtherBuild) => mapped.warnings.push(format!(
                    "the source map of {name} is of another build than the recording, and is not used; \
                     give that build's with --source-map"
                )),
                Err(Misfit::Invalid) => mapped.warnings.push(format!(
                    "the source map of {name} is not valid, and is not used; build it again"
                )),
            }
        }
        if mapped.scripts.is_empty() && !given.is_empty() {
            mapped.warnings.push(
                "--source-map has no effect: no map there is of a sampled script; a map is named like its script, with .map added".into(),
            );
        }
        Ok(mapped)
    }
}

fn position_of(recording: &Recording, frame: FrameId) -> Option<Position> {
    let frames = &recording.frames;
    let (name, url, line, column) = script_position(frames.name(frame), frames.column(frame))?;
    Some(Position {
        name,
        url,
        line: line.checked_sub(1)?,
        column: column.checked_sub(1)?,
    })
}

/// `unmapped` are the frames of the scripts that have no map.
fn advice<'a>(
    recording: &Recording,
    unmapped: impl Iterator<Item = (&'a FrameId, &'a Position)>,
) -> Option<String> {
    let looks_minified = |(_, position): &(&FrameId, &Position)| position.looks_minified();
    let minified: BTreeMap<FrameId, &Position> = unmapped
        .filter(looks_minified)
        .map(|(&frame, position)| (frame, position))
        .collect();
    minified.first_key_value()?;
    let innermost = recording.stacks.inherit(None, |outer, stack| {
        let its = minified.get(&recording.stacks.frame(stack));
        its.map(|position| &position.url).or(outer)
    });
    let mut samples: BTreeMap<&String, usize> = BTreeMap::new();
    for url in recording
        .samples()
        .filter_map(|sample| innermost[sample.stack as usize])
    {
        *samples.entry(url).or_default() += 1;
    }
    let (url, _) = samples.iter().max_by_key(|&(_, count)| count)?;
    (samples.values().sum::<usize>() as f64 >= NOTABLY_MINIFIED * recording.len() as f64).then(|| {
        format!(
            "the names in {} look minified; build it with a source map, and put that beside it or give --source-map",
            files::file_name(url)
        )
    })
}

/// Rewrites a V8 profile's nodes with their original names, for a file that must outlive the maps. Gives warnings.
///
/// # Errors
/// If a path in `options.source_maps` cannot be read.
pub fn name_originals(profile: &mut Value, options: &ReadOptions) -> Result<Vec<String>> {
    let nodes = profile["nodes"].as_array_mut().into_iter().flatten();
    let with_position = |frame: &'_ Value| {
        Some(Position {
            name: frame["functionName"].as_str()?.to_owned(),
            url: frame["url"].as_str()?.to_owned(),
            line: frame["lineNumber"].as_u64()?.try_into().ok()?,
            column: frame["columnNumber"].as_u64()?.try_into().ok()?,
        })
    };
    let (positions, frames): (Vec<Position>, Vec<&mut Value>) = nodes
        .filter_map(|node| {
            let frame = node.get_mut("callFrame")?;
            Some((with_position(frame)?, frame))
        })
        .unzip();
    let mapped = SourceMaps::default().look_up(&positions, options)?;
    for ((frame, position), original) in frames.into_iter().zip(&positions).zip(mapped.originals) {
        // Without its column, it is not looked up in a later build's map.
        if mapped.scripts.contains(&position.url) {
            frame["columnNumber"] = (-1).into();
        }
        let (name, url, line) = match original {
            Some(Original::Function { name, url, line }) => (name, url, i64::from(line) - 1),
            Some(Original::Glue) => (String::new(), String::new(), -1),
            Some(Original::Lost) | None => continue,
        };
        (frame["functionName"], frame["url"], frame["lineNumber"]) =
            (name.into(), url.into(), line.into());
    }
    Ok(mapped.warnings)
}
