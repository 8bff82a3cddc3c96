//! No stage imports a later one, and only the first stages see the user's options.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::repository;

/// Each may import only those before it.
const LAYERS: &str = "limits error common recording input options settings analysis captions \
                      playback scene raster encode output reel config terminal";
const SEE_OPTIONS: [&str; 4] = ["settings", "reel", "config", "terminal"];

/// The top-level modules that the code under `path` names, outside comments and unit tests.
fn imports(path: &Path, depth: usize, found: &mut BTreeSet<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            let path = entry.unwrap().path();
            imports(&path, depth + usize::from(!path.ends_with("mod.rs")), found);
        }
        return;
    }
    if path.ends_with("tests.rs") {
        return;
    }
    let text = fs::read_to_string(path).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let to_root =
        regex::Regex::new(&format!(r"(?:crate::|(?:super::){{{depth}}})(\w+|\{{)")).unwrap();
    for line in code.lines().filter(|line| !line.trim().starts_with("//")) {
        found.extend(to_root.captures_iter(line).map(|found| found[1].to_owned()));
    }
}

#[test]
fn no_stage_imports_a_later_one() {
    let layers: Vec<&str> = LAYERS.split_whitespace().collect();
    for entry in fs::read_dir(repository("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        // The command is another crate, so the compiler holds it to the public API.
        if ["lib", "main", "cli"].contains(&name) {
            continue;
        }
        let place = layers.iter().position(|layer| *layer == name);
        let allowed = &layers[..=place.unwrap_or_else(|| panic!("add {name} to LAYERS"))];
        let mut found = BTreeSet::new();
        imports(&path, 1, &mut found);
        for import in &found {
            assert!(
                allowed.contains(&import.as_str()),
                "{name} imports {import}"
            );
        }
        let may_see_options = name == "options" || SEE_OPTIONS.contains(&name);
        assert!(
            may_see_options || !found.contains("options"),
            "{name} sees the options"
        );
    }
}

#[test]
fn only_play_uses_the_private_door() {
    fn users(path: &Path) -> Vec<std::path::PathBuf> {
        match fs::read_dir(path) {
            Ok(entries) => entries
                .flat_map(|entry| users(&entry.unwrap().path()))
                .collect(),
            Err(_)
                if fs::read_to_string(path)
                    .unwrap()
                    .contains("flamereel::terminal") =>
            {
                vec![path.to_owned()]
            }
            Err(_) => Vec::new(),
        }
    }
    let users = users(&repository("src/cli"));
    assert!(
        !users.is_empty()
            && users
                .iter()
                .all(|path| path.starts_with(repository("src/cli/play"))),
        "{users:?}"
    );
}
