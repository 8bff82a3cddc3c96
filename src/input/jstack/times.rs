//! When each dump was taken, and for how long it stands.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::recording::{Clock, NANOS, Recording};

const SECOND: u64 = NANOS as u64;
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\d{4})-(\d\d)-(\d\d)\D(\d\d):(\d\d):(\d\d)").expect("the pattern is valid")
});
/// Nanoseconds from the first of these years fit a `u64` until after the last.
const YEARS: RangeInclusive<u64> = 1990..=2400;
const DAYS_IN_MONTHS: [u64; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const FEBRUARY: u64 = 2;
const DAYS_A_YEAR: u64 = 365;
const HOURS_A_DAY: u64 = 24;
const MINUTES_AN_HOUR: u64 = 60;
const SECONDS_A_MINUTE: u64 = 60;

fn is_leap(year: u64) -> bool {
    year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
}

/// The date in `line`, in seconds from an arbitrary start. Dumps state no time zone.
pub fn date_in(line: &str) -> Option<u64> {
    let (_, numbers) = DATE.captures(line)?.extract();
    let [year, month, day, hour, minute, second]: [u64; _] =
        numbers.map(|digits| digits.parse().unwrap_or(0));
    let earlier_months = DAYS_IN_MONTHS.get(..month.checked_sub(1)? as usize)?;
    if !YEARS.contains(&year) {
        return None;
    }
    let days_in_year = |year| DAYS_A_YEAR + u64::from(is_leap(year));
    let days = (*YEARS.start()..year).map(days_in_year).sum::<u64>()
        + earlier_months.iter().sum::<u64>()
        + u64::from(month > FEBRUARY && is_leap(year))
        + day;
    Some(((days * HOURS_A_DAY + hour) * MINUTES_AN_HOUR + minute) * SECONDS_A_MINUTE + second)
}

/// Dates have no fractions, so a dump's place among all those read keeps it apart from the others
/// of its second, until `spread_over_time`.
pub fn provisional(date: u64, place: u64) -> u64 {
    date * SECOND + place
}

/// Dumps are seconds apart, so as instants they would leave most
/// windows empty, and the program would seem idle. Each lasts for the usual time between two.
pub fn spread_over_time(recording: &mut Recording) {
    if recording.clock != Clock::Timestamps {
        return;
    }
    let mut dumps: Vec<u64> = recording.samples().map(|sample| sample.time).collect();
    dumps.sort_unstable();
    dumps.dedup();
    let times = evenly_within_seconds(&dumps);
    let mut gaps: Vec<u64> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    gaps.sort_unstable();
    // Of two middle gaps take the shorter, since the other may be a pause between two series.
    let Some(&usual_gap) = gaps.get(gaps.len().saturating_sub(1) / 2) else {
        recording.clock = Clock::Profiles(1);
        recording.samples_mut().for_each(|sample| sample.time = 0);
        return;
    };
    for sample in recording.samples_mut() {
        sample.time = times[dumps.partition_point(|&time| time < sample.time)];
    }
    recording.extent = Some((times[0], times[times.len() - 1] + usual_gap));
    for event in &mut recording.events {
        event.meaning.make_runs(usual_gap);
    }
}

/// Puts the dumps that share a second at equal distances in it.
fn evenly_within_seconds(sorted: &[u64]) -> Vec<u64> {
    let mut times = Vec::with_capacity(sorted.len());
    for group in sorted.chunk_by(|a, b| a / SECOND == b / SECOND) {
        let start = group[0] / SECOND * SECOND;
        let count = group.len() as u64;
        times.extend((0..count).map(|index| start + index * SECOND / count));
    }
    times
}
