//! What an event's numbers are. Only a reader knows, so it says it here, once.
//!
//! A row of a file, a sample that the profiler took, and a weight are three different things. Noise
//! comes from the [`Evidence`], and every noun, axis and total from the measure and the [`Unit`].
//! No later stage looks at the name of a format or of an event.

use std::borrow::Cow;

use super::MeasureName;
use crate::common::printable::printable;

/// What a sample's `value` is in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Samples, taken at a rate that the file does not give.
    Samples,
    /// Time. A value of one is this many nanoseconds.
    Nanos(u64),
    /// Time, in ticks of a length that only the distance between samples shows, such as cycles.
    Ticks,
    Bytes,
    /// Whatever this plural noun says: `cache misses`, `goroutines`.
    Things(Cow<'static, str>),
    /// The file does not say.
    Unknown,
}

/// How the values at different times relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Each value is new work, so values add up.
    Flow,
    /// Each profile is a snapshot, such as the memory in use. Snapshots never add up.
    Level,
    /// Each profile holds all that has happened since the process began.
    RunningTotal,
    /// Objects that were alive at the end, each at the time of its allocation.
    Survivors,
}

/// How many samples the profiler really took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Evidence {
    /// One for each row, whatever its value.
    EachRow,
    /// One for each `worth` of value.
    Sampled {
        worth: f64,
    },
    /// None: everything was measured, as in a trace.
    Exact,
    Unknown,
}

/// What a sample's `time` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Time {
    /// When it was taken.
    Instant,
    /// When it began. It lasted this many nanoseconds for each unit of its value.
    Span(u64),
    /// Only its place in the order of samples.
    Order,
    /// Nothing, or in a series which profile it is in.
    None,
}

/// How well an event suits as a recording's default, from the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Of a file's measures of CPU time, the one that sees most.
    BestCpu,
    Cpu,
    /// It rises with time, but is not CPU time.
    LikeTime,
    Amount,
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub measure: MeasureName,
    pub unit: Unit,
    pub shape: Shape,
    pub evidence: Evidence,
    pub time: Time,
    pub rank: Rank,
    /// The sampler sees only Java code, and misses the compiler, the collector and native code.
    pub is_java_only: bool,
    /// Only the totals of functions and of single calls were measured. Longer chains of calls are estimates.
    pub has_estimated_stacks: bool,
}

impl Evidence {
    /// Each value is a number of samples.
    pub const COUNTED: Self = Self::Sampled { worth: 1.0 };
}

impl Meaning {
    /// A flow in which each row is one sample, with its time. The other methods adjust that.
    pub fn new(measure: MeasureName, unit: Unit) -> Self {
        Self {
            measure,
            unit,
            shape: Shape::Flow,
            evidence: Evidence::EachRow,
            time: Time::Instant,
            rank: match measure {
                MeasureName::Cpu => Rank::Cpu,
                MeasureName::Wall => Rank::LikeTime,
                MeasureName::Count => Rank::Other,
                _ => Rank::Amount,
            },
            is_java_only: false,
            has_estimated_stacks: false,
        }
    }

    /// Samples of `measure` that are `interval` nanoseconds apart, if that is known.
    pub fn sampled(measure: MeasureName, interval: Option<u64>) -> Self {
        let interval = interval.filter(|&nanos| nanos > 0);
        Self::new(measure, interval.map_or(Unit::Samples, Unit::Nanos))
    }

    /// Exact lengths of time, in units of this many nanoseconds.
    pub fn traced(measure: MeasureName, nanos: u64) -> Self {
        Self::new(measure, Unit::Nanos(nanos))
            .with_evidence(Evidence::Exact)
            .with_time(Time::Span(nanos))
    }

    /// The numbers of folded stacks and their like, which only may be counts of samples.
    pub fn bare_counts() -> Self {
        Self::sampled(MeasureName::Count, None).in_totals(Evidence::Unknown)
    }

    pub fn things(noun: impl Into<Cow<'static, str>>) -> Self {
        Self::new(
            MeasureName::Count,
            Unit::Things(printable(&noun.into()).into_owned().into()),
        )
    }

    #[must_use]
    pub fn with_evidence(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    #[must_use]
    pub fn with_time(self, time: Time) -> Self {
        Self { time, ..self }
    }

    #[must_use]
    pub fn with_shape(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    #[must_use]
    pub fn with_rank(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    /// For a profile of totals, whose rows are stacks and not samples.
    #[must_use]
    pub fn in_totals(self, evidence: Evidence) -> Self {
        self.with_evidence(evidence).with_time(Time::None)
    }

    /// Makes each row a run of equal samples, `interval` nanoseconds apart. Its value says how many.
    pub fn make_runs(&mut self, interval: u64) {
        self.unit = Unit::Nanos(interval);
        self.evidence = Evidence::COUNTED;
        self.time = Time::Span(interval);
    }

    pub fn is_of_spans(&self) -> bool {
        matches!(self.time, Time::Span(_))
    }

    /// Makes this true of another file's event too. Gives the factor for that file's values.
    pub(super) fn merge(&mut self, other: &Self) -> f64 {
        self.has_estimated_stacks |= other.has_estimated_stacks;
        let are_counts =
            !self.is_of_spans() && matches!(self.evidence, Evidence::EachRow | Evidence::COUNTED);
        let factor = match (&self.unit, &other.unit) {
            (ours, theirs) if ours == theirs => 1.0,
            (&Unit::Nanos(ours), &Unit::Nanos(theirs)) if !are_counts => {
                theirs as f64 / ours as f64
            }
            _ => {
                self.unit = if are_counts {
                    Unit::Samples
                } else {
                    Unit::Unknown
                };
                1.0
            }
        };
        self.evidence = match (self.evidence, other.evidence) {
            (Evidence::Sampled { worth: ours }, Evidence::Sampled { worth: theirs }) => {
                let worth = ours.max(factor * theirs);
                Evidence::Sampled { worth }
            }
            (ours, theirs) if ours == theirs => ours,
            _ => Evidence::Unknown,
        };
        factor
    }
}
