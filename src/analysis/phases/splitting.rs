//! Chooses the bands' functions, by greedy splitting on information gain, as a decision tree does.
//!
//! All work starts as one band. Each round splits off the function that most raises the mutual
//! information between a sample's band and its time bin, provided that `changes::varies` finds its
//! share to move significantly. `finish` then tidies the bands and fills free places with branches.

use super::MOST_BANDS;
use super::survey::{Candidate, FINE_BINS, LEAST_PHASE, MOST_POINTS, Point, Slot, Survey};
use crate::analysis::FunctionId;
use crate::analysis::changes::{Merit, varies};

/// Time bins of equal work, for the information gain. The significance test uses the finer bins.
const BINS: usize = FINE_BINS / 4;
/// The least information gain for a split, in nats per sample. Lower values admit fainter phases.
const LEAST_GAIN: f64 = 0.03;
/// The factor on the gain of a function that is not own code, so that own code is preferred.
const FOREIGN_INTEREST: f64 = 0.4;
/// A band that lost work to other bands is renamed after a callee with this much of what is left.
const HEIR: f64 = 0.65;
/// A branch is named after the deepest function that still has this much of the branch's work.
const SAME_BRANCH: f64 = 0.95;
/// When all bands are taken, a branch replaces the smallest if it is this many times as large.
const LARGER: f64 = 1.5;
const MOST_TRIES: usize = 16;
/// What counts as nearly all of a gain or of some work, as when a caller stands in for its callee.
const KEPT: f64 = 0.85;
/// The least share of all work for a band that is only a branch, and not a phase.
const LEAST_BRANCH: f64 = 0.06;
/// In a steady program, a function with a larger share is the trunk, and not worth a colour.
const TRUNK: f64 = 0.8;
/// A band whose function has a larger share than this is too broad to absorb its callees' bands.
const ONE_PHASE: f64 = 0.6;

pub struct Splitter {
    survey: Survey,
    chosen: Vec<Slot>,
    /// How many of the first `chosen` are culprits of changes, which may stay however small.
    culprits: usize,
}

/// Work in each bin.
type Course = [f64; BINS];

/// The multinomial log-likelihood of a band's time bins: minus its work times its entropy. A split
/// raises the sum over all bands by the total work times the gain in mutual information.
fn concentration(course: &Course) -> f64 {
    /// Work below this is the floating-point residue of a subtraction, and counts as zero.
    const ROUNDING_ERROR: f64 = 1e-9;
    let total: f64 = course.iter().sum();
    let busy = course.iter().filter(|&&work| work > ROUNDING_ERROR);
    busy.map(|work| work * (work / total).ln()).sum()
}

impl Splitter {
    pub fn new(survey: Survey) -> Self {
        Self {
            survey,
            chosen: Vec::new(),
            culprits: 0,
        }
    }

    fn candidate(&self, slot: Slot) -> &Candidate {
        &self.survey.candidates[usize::from(slot)]
    }

    fn all_slots(&self) -> impl Iterator<Item = Slot> + use<> {
        0..self.survey.candidates.len() as Slot
    }

    fn slots_of(&self, point: &Point) -> &[Slot] {
        &self.survey.slots[point.slots.clone()]
    }

    /// A point's band (`chosen.len()` if none), and the candidates nearer the leaf than that band's
    /// function. Any of those would take the point from the band if it were chosen.
    fn place(&self, point: &Point) -> (usize, &[Slot]) {
        let slots = self.slots_of(point);
        for (inside, slot) in slots.iter().enumerate() {
            if let Some(band) = self.chosen.iter().position(|chosen| chosen == slot) {
                return (band, &slots[..inside]);
            }
        }
        (self.chosen.len(), slots)
    }

    /// Each band's work over time, and the work that each candidate would take from each band.
    fn courses(&self) -> (Vec<Course>, Vec<Vec<Course>>) {
        let mut bands = vec![[0.0; BINS]; self.chosen.len() + 1];
        let mut takings = vec![bands.clone(); self.survey.candidates.len()];
        for point in &self.survey.points {
            let (band, takers) = self.place(point);
            let bin = point.fine_bin * BINS / FINE_BINS;
            bands[band][bin] += point.weight;
            for &slot in takers {
                takings[usize::from(slot)][band][bin] += point.weight;
            }
        }
        (bands, takings)
    }

    /// The mutual information that choosing each candidate would add, in nats per sample.
    fn gains(&self) -> Vec<f64> {
        let (bands, takings) = self.courses();
        let before: Vec<f64> = bands.iter().map(concentration).collect();
        let gain = |taken: &Vec<Course>| {
            let mut new = [0.0; BINS];
            let mut gain = 0.0;
            for (band, taken) in taken
                .iter()
                .enumerate()
                .filter(|(_, taken)| **taken != [0.0; BINS])
            {
                gain += concentration(&std::array::from_fn(|bin| bands[band][bin] - taken[bin]))
                    - before[band];
                new = std::array::from_fn(|bin| new[bin] + taken[bin]);
            }
            (gain + concentration(&new)) / self.survey.all_work
        };
        takings.iter().map(gain).collect()
    }

    fn has(&self, point: &Point, slot: Slot) -> bool {
        self.slots_of(point).contains(&slot)
    }

    fn varies(&self, slot: Slot) -> bool {
        let mut hits = [0.0; FINE_BINS];
        let mut all = [0.0; FINE_BINS];
        for point in &self.survey.points {
            all[point.fine_bin] += point.weight;
            hits[point.fine_bin] += if self.has(point, slot) {
                point.weight
            } else {
                0.0
            };
        }
        let weights = || self.survey.points.iter().map(|point| point.weight);
        let one_sample = if self.survey.points.len() < MOST_POINTS {
            weights().fold(f64::MAX, f64::min)
        } else {
            self.survey.all_work / self.survey.points.len() as f64
        };
        let bins = hits.into_iter().zip(all).filter(|&(_, all)| all > 0.0);
        varies(bins.map(|(hits, all)| (hits / one_sample, all / one_sample)))
    }

    /// The candidate of best merit, and among equals the one nearest the root.
    fn highest(&self, slots: impl Iterator<Item = Slot>) -> Option<Slot> {
        slots.max_by(|&a, &b| {
            let (a, b) = (self.candidate(a), self.candidate(b));
            a.merit.cmp(&b.merit).then(b.depth.total_cmp(&a.depth))
        })
    }

    /// Each candidate's work in the samples whose stacks contain `slot`.
    fn company_of(&self, slot: Slot) -> Vec<f64> {
        let mut company = vec![0.0; self.survey.candidates.len()];
        for point in self
            .survey
            .points
            .iter()
            .filter(|point| self.has(point, slot))
        {
            for &other in self.slots_of(point) {
                company[usize::from(other)] += point.weight;
            }
        }
        company
    }

    /// Splits off the culprits, and then the phases. Returns whether any band was made.
    pub fn split(&mut self, culprits: &[FunctionId]) -> bool {
        for &culprit in culprits {
            let slot = self
                .all_slots()
                .find(|&slot| self.candidate(slot).function == culprit);
            self.chosen.extend(slot);
        }
        self.culprits = self.chosen.len();
        for _ in 0..MOST_TRIES {
            if self.chosen.len() == MOST_BANDS || !self.survey.has_time {
                break;
            }
            let gains = self.gains();
            let gain = |slot: Slot| match self.candidate(slot).merit {
                Merit::Foreign => gains[usize::from(slot)] * FOREIGN_INTEREST,
                _ => gains[usize::from(slot)],
            };
            let open = || {
                self.all_slots()
                    .filter(|&slot| !self.candidate(slot).is_ruled_out)
            };
            let best = open().max_by(|&a, &b| gain(a).total_cmp(&gain(b)));
            let Some(best) = best.filter(|&best| gain(best) >= LEAST_GAIN) else {
                break;
            };
            // Callers and callees with nearly the same gain are one phase. The outermost names it.
            let company = self.company_of(best);
            let is_kin = |slot: Slot| {
                let smaller = self.candidate(best).work.min(self.candidate(slot).work);
                company[usize::from(slot)] >= KEPT * smaller && gain(slot) >= KEPT * gain(best)
            };
            let kin: Vec<Slot> = open().filter(|&slot| is_kin(slot)).collect();
            let name = self.highest(kin.iter().copied()).unwrap_or(best);
            if self.varies(name) {
                self.chosen.push(name);
                self.survey.candidates[usize::from(name)].is_ruled_out = true;
                self.drop_emptied();
            } else {
                for slot in kin {
                    self.survey.candidates[usize::from(slot)].is_ruled_out = true;
                }
            }
        }
        !self.chosen.is_empty()
    }

    /// The work of each band, and last the work outside all bands.
    fn work_of_bands(&self) -> Vec<f64> {
        let mut work = vec![0.0; self.chosen.len() + 1];
        for point in &self.survey.points {
            let (band, _) = self.place(point);
            work[band] += point.weight;
        }
        work
    }

    /// Drops the bands that are left too small, as when callees' bands took most of their work.
    fn drop_emptied(&mut self) {
        let work = self.work_of_bands();
        for band in (0..self.chosen.len()).rev() {
            let is_whole_culprit =
                band < self.culprits && work[band] >= self.candidate(self.chosen[band]).work / 2.0;
            if work[band] < LEAST_PHASE * self.survey.all_work && !is_whole_culprit {
                self.chosen.remove(band);
                self.culprits -= usize::from(band < self.culprits);
            }
        }
    }

    /// Drops the bands inside another phase, if that phase keeps half of its work without them.
    fn absorb_details(&mut self) {
        let work = self.work_of_bands();
        let mut details = Vec::new();
        for (&phase, kept) in self.chosen.iter().zip(work) {
            let whole = self.candidate(phase).work;
            if whole > ONE_PHASE * self.survey.all_work || kept < whole / 2.0 {
                continue;
            }
            let company = self.company_of(phase);
            let is_detail = |&&slot: &&Slot| {
                let own = self.candidate(slot).work;
                own < whole && company[usize::from(slot)] >= KEPT * own
            };
            details.extend(
                self.chosen[self.culprits..]
                    .iter()
                    .filter(is_detail)
                    .copied(),
            );
        }
        self.chosen.retain(|slot| !details.contains(slot));
    }

    /// The work of `band`, and the work that each candidate would take from it. That is given as
    /// zero for a candidate that would also take much from other bands.
    fn takings_from(&self, band: usize) -> (f64, Vec<f64>) {
        let (bands, takings) = self.courses();
        let sum = |course: &Course| course.iter().sum::<f64>();
        let from_band = |taken: &Vec<Course>| {
            let all: f64 = taken.iter().map(sum).sum();
            let own = sum(&taken[band]);
            if own >= KEPT * all { own } else { 0.0 }
        };
        (sum(&bands[band]), takings.iter().map(from_band).collect())
    }

    pub fn finish(mut self, is_steady: bool) -> Vec<FunctionId> {
        self.absorb_details();
        self.name_after_heirs();
        self.add_branches(is_steady);
        let function = |&slot: &Slot| self.candidate(slot).function;
        self.chosen.iter().map(function).collect()
    }

    /// Renames a band that lost work to other bands, if one callee has most of what is left.
    fn name_after_heirs(&mut self) {
        for band in 0..self.chosen.len() {
            let (work, takings) = self.takings_from(band);
            if work < KEPT * self.candidate(self.chosen[band]).work {
                let is_heir = |&slot: &Slot| {
                    let candidate = self.candidate(slot);
                    let is_all_its_own =
                        takings[usize::from(slot)] >= (HEIR * work).max(KEPT * candidate.work);
                    is_all_its_own && candidate.merit == Merit::Named
                };
                if let Some(heir) = self.highest(self.all_slots().filter(is_heir)) {
                    self.chosen[band] = heir;
                }
            }
        }
    }

    /// Fills the free bands with the largest branches of the work that has no band yet.
    fn add_branches(&mut self, is_steady: bool) {
        for _ in 0..MOST_TRIES {
            let Some((branch, size)) = self.largest_branch(is_steady) else {
                break;
            };
            if self.chosen.len() == MOST_BANDS {
                let work = self.work_of_bands();
                let smallest =
                    (self.culprits..MOST_BANDS).min_by(|&a, &b| work[a].total_cmp(&work[b]));
                match smallest.filter(|&band| LARGER * work[band] < size) {
                    Some(band) => self.chosen.remove(band),
                    None => break,
                };
            }
            self.chosen.push(branch);
        }
    }

    fn largest_branch(&self, is_steady: bool) -> Option<(Slot, f64)> {
        let (_, takings) = self.takings_from(self.chosen.len());
        let taken = |slot: Slot| takings[usize::from(slot)];
        let is_large = |&slot: &Slot| taken(slot) >= LEAST_BRANCH * self.survey.all_work;
        let is_branch =
            |&slot: &Slot| !is_steady || self.candidate(slot).work <= TRUNK * self.survey.all_work;
        let mut large: Vec<Slot> = self
            .all_slots()
            .filter(is_large)
            .filter(is_branch)
            .collect();
        if large.is_empty() && self.chosen.is_empty() {
            large.extend(self.all_slots().filter(is_large));
        }
        let most = large.iter().map(|&slot| taken(slot)).fold(0.0, f64::max);
        large.retain(|&slot| taken(slot) >= SAME_BRANCH * most);
        let deepest = large.into_iter().max_by(|&a, &b| {
            let (a, b) = (self.candidate(a), self.candidate(b));
            a.merit.cmp(&b.merit).then(a.depth.total_cmp(&b.depth))
        });
        Some((deepest?, most))
    }
}
