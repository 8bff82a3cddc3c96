//! The line that the command prints for each output.

use crate::common::units;
use crate::{Comparison, Report};

pub fn line(report: &Report, seconds: f64) -> String {
    let Report {
        width,
        height,
        duration,
        ..
    } = report;
    let output = report.output.display();
    let bytes = units::bytes(report.bytes);
    let mut length = units::counted(report.frames as f64, "frame");
    if report.frames > 1 {
        length += &format!(", {duration:.1} s");
    }
    length.extend(
        report
            .encoder
            .iter()
            .map(|encoder| format!(", by {encoder}")),
    );
    let samples = units::counted(report.samples, "sample");
    let windows = units::counted(report.windows as f64, "window");
    let mut line = format!(
        "{output}: {bytes}, {width}x{height}, {length}, \
         from {samples} in {windows} (took {seconds:.1} s)"
    );
    if let Some(comparison) = &report.comparison {
        line += &format!("; {}", verdict(comparison));
    }
    if !report.reduced.is_empty() {
        line += &format!("; to fit, gave up {}", report.reduced.join(", "));
    }
    line
}

/// `-32%, led by pricing::price`
fn verdict(comparison: &Comparison) -> String {
    let change = format!("{:+.0}%", comparison.change * 100.0);
    match comparison.functions.first() {
        _ if comparison.is_within_noise => "the difference is within sampling noise".into(),
        Some(first) => format!("{change}, led by {}", first.function),
        None => change,
    }
}
