//! pprof's protobuf. One file is one profile, and each of its value types is an event.

mod names;
mod pruning;
mod schema;

use std::borrow::Cow;

use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};

use self::pruning::Pruning;
use self::schema::{Profile, ValueType};
use super::source::Source;
use super::text::decode;
use super::{Context, meanings};
use crate::error::Result;
use crate::limits;
use crate::recording::{Evidence, FrameId, Meaning, MeasureName, NANOS, Recording, Sample, Shape};

const COUNT: &str = "count";
const BYTES: &str = "bytes";

/// Whether the bytes are fields of a profile, to their end or to one that reaches past it.
pub fn detect(head: &[u8]) -> bool {
    const FEWEST_FIELDS: usize = 4;
    let mut rest = head;
    let mut fields = 0;
    while !rest.is_empty() {
        let Ok((field, wire_type)) = decode_key(&mut rest) else {
            return false;
        };
        // The numbers that `profile.proto` gives its fields of each wire type.
        let is_known = match wire_type {
            WireType::Varint => matches!(field, 7..=10 | 12..=15),
            WireType::LengthDelimited => matches!(field, 1..=6 | 11 | 13),
            _ => false,
        };
        if !is_known {
            return false;
        }
        if skip_field(wire_type, field, &mut rest, DecodeContext::default()).is_err() {
            break;
        }
        fields += 1;
    }
    // Text with a few blank lines can pass so far.
    fields >= FEWEST_FIELDS && head.iter().any(|&byte| byte < b'\t')
}

impl Profile {
    fn text(&self, index: u64) -> Cow<'_, str> {
        let bytes = usize::try_from(index)
            .ok()
            .and_then(|index| self.strings.get(index));
        decode(bytes.map_or(&[], Vec::as_slice))
    }

    fn has_negative_values(&self, type_index: usize) -> bool {
        let mut values = self
            .samples
            .iter()
            .filter_map(|sample| sample.values.get(type_index));
        values.any(|&value| value < 0)
    }

    /// Of the `usable` types: the file's own choice; bytes rather than objects; a count of samples,
    /// whose noise is known; and else the last, as in pprof.
    fn default_type(&self, usable: &[usize]) -> Option<usize> {
        let last_with = |test: &dyn Fn(&ValueType) -> bool| {
            let mut indices = usable.iter().copied();
            indices.rfind(|&index| test(&self.sample_types[index]))
        };
        let is_cpu = matches!(self.sampled_time(), Some((MeasureName::Cpu, _)));
        last_with(&|one| !is_cpu && one.name != 0 && one.name == self.default_sample_type)
            .or_else(|| last_with(&|one| self.text(one.unit) == BYTES))
            .or_else(|| {
                last_with(&|one| {
                    self.text(one.unit) == COUNT
                        && (is_cpu || self.text(one.name).starts_with("sample"))
                })
            })
            .or(usable.last().copied())
    }

    /// What the samples are of, and the nanoseconds between two, if they are of time.
    fn sampled_time(&self) -> Option<(MeasureName, u64)> {
        let period_type = self.period_type.as_ref()?;
        let unit = meanings::nanos_in(&self.text(period_type.unit))?;
        let period = u64::try_from(self.period).ok()?.checked_mul(unit)?;
        let measure = match &*self.text(period_type.name) {
            "cpu" => MeasureName::Cpu,
            _ => MeasureName::Wall,
        };
        (period > 0).then_some((measure, period))
    }

    /// The mean number of bytes between two samples, if they are of memory.
    fn heap_rate(&self) -> Option<f64> {
        let is_of_bytes = self.text(self.period_type.as_ref()?.unit) == BYTES;
        (is_of_bytes && self.period > 0).then_some(self.period as f64)
    }

    fn meaning(&self, type_index: usize) -> Meaning {
        let value_type = &self.sample_types[type_index];
        let (name, unit) = (self.text(value_type.name), self.text(value_type.unit));
        if let Some(meaning) = meanings::of_go(&name, self.heap_rate()) {
            // A profile with a length, as from `?seconds=N`, is a difference already.
            let is_difference = self.duration_nanos > 0 && meaning.shape == Shape::RunningTotal;
            return if is_difference {
                meaning.with_shape(Shape::Flow)
            } else {
                meaning
            };
        }
        let sampled = |worth| Evidence::Sampled { worth };
        match (&*unit, meanings::nanos_in(&unit), self.sampled_time()) {
            (COUNT, _, Some((measure, period))) => {
                Meaning::sampled(measure, Some(period)).in_totals(Evidence::COUNTED)
            }
            (COUNT, ..) if name.contains("sample") => Meaning::bare_counts(),
            (COUNT, ..) => meanings::of_unit(&name.replace('_', " ")),
            (_, Some(nanos), period) => {
                let measure = if name == "cpu" {
                    MeasureName::Cpu
                } else {
                    MeasureName::Wall
                };
                // Some exporters state a period that no sample was taken at, and that exceeds the amounts.
                let mut values = self
                    .samples
                    .iter()
                    .filter_map(|sample| sample.values.get(type_index));
                let worth = period.map(|(_, period)| period as f64 / nanos as f64);
                let worth = worth.filter(|&worth| {
                    values.all(|&value| value == 0 || value as f64 >= worth / 2.0)
                });
                Meaning::sampled(measure, Some(nanos))
                    .in_totals(worth.map_or(Evidence::Unknown, sampled))
            }
            (BYTES, ..) => meanings::of_unit(BYTES)
                .with_evidence(self.heap_rate().map_or(Evidence::Unknown, sampled)),
            _ => meanings::of_unit(&unit),
        }
    }

    /// The file name of the program, which is the first mapping.
    fn program(&self) -> String {
        let path = self.text(self.mappings.first().map_or(0, |mapping| mapping.path));
        path.rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
            .to_owned()
    }
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    let profile = Profile::decode(source.read_whole()?.as_slice());
    let Some(profile) = profile.ok().filter(|profile| !profile.strings.is_empty()) else {
        return Err(
            source.invalid("this pprof profile is cut off or damaged; copy or fetch it again")
        );
    };
    let mut recording = Recording::aggregated();
    let events: Vec<usize> = profile
        .sample_types
        .iter()
        .enumerate()
        .map(|(index, one)| recording.event(&profile.text(one.name), || profile.meaning(index)))
        .collect();
    let (usable, negative): (Vec<usize>, Vec<usize>) =
        (0..events.len()).partition(|&index| !profile.has_negative_values(index));
    if usable.is_empty() && !negative.is_empty() {
        return Err(source.invalid(
            "this pprof profile is a difference, with negative values; \
             give the two profiles to `flamereel compare`",
        ));
    }
    for index in negative {
        let name = &recording.events[events[index]].name;
        recording.warn(format!(
            "left out the event {name}, which is a difference and has negative values"
        ));
    }
    recording.default_event = profile
        .default_type(&usable)
        .map(|index| recording.events[events[index]].name.clone());
    recording.profile_seconds =
        (profile.duration_nanos > 0).then_some(profile.duration_nanos as f64 / NANOS);
    context.starts.push(profile.start_nanos);
    context.processes.push(profile.program());
    recording.marks_inlined = true;
    let frames_of = names::of_locations(&profile, context.options, &mut recording);
    let pruning = Pruning::new(&profile, &mut recording);
    let thread = recording.thread("", 0);
    let mut frames: Vec<FrameId> = Vec::new();
    for sample in &profile.samples {
        frames.clear();
        for id in sample.locations.iter().rev() {
            let Some(its) = frames_of.get(id) else {
                return Err(source
                    .invalid("this pprof profile lacks a location that it uses; fetch it again"));
            };
            // One frame past the limit is enough to get the stack marked as too deep.
            let room = (limits::STACK_DEPTH + 1).saturating_sub(frames.len());
            frames.extend(its.iter().take(room));
        }
        pruning.apply(&mut frames);
        let stack = recording.stack(&frames)?;
        for &index in &usable {
            let Some(&value) = sample.values.get(index).filter(|&&value| value > 0) else {
                continue;
            };
            let value = value as f64;
            recording.push(
                events[index],
                Sample {
                    time: 0,
                    value,
                    stack,
                    thread,
                },
            )?;
        }
    }
    Ok(recording)
}
