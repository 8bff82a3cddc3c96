//! Numbers as people read them.

/// `1234567` as `1,234,567`; a fraction keeps one decimal.
pub fn count(value: f64) -> String {
    if value.fract() != 0.0 && value < 1000.0 {
        return format!("{value:.1}");
    }
    let digits = format!("{value:.0}");
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index) % 3 == 0 {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `1 sample`, `2,000 samples`.
pub fn counted(value: f64, noun: &str) -> String {
    let plural = if value == 1.0 { "" } else { "s" };
    format!("{} {noun}{plural}", count(value))
}

/// A time within a range `span` seconds long, with the digits that such a range needs.
pub fn seconds(time: f64, span: f64) -> String {
    match span {
        ..0.05 => format!("{:.2} ms", time * 1e3),
        ..1.0 => format!("{:.0} ms", time * 1e3),
        ..5.0 => format!("{time:.2} s"),
        ..300.0 => format!("{time:.1} s"),
        ..7200.0 => format!("{}:{:02}", time as u64 / 60, time as u64 % 60),
        ..200_000.0 => format!("{:.2} h", time / 3600.0),
        _ => format!("{:.1} days", time / 86_400.0),
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// The least of 1, 2 and 5 times a power of ten that is at least `value`.
pub fn round_step(value: f64) -> f64 {
    const SMALLEST: f64 = 1e-6;
    /// A value that rounding has put just past a step still gets that step.
    const TOLERANCE: f64 = 0.999;
    let power = 10_f64.powf(value.max(SMALLEST).log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|factor| factor * power)
        .find(|&step| step >= value * TOLERANCE)
        .unwrap_or(10.0 * power)
}

/// Seconds, with just the digits that multiples of `step` need.
pub fn decimal(seconds: f64, step: f64) -> String {
    const ROUNDING_ERROR: f64 = 1e-9;
    let digits = (-step.log10() - ROUNDING_ERROR).ceil().max(0.0) as usize;
    format!("{seconds:.digits$}")
}

/// A ratio as `×4`, `×2.5` or `÷3`.
pub fn factor(ratio: f64) -> String {
    let (sign, size) = if ratio >= 1.0 {
        ('×', ratio)
    } else {
        ('÷', 1.0 / ratio)
    };
    format!("{sign}{}", multiplier(size))
}

/// `2.5`, `4` or `12`: one decimal, unless it is a zero or the number has two digits without it.
pub fn multiplier(ratio: f64) -> String {
    const ROUNDS_TO_TEN: f64 = 9.5;
    let digits = format!("{ratio:.*}", usize::from(ratio < ROUNDS_TO_TEN));
    digits.trim_end_matches(".0").to_owned()
}

/// `640 B`, `2.1 MB` or `90 MB`.
pub fn bytes(bytes: f64) -> String {
    let multiples = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    let (size, unit) = multiples
        .into_iter()
        .find(|&(size, _)| bytes.round() >= size)
        .unwrap_or((1.0, "B"));
    format!("{} {unit}", multiplier(bytes / size))
}

/// A length of time: `0.4 ms`, `70 ms`, `0.7 s`, `11.1 s` or `1,200 s`.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.5 => format!("{} ms", multiplier(seconds * 1e3)),
        ..100.0 => format!("{seconds:.1} s"),
        _ => format!("{} s", count(seconds.round())),
    }
}
