//! How the findings are shown: which work gets which colour, and the data of the chart over time.

pub mod lanes;
pub mod load;
mod phases;

use self::lanes::Lane;
use self::load::Load;
pub use self::phases::{Band, BandId, MOST_BANDS, Phases};
use super::FunctionId;
use super::census::Census;
use super::evidence::Evidence;
use super::findings::{Findings, Story};
use super::windows::edges;
use crate::error::Result;

/// Empty for a picture that shows no findings, such as a fire.
#[derive(Default)]
pub struct Timeline {
    pub phases: Phases,
    /// One for each recording. Empty where the samples have no time.
    pub loads: Vec<Load>,
    /// What each thread does when. Empty unless that tells something.
    pub lanes: Vec<Lane>,
    /// The times at which a change, start-up or shut-down begins or ends, the most important first.
    pub edges: Vec<u64>,
}

impl Timeline {
    /// `pointed_at` are the functions of the user's beats, which get the first colours.
    pub(super) fn new(
        evidence: Evidence<'_>,
        census: &Census<'_>,
        findings: &Findings,
        mut pointed_at: Vec<FunctionId>,
        colors_rivals: bool,
    ) -> Result<Self> {
        let selection = evidence.selection;
        if let Some(versions) = &selection.versions {
            pointed_at.extend(findings.captioned());
            let phases = Phases::new(evidence, census, None, &pointed_at, colors_rivals);
            let loads = Load::of_versions(selection, versions, &phases)?;
            return Ok(Self {
                phases,
                loads,
                ..Self::default()
            });
        }
        let story = findings.story();
        let phases = Phases::new(evidence, census, story, &pointed_at, colors_rivals);
        let edges = story.map_or_else(Vec::new, |Story { changes, .. }| {
            edges::of_changes(selection, changes)
        });
        Ok(Self {
            loads: Vec::from_iter(Load::new(selection, &phases, &edges)?),
            lanes: Lane::all(evidence, &phases, findings.finding()),
            phases,
            edges,
        })
    }
}
