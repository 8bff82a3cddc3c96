//! A comparison as Markdown, to paste into a pull request.

use std::fmt::Write;
use std::ops::Range;

use super::comparison::ComparisonSentences;
use super::difference::{DifferenceSentences, signed};
use super::sentences::capitalised;
use crate::analysis::{Cause, Profile, Verdict};
use crate::common::units;
use crate::recording::versions::relative_change;
use crate::settings::Contrast;

/// A picture to show under the verdict.
pub struct Picture<'a> {
    pub address: Address,
    pub alt_text: &'a str,
}

pub enum Address {
    /// From the Markdown file's directory.
    Path(String),
    Url(String),
}

/// Text that no Markdown renderer takes for markup, a mention or a link. Punctuation becomes character
/// references. A forge looks for mentions after decoding those, so a word joiner follows `@` and `#`.
fn plain(text: &str) -> String {
    const WORD_JOINER: &str = "&#8288;";
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            '@' | '#' => plain += &format!("&#{};{WORD_JOINER}", character as u32),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '!' | '$' | ':' => {
                plain += &format!("&#{};", character as u32);
            }
            _ => plain.push(character),
        }
    }
    plain
}

/// A name as code, in which nothing is markup. A name that would end the span or the table's cell, or
/// that a careless renderer might take for HTML or a mention, is set as plain text.
fn name(text: &str) -> String {
    match text.contains(['`', '|', '\\', '<', '@', '#']) || text.trim() != text {
        true => plain(text),
        false => format!("`{text}`"),
    }
}

/// Percent-encoded, so that it cannot end its link. A URL keeps its own syntax.
fn link(address: &Address) -> String {
    let (text, kept): (&str, &[u8]) = match address {
        Address::Path(path) => (path, b"/.-_"),
        Address::Url(url) => (url, b"/.-_~:?#@&=+,;%$!"),
    };
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || kept.contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    text.bytes().map(encoded).collect()
}

/// `title` is the user's, if they gave one.
pub fn write(
    sentences: &ComparisonSentences<'_>,
    title: Option<&str>,
    contrast: &Contrast,
    picture: Option<Picture<'_>>,
) -> String {
    let versions = sentences.versions;
    let mut text = title
        .map(|title| format!("### {}\n\n", plain(title)))
        .unwrap_or_default();
    let _ = writeln!(text, "**{}**\n", sentences.headline_with(&name, &plain));
    if let Some(advice) = sentences.whole().advice() {
        let _ = writeln!(text, "{advice}\n");
    }
    if let Some(Picture { address, alt_text }) = picture {
        let _ = writeln!(text, "![{}]({})\n", plain(alt_text), link(&address));
    }
    let names: Vec<String> = contrast.names.iter().map(|name| plain(name)).collect();
    let rows = match versions.is_series() {
        true => table_of_versions(sentences, &names),
        false => table_of_functions(sentences, &names),
    };
    let _ = writeln!(text, "{}\n", rows.join("\n"));
    for ((name, totals), caption) in names.iter().zip(&versions.totals).zip(&contrast.captions) {
        let runs = units::counted(totals.len() as f64, "run");
        let totals =
            Vec::from_iter(totals.iter().map(|&total| versions.unit.write(total))).join(", ");
        let caption = caption
            .as_ref()
            .map(|caption| format!(". {}", plain(caption)));
        let _ = writeln!(
            text,
            "- {runs} of {name}: {totals}{}",
            caption.unwrap_or_default()
        );
    }
    if sentences
        .comparison
        .steps
        .iter()
        .any(|step| step.pair.interval().is_some())
    {
        text += "\nFigures are means. Ranges are 95% intervals, by Welch's method on the logarithms of the runs.\n";
    }
    text
}

fn table_of_functions(sentences: &ComparisonSentences<'_>, names: &[String]) -> Vec<String> {
    let (whole, unit) = (&sentences.comparison.whole, &sentences.versions.unit);
    let row = |label: String, amounts: [f64; 2], interval: Option<Range<f64>>| {
        let [before, after] = amounts.map(|amount| unit.write(amount));
        format!(
            "| {label} | {before} | {after} | {} |",
            change(amounts, interval)
        )
    };
    let mut rows = vec![
        format!(
            "| Function | {} | Change |\n|---|--:|--:|--:|",
            names.join(" | ")
        ),
        row(
            format!("All {}", plain(unit.noun())),
            whole.pair.amounts(),
            whole.pair.interval(),
        ),
    ];
    let of_cause = |cause: &Cause| {
        row(
            label(sentences.profile, cause),
            cause.amounts,
            cause.interval.clone(),
        )
    };
    rows.extend(whole.causes.iter().map(of_cause));
    rows
}

fn table_of_versions(sentences: &ComparisonSentences<'_>, names: &[String]) -> Vec<String> {
    let ComparisonSentences {
        versions,
        comparison,
        profile,
    } = sentences;
    let unit = &versions.unit;
    let mut rows = vec![
        format!(
            "| Version | {} | Change | Where |\n|---|--:|--:|---|",
            capitalised(&plain(unit.noun()))
        ),
        format!(
            "| {} | {} | | |",
            names[0],
            unit.write(versions.sides[0].amount)
        ),
    ];
    for (name, step) in names[1..].iter().zip(&comparison.steps) {
        let amounts @ [_, total] = step.pair.amounts();
        let doubt = match step.verdict {
            Verdict::Less | Verdict::More => String::new(),
            Verdict::Same => format!(", {}", DifferenceSentences::new(step, profile).sameness()),
            Verdict::Unclear => ", unclear".into(),
        };
        let of_cause = |cause: &Cause| {
            let [before, after] = cause.amounts.map(|amount| unit.write(amount));
            format!("{}: {before} to {after}", label(profile, cause))
        };
        let causes = Vec::from_iter(step.causes.iter().map(of_cause)).join("; ");
        let change = change(amounts, step.pair.interval());
        rows.push(format!(
            "| {name} | {} | {change}{doubt} | {causes} |",
            unit.write(total)
        ));
    }
    rows
}

/// `−38% (−41% to −35%)`
fn change(amounts: [f64; 2], interval: Option<Range<f64>>) -> String {
    let interval =
        interval.map(|range| format!(" ({} to {})", signed(range.start), signed(range.end)));
    signed(relative_change(amounts)) + &interval.unwrap_or_default()
}

/// The function with its file and line, and the call that has most of its work.
fn label(profile: &Profile, cause: &Cause) -> String {
    let function = &profile.functions[cause.function as usize];
    let label = match (function.stands_for_activity(), &function.place) {
        (Some(activity), _) => capitalised(activity.label()),
        (None, Some((file, line))) if !function.label.contains(file) => {
            let line = line.map(|line| format!(":{line}")).unwrap_or_default();
            format!(
                "{} at {}",
                name(&function.label),
                name(&format!("{file}{line}"))
            )
        }
        (None, _) => name(&profile.title(cause.function)),
    };
    let detail = cause
        .detail
        .map(|detail| format!(", in {}", name(&profile.detail_title(detail))));
    label + &detail.unwrap_or_default()
}
