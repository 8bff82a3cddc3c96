//! Breaks text into lines.

use unicode_width::UnicodeWidthChar;

use super::{Type, Typeface, grapheme_ends};

fn is_breaking_space(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

/// Whether `c` takes two cells, as Chinese, Japanese and Korean characters do.
fn is_wide(c: char) -> bool {
    c.width() == Some(2)
}

fn trimmed(text: &str) -> &str {
    text.trim_matches(is_breaking_space)
}

/// Whether this space stands between a number and its unit.
fn parts_an_amount(text: &str, space: usize) -> bool {
    const UNITS: [&str; 9] = ["s", "ms", "µs", "cores", "B", "kB", "MB", "GB", "times"];
    let next_word = text[space..]
        .trim_start()
        .split(|c: char| !c.is_alphabetic())
        .next();
    text[..space].ends_with(|c: char| c.is_ascii_digit())
        && next_word.is_some_and(|word| UNITS.contains(&word))
}

/// The byte offsets where a line may end, in order. Unicode's break rules apply only beside wide
/// characters, since elsewhere they would split options and paths at hyphens and slashes.
fn breaks(text: &str) -> Vec<usize> {
    let is_beside_wide =
        |&at: &usize| text[..at].ends_with(is_wide) || text[at..].starts_with(is_wide);
    let by_unicode = unicode_linebreak::linebreaks(text).map(|(at, _)| at);
    let spaces = text.match_indices(is_breaking_space).map(|(at, _)| at);
    let spaces = spaces.filter(|&at| !parts_an_amount(text, at));
    let mut breaks: Vec<usize> = by_unicode.filter(is_beside_wide).chain(spaces).collect();
    breaks.push(text.len());
    breaks.sort_unstable();
    breaks
}

impl Typeface {
    /// Wraps greedily, then balances a result of two lines. Only the spaces at the ends of lines
    /// are dropped, and a character that is wider than `width` by itself still gets a line.
    pub fn wrap(&self, text: &str, style: Type, width: i32) -> Vec<String> {
        let text = trimmed(text);
        let breaks = breaks(text);
        let measure = |line: &str| self.width(trimmed(line), style);
        let mut lines = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let rest = &text[start..];
            let fits = |&end: &usize| measure(&rest[..end]) <= width;
            let later = &breaks[breaks.partition_point(|&at| at <= start)..];
            let at_break = later.iter().map(|at| at - start).take_while(fits).last();
            let end = at_break
                .or_else(|| grapheme_ends(rest).take_while(fits).last())
                .or_else(|| grapheme_ends(rest).next())
                .unwrap_or(rest.len());
            lines.push(&rest[..end]);
            start = text.len() - trimmed(&rest[end..]).len();
        }
        if lines.len() == 2 {
            let halves = breaks.iter().map(|&at| text.split_at(at));
            let wider = |&(first, second): &(&str, &str)| measure(first).max(measure(second));
            if let Some((first, second)) =
                halves.min_by_key(wider).filter(|even| wider(even) <= width)
            {
                lines = vec![first, second];
            }
        }
        lines
            .into_iter()
            .map(|line| trimmed(line).to_owned())
            .collect()
    }
}
