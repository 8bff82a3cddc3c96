//! What happens in a recording, whichever way it is drawn.

use super::FunctionId;
use super::causes::{self, Cause};
use super::changes::{self, Changes, Code};
use super::phases::Phases;
use super::phases::load::Load;
use crate::error::Result;
use crate::recording::Selection;
use crate::settings::Analysis;

/// The results of the statistics. A field that the settings do not ask for is left empty.
pub struct Findings {
    /// How one recording changes over time.
    pub changes: Changes,
    /// The functions that explain the difference between the two recordings of a comparison.
    pub causes: Vec<Cause>,
    pub phases: Phases,
    /// The data of each recording's timeline. Empty where the samples have no time.
    pub loads: Vec<Load>,
}

impl Findings {
    pub(super) fn new(
        selection: &Selection<'_>,
        code: Code<'_>,
        settings: &Analysis,
    ) -> Result<Self> {
        let changes = match settings.finds_changes {
            true => changes::find(selection, code),
            false => Changes::default(),
        };
        let pair = selection.pair.as_ref();
        let causes = pair.map_or_else(Vec::new, |pair| causes::find(selection, pair, code));
        let mut phases = Phases::default();
        let mut loads = Vec::new();
        if settings.finds_phases {
            let mut culprits: Vec<FunctionId> = changes.culprits(selection.duration()).collect();
            culprits.extend(causes.first().map(|cause| cause.function));
            phases = Phases::find(selection, code, &culprits);
            loads = match pair {
                Some(pair) => Load::of_pair(selection, pair, &phases)?,
                None => Vec::from_iter(Load::new(selection, &phases, &changes)?),
            };
        }
        Ok(Self {
            changes,
            causes,
            phases,
            loads,
        })
    }
}
