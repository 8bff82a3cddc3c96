//! What happens in a recording, whichever way it is drawn.

use super::changes::{self, Code, Findings};
use super::compare::{self, Cause, Pair};
use super::phases::Phases;
use super::phases::load::Load;
use super::{FunctionId, ProfileSpec};
use crate::error::Result;
use crate::recording::Selection;

pub struct Story {
    pub findings: Findings,
    pub causes: Vec<Cause>,
    pub phases: Phases,
    pub loads: Vec<Load>,
}

impl Story {
    pub fn find(selection: &Selection<'_>, code: Code<'_>, spec: &ProfileSpec<'_>) -> Result<Self> {
        let findings = if spec.find_changes {
            changes::find(selection, code)
        } else {
            Findings::default()
        };
        let explain = |pair: &Pair| compare::explain(selection, pair, code);
        let causes = spec.pair.map(explain).unwrap_or_default();
        let mut phases = Phases::default();
        let mut loads = Vec::new();
        if spec.find_phases {
            let mut culprits: Vec<FunctionId> = findings.culprits(selection.duration()).collect();
            culprits.extend(causes.first().map(|cause| cause.function));
            phases = Phases::find(selection, code, &culprits);
            loads = match spec.pair {
                Some(pair) => pair.loads(selection, &phases)?,
                None => Vec::from_iter(Load::new(selection, &phases, &findings)?),
            };
        }
        Ok(Self {
            findings,
            causes,
            phases,
            loads,
        })
    }
}
