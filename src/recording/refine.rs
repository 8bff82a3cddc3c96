//! Applies the options that match frames by name: renaming, the filters, `--root` and `--hide`.
//! Patterns match labels as well as symbols, so these options need a `Naming`.

use super::names::Activity;
use super::naming::Naming;
use super::pattern::Pattern;
use super::renaming::rename;
use super::{
    Fate, Filter, FrameId, FrameKind, ROOT, Recording, Rule, SampleOptions, Selection, activities,
    group,
};
use crate::common::printable::printable;
use crate::error::{Error, Result};

pub fn select<'a>(recording: &'a Recording, options: &SampleOptions) -> Result<Selection<'a>> {
    let mut selection = Selection::new(recording, options)?;
    refine(&mut selection, options)?;
    Ok(selection)
}

/// Applies every option that names frames.
pub fn refine(selection: &mut Selection<'_>, options: &SampleOptions) -> Result<()> {
    refine_beside(selection, None, options)
}

/// Selects from the `--diff` recording: its whole time range, and `selection`'s event if it has it.
pub fn select_baseline<'a>(
    other: &'a Recording,
    selection: &Selection<'_>,
    options: &SampleOptions,
) -> Result<Selection<'a>> {
    let mut options = SampleOptions {
        from: None,
        to: None,
        ..options.clone()
    };
    let name = &selection.event.name;
    if other.events.iter().any(|event| event.name == *name) {
        options.event = Some(name.clone());
    }
    let select = || {
        let mut baseline = Selection::new(other, &options)?;
        refine_beside(&mut baseline, Some(&selection.recording), &options)?;
        Ok(baseline)
    };
    select().map_err(|error: Error| Error::NoSamples(format!("the --diff recording: {error}")))
}

/// Like `refine`, but a pattern that is a literal name in `compared` stays literal here too.
fn refine_beside(
    selection: &mut Selection<'_>,
    compared: Option<&Recording>,
    options: &SampleOptions,
) -> Result<()> {
    rename(selection, &options.rename)?;
    filter_and_hide(selection, compared, options)?;
    options
        .group
        .map_or(Ok(()), |by| group::apply(selection, by))
}

fn filter_and_hide(
    selection: &mut Selection<'_>,
    compared: Option<&Recording>,
    options: &SampleOptions,
) -> Result<()> {
    // Labelling every frame would take longer than all the rest of a plain `fold`.
    if options.patterns().next().is_none() && options.hide.is_empty() {
        return Ok(());
    }
    let naming = Naming::new(&selection.recording);
    let compared = compared.map(Naming::new);
    let both: Vec<&Naming<'_>> = [&naming].into_iter().chain(&compared).collect();
    let filter = |(rule, text): (Rule, &str)| {
        let pattern = Pattern::new(rule.option(), text, &both)?;
        let frames = pattern.find(&naming);
        let counts = |frame| rule != Rule::Thread || naming.kind(frame) == FrameKind::Thread;
        let mut stacks = naming
            .recording
            .stacks
            .containing(|frame| frames[frame as usize] && counts(frame));
        stacks[ROOT as usize] = pattern.is_empty_stack();
        if pattern.names(Activity::Loading) {
            for (matches, activity) in stacks
                .iter_mut()
                .zip(activities::of_stacks(&naming, selection))
            {
                *matches &= activity == Some(Activity::Loading);
            }
        }
        Ok(Filter {
            rule,
            frames,
            stacks,
        })
    };
    let filters: Vec<Filter> = options.patterns().map(filter).collect::<Result<_>>()?;
    let mut warnings = Vec::new();
    let is_hidden = hidden_frames(&options.hide, &both, &mut warnings)?;
    let roots = filters.iter().find(|filter| filter.rule == Rule::Root);
    let fate = |frame: FrameId| {
        // The idle frame is never hidden: without it, idle time would count as work.
        let stays = !is_hidden[frame as usize] || naming.kind(frame) == FrameKind::Idle;
        Fate {
            becomes: stays.then_some(frame),
            is_root: roots.is_some_and(|roots| roots.frames[frame as usize]),
            merges_repeats: false,
        }
    };
    let fates: Vec<Fate> = naming.frames().map(fate).collect();
    let hidden = naming.frames().filter(|&frame| is_hidden[frame as usize]);
    let names = hidden.flat_map(|frame| [naming.symbol(frame), &naming.of(frame).label]);
    let retired = Vec::from_iter(names.map(|name| (name.to_owned(), None)));
    selection.warnings.extend(warnings);
    selection.filter(&filters)?;
    if roots.is_some() || !options.hide.is_empty() {
        let mut target = selection.recording.emptied();
        target.history.retired.extend(retired);
        selection.rewrite(target, &fates)?;
    }
    Ok(())
}

/// For each frame of `recordings[0]`, whether a `--hide` pattern matches it.
fn hidden_frames(
    patterns: &[String],
    recordings: &[&Naming<'_>],
    warnings: &mut Vec<String>,
) -> Result<Vec<bool>> {
    let naming = recordings[0];
    let mut is_hidden = vec![false; naming.frames().len()];
    for text in patterns {
        let found = Pattern::new("--hide", text, recordings)?.find(naming);
        if !found.contains(&true) {
            warnings.push(format!(
                "--hide '{}' matches no frame; `flamereel fold` prints the names",
                printable(text)
            ));
        }
        for (is_hidden, is_found) in is_hidden.iter_mut().zip(found) {
            *is_hidden |= is_found;
        }
    }
    Ok(is_hidden)
}
