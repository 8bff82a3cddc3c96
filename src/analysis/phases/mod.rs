//! Divides the work into a few bands, each under one function and drawn in one colour.
//!
//! A sample belongs to the innermost band function in its stack. Bands are the program's phases if
//! their shares vary with time, and else its largest branches. `survey` lists the candidates,
//! `splitting` chooses among them by mutual information with time, and `load` measures the bands
//! for the timeline. The thresholds are all judgements, which trade detail against a short legend.

pub mod load;
mod splitting;
mod survey;

use std::ops::Range;

use self::splitting::Splitter;
use self::survey::Survey;
use super::changes::Code;
use super::functions::FunctionId;
use crate::recording::{Selection, StackId};

pub const MOST_BANDS: usize = 7;
/// A band's time span omits this fraction of its work at each end, so no stray sample stretches it.
const STRAYS: f64 = 0.02;

/// An index into `Phases::bands`.
pub type BandId = u8;

#[derive(Clone, Debug)]
pub struct Band {
    pub function: FunctionId,
    /// The band's share of all work, without the work of other bands that its function calls.
    pub share: f64,
    /// When the band is active, in seconds from the first sample.
    pub seconds: Range<f64>,
    /// 0 for the band that matters most: the first change's culprit, or else the largest.
    pub rank: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Phases {
    /// In the order of time, or of rank if `is_steady`.
    pub bands: Vec<Band>,
    /// Nothing varies with time, so the bands are only branches.
    pub is_steady: bool,
    /// For each of the recording's stacks: the band of its innermost function that has one.
    of_stack: Vec<Option<BandId>>,
}

impl Phases {
    /// `culprits` get a band however small they are.
    pub fn find(selection: &Selection<'_>, code: Code<'_>, culprits: &[FunctionId]) -> Self {
        let mut splitter = Splitter::new(Survey::new(selection, code, culprits));
        let is_steady = !splitter.split(culprits);
        let functions = splitter.finish(is_steady);

        let mut bands = measure(selection, &bands_of_stacks(code, &functions), &functions);
        let is_culprit = |band: &Band| culprits.first() == Some(&band.function);
        bands.sort_by(|a, b| {
            is_culprit(b)
                .cmp(&is_culprit(a))
                .then(b.share.total_cmp(&a.share))
        });
        for (rank, band) in bands.iter_mut().enumerate() {
            band.rank = rank;
        }
        if !is_steady {
            bands.sort_by(|a, b| a.seconds.start.total_cmp(&b.seconds.start));
        }
        let functions: Vec<FunctionId> = bands.iter().map(|band| band.function).collect();
        Self {
            bands,
            is_steady,
            of_stack: bands_of_stacks(code, &functions),
        }
    }

    /// The bands if they are phases, and none for a steady program.
    pub fn in_time(&self) -> &[Band] {
        if self.is_steady { &[] } else { &self.bands }
    }

    pub fn of_stack(&self, stack: StackId) -> Option<BandId> {
        self.of_stack.get(stack as usize).copied().flatten()
    }

    pub fn of_function(&self, function: FunctionId) -> Option<BandId> {
        let index = self
            .bands
            .iter()
            .position(|band| band.function == function)?;
        Some(index as BandId)
    }
}

fn bands_of_stacks(code: Code<'_>, functions: &[FunctionId]) -> Vec<Option<BandId>> {
    let mut bands = vec![None; code.stacks.len()];
    for stack in code.stacks.ids() {
        let own = functions
            .iter()
            .position(|&function| function == code.id_at(stack));
        let callers = bands[code.stacks.parent(stack) as usize];
        bands[stack as usize] = own.map(|band| band as BandId).or(callers);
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
        rank: 0,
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
