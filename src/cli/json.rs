//! What `--json` prints of a render, and the values that `info` shares with it.

use serde_json::{Value, json};

use flamereel::{
    Caption, ComparedFunction, ComparedVersion, Comparison, Finding, Measure, Phase, Report, Step,
};

/// Whole counts are written without a fraction.
pub fn count(count: f64) -> Value {
    if count.fract() == 0.0 && count < u64::MAX as f64 {
        (count as u64).into()
    } else {
        rounded(count)
    }
}

pub fn rounded(value: f64) -> Value {
    const SIX_DECIMALS: f64 = 1e6;
    ((value * SIX_DECIMALS).round() / SIX_DECIMALS).into()
}

pub fn measure(measure: &Measure) -> Value {
    json!({
        "name": measure.name.to_string(),
        "unit": measure.unit.to_string(),
        "total": count(measure.total),
    })
}

pub fn finding(finding: &Finding) -> Value {
    let step = |step: &Step| json!({ "function": step.function, "share": rounded(step.share), "file": step.file });
    json!({
        "kind": finding.kind.to_string(),
        "headline": finding.headline,
        "function": finding.function,
        "detail": finding.detail,
        "start_s": finding.start.map(rounded),
        "path": Value::from_iter(finding.path.iter().map(step)),
    })
}

pub fn phases(phases: &[Phase]) -> Value {
    let phase = |phase: &Phase| {
        json!({
            "function": phase.function,
            "start_s": rounded(phase.during.start),
            "end_s": rounded(phase.during.end),
            "share": rounded(phase.share),
        })
    };
    phases.iter().map(phase).collect()
}

fn comparison(comparison: &Comparison) -> Value {
    let function = |function: &ComparedFunction| {
        json!({
            "function": function.function,
            "before": count(function.before),
            "after": count(function.after),
            "detail": function.detail,
            "low": function.interval.as_ref().map(|range| rounded(range.start)),
            "high": function.interval.as_ref().map(|range| rounded(range.end)),
        })
    };
    let version = |version: &ComparedVersion| {
        json!({
            "name": version.name,
            "runs": version.runs,
            "total": count(version.total),
            "change": version.change.map(rounded),
            "verdict": version.verdict.map(|verdict| verdict.to_string()),
            "functions": version.functions.as_ref().map(|functions| Value::from_iter(functions.iter().map(function))),
        })
    };
    json!({
        "before": count(comparison.before),
        "after": count(comparison.after),
        "unit": comparison.unit,
        "change": rounded(comparison.change),
        "verdict": comparison.verdict.to_string(),
        "headline": comparison.headline,
        "runs": comparison.runs,
        "low": comparison.interval.as_ref().map(|range| rounded(range.start)),
        "high": comparison.interval.as_ref().map(|range| rounded(range.end)),
        "within_noise": comparison.is_within_noise,
        "functions": comparison.functions.iter().map(function).collect::<Vec<_>>(),
        "versions": Value::from_iter(comparison.versions.iter().map(version)),
    })
}

pub fn report(report: &Report) -> Value {
    let caption = |caption: &Caption| {
        json!({
            "text": caption.text,
            "start_s": rounded(caption.start),
            "end_s": rounded(caption.end),
            "function": caption.function,
        })
    };
    let mut object = json!({
        "output": report.output.to_string_lossy(),
        "bytes": report.bytes,
        "width": report.width,
        "height": report.height,
        "frames": report.frames,
        "encoder": report.encoder,
        "duration_s": rounded(report.duration),
        "windows": report.windows,
        "samples": count(report.samples),
        "measure": report.measure.as_ref().map(measure),
        "finding": report.finding.as_ref().map(finding),
        "captions": report.captions.iter().map(caption).collect::<Vec<_>>(),
        "phases": phases(&report.phases),
        "hearth": report.hearth,
        "alt_text": report.alt_text,
        "reduced": report.reduced,
        "warnings": report.warnings,
    });
    if let Some(figures) = &report.comparison {
        object["comparison"] = comparison(figures);
    }
    object
}
