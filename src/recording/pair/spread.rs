//! How sure a difference between two sets of runs is, going by the spread between the runs.
//!
//! The test is Welch's t-test, which does not assume that the two sides vary alike. The interval of
//! the ratio of their means comes from the same terms by the delta method, on a log scale.

use std::ops::Range;

/// Student's t for a two-sided 95% interval, at 1, 2, 3… degrees of freedom.
const STUDENTS_T: [f64; 10] = [
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228,
];
/// Its limit, the normal distribution's quantile.
const NORMAL: f64 = 1.960;

/// One side's runs of one amount.
#[derive(Clone, Copy)]
pub struct Runs {
    pub mean: f64,
    /// The variance of `mean`.
    variance: f64,
    count: f64,
}

impl Runs {
    /// `None` for fewer than two. Runs that happen to agree are still as uncertain as their sampling
    /// makes them, so `grain` times the mean is the least variance of that mean.
    pub fn of(amounts: &[f64], grain: f64) -> Option<Self> {
        let count = amounts.len() as f64;
        let mean = amounts.iter().sum::<f64>() / count;
        let squares: f64 = amounts.iter().map(|amount| (amount - mean).powi(2)).sum();
        let variance = (squares / (count - 1.0) / count).max(grain * mean);
        (amounts.len() > 1).then_some(Self {
            mean,
            variance,
            count,
        })
    }
}

/// Half the 95% interval of a sum of two terms, each given as its variance and its number of runs.
fn margin(terms: [(f64, f64); 2]) -> f64 {
    let variance: f64 = terms.iter().map(|(variance, _)| variance).sum();
    if variance == 0.0 {
        return 0.0;
    }
    // The Welch–Satterthwaite equation.
    let parts = terms.map(|(its, count)| (its / variance).powi(2) / (count - 1.0));
    students_t(1.0 / (parts[0] + parts[1])) * variance.sqrt()
}

/// Between and beyond the table's entries, t is close to linear in 1 / `freedom`.
fn students_t(freedom: f64) -> f64 {
    let whole = (freedom as usize).clamp(1, STUDENTS_T.len());
    let (next, next_inverse) = match STUDENTS_T.get(whole) {
        Some(&next) => (next, 1.0 / (whole + 1) as f64),
        None => (NORMAL, 0.0),
    };
    let part = (1.0 / freedom - next_inverse) / (1.0 / whole as f64 - next_inverse);
    next + part * (STUDENTS_T[whole - 1] - next)
}

/// Whether the means differ at the 95% level.
pub fn differ(sides: [Runs; 2]) -> bool {
    let [before, after] = sides;
    (after.mean - before.mean).abs() > margin(sides.map(|side| (side.variance, side.count)))
}

/// The 95% interval of the relative change of the means. `None` if either is zero.
pub fn interval(sides: [Runs; 2]) -> Option<Range<f64>> {
    let [before, after] = sides;
    let ratio = Some(after.mean / before.mean).filter(|ratio| ratio.is_normal())?;
    let factor = margin(sides.map(|side| (side.variance / side.mean.powi(2), side.count))).exp();
    Some(ratio / factor - 1.0..ratio * factor - 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_the_published_table() {
        for (freedom, t) in [
            (1.0, 12.706),
            (4.0, 2.776),
            (5.5, 2.502),
            (20.0, 2.086),
            (120.0, 1.980),
        ] {
            assert!((students_t(freedom) - t).abs() < 0.01, "{freedom}");
        }
    }
}
