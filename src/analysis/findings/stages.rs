//! Finds stages: functions that each have most of the work for one stretch, and little at other times.
//!
//! A function's stretch is the interval in which it most exceeds a minimum share (the maximum
//! subarray, by Kadane's algorithm). The largest functions whose stretches do not overlap are the
//! stages. Each is named after the outermost function that has nearly the same samples, since those
//! are the siblings that the program's author would list.

use std::ops::Range;

use super::census::Census;
use super::{MOST, MUCH, NEARLY_ALL, STOPPED};
use crate::analysis::changes::{Bins, FEWEST_SAMPLES, Sums};
use crate::analysis::code::Chains;
use crate::analysis::{Activity, Duty, Function, FunctionId, Origin};
use crate::recording::FrameKind;

/// A stage has at least this share of the work. Less would be a sliver on the timeline.
const LEAST_STAGE: f64 = 0.025;
/// A stage's function has the first of these shares of its stretch that any function has. It is less
/// than most where several steps take turns, or an inlined function has left only its callees.
const FILLS: [f64; 3] = [MOST, 0.3, 0.1];
/// A function that runs for more of the time is no stage within it, but the caller of the stages.
const LONGEST_STAGE: f64 = 0.95;
/// With this many stages of the program's own, the largest is no longer split into its parts.
const ENOUGH_STAGES: usize = 3;
/// Linux cuts a thread's name to this many bytes.
const CUT_THREAD_NAME: usize = 15;

#[derive(Clone, Debug)]
pub struct Found {
    pub function: FunctionId,
    /// Indices into the census.
    pub points: Range<usize>,
    /// The function's share of the census, in those points.
    pub share: f64,
}

struct Candidate {
    function: FunctionId,
    bins: Range<usize>,
    /// In `bins`.
    work: f64,
    depth: f64,
}

/// How well a function names a stage, from the worst.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Merit {
    Vague,
    Library,
    Thread,
    Generic,
    Own,
    Activity,
}

fn merit(function: &Function) -> Option<Merit> {
    let is_whole_name = function.label.len() != CUT_THREAD_NAME && !function.label.contains('*');
    match function {
        _ if function.stands_for_activity().is_some() => Some(Merit::Activity),
        _ if function.is_group() => None,
        _ if function.kind == FrameKind::Thread => is_whole_name.then_some(Merit::Thread),
        Function { is_own: true, .. } if function.is_vague() => {
            (!function.is_conduit).then_some(Merit::Vague)
        }
        Function { is_own: true, .. } if function.is_generic() => Some(Merit::Generic),
        Function { is_own: true, .. } => Some(Merit::Own),
        _ => (function.origin >= Origin::Library && !function.is_vague()).then_some(Merit::Library),
    }
}

/// Each function's work in each bin.
struct Table<'a> {
    census: &'a Census<'a>,
    bins: Bins<'a>,
    rows: Vec<(FunctionId, Sums, f64)>,
    /// The work in each bin, without loading.
    program: Sums,
    /// Of the whole census.
    all_work: f64,
}

impl<'a> Table<'a> {
    /// Of the functions that are large enough for a stage in these points.
    fn new(census: &'a Census<'a>, points: &Range<usize>) -> Self {
        let code = census.code();
        let course = census.course();
        let all_work = course.work(&census.indices_in(None));
        let tally = census.tally(census.programs(points), None);
        let least = (LEAST_STAGE * all_work).max(FEWEST_SAMPLES / 4.0);
        let mut chosen: Vec<FunctionId> = tally.reaching(least / tally.total).collect();
        chosen.retain(|&id| merit(code.function(id)).is_some());
        let loading = chosen.len();
        chosen.push(code.id_of(Activity::Loading));

        let bins = Bins::by_work(course.part(points));
        let mut chains = Chains::new(code, &chosen);
        let mut work = vec![vec![0.0; bins.len()]; chosen.len()];
        let points_of = |bin: usize| bins.course.points(&bins.points(&(bin..bin + 1)));
        for (bin, points) in (0..bins.len()).map(points_of).enumerate() {
            for point in points {
                match census.is_loading(point) {
                    true => work[loading][bin] += point.weight,
                    false => chains.walk(point.stack, |slot| work[slot][bin] += point.weight),
                }
            }
        }
        let program = Sums::new(
            (0..bins.len()).map(|bin| bins.work.over(&(bin..bin + 1)) - work[loading][bin]),
        );
        let row = |(id, work): (FunctionId, Vec<f64>)| (id, Sums::new(work), tally.depth(id));
        let rows = chosen.into_iter().zip(work).map(row).collect();
        Self {
            census,
            bins,
            rows,
            program,

            all_work,
        }
    }

    /// The functions that have `fill` of one stretch of the `free` bins, and nearly all their work there.
    fn candidates(&self, free: &Range<usize>, fill: f64) -> Vec<Candidate> {
        let all = 0..self.bins.len();
        // A function with only a part of its stretch needs a long time without it, to stand out.
        let longest = if fill < MOST {
            1.0 - MUCH
        } else {
            LONGEST_STAGE
        };
        let candidate = |(function, work, depth): &(FunctionId, Sums, f64)| {
            let gain = |bin: usize| {
                work.over(&(bin..bin + 1)) - fill / 2.0 * self.bins.work.over(&(bin..bin + 1))
            };
            let bins = best_stretch(free.clone(), gain);
            let inside = work.over(&bins);
            // Modules are also loaded on demand, all through a run.
            let is_loading = self
                .census
                .function(*function)
                .stands_for_activity()
                .is_some();
            let share_outside = (work.over(&all) - inside)
                / (self.bins.work.over(&all) - self.bins.work.over(&bins));
            let stands_out = inside / self.bins.work.over(&bins) >= STOPPED * share_outside;
            let is_stage = stands_out
                && inside >= if is_loading { MOST } else { fill } * self.bins.work.over(&bins)
                && inside >= work.over(&all) * if is_loading { MOST } else { NEARLY_ALL }
                && inside >= (LEAST_STAGE * self.all_work).max(FEWEST_SAMPLES / 4.0)
                && self.program.over(&bins) < longest * self.program.over(&all);
            is_stage.then_some(Candidate {
                function: *function,
                bins,
                work: inside,
                depth: *depth,
            })
        };
        self.rows.iter().filter_map(candidate).collect()
    }

    /// Takes the largest stage in the `free` bins, and then searches the bins on either side of it.
    fn pick(&self, free: Range<usize>, found: &mut Vec<Candidate>) {
        let is_wide = self.bins.work.over(&free) >= MUCH / 2.0 * self.all_work;
        let mut tries = FILLS
            .into_iter()
            .filter(|&fill| fill >= MUCH || (is_wide && free.len() < self.bins.len()));
        let Some(mut candidates) =
            tries.find_map(|fill| Some(self.candidates(&free, fill)).filter(|all| !all.is_empty()))
        else {
            return;
        };
        // Several stages can share one library call, so that must be much larger to be the stage.
        let claim = |one: &Candidate| match merit(self.census.function(one.function)) {
            Some(Merit::Library) => one.work / 2.0,
            _ => one.work,
        };
        let Some(largest) = candidates
            .iter()
            .max_by(|a, b| claim(a).total_cmp(&claim(b)))
        else {
            return;
        };
        let (most, bins) = (largest.work, largest.bins.clone());
        candidates.retain(|one| {
            (NEARLY_ALL * most..=most / NEARLY_ALL).contains(&one.work)
                && bins.contains(&one.bins.start.midpoint(one.bins.end))
        });
        let best = candidates.into_iter().max_by(|a, b| {
            let [merit_a, merit_b] = [a, b].map(|one| merit(self.census.function(one.function)));
            merit_a.cmp(&merit_b).then(b.depth.total_cmp(&a.depth))
        });
        if let Some(best) = best {
            let Range { start, end } = best.bins;
            self.pick(free.start..start, found);
            found.push(best);
            self.pick(end..free.end, found);
        }
    }
}

/// The run of indices with the largest sum of `gain`.
fn best_stretch(range: Range<usize>, gain: impl Fn(usize) -> f64) -> Range<usize> {
    let (mut best, mut best_sum) = (range.start..range.start, 0.0);
    let (mut start, mut sum) = (range.start, 0.0);
    for index in range {
        sum += gain(index);
        if sum <= 0.0 {
            (start, sum) = (index + 1, 0.0);
        } else if sum > best_sum {
            (best, best_sum) = (start..index + 1, sum);
        }
    }
    best
}

/// The stages within these points, in order.
fn within(census: &Census<'_>, points: &Range<usize>) -> Vec<Found> {
    let table = Table::new(census, points);
    let mut picked = Vec::new();
    table.pick(0..table.bins.len(), &mut picked);
    let found = |one: Candidate| {
        let inside = table.bins.points(&one.bins);
        Found {
            function: one.function,
            points: points.start + inside.start..points.start + inside.end,
            share: one.work / table.all_work,
        }
    };
    picked.into_iter().map(found).collect()
}

/// The outermost stages.
pub fn find(census: &Census<'_>) -> Vec<Found> {
    let all = census.indices_in(None);
    if census.course().len() == 0 || census.course().active_seconds(&all) == 0.0 {
        return Vec::new();
    }
    within(census, &all)
}

/// The stages that are the program's work, and not just its start-up or its shut-down.
fn of_work<'a>(census: &'a Census<'_>, stages: &'a [Found]) -> impl Iterator<Item = &'a Found> {
    stages
        .iter()
        .filter(|stage| !is_chore(census.function(stage.function)) || stage.share >= MUCH)
}

/// Whether its name says that it is start-up or shut-down.
pub fn is_chore(function: &Function) -> bool {
    function.duty != Duty::Work || function.stands_for_activity().is_some()
}

/// Whether several stages of work last for most of the run between them.
pub fn make_a_batch_job(census: &Census<'_>, stages: &[Found]) -> bool {
    let course = census.course();
    let covered: f64 = stages.iter().map(|stage| course.work(&stage.points)).sum();
    of_work(census, stages).count() > 1 && covered > MOST * course.work(&census.indices_in(None))
}

/// Replaces a stage that has most of the work by its own stages, as long as there are only a few.
pub fn refine(census: &Census<'_>, mut stages: Vec<Found>) -> Vec<Found> {
    while of_work(census, &stages).count() < ENOUGH_STAGES
        && let Some(index) = stages.iter().position(|stage| stage.share > MOST)
        && let Some(parts) = parts_of(census, &stages[index])
    {
        stages.splice(index..=index, parts);
    }
    stages
}

/// Two or more stages that have nearly all of this one's work. One alone is looked into in turn.
fn parts_of(census: &Census<'_>, stage: &Found) -> Option<Vec<Found>> {
    let parts = within(census, &stage.points);
    let covered: f64 = parts.iter().map(|part| part.share).sum();
    // A library's entry is shared by all that uses it, so any stages within it say more.
    let is_entry = !census.function(stage.function).is_own && parts.len() >= ENOUGH_STAGES;
    match &parts[..] {
        _ if covered < NEARLY_ALL * stage.share && !is_entry => None,
        [only] => parts_of(census, only),
        _ => Some(parts),
    }
}
