//! Finds changes of load, by segmenting the samples per active second as a Poisson rate.

use super::bins::{Bins, Placed};
use super::episodes::{self, Direction, Episode};
use super::points::Course;
use super::shares::FALL_INTEREST;
use super::signal::{Model, Signal};
use super::{Code, Found, NOTABLE_LOAD, Thresholds};
use crate::analysis::FunctionId;

/// At most one rise and one fall. `is_told` rejects episodes that a change of share explains.
pub fn find(
    course: Course<'_>,
    thresholds: Thresholds,
    is_told: impl Fn(&Placed) -> bool,
) -> Vec<Found> {
    let bins = Bins::by_time(course);
    let seconds = bins.seconds();
    let signal = Signal::new(&bins.work, &seconds, Model::Rate);
    let stretches = signal.stretches();
    let surplus = |index: usize, level: f64| {
        course.at(index).weight - level * course.active_seconds(&(index..index + 1))
    };
    let is_notable = |episode: &Episode| {
        let ratio = signal.level(&episode.after) / signal.level(&episode.before);
        // Only a lasting fall from the first level counts. Any other is idle time, or ends a rise.
        let is_dip = episode.direction == Direction::Fall
            && (episode.before.start > 0 || episode.end < bins.len());
        ratio.powf(episode.direction.sign()) >= NOTABLE_LOAD
            && episode.excess(&signal) >= thresholds.cost
            && !is_dip
    };
    let mut found = Vec::new();
    for (direction, interest) in [(Direction::Rise, 1.0), (Direction::Fall, FALL_INTEREST)] {
        let mut change = Found {
            function: None,
            is_of_load: true,
            episodes: Vec::new(),
            cost: 0.0,
        };
        for mut episode in episodes::find(&signal, &stretches, direction) {
            if !is_notable(&episode) {
                continue;
            }
            episode.fit_slope(&signal);
            let placed = bins.place(&episode, &signal, surplus);
            let has_baseline = course.active_seconds(&placed.before) >= thresholds.seconds;
            let ratio = course.load(&placed.after) / course.load(&placed.before);
            let holds = ratio.powf(direction.sign()) >= NOTABLE_LOAD;
            if has_baseline && holds && thresholds.admit(course, &placed) && !is_told(&placed) {
                change.cost += interest * episode.excess(&signal);
                change.episodes.push(placed);
            }
        }
        if !change.episodes.is_empty() {
            found.push(change);
        }
    }
    found
}

/// For a rise in load: the function whose share of self work grows most, if it gains notably and is
/// not own code. With broken stacks, that is the only clue to the rise.
pub fn riser(code: Code<'_>, course: Course<'_>, episode: &Placed) -> Option<FunctionId> {
    const NOTABLE_GAIN: f64 = 0.1;
    let mut gains = vec![0.0; code.functions.len()];
    for (range, sign) in [(&episode.before, -1.0), (&episode.after, 1.0)] {
        let work = course.work(range);
        for point in course.points(range) {
            let mut functions = code.leaf_first(point.stack);
            if let Some(id) = functions.find(|&id| code.function(id).is_telling()) {
                gains[id as usize] += sign * point.weight / work;
            }
        }
    }
    let is_rise = course.load(&episode.after) > course.load(&episode.before);
    let (id, most) = (0..).zip(gains).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
    (is_rise && most >= NOTABLE_GAIN && !code.function(id).is_own).then_some(id)
}
