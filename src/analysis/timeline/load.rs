//! How much work each band has at each time: the data of the timeline.

use std::ops::Range;

use super::{MOST_BANDS, Phases};

use crate::analysis::windows::edges;
use crate::error::Result;
use crate::recording::versions::{Quantity, Side, Versions};
use crate::recording::{
    Clock, MeasureName, MeasureUnit, NANOS, Sample, Selection, Slice, Slicing, Unit,
};

/// A column with fewer samples would show mostly their noise.
const SAMPLES_A_COLUMN: usize = 40;

const FEWEST_COLUMNS: usize = 36;
const MOST_COLUMNS: usize = 110;
/// A column counts as at least this fraction of the mean length, lest a few samples make a spike.
const SHORTEST_COLUMN: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadUnit {
    Cores,
    /// Seconds on the clock in each second, added up over the threads that are not idle.
    BusyThreads,
    BlockedThreads,
    BytesASecond,
    /// In each profile of a series, or in use.
    Bytes,
    /// In each profile of a series.
    Seconds,
    SamplesASecond,
    SamplesAProfile,
    /// The weights are in some unit of the file's own.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    /// The load of each band, and last the load of the work outside all bands.
    pub loads: [f64; MOST_BANDS + 1],
    /// The column starts at the edge of a change, so the timeline draws a sharp edge there.
    pub is_after_step: bool,
}

impl Column {
    pub fn total(&self) -> f64 {
        self.loads.iter().sum()
    }
}

#[derive(Clone, Debug)]
pub struct Load {
    /// Never empty.
    pub columns: Vec<Column>,
    pub unit: LoadUnit,
}

impl Load {
    /// `steps` are the edges of changes. `None` if the samples have no time.
    pub fn new(selection: &Selection<'_>, phases: &Phases, steps: &[u64]) -> Result<Option<Self>> {
        if selection.is_of_survivors() {
            return Ok(Self::of_heap(selection));
        }
        let count = match selection.clock {
            Clock::Profiles(..=1) => return Ok(None),
            _ if selection.duration() == 0.0 => return Ok(None),
            Clock::Profiles(profiles) => profiles.min(MOST_COLUMNS),
            _ => columns_for(selection),
        };
        let mut slices = selection.slices(Slicing::Count(count), false)?;
        edges::keep_profiles_whole(&mut slices, selection);
        edges::follow_changes(&mut slices, selection, steps);
        let unit = unit_of(selection);
        let mut columns = measure(selection, phases, slices, steps, |sample| {
            selection.amount(sample)
        });
        if unit == LoadUnit::BusyThreads {
            cap_at_threads(&mut columns, selection);
        }
        Ok(Some(Self { columns, unit }))
    }

    /// The heap after each collection, which no one band can be charged with.
    fn of_heap(selection: &Selection<'_>) -> Option<Self> {
        let heap = selection.heap();
        let ends = heap
            .iter()
            .skip(1)
            .map(|&(second, _)| second)
            .chain([selection.range_seconds().end]);
        let column = |(&(start, bytes), end): (&(f64, f64), f64)| {
            let mut loads = [0.0; MOST_BANDS + 1];
            loads[MOST_BANDS] = bytes;
            Column {
                start,
                end,
                loads,
                is_after_step: true,
            }
        };
        let mut columns: Vec<Column> = heap.iter().zip(ends).map(column).collect();
        columns.first_mut()?.start = selection.range_seconds().start;
        (selection.duration() > 0.0).then_some(Self {
            columns,
            unit: LoadUnit::Bytes,
        })
    }

    /// One `Load` for each recording of a comparison, or none if they have no time.
    pub fn of_versions(
        joined: &Selection<'_>,
        versions: &Versions,
        phases: &Phases,
    ) -> Result<Vec<Self>> {
        let unit = match versions.unit.quantity {
            Quantity::CpuTime => LoadUnit::Cores,
            Quantity::BusyTime => LoadUnit::BusyThreads,
            Quantity::Samples => LoadUnit::SamplesASecond,
            _ => LoadUnit::Unknown,
        };
        let of_side = |side: &Side| {
            let part = joined.part(side.stint);
            let slices = part.slices(Slicing::Count(columns_for(&part)), false)?;
            let mut columns = measure(&part, phases, slices, &[], |sample| part.work(sample));
            if unit == LoadUnit::BusyThreads {
                cap_at_threads(&mut columns, &part);
            }
            Ok(Self { columns, unit })
        };
        versions
            .sides
            .iter()
            .filter(|_| versions.can_play())
            .map(of_side)
            .collect()
    }

    pub fn peak(&self) -> f64 {
        let totals = self.columns.iter().map(Column::total);
        totals.fold(f64::MIN_POSITIVE, f64::max)
    }

    pub fn seconds(&self) -> Range<f64> {
        self.columns[0].start..self.columns[self.columns.len() - 1].end
    }
}

fn columns_for(selection: &Selection<'_>) -> usize {
    let samples = selection.samples.len();
    let fewest = samples.div_ceil(2).clamp(1, FEWEST_COLUMNS);
    (samples / SAMPLES_A_COLUMN).clamp(fewest, MOST_COLUMNS)
}

/// One column for each slice. `steps` are the edges of changes, and `amount` is a sample's work.
fn measure(
    selection: &Selection<'_>,
    phases: &Phases,
    slices: Vec<Slice>,
    steps: &[u64],
    amount: impl Fn(&Sample) -> f64,
) -> Vec<Column> {
    let shortest = SHORTEST_COLUMN * selection.duration() / slices.len() as f64;
    let are_totals = selection.measure_name() == MeasureName::Blocked;
    let column = |slice: Slice| {
        let seconds = match selection.is_level() {
            true => 1.0,
            false => ((slice.end - slice.start) as f64 / NANOS).max(shortest),
        };
        let mut loads = [0.0; MOST_BANDS + 1];
        for sample in &selection.samples[slice.samples] {
            loads[phases.layer_of(sample.stack)] += amount(sample) / seconds;
        }
        Column {
            start: selection.seconds(slice.start),
            end: selection.seconds(slice.end),
            loads,
            is_after_step: are_totals || steps.contains(&slice.start),
        }
    };
    slices.into_iter().map(column).collect()
}

/// A sample that stands for a long time falls wholly into one column, but no thread is more than busy.
fn cap_at_threads(columns: &mut [Column], selection: &Selection<'_>) {
    let mut is_seen = vec![false; selection.recording.threads.len()];
    selection
        .samples
        .iter()
        .for_each(|sample| is_seen[sample.thread as usize] = true);
    let threads = is_seen.iter().filter(|&&is_seen| is_seen).count() as f64;
    for column in columns {
        let excess = (column.total() / threads).max(1.0);
        column.loads = column.loads.map(|load| load / excess);
    }
}

fn unit_of(selection: &Selection<'_>) -> LoadUnit {
    let are_samples = matches!(selection.meaning.unit, Unit::Samples | Unit::Ticks);
    match (
        selection.clock,
        selection.scale.unit,
        selection.measure_name(),
    ) {
        (Clock::Timestamps, MeasureUnit::Bytes, _) => LoadUnit::BytesASecond,
        (Clock::Timestamps, MeasureUnit::Seconds, MeasureName::Blocked) => LoadUnit::BlockedThreads,
        (Clock::Timestamps, MeasureUnit::Seconds, MeasureName::Cpu) => LoadUnit::Cores,
        (Clock::Timestamps, MeasureUnit::Seconds, _) => LoadUnit::BusyThreads,
        (Clock::Timestamps, ..) if are_samples => LoadUnit::SamplesASecond,
        (Clock::Profiles(_), MeasureUnit::Bytes, _) => LoadUnit::Bytes,
        (Clock::Profiles(_), MeasureUnit::Seconds, _) => LoadUnit::Seconds,
        (Clock::Profiles(_), ..) if are_samples => LoadUnit::SamplesAProfile,
        _ => LoadUnit::Unknown,
    }
}
