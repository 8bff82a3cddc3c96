//! A comparison as Markdown, to paste into a pull request.

use std::fmt::Write;
use std::ops::Range;

use super::comparison::{ComparisonSentences, signed};
use super::sentences::capitalised;
use crate::analysis::Cause;
use crate::recording::pair::{AFTER, BEFORE, relative_change};

/// A picture to show under the verdict.
pub struct Picture<'a> {
    /// From the Markdown file's directory.
    pub path: String,
    pub alt_text: &'a str,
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

fn link(path: &str) -> String {
    let encoded = |byte: u8| match byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(encoded).collect()
}

/// `title` is the user's, if they gave one, and `names` what the two sides are called.
pub fn write(
    sentences: &ComparisonSentences<'_>,
    title: Option<&str>,
    names: &[String; 2],
    picture: Option<Picture<'_>>,
) -> String {
    let ComparisonSentences {
        pair,
        difference,
        profile,
    } = sentences;
    let mut text = title
        .map(|title| format!("### {}\n\n", plain(title)))
        .unwrap_or_default();
    let _ = writeln!(text, "**{}**\n", sentences.headline_with(&name, &plain));
    if let Some(advice) = sentences.advice() {
        let _ = writeln!(text, "{advice}\n");
    }
    if let Some(Picture { path, alt_text }) = picture {
        let _ = writeln!(text, "![{}]({})\n", plain(alt_text), link(&path));
    }
    let [old, new] = names.each_ref().map(|name| plain(name));
    let _ = writeln!(
        text,
        "| Function | {old} | {new} | Change |\n|---|--:|--:|--:|"
    );
    let mut row = |label: String, amounts: [f64; 2], interval: Option<Range<f64>>| {
        let [before, after] = amounts.map(|amount| pair.write(amount));
        let change = match relative_change(amounts) {
            f64::INFINITY => "new".into(),
            change => signed(change),
        };
        let interval =
            interval.map(|range| format!(" ({} to {})", signed(range.start), signed(range.end)));
        let _ = writeln!(
            text,
            "| {label} | {before} | {after} | {change}{} |",
            interval.unwrap_or_default()
        );
    };
    row(
        format!("All {}", plain(pair.unit.noun())),
        pair.amounts(),
        pair.interval(),
    );
    for Cause {
        function,
        amounts,
        interval,
        detail,
        ..
    } in &difference.causes
    {
        let label = match profile.functions[*function as usize].stands_for_activity() {
            Some(activity) => capitalised(activity.label()),
            None => name(&profile.title(*function)),
        };
        let detail = detail.map(|detail| format!(", in {}", name(&profile.detail_title(detail))));
        row(
            label + &detail.unwrap_or_default(),
            *amounts,
            interval.clone(),
        );
    }
    text.push('\n');
    for (side, name) in [(BEFORE, old), (AFTER, new)] {
        let totals: Vec<String> = pair.totals[side]
            .iter()
            .map(|&total| pair.write(total))
            .collect();
        let runs = crate::common::units::counted(totals.len() as f64, "run");
        let _ = writeln!(text, "- {runs} of {name}: {}", totals.join(", "));
    }
    if pair.interval().is_some() {
        text += "\nFigures are means. Ranges are 95% intervals, by Welch's method on the logarithms of the runs.\n";
    }
    text
}
