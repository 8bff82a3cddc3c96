//! Tries the maps that may be a script's, from those that the user gave to those that lie about.

use std::path::PathBuf;

use super::files::{self, Map};
use super::lookup::{self, Misfit, Original};
use super::script::Script;
use super::{Position, SourceMaps};

/// A map with another name than its script's must have this many of the script's functions, and most.
const FEWEST_CONVINCING: usize = 3;

pub struct Search<'a> {
    pub maps: &'a SourceMaps,
    /// The files of each `--source-map`.
    pub given: &'a [Vec<PathBuf>],
    /// What the map of each sampled script would be called.
    pub names: &'a [String],
}

impl Search<'_> {
    /// By the first map that fits. `None` if the script has no map.
    pub fn originals(
        &self,
        url: &str,
        positions: &[&Position],
    ) -> Option<Result<Vec<Original>, Misfit>> {
        let name = files::map_name(url);
        let name_of = |path: &PathBuf| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let given = self
            .given
            .iter()
            .flatten()
            .filter(|path| name_of(path) == name)
            .filter_map(|path| Map::read(path));
        let loaded = self
            .maps
            .loaded
            .iter()
            .filter(|(its, _)| *its == name)
            .map(|(_, map)| map.clone());
        let local = std::iter::once_with(|| local_map(url, positions)).flatten();
        let beside = self.maps.homes.iter().map(|home| home.join(&name));
        // A rebuilt script's map may be beside the recording too.
        let is_scripts = |path: &PathBuf| {
            let script = files::local_path(url).map(|script| script.with_file_name(&name));
            script.is_some_and(|script| same_file::is_same_file(script, path).unwrap_or(false))
        };
        let beside = beside
            .filter(|path| !is_scripts(path))
            .filter_map(|path| Map::read(&path));

        let mut first_misfit = None;
        for map in given
            .chain(loaded)
            .map(Ok)
            .chain(local)
            .chain(beside.map(Ok))
        {
            match map.and_then(|map| lookup::originals(&map, url, positions)) {
                Ok(originals) => return Some(Ok(originals)),
                Err(misfit) => first_misfit = first_misfit.or(Some(misfit)),
            }
        }
        // A file that is named after no script has only its fit to go by.
        let alone = self
            .given
            .iter()
            .filter_map(|files| files.first().filter(|_| files.len() == 1));
        let strays = alone
            .filter(|path| !self.names.contains(&name_of(path)))
            .filter_map(|path| Map::read(path));
        let loaded = self
            .maps
            .loaded
            .iter()
            .filter(|(its, _)| !self.names.contains(its) && self.maps.loaded.len() == 1);
        let is_convincing = |originals: &Vec<Original>| {
            let found = originals
                .iter()
                .filter(|one| matches!(one, Original::Function { .. }))
                .count();
            found >= FEWEST_CONVINCING && 2 * found > originals.len()
        };
        let mut fits = strays
            .chain(loaded.map(|(_, map)| map.clone()))
            .filter_map(|map| lookup::originals(&map, url, positions).ok());
        fits.find(is_convincing).map(Ok).or(first_misfit.map(Err))
    }
}

/// The map that a script on this machine holds, names or lies beside. It is of another build if the script is.
fn local_map(url: &str, positions: &[&Position]) -> Option<Result<Map, Misfit>> {
    let path = files::local_path(url)?;
    let text = files::text_of(&path);
    let linked = text.as_ref().and_then(|text| files::linked(text, url));
    let map = linked.or_else(|| Map::read(&path.with_file_name(files::map_name(url))))?;
    let Some(script) = text.as_deref().map(Script::new) else {
        return Some(Ok(map));
    };
    let is_stray = |position: &&Position| {
        !position.is_made_by_engine()
            && !script
                .offset(position.line, position.column)
                .is_some_and(|offset| script.can_start_function(offset))
    };
    Some(match positions.iter().any(is_stray) {
        true => Err(Misfit::OtherBuild),
        false => Ok(map),
    })
}
