//! What the user gave to a filter: a regular expression, or a name that flamereel printed.

use rayon::prelude::*;
use regex::Regex;

use super::names::Activity;
use super::naming::Naming;
use crate::error::{Error, Result};
use crate::recording::{FrameId, NO_STACK, folded_name};

/// Regular expression metacharacters, and the `…` that ends a truncated label.
const SPECIAL: &str = r"\.+*?()|[]{}^$…";

pub enum Pattern<'a> {
    Expression(Regex),
    Name(&'a str),
    /// What is left of a name that was cut with `…`.
    Prefix(&'a str),
}

impl<'a> Pattern<'a> {
    /// Takes `text` literally if it has special characters and is a name in one of `recordings`.
    /// Otherwise it is a regular expression.
    pub fn new(option: &str, text: &'a str, recordings: &[&Naming<'_>]) -> Result<Self> {
        let is_printed = |pattern: &Self| {
            let prints =
                |naming: &&Naming<'_>| naming.frames().any(|frame| pattern.matches(naming, frame));
            pattern.is_empty_stack() || recordings.iter().any(prints)
        };
        if text.contains(|c| SPECIAL.contains(c))
            && let Some(name) = Self::as_names(text).find(is_printed)
        {
            return Ok(name);
        }
        let is_live = |naming: &&Naming<'_>| naming.recording.stretch.is_some();
        match Regex::new(text) {
            Ok(regex) => Ok(Self::Expression(regex)),
            // In a live stream, a frame with this literal name may still arrive.
            Err(_) if recordings.iter().any(is_live) => Ok(Self::Name(text)),
            Err(error) => Err(explain(option, &error)),
        }
    }

    /// The literal readings of `text`: a whole name, a name with a `+3` count, or a truncated name.
    fn as_names(text: &'a str) -> impl Iterator<Item = Self> {
        let cut = text.strip_suffix('…').filter(|kept| !kept.is_empty());
        let readings = [
            Some(Self::Name(text)),
            without_count(text).map(Self::Name),
            cut.map(Self::Prefix),
        ];
        readings.into_iter().flatten()
    }

    pub fn matches(&self, naming: &Naming<'_>, frame: FrameId) -> bool {
        let aliases = naming.recording.history.aliases.get(&frame);
        let mut frames = [&frame].into_iter().chain(aliases.into_iter().flatten());
        frames.any(|&frame| self.matches_own_names(naming, frame))
    }

    /// The pattern as a regular expression, so that `--rename` can replace what it matches.
    pub fn into_regex(self, option: &str) -> Result<Regex> {
        let literal = match self {
            Self::Expression(regex) => return Ok(regex),
            Self::Name(name) => regex::escape(name),
            Self::Prefix(kept) => regex::escape(kept) + ".*",
        };
        Regex::new(&literal).map_err(|error| explain(option, &error))
    }

    fn matches_own_names(&self, naming: &Naming<'_>, frame: FrameId) -> bool {
        let symbol = naming.symbol(frame);
        let label = naming.of(frame).label.as_str();
        let folded = folded_name(symbol);
        let names = [label, symbol, &folded, member_of(label)];
        // The loader's frames also run the main script, so only a whole stack can be loading modules.
        let activity = naming
            .of(frame)
            .activity
            .filter(|&one| one != Activity::Loading);
        match self {
            _ if activity.is_some_and(|one| self.names(one)) => true,
            Self::Name(wanted) => names.contains(wanted),
            Self::Prefix(kept) => names.iter().any(|name| name.starts_with(kept)),
            Self::Expression(regex) => {
                regex.is_match(symbol)
                    || regex.is_match(label)
                    || (folded != symbol && regex.is_match(&folded))
            }
        }
    }

    /// Whether it is an activity's plain name, which a box can go by. That only matches as a whole.
    pub fn names(&self, activity: Activity) -> bool {
        matches!(self, Self::Expression(regex) if regex.as_str().trim_matches(['^', '$']) == activity.label())
    }

    /// Whether it matches each of the recording's frames. `loading modules` matches the loader's.
    pub fn find(&self, naming: &Naming<'_>) -> Vec<bool> {
        let frames = naming.frames().into_par_iter();
        let is_loader = |frame| naming.of(frame).activity == Some(Activity::Loading);
        let names_loader = self.names(Activity::Loading);
        frames
            .map(|frame| self.matches(naming, frame) || (names_loader && is_loader(frame)))
            .collect()
    }

    /// Whether the pattern is `[no stack]`, which `fold` prints for samples without a frame.
    pub fn is_empty_stack(&self) -> bool {
        matches!(self, Self::Name(NO_STACK))
    }
}

/// A pattern for this name and no other.
pub fn exactly(name: &str) -> String {
    format!("^{}$", regex::escape(name))
}

/// `addRow` of `Insert.addRow`, which is all that a narrow box shows.
pub fn member_of(label: &str) -> &str {
    /// In bytes. A shorter member name is never shown without its type.
    const SHORTEST: usize = 3;
    /// What follows the dot in a file's name is no member.
    const EXTENSIONS: [&str; 8] = ["cjs", "cpp", "hpp", "java", "jsx", "mjs", "php", "tsx"];
    let is_word = |member: &&str| {
        member.len() >= SHORTEST
            && !EXTENSIONS.contains(member)
            && !member.starts_with(|c: char| c.is_ascii_digit())
    };
    let member = label.rsplit([':', '.']).next();
    member
        .filter(|member| is_word(member) && !label.contains(['(', '[', ' ']))
        .unwrap_or(label)
}

/// `addRow` of `addRow +3`, the label of a row that stands for several frames.
fn without_count(text: &str) -> Option<&str> {
    let (label, count) = text.rsplit_once(" +")?;
    count.parse::<u16>().is_ok().then_some(label)
}

fn explain(option: &str, error: &regex::Error) -> Error {
    let text = error.to_string();
    let last_line = text.lines().last().unwrap_or_default();
    let reason = last_line.trim_start_matches("error: ");
    Error::Options(format!(
        "{option} is no name in this recording, and not a valid regular expression ({reason}); \
         put \\ before a literal ( [ + or *"
    ))
}
