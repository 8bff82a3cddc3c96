//! The `[[versions]]` tables of a config file, and the other ways in which it can name a comparison's runs.

use std::path::PathBuf;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::paths::Home;
use super::stored::Field;
use super::values::Parsed;
use super::{Config, Fault, entries, keys, tables};
use crate::error::{Error, Result};
use crate::options::Version;

const NAMES: [&str; 3] = ["name", "caption", "runs"];
const PREAMBLE: &str = "
# The versions, the oldest first. Each can have a name and a caption. Options go above the first one.
";

pub fn load(value: &Spanned<DeValue<'_>>, home: &Home) -> Result<Vec<Version<PathBuf>>, Fault> {
    tables(value, "version with [[versions]]", |table| {
        load_one(table, home)
    })
}

fn load_one(table: &DeTable<'_>, home: &Home) -> Result<Version<PathBuf>, Fault> {
    let mut version = Version::new([]);
    for (name, value) in entries(table) {
        let (key, value) = (name.get_ref().as_ref(), value.get_ref());
        let loaded = match key {
            "name" => version.name.load(value, home),
            "caption" => version.caption.load(value, home),
            "runs" => version.runs.load(value, home),
            _ if keys::find(key).is_ok() => Err("options go above the first [[versions]]".into()),
            _ => {
                let help = format!("a version has {}", NAMES.join(", "));
                return Err(Fault::at(
                    name,
                    keys::unknown(key, NAMES.into_iter(), &help),
                ));
            }
        };
        loaded.map_err(|problem| Fault::at(name, format!("`{key}`: {problem}")))?;
    }
    Ok(version)
}

pub fn store(versions: &[Version<PathBuf>], home: &Home) -> Parsed<String> {
    let mut text = String::from(if versions.is_empty() { "" } else { PREAMBLE });
    for Version {
        runs,
        name,
        caption,
    } in versions
    {
        let values = [name.store(home)?, caption.store(home)?, runs.store(home)?];
        text += "\n[[versions]]\n";
        for (name, value) in NAMES.into_iter().zip(values) {
            text.extend(value.map(|value| format!("{name} = {value}\n")));
        }
    }
    Ok(text)
}

impl Config {
    /// A comparison's versions: its `versions`, or one for each of its `inputs`, or its `before` and `after`.
    ///
    /// # Errors
    /// If it has more than one of those, too few versions or too many, or not one name for each.
    pub fn compared_versions(&self) -> Result<Vec<Version<PathBuf>>> {
        let has_sides = !self.before.is_empty() || !self.after.is_empty();
        let versions = match (&self.versions[..], &self.inputs[..], has_sides) {
            ([_, ..], [], false) => self.versions.clone(),
            ([], [_, _, ..], false) => self
                .inputs
                .iter()
                .map(|input| Version::new([input.clone()]))
                .collect(),
            ([], [], true) => [&self.before, &self.after]
                .map(|runs| Version::new(runs.clone()))
                .into(),
            _ => {
                return Err(Error::Options(
                    "a comparison needs two `inputs` or more, the oldest first; \
                     or else the runs of each side, as `before` and `after`; or else [[versions]]"
                        .into(),
                ));
            }
        };
        self.options.compare.check(&versions)?;
        let runs = versions.iter().flat_map(|version| &version.runs);
        if runs.filter(|run| run.as_os_str() == "-").count() > 1 {
            let problem = "only one of the recordings can come from standard input";
            return Err(Error::Options(problem.into()));
        }
        Ok(versions)
    }

    /// The paths of all its recordings.
    pub fn recordings(&self) -> Vec<PathBuf> {
        let of_versions = self.versions.iter().map(|version| &version.runs);
        let lists = [&self.inputs, &self.before, &self.after]
            .into_iter()
            .chain(of_versions);
        lists.flatten().cloned().collect()
    }
}
