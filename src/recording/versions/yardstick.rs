//! What a comparison is measured in, and its figures in words.

use crate::common::units;
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// In seconds, as are the next three.
    CpuTime,
    /// Time on the clock while not idle.
    BusyTime,
    Time,
    BlockedTime,
    /// In bytes, as is the next.
    Allocation,
    LiveMemory,
    Samples,
    /// In a unit that the files do not state.
    Weight,
    /// Occurrences of an event: its name, and the plural noun for them.
    Events(String, String),
}

#[derive(Clone, Debug)]
pub struct Yardstick {
    pub quantity: Quantity,
    /// Amounts are per second, not totals.
    pub is_rate: bool,
    /// Flight Recorder's sampler misses the compiler, the collector and native code.
    pub is_java_only: bool,
    /// The amount that fills a graph's width. It sets the unit and the decimals, so that figures line up.
    pub largest: f64,
    /// The last version of a series can be so small that it needs more decimals.
    pub is_of_series: bool,
}

/// How amounts are written: divided by `size`, with these decimals, and followed by `suffix`.
#[derive(serde::Serialize)]
pub struct Notation {
    size: f64,
    decimals: usize,
    suffix: String,
}

/// A unit to write amounts in.
struct Multiple {
    size: f64,
    suffix: &'static str,
}

const fn multiple(size: f64, suffix: &'static str) -> Multiple {
    Multiple { size, suffix }
}

/// Each of these lists has its largest unit first.
const SECONDS: &[Multiple] = &[
    multiple(1.0, " s"),
    multiple(1e-3, " ms"),
    multiple(1e-6, " µs"),
];
const CORES: &[Multiple] = &[multiple(1.0, " cores")];
const BYTES: &[Multiple] = &[
    multiple(1e9, " GB"),
    multiple(1e6, " MB"),
    multiple(1e3, " kB"),
    multiple(1.0, " B"),
];
const COUNTS: &[Multiple] = &[multiple(1e9, " G"), multiple(1e6, " M"), multiple(1.0, "")];

impl Yardstick {
    /// The unit's name in machine-readable output: `seconds`, `bytes/s`, `cores`.
    pub fn name(&self) -> String {
        let name = match &self.quantity {
            Quantity::CpuTime | Quantity::BusyTime if self.is_rate => return "cores".into(),
            Quantity::CpuTime | Quantity::BusyTime | Quantity::Time | Quantity::BlockedTime => {
                "seconds"
            }
            Quantity::Allocation | Quantity::LiveMemory => "bytes",
            Quantity::Samples => "samples",
            Quantity::Weight => "weight",
            Quantity::Events(name, _) => name,
        };
        format!("{name}{}", if self.is_rate { "/s" } else { "" })
    }

    /// What is measured, within a sentence.
    pub fn noun(&self) -> &str {
        match &self.quantity {
            _ if self.is_java_only => "time in Java code",
            Quantity::CpuTime if self.is_rate => "CPU use",
            Quantity::CpuTime => "CPU time",
            Quantity::BusyTime => "busy time",
            Quantity::Time => "time",
            Quantity::BlockedTime => "time blocked",
            Quantity::Allocation => "allocation",
            Quantity::LiveMemory => "live memory",
            Quantity::Samples => "samples",
            Quantity::Weight => "work",
            Quantity::Events(_, noun) => noun,
        }
    }

    /// The quantity and its basis, such as `CPU time in total`.
    pub fn in_full(&self) -> String {
        let per = if self.is_rate {
            "per second"
        } else {
            "in total"
        };
        match self.quantity {
            Quantity::CpuTime if !self.is_java_only => format!("CPU time {per}"),
            _ => format!("{} {per}", self.noun()),
        }
    }

    /// What follows "3.4 times", for so much more.
    pub fn as_much(&self) -> String {
        match self.quantity {
            Quantity::BusyTime | Quantity::Time if !self.is_rate => "as long".into(),
            Quantity::CpuTime if !self.is_rate && !self.is_java_only => "as long on the CPU".into(),
            _ => format!("the {}", self.noun()),
        }
    }

    /// As `write`, but a bare count is followed by what it counts.
    pub fn write_with_noun(&self, amount: f64) -> String {
        match self.quantity {
            Quantity::Samples | Quantity::Events(..) if !self.is_rate => {
                format!("{} {}", self.write(amount), self.noun())
            }
            _ => self.write(amount),
        }
    }

    pub fn write(&self, amount: f64) -> String {
        const MOST_DECIMALS: usize = 6;
        let Notation {
            size,
            mut decimals,
            suffix,
        } = self.notation();
        if self.is_of_series && amount > 0.0 && !suffix.is_empty() {
            let for_two_digits = (1.0 - (amount / size).log10().floor()) as usize;
            decimals = decimals.max(for_two_digits.min(MOST_DECIMALS));
        }
        match decimals {
            0 => format!("{}{suffix}", units::count((amount / size).round())),
            _ => format!("{:.decimals$}{suffix}", amount / size),
        }
    }

    pub fn notation(&self) -> Notation {
        const DIGITS: f64 = 3.0;
        /// A lower bound on the argument of `log10`, which is infinite at zero.
        const SMALLEST: f64 = 1e-6;
        let largest = self.largest;
        let is_cores = self.is_rate && self.quantity == Quantity::CpuTime;
        let multiples = match self.quantity {
            _ if is_cores => CORES,
            Quantity::CpuTime | Quantity::BusyTime | Quantity::Time | Quantity::BlockedTime => {
                SECONDS
            }
            Quantity::Allocation | Quantity::LiveMemory => BYTES,
            Quantity::Samples | Quantity::Weight | Quantity::Events(..) => COUNTS,
        };
        let fitting = multiples.iter().find(|multiple| largest >= multiple.size);
        let Multiple { size, suffix } = fitting.unwrap_or(&multiples[multiples.len() - 1]);
        let whole_digits = (largest / size).max(SMALLEST).log10().floor() + 1.0;
        let is_whole = suffix.is_empty() && !self.is_rate;
        let decimals = match (DIGITS - whole_digits) as usize {
            decimals @ 1.. if !is_whole => decimals - usize::from(whole_digits <= 0.0),
            _ => 0,
        };
        let per = if self.is_rate && !is_cores { "/s" } else { "" };
        Notation {
            size: *size,
            decimals,
            suffix: format!("{suffix}{per}"),
        }
    }
}
