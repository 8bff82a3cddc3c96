//! How sure a ratio between two sets of runs is.
//!
//! A machine's noise multiplies, so the test is on logarithms. It is Welch's t-test, which does not
//! assume that the two sides vary alike. A verdict is read from the interval, and from nothing else.

use std::ops::Range;

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The chance that an interval misses the true ratio.
pub const RISK: f64 = 0.05;
/// A busy machine alone has been seen to change a program's speed by this factor.
pub const MACHINE_FACTOR: f64 = 1.7;
/// With fewer runs, none can be called the odd one.
const FEWEST_FOR_AN_OUTLIER: usize = 3;

/// One side's runs of one amount.
#[derive(Clone, Copy)]
pub struct Runs {
    mean: f64,
    mean_log: f64,
    /// The variance of `mean_log`.
    variance: f64,
    count: f64,
}

impl Runs {
    /// `None` for fewer than two. `grain` is what one sample adds to the mean of the runs. An amount
    /// under `least` counts as that, since zero has no logarithm.
    pub fn of(amounts: &[f64], grain: f64, least: f64) -> Option<Self> {
        let count = amounts.len() as f64;
        let mean = (amounts.iter().sum::<f64>() / count).max(least);
        let mut logs = Vec::from_iter(amounts.iter().map(|amount| amount.max(least).ln()));
        rein_in_outlier(&mut logs);
        let mean_log = logs.iter().sum::<f64>() / count;
        let squares: f64 = logs.iter().map(|log| (log - mean_log).powi(2)).sum();
        // Runs that happen to agree are still as uncertain as their sampling makes them.
        let of_sampling = (grain / mean).min(1.0 / count);
        (amounts.len() > 1).then(|| Self {
            mean,
            mean_log,
            variance: (squares / (count - 1.0) / count).max(of_sampling),
            count,
        })
    }
}

/// Winsorises the run that is farthest from the median, if a busy machine cannot explain it. One
/// such run would otherwise widen the interval until it says nothing.
fn rein_in_outlier(logs: &mut [f64]) {
    if logs.len() < FEWEST_FOR_AN_OUTLIER {
        return;
    }
    logs.sort_by(f64::total_cmp);
    let last = logs.len() - 1;
    let median = logs[last / 2].midpoint(logs[last.div_ceil(2)]);
    let reach = MACHINE_FACTOR.ln();
    if logs[last] - median >= median - logs[0] {
        logs[last] = logs[last].min((median + reach).max(logs[last - 1]));
    } else {
        logs[0] = logs[0].max((median - reach).min(logs[1]));
    }
}

/// Half the interval of the difference between two sides' `mean_log`.
fn margin(sides: [Runs; 2], risk: f64) -> f64 {
    let variance: f64 = sides.iter().map(|side| side.variance).sum();
    // The Welch–Satterthwaite equation.
    let parts = sides.map(|side| (side.variance / variance).powi(2) / (side.count - 1.0));
    let students_t = StudentsT::new(0.0, 1.0, 1.0 / (parts[0] + parts[1]));
    // Exact runs that all agree have no variance, and so no degrees of freedom.
    students_t.map_or(0.0, |t| t.inverse_cdf(1.0 - risk / 2.0) * variance.sqrt())
}

/// The interval of the relative change. It always holds the change of the means, which is the
/// figure that is stated.
pub fn interval(sides: [Runs; 2], risk: f64) -> Range<f64> {
    let [before, after] = sides;
    let (middle, margin) = (after.mean_log - before.mean_log, margin(sides, risk));
    let of_means = after.mean / before.mean;
    let (low, high) = ((middle - margin).exp(), (middle + margin).exp());
    low.min(of_means) - 1.0..high.max(of_means) - 1.0
}

pub fn excludes_no_change(interval: &Range<f64>) -> bool {
    interval.start > 0.0 || interval.end < 0.0
}
