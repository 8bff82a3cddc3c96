//! Puts each cut down to the function that moves most there, since one real change moves many shares.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use super::NOTABLE_SHARE;
use super::changes::Search;
use crate::analysis::path::MOST;
use crate::analysis::segments::Series;
use crate::analysis::segments::episodes::Direction;

/// A function's share in its stretches on the two sides of a cut.
struct Move {
    series: usize,
    cut: usize,
    was: f64,
    /// Its share of everything before the cut.
    so_far: f64,
    is: f64,
    /// The work for which the new share lasts, times the weight of the function's name.
    weight: f64,
}

/// The score is a chi-squared term, which puts a function that is new before its larger caller.
/// A return to an earlier level is no move, and neither is growing by the `room` of what has stopped.
fn largest(moves: &[Move], direction: Direction, room: f64) -> Option<&Move> {
    let score = |one: &Move| {
        let [was, so_far, is] = [one.was, one.so_far, one.is].map(|share| direction.sign() * share);
        let was = was.max(so_far);
        let is_its_own = is > was && is - was * room > MOST * (is - was);
        match is_its_own {
            true => one.weight * (is - was).powi(2) / (is + was).abs(),
            false => 0.0,
        }
    };
    let best = moves.iter().max_by(|a, b| score(a).total_cmp(&score(b)));
    best.filter(|best| score(best) > 0.0)
}

impl Search<'_> {
    /// For each cut, the series that rises most there, and the one that falls most.
    pub fn movers(&self) -> BTreeSet<(Direction, usize)> {
        let segments = self.run.within(&self.life);
        let moves_of = |(index, Series { function, share }): (usize, &Series)| {
            let is_blamable = self.census.can_be_blamed(*function);
            let stretches = share.stretches(if is_blamable { segments } else { &[] });
            let between = |pair: &[Range<usize>]| Move {
                series: index,
                cut: pair[1].start,
                was: share.level(&pair[0]),
                so_far: share.level(&(self.life.start..pair[0].end)),
                is: share.level(&pair[1]),
                weight: self.census.merit(*function).weight() * self.run.work(&pair[1]),
            };
            Vec::from_iter(stretches.windows(2).map(between))
        };
        let moving = self.run.moving.par_iter().enumerate();
        let mut moves: Vec<Move> = moving.flat_map_iter(moves_of).collect();
        moves.sort_by_key(|one| one.cut);
        let mut movers = BTreeSet::new();
        for at_cut in moves.chunk_by(|a, b| a.cut == b.cut) {
            let fall = largest(at_cut, Direction::Fall, 1.0);
            let rest = |share: f64| (1.0 - share).max(NOTABLE_SHARE);
            let room = fall.map_or(1.0, |fall| rest(fall.is) / rest(fall.was));
            let rise = largest(at_cut, Direction::Rise, room);
            movers.extend(fall.map(|fall| (Direction::Fall, fall.series)));
            movers.extend(rise.map(|rise| (Direction::Rise, rise.series)));
        }
        movers
    }
}
