//! Divides the work into a few bands, each under one function and drawn in one colour.
//!
//! The bands are what the finding names: its stages, or its subject, and the runtime's activities.
//! Unless the run has stages, the largest other branches are bands too, but have no colour. A sample belongs
//! to its activity, or else to the innermost band function in its stack. `load` measures the bands
//! for the timeline.

use std::ops::Range;

use crate::analysis::FunctionId;
use crate::analysis::census::Census;
use crate::analysis::evidence::Evidence;
use crate::analysis::findings::{Finding, NOTABLE_SHARE, Story};
use crate::analysis::path::Step;
use crate::recording::StackId;

/// More colours could not be told apart.
pub const MOST_BANDS: usize = 7;
/// An index into `Phases::bands`.
pub type BandId = u8;

#[derive(Clone, Debug)]
pub struct Band {
    pub function: FunctionId,
    /// The function's share of all work, with its callees, whichever bands those are in.
    pub share: f64,
    /// When a stage or an incident runs, in seconds from the first sample. The whole range for any other band.
    pub seconds: Range<f64>,
    /// 0 for the band that matters most, which has the accent colour. `None` for a rival of the subject,
    /// which states its share but has no colour.
    pub rank: Option<usize>,
    /// It is a stage or an incident, and not just a branch that runs all the time.
    pub is_phase: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Phases {
    /// Those that run all the time, and then the phases in the order of time.
    pub bands: Vec<Band>,
    /// For each of the recording's stacks: its band, if it has one.
    of_stack: Vec<Option<BandId>>,
}

impl Phases {
    /// `first` get the first colours.
    pub fn new(
        evidence: Evidence<'_>,
        census: &Census<'_>,
        story: Option<&Story>,
        first: &[FunctionId],
        colors_rivals: bool,
    ) -> Self {
        let selection = evidence.selection;
        let has_stages = story.is_some_and(|story| matches!(story.finding, Finding::Stages(_)));
        let mut ranked: Vec<FunctionId> = Vec::new();
        for function in first
            .iter()
            .copied()
            .chain(story.into_iter().flat_map(named_by))
        {
            if !ranked.contains(&function) && ranked.len() < MOST_BANDS {
                ranked.push(function);
            }
        }
        let mut steps: Vec<Step> = ranked
            .iter()
            .map(|&id| evidence.step(id, selection.whole()))
            .collect();
        let program = census.of_program();
        while !has_stages
            && ranked.len() < MOST_BANDS
            && let Some(branch) = census.branch_beside(&ranked, &program)
            && let step = evidence.step(branch, selection.whole())
            && step.share >= NOTABLE_SHARE
        {
            ranked.push(branch);
            steps.push(step);
        }
        let mut ranks = 0..;
        let band = |Step { function, share }| {
            let seconds = story.and_then(|story| time_of(story, function));
            let is_in_story =
                first.contains(&function) || story.is_some_and(|story| is_about(story, function));
            Band {
                function,
                share,
                rank: (colors_rivals || is_in_story)
                    .then(|| ranks.next())
                    .flatten(),
                is_phase: seconds.is_some(),
                seconds: seconds.unwrap_or_else(|| selection.range_seconds()),
            }
        };
        let mut bands: Vec<Band> = steps
            .into_iter()
            .filter(|step| step.share > 0.0)
            .map(band)
            .collect();
        let start = |band: &Band| {
            if band.is_phase {
                band.seconds.start
            } else {
                f64::MIN
            }
        };
        bands.sort_by(|a, b| start(a).total_cmp(&start(b)));
        let functions: Vec<FunctionId> = bands.iter().map(|band| band.function).collect();
        Self {
            bands,
            of_stack: bands_of_stacks(evidence, &functions),
        }
    }

    /// The bands that are phases, in the order of time.
    pub fn in_time(&self) -> impl Iterator<Item = &Band> {
        self.bands.iter().filter(|band| band.is_phase)
    }

    pub fn of_stack(&self, stack: StackId) -> Option<BandId> {
        self.of_stack.get(stack as usize).copied().flatten()
    }

    /// The stack's band if that has a colour, and else `MOST_BANDS`, which stands for all other work.
    pub fn layer_of(&self, stack: StackId) -> usize {
        let band = self.of_stack(stack).map(usize::from);
        band.filter(|&band| self.bands[band].rank.is_some())
            .unwrap_or(MOST_BANDS)
    }

    /// The timeline's layers, from the bottom: all other work, and then the bands that have a colour.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let colored = (0..self.bands.len()).filter(|&band| self.bands[band].rank.is_some());
        std::iter::once(MOST_BANDS).chain(colored)
    }

    pub fn of_function(&self, function: FunctionId) -> Option<BandId> {
        let index = self
            .bands
            .iter()
            .position(|band| band.function == function)?;
        Some(index as BandId)
    }
}

/// What the story names, the most important first.
fn named_by(story: &Story) -> Vec<FunctionId> {
    let mut others: Vec<Step> = story
        .stages
        .iter()
        .map(|stage| stage.path.subject())
        .collect();
    others.extend(story.finding.rivals());
    others.extend(
        story
            .activities
            .iter()
            .filter(|step| step.share >= NOTABLE_SHARE),
    );
    others.sort_by(|a, b| b.share.total_cmp(&a.share));
    let culprits = story.culprits().filter(|&id| is_about(story, id));
    culprits
        .chain(others.iter().map(|step| step.function))
        .collect()
}

/// Whether the function is one of a batch job's stages, or else is in the headline. A subject that runs
/// through all the stages would take their colours.
fn is_about(story: &Story, function: FunctionId) -> bool {
    match story.finding {
        Finding::Stages(_) => story.stage_functions().any(|id| id == function),
        Finding::Load(_) => false,
        _ => story
            .culprits()
            .chain(story.finding.rivals().iter().map(|step| step.function))
            .any(|id| id == function),
    }
}

/// The seconds of the function's stage or incident, if it has one.
fn time_of(story: &Story, function: FunctionId) -> Option<Range<f64>> {
    let stage = story
        .stages
        .iter()
        .find(|stage| stage.path.subject().function == function);
    let incident = story
        .finding
        .news()
        .iter()
        .find(|change| change.function() == Some(function));
    let of_incident = incident
        .map(|change| change.during.start..change.repeats.last().unwrap_or(&change.during).end);
    stage.map(|stage| stage.seconds.clone()).or(of_incident)
}

fn bands_of_stacks(evidence: Evidence<'_>, functions: &[FunctionId]) -> Vec<Option<BandId>> {
    let code = evidence.code;
    let mut band_of = vec![None; code.functions.len()];
    for (band, &function) in (0..).zip(functions) {
        band_of[function as usize] = Some(band);
    }
    let band_of_function =
        |&id: &FunctionId| band_of[id as usize].or(band_of[code.function(id).group as usize]);
    let of_frame: Vec<Option<BandId>> = code.function_of.iter().map(band_of_function).collect();
    code.stacks.inherit(None, |callers, stack| {
        let own = match evidence.activities[stack as usize] {
            // A pause for the collector inside a stage stays a part of that stage.
            Some(activity) => callers.or(band_of[activity.id() as usize]),
            None => of_frame[code.stacks.frame(stack) as usize],
        };
        own.or(callers)
    })
}
