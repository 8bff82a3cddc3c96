//! The `[[versions]]` tables of a config file, and the other ways in which it can name a comparison's runs.

use std::path::PathBuf;

use toml::Spanned;
use toml::de::DeValue;

use super::paths::Home;
use super::stored::Field;
use super::tables::Tables;
use super::values::Parsed;
use super::{Config, Fault};
use crate::error::{Error, Result};
use crate::options::Version;

const TABLES: Tables<3> = Tables {
    heading: "versions",
    noun: "version",
    keys: ["name", "caption", "runs"],
    preamble: "
# The versions, the oldest first. Each can have a name and a caption. Options go above the first one.
",
};

pub fn load(value: &Spanned<DeValue<'_>>, home: &Home) -> Result<Vec<Version<PathBuf>>, Fault> {
    TABLES.load(value, &Version::new([]), |version, key, value| {
        Some(match key {
            "name" => version.name.load(value, home),
            "caption" => version.caption.load(value, home),
            "runs" => version.runs.load(value, home),
            _ => return None,
        })
    })
}

pub fn store(versions: &[Version<PathBuf>], home: &Home) -> Parsed<String> {
    TABLES.store(versions, |version| {
        Ok([
            version.name.store(home)?,
            version.caption.store(home)?,
            version.runs.store(home)?,
        ])
    })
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
