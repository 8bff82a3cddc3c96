//! Selects samples by the names that the user sees, which a recording alone does not know.

use super::naming::Naming;
use super::pattern::Pattern;
use crate::error::{Error, Result};
use crate::recording::{Filter, Folded, Recording, Rule, SampleOptions, Selection, Weight};

pub fn select<'a>(recording: &'a Recording, options: &SampleOptions) -> Result<Selection<'a>> {
    Selection::new(recording, options, &filters(recording, None, options)?)
}

/// All of the other recording's time, and the same event if it has it.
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
    let filters = filters(other, Some(selection.recording), &options)?;
    Selection::new(other, &options, &filters)
        .map_err(|error| Error::NoSamples(format!("the --diff recording: {error}")))
}

/// A name in the `compared` recording stays a name, even if this one lacks it.
fn filters(
    recording: &Recording,
    compared: Option<&Recording>,
    options: &SampleOptions,
) -> Result<Vec<Filter>> {
    // Labelling every frame would take longer than all the rest of a plain `fold`.
    if options.patterns().next().is_none() {
        return Ok(Vec::new());
    }
    let naming = Naming::new(recording);
    let compared = compared.map(Naming::new);
    let both: Vec<&Naming<'_>> = [&naming].into_iter().chain(&compared).collect();
    let filter = |(rule, text): (Rule, &str)| {
        let pattern = Pattern::new(rule.option(), text, &both)?;
        Ok(Filter {
            rule,
            frames: pattern.find(&naming),
            matches_empty_stack: pattern.is_empty_stack(),
        })
    };
    options.patterns().map(filter).collect()
}

impl Recording {
    /// Merges the selected samples by stack. They are counted, unless `options.weight` says
    /// otherwise or the file lists calls in place of samples.
    ///
    /// # Errors
    /// If a filter is invalid, or leaves no sample.
    pub fn fold(&self, options: &SampleOptions) -> Result<Folded<'_>> {
        let mut options = options.clone();
        options.weight.get_or_insert(if self.is_traced {
            Weight::Period
        } else {
            Weight::Count
        });
        Folded::new(select(self, &options)?)
    }
}
