//! The steps from a selection and its options to what every output is made from.

use crate::analysis::compare::Pair;
use crate::analysis::{Profile, ProfileSpec, select_baseline};
use crate::common::asset::Asset;
use crate::error::{Error, Result};
use crate::options::{Diff, Options, PictureOptions};
use crate::plan::Brief;
use crate::recording::{Clock, Selection};

pub fn keep_busiest_threads(selection: &mut Selection<'_>, most: usize) -> Result<Vec<u32>> {
    /// A thread with less than this part of the busiest's work would be an empty lane.
    const BUSY: f64 = 0.05;
    if matches!(selection.recording.clock, Clock::Profiles(_)) {
        return Err(Error::Input(
            "a flame chart needs the order of samples, which folded stacks lack; \
             leave out --flamechart"
                .into(),
        ));
    }
    let all = selection.busiest_threads();
    let least = all.first().map_or(0.0, |&(_, work)| BUSY * work);
    let busy = all.iter().take(most).filter(|&&(_, work)| work >= least);
    let kept: Vec<u32> = busy.map(|&(thread, _)| thread).collect();
    if kept.len() < all.len() {
        let name = |&thread: &u32| format!("'{}'", selection.recording.thread_name(thread));
        let names: Vec<String> = kept.iter().map(name).collect();
        selection.warnings.push(format!(
            "the flame chart shows the busiest of {} threads, {}; choose others with --thread",
            all.len(),
            names.join(", ")
        ));
        selection.keep_threads(&kept);
    }
    Ok(kept)
}

pub fn users_font(picture: &PictureOptions) -> Result<Option<Asset>> {
    match (&picture.font, &picture.font_bytes) {
        (Some(path), _) => Asset::read(path, "font").map(Some),
        (None, Some(bytes)) => Asset::from_bytes(bytes, "font").map(Some),
        (None, None) => Ok(None),
    }
}

pub fn analyse(selection: &Selection<'_>, pair: Option<&Pair>, brief: &Brief) -> Result<Profile> {
    let Options {
        picture,
        view,
        samples,
        frames,
        ..
    } = &brief.options;
    let baseline = match &view.diff {
        Some(Diff::Against(other)) => Some(select_baseline(other, selection, samples)?),
        Some(Diff::First | Diff::Previous) | None => None,
    };
    let spec = ProfileSpec {
        raw: picture.raw,
        reverse: view.reverse,
        order: brief.style.order,
        find_changes: selection.recording.stretch.is_none() && pair.is_none(),
        find_phases: brief.shows_phases(),
        shorten: true,
        keeps_all_calls: view.flamechart,
        search: view.search.as_deref(),
        samples,
        highlights: view
            .beats
            .iter()
            .filter_map(|beat| beat.highlight.as_deref())
            .collect(),
        frames,
        baseline: baseline.as_ref(),
        pair,
    };
    Profile::new(selection, &spec)
}
