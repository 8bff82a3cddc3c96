//! Applies `--rename`: to a frame's symbol, and to the label that is made from it.

use std::borrow::Cow;

use regex::Regex;

use super::names::{self, Symbol};
use super::naming::Naming;
use super::pattern::Pattern;
use super::privacy::without_secrets;
use crate::common::printable::printable;
use crate::error::Result;
use crate::recording::{Fate, FrameId, Recording, Renamed, Selection};

/// Replaces a name that renaming has left blank.
const NO_NAME: &str = "_";

struct Rule {
    regex: Regex,
    /// In the syntax of `Regex::replace_all`.
    template: String,
    has_matched: bool,
}

impl Rule {
    fn apply(&mut self, name: &mut String) {
        self.has_matched |= self.regex.is_match(name);
        if let Cow::Owned(changed) = self.regex.replace_all(name, &self.template) {
            *name = changed;
        }
    }
}

/// Escapes a replacement for `Regex`: `$1` and `${name}` are groups, but `Outer$Inner` is literal.
fn template(text: &str) -> String {
    let mut template = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('$', Some('{')) => template.push('$'),
            ('$', Some(&digit @ '0'..='9')) => {
                template += &format!("${{{digit}}}");
                characters.next();
            }
            ('$', _) => template += "$$",
            _ => template.push(character),
        }
    }
    template
}

pub fn rename(selection: &mut Selection<'_>, renamings: &[(String, String)]) -> Result<()> {
    if renamings.is_empty() {
        return Ok(());
    }
    let naming = Naming::new(&selection.recording);
    let mut rules = Vec::new();
    for (pattern, text) in renamings {
        rules.push(Rule {
            regex: Pattern::new("--rename", pattern, &[&naming])?.into_regex("--rename")?,
            template: template(&printable(text)),
            has_matched: false,
        });
    }
    let mut target = selection.recording.emptied();
    let fate = |frame: FrameId| Fate {
        becomes: Some(rename_frame(&naming, frame, &mut rules, &mut target)),
        is_root: false,
        merges_repeats: false,
    };
    let fates: Vec<Fate> = naming.frames().map(fate).collect();
    for (rule, (pattern, _)) in rules.iter().zip(renamings) {
        if !rule.has_matched {
            selection.warnings.push(format!(
                "--rename '{}' matches no name; `flamereel fold` prints the names",
                printable(pattern)
            ));
        }
    }
    selection.rewrite(target, &fates)
}

fn rename_frame(
    naming: &Naming<'_>,
    frame: FrameId,
    rules: &mut [Rule],
    target: &mut Recording,
) -> FrameId {
    let about = naming.of(frame);
    let old_symbol = naming.symbol(frame);
    let [symbol, label, identity] = [old_symbol, &about.label, &about.identity].map(|old| {
        let mut name = old.to_owned();
        rules.iter_mut().for_each(|rule| rule.apply(&mut name));
        let is_gone = name.trim().is_empty();
        (name != old && !old.is_empty()).then(|| if is_gone { NO_NAME.into() } else { name })
    });
    // If only the label matched, it replaces the symbol and identity too, so the old name is gone.
    let Some(symbol) = symbol.or(label.clone()) else {
        return frame;
    };
    let identity = identity.or(label.clone());
    let renamed = target.frames.intern(&symbol, naming.kind(frame));
    let history = &mut target.history;
    let mut former = history.aliases.get(&frame).cloned().unwrap_or_default();
    former.push(frame);
    history.aliases.entry(renamed).or_default().extend(former);
    let successor = Some(label.clone().unwrap_or_else(|| about.label.clone()));
    let old_names = [old_symbol, &about.label].map(|old| (old.to_owned(), successor.clone()));
    history.retired.extend(old_names);
    if naming.frames().contains(&renamed) {
        return renamed;
    }
    // A rule that matches only a path still changes the name, as `fold` shows, so the label follows.
    let of_symbol = names::describe(Symbol {
        name: &without_secrets(&symbol),
        kind: naming.kind(frame),
        module: naming.recording.frames.module(frame),
    });
    let wanted = Renamed {
        original: frame,
        label: label.unwrap_or_else(|| of_symbol.label.clone()),
        identity: identity.unwrap_or_else(|| of_symbol.identity.clone()),
    };
    let known = history
        .renamed
        .entry(renamed)
        .or_insert_with(|| wanted.clone());
    // Frames that were merged must not go by the label of whichever came first.
    if known.label != wanted.label {
        (known.label, known.identity) = (of_symbol.label, of_symbol.identity);
    }
    renamed
}
