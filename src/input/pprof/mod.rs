//! pprof's protobuf. One file is one profile, and each of its value types is an event.

mod names;
mod schema;

use std::borrow::Cow;

use prost::Message;
use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};

use self::schema::{Profile, ValueType};
use super::Context;
use super::source::Source;
use super::text::decode;
use crate::error::Result;
use crate::limits;
use crate::recording::{FrameId, Measure, NANOS, Recording, Sample};

const COUNT: &str = "count";
const NANOSECONDS: &str = "nanoseconds";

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

    fn position_of_unit(&self, unit: &str) -> Option<usize> {
        self.sample_types
            .iter()
            .position(|one| self.text(one.unit) == unit)
    }

    /// The file's own choice; bytes rather than objects; and else samples, whose noise is known.
    fn default_type(&self) -> Option<usize> {
        let types = &self.sample_types;
        let is_chosen = |one: &ValueType| one.name == self.default_sample_type && one.name != 0;
        let bytes = types.iter().rposition(|one| self.text(one.unit) == "bytes");
        let count = self.position_of_unit(COUNT);
        let chosen = types
            .iter()
            .position(is_chosen)
            .filter(|_| self.cpu_period().is_none());
        chosen.or(bytes).or(count).or(types.len().checked_sub(1))
    }

    /// The nanoseconds between two samples, if they are of CPU time.
    fn cpu_period(&self) -> Option<u64> {
        let period_type = self.period_type.as_ref()?;
        let is_cpu =
            self.text(period_type.name) == "cpu" && self.text(period_type.unit) == NANOSECONDS;
        u64::try_from(self.period)
            .ok()
            .filter(|&period| is_cpu && period > 0)
    }

    fn add_event(&self, value_type: &ValueType, recording: &mut Recording) -> usize {
        let (name, unit) = (self.text(value_type.name), self.text(value_type.unit));
        // Where nothing was counted, an amount is all that there is to count.
        let is_count = unit == COUNT || self.position_of_unit(COUNT).is_none();
        let measure = if is_count {
            Measure::Count
        } else {
            Measure::Amount
        };
        let event = recording.event(&name, measure);
        recording.events[event].interval = match (&*name, &*unit) {
            ("cpu", NANOSECONDS) => Some(1),
            (_, COUNT) => self.cpu_period(),
            _ => None,
        };
        event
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
        .map(|one| profile.add_event(one, &mut recording))
        .collect();
    recording.default_event = profile
        .default_type()
        .map(|index| recording.events[events[index]].name.clone());
    recording.profile_seconds =
        (profile.duration_nanos > 0).then_some(profile.duration_nanos as f64 / NANOS);
    context.starts.push(profile.start_nanos);
    let frames_of = names::of_locations(&profile, context.options, &mut recording);
    let thread = recording.thread("", 0);
    let mut frames: Vec<FrameId> = Vec::new();
    for sample in &profile.samples {
        if sample.values.iter().any(|&value| value < 0) {
            return Err(source.invalid(
                "this pprof profile is a difference, with negative values; \
                 give the two profiles to `flamereel compare`",
            ));
        }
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
        let stack = recording.stack(&frames)?;
        for (&event, &value) in events
            .iter()
            .zip(&sample.values)
            .filter(|&(_, &value)| value > 0)
        {
            let value = value as f64;
            recording.push(
                event,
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
