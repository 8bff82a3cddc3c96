//! Keeps the names that `--hide` and `--rename` took out from coming back in the words of a saved beat.

use std::cmp::Reverse;

use crate::analysis::Profile;
use crate::recording::Selection;
use crate::recording::pattern::member_of;

/// What stands in place of a hidden name.
const GAP: &str = "…";

/// Where `name` is in `text` as a whole word, the last first.
fn places<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_of_name = |character: char| character.is_alphanumeric() || character == '_';
    let starts = text.rmatch_indices(name).map(|(start, _)| start);
    starts.filter(move |&start| {
        !text[..start].ends_with(is_of_name) && !text[start + name.len()..].starts_with(is_of_name)
    })
}

/// `text` with each renamed function under its new name, and with a gap for each hidden one.
pub fn without_retired_names(text: &str, selection: &Selection<'_>, profile: &Profile) -> String {
    let retired = selection.recording.history.retired.iter();
    let with_member = retired.flat_map(|(old, new)| [(old.as_str(), new), (member_of(old), new)]);
    // Another function may share a member's name, and then that is no secret.
    let is_still_shown = |name: &str| {
        let calls = &profile.calls.tree;
        let mut labels = calls
            .ids()
            .map(|call| &profile.functions[calls.frame(call) as usize].label);
        labels.any(|label| label == name || member_of(label) == name)
    };
    let is_leaked = |&(old, _): &(&str, _)| {
        !old.is_empty() && places(old, text).next().is_some() && !is_still_shown(old)
    };
    let mut leaked = Vec::from_iter(with_member.filter(is_leaked));
    leaked.sort_by_key(|&(old, _)| Reverse(old.len()));

    // All are found before any is replaced, since a new name may hold an old one.
    let mut found: Vec<(usize, usize, &str)> = Vec::new();
    for (old, new) in leaked {
        // A function can be renamed and then hidden.
        let new = new.as_deref().filter(|new| is_still_shown(new));
        for start in places(old, text) {
            let end = start + old.len();
            if found
                .iter()
                .all(|&(from, to, _)| end <= from || to <= start)
            {
                found.push((start, end, new.unwrap_or(GAP)));
            }
        }
    }
    found.sort_unstable_by_key(|&(start, ..)| Reverse(start));
    let mut text = text.to_owned();
    for (start, end, new) in found {
        text.replace_range(start..end, new);
    }
    text
}
