//! Divides the work into a few bands, each under one function and drawn in one colour.
//!
//! The bands are what the finding names: its stages, or its subject, and the runtime's activities.
//! Unless the run has stages, the largest other branches are bands too, but have no colour. A sample belongs
//! to its activity, or else to the innermost band function in its stack. `load` measures the bands
//! for the timeline.

pub mod lanes;
pub mod load;

use std::ops::Range;

use super::NOTABLE_SHARE;
use super::findings::{Cost, Evidence, Finding, FindingKind, NEARLY_ALL};
use super::functions::FunctionId;
use crate::recording::{Selection, StackId};

/// More colours could not be told apart.
pub const MOST_BANDS: usize = 7;
/// A band's time span omits this fraction of its work at each end, so no stray sample stretches it.
pub const STRAYS: f64 = 0.02;

/// An index into `Phases::bands`.
pub type BandId = u8;

#[derive(Clone, Debug)]
pub struct Band {
    pub function: FunctionId,
    /// The function's share of all work, with its callees, whichever bands those are in.
    pub share: f64,
    /// When the band is active, in seconds from the first sample.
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
    /// Some stacks have a band by when they run, and not by a function in them.
    pub has_bands_by_time: bool,

    /// For each of the recording's stacks: its band, if it has one.
    of_stack: Vec<Option<BandId>>,
}

impl Phases {
    /// `first` get the first colours. `next_branch` names the largest branch outside some functions.
    pub fn new(
        evidence: Evidence<'_>,
        finding: Option<&Finding>,
        first: &[FunctionId],
        colors_rivals: bool,
        next_branch: impl Fn(&[FunctionId]) -> Option<FunctionId>,
    ) -> Self {
        let mut functions = first.to_vec();
        functions.extend(finding.into_iter().flat_map(named_by));
        let mut ranked: Vec<FunctionId> = Vec::new();
        for function in functions {
            if !ranked.contains(&function) && ranked.len() < MOST_BANDS {
                ranked.push(function);
            }
        }
        while finding.is_none_or(|finding| finding.kind != FindingKind::Stages)
            && ranked.len() < MOST_BANDS
            && let Some(branch) = next_branch(&ranked)
        {
            ranked.push(branch);
        }
        let mut bands = measure(
            evidence.selection,
            &bands_of_stacks(evidence, &ranked),
            &ranked,
        );
        bands.retain(|band| band.share > 0.0);
        for band in &mut bands {
            band.share = evidence.cost(band.function, None, None).share;
        }
        for (band, finding) in bands.iter_mut().filter_map(|band| Some((band, finding?))) {
            let stage = finding
                .stages
                .iter()
                .find(|stage| stage.cost.function == band.function);
            let mut culprits = finding
                .incidents
                .iter()
                .filter_map(|incident| incident.cost.as_ref());
            band.is_phase = stage.is_some() || culprits.any(|cost| cost.function == band.function);
            if let Some(stage) = stage {
                band.seconds = stage.seconds.clone();
            }
        }
        let is_in_story = |band: &Band| {
            first.contains(&band.function)
                || finding.is_some_and(|finding| finding.is_about(band.function))
        };
        let mut ranks = 0..;
        for band in &mut bands {
            band.rank = (colors_rivals || is_in_story(band))
                .then(|| ranks.next())
                .flatten();
        }
        let start = |band: &Band| {
            if band.is_phase {
                band.seconds.start
            } else {
                f64::MIN
            }
        };
        bands.sort_by(|a, b| start(a).total_cmp(&start(b)));
        let functions: Vec<FunctionId> = bands.iter().map(|band| band.function).collect();
        let mut phases = Self {
            bands,
            has_bands_by_time: false,
            of_stack: bands_of_stacks(evidence, &functions),
        };
        if finding.is_some_and(|finding| finding.kind == FindingKind::Stages) {
            phases.fill_library_stages(evidence);
        }
        phases
    }

    /// A stage that is named after a library's function has lost its own, by inlining or stripping. So
    /// it also gets the stacks without a band that run almost only in its time.
    fn fill_library_stages(&mut self, evidence: Evidence<'_>) {
        let Evidence {
            selection,
            code,
            activities,
        } = evidence;
        let all = selection.stack_weights();
        for (id, band) in (0..).zip(&self.bands) {
            let function = code.function(band.function);
            if !band.is_phase || function.is_own || function.is_stand_in {
                continue;
            }
            self.has_bands_by_time = true;
            let mut inside = vec![0.0; all.len()];
            for sample in &selection.samples[selection.indices_in(&band.seconds)] {
                inside[sample.stack as usize] += selection.work(sample);
            }
            for (stack, its) in self.of_stack.iter_mut().enumerate() {
                if its.is_none()
                    && activities[stack].is_none()
                    && inside[stack] > NEARLY_ALL * all[stack]
                {
                    *its = Some(id);
                }
            }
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

/// What the finding names, the most important first.
fn named_by(finding: &Finding) -> Vec<FunctionId> {
    let mut costs: Vec<_> = finding.stages.iter().map(|stage| &stage.cost).collect();
    costs.extend(
        finding
            .activities
            .iter()
            .filter(|cost| cost.share >= NOTABLE_SHARE),
    );
    costs.sort_by(|a, b| b.share.total_cmp(&a.share));
    let culprits = finding
        .incidents
        .iter()
        .filter_map(|incident| incident.cost.as_ref());
    // A subject that runs through all the stages would take their colours.
    let is_stage = |subject: &&Cost| {
        finding
            .stages
            .iter()
            .any(|stage| stage.cost.function == subject.function)
    };
    let subject = finding
        .subject
        .iter()
        .filter(|subject| finding.kind != FindingKind::Stages || is_stage(subject));
    let all = subject.chain(culprits).chain(costs);
    all.map(|cost| cost.function).collect()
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
    let mut bands = vec![None; code.stacks.len()];
    for stack in code.stacks.ids() {
        let callers = bands[code.stacks.parent(stack) as usize];
        let own = match evidence.activities[stack as usize] {
            // A pause for the collector inside a stage stays a part of that stage.
            Some(activity) => callers.or(band_of[code.id_of(activity) as usize]),
            None => of_frame[code.stacks.frame(stack) as usize],
        };
        bands[stack as usize] = own.or(callers);
    }
    bands
}

fn measure(
    selection: &Selection<'_>,
    of_stack: &[Option<BandId>],
    functions: &[FunctionId],
) -> Vec<Band> {
    let mut totals = vec![0.0; functions.len()];
    let mut all_work = 0.0;
    for sample in selection.samples.iter() {
        all_work += selection.work(sample);
        if let Some(band) = of_stack[sample.stack as usize] {
            totals[usize::from(band)] += selection.work(sample);
        }
    }
    let band = |(&function, total): (&FunctionId, &f64)| Band {
        function,
        share: total / all_work,
        seconds: 0.0..0.0,
        rank: None,
        is_phase: false,
    };
    let mut bands: Vec<Band> = functions.iter().zip(&totals).map(band).collect();
    let mut passed = vec![0.0; functions.len()];
    for sample in selection
        .samples
        .iter()
        .filter(|sample| selection.work(sample) > 0.0)
    {
        let Some(band) = of_stack[sample.stack as usize].map(usize::from) else {
            continue;
        };
        let part = passed[band] / totals[band];
        if part <= STRAYS {
            bands[band].seconds.start = selection.seconds(sample.time);
        }
        if part < 1.0 - STRAYS {
            bands[band].seconds.end = selection.seconds(selection.end_of(sample));
        }
        passed[band] += selection.work(sample);
    }
    bands
}
