//! The versions of a comparison, and how they are compared.

use super::Layout;
use crate::error::{Error, Result};
use crate::recording::versions::{Per, check_counts};

/// How versions are compared.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompareOptions {
    /// A morph by default. A PNG of two versions always has both graphs: by default one above the other.
    pub layout: Option<Layout>,
    /// Totals by default.
    pub per: Option<Per>,
    /// What the picture calls two versions, instead of "before" and "after". More have a [`Version::name`].
    pub names: Option<[String; 2]>,
    /// The picture's address in Markdown. By default it is the path of an output.
    pub image_url: Option<String>,
    /// In place of `names`, for any other number of versions.
    pub(crate) series_names: Vec<String>,
    /// Each version's.
    pub(crate) captions: Vec<Option<String>>,
}

/// One version of a program, in a comparison. A run is a `&Recording`, or in a [`Config`](crate::Config) its path.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Version<Run> {
    /// At least one. The graph shows their mean.
    pub runs: Vec<Run>,
    /// What the picture calls it.
    pub name: Option<String>,
    /// What a clip says when it comes to this version.
    pub caption: Option<String>,
}

impl<Run> Version<Run> {
    /// With no name or caption.
    pub fn new(runs: impl IntoIterator<Item = Run>) -> Self {
        Self {
            runs: runs.into_iter().collect(),
            name: None,
            caption: None,
        }
    }

    /// The same version, with other runs.
    pub fn with_runs<Other>(&self, runs: impl IntoIterator<Item = Other>) -> Version<Other> {
        Version {
            name: self.name.clone(),
            caption: self.caption.clone(),
            ..Version::new(runs)
        }
    }
}

impl CompareOptions {
    /// Empty if none are given.
    pub(crate) fn all_names(&self) -> &[String] {
        self.names
            .as_ref()
            .map_or(&self.series_names, |names| names)
    }

    pub(crate) fn set_names(&mut self, names: Vec<String>) {
        (self.names, self.series_names) = match names.try_into() {
            Ok(two) => (Some(two), Vec::new()),
            Err(names) => (None, names),
        };
    }

    pub(crate) fn check<Run>(&self, versions: &[Version<Run>]) -> Result<()> {
        check_counts(&Vec::from_iter(
            versions.iter().map(|version| version.runs.len()),
        ))?;
        match (self.all_names().len(), versions.len()) {
            (names @ 1.., versions) if names != versions => Err(Error::Options(format!(
                "--names has {names} names for {versions} versions; give one for each, with commas only between them"
            ))),
            _ => Ok(()),
        }
    }

    /// Takes over the versions' captions, and their names unless it has its own. A blank name counts as none.
    pub(crate) fn describe<Run>(&mut self, versions: &[Version<Run>]) {
        let usual = |index: usize| match (versions.len(), index) {
            (2, 0) => "before".into(),
            (2, _) => "after".into(),
            (_, 0) => "start".into(),
            _ => format!("step {index}"),
        };
        let name = |(index, version): (usize, &Version<Run>)| {
            let given = self.all_names().get(index).or(version.name.as_ref());
            let readable = given.filter(|name| !name.trim().is_empty());
            readable.cloned().unwrap_or_else(|| usual(index))
        };
        self.set_names(versions.iter().enumerate().map(name).collect());
        self.captions = versions
            .iter()
            .map(|version| version.caption.clone())
            .collect();
    }
}
