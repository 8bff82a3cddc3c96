//! The clip's words: its heading, captions and alternative text.

use super::Extent;
use crate::analysis::{Change, Profile, busy_count};
use crate::common::printable::printable;
use crate::common::units;
use crate::options::Options;
use crate::plan::{Brief, Medium};
use crate::recording::{Clock, Selection};
use crate::scene::{Caption, Heading};

/// The alternative text names one of this many hottest functions.
const HOTTEST: usize = 8;

pub struct Words {
    pub heading: Heading,
    /// In the order of time.
    pub captions: Vec<Caption>,
    pub warnings: Vec<String>,
    about_still: String,
    about_clip: String,
}

impl Words {
    pub fn new(
        brief: &Brief,
        selection: &Selection<'_>,
        extent: Extent,
        profile: &Profile,
    ) -> Self {
        let mut warnings = Vec::new();
        let captions = captions(&brief.options, selection, profile, &mut warnings);
        let subject = main_thread(selection);
        let extent = describe_extent(selection, extent);
        let about = describe_graph(brief, subject, &extent, profile);
        let events: String = captions
            .iter()
            .map(|caption| tell(caption, selection))
            .collect();
        Self {
            heading: heading(brief, subject, extent),
            captions,
            warnings,
            about_still: format!("A {about}"),
            about_clip: format!("An animated {about}{events}"),
        }
    }

    pub fn alt_text(&self, medium: Medium) -> &str {
        if medium.is_still {
            &self.about_still
        } else {
            &self.about_clip
        }
    }
}

fn captions(
    options: &Options,
    selection: &Selection<'_>,
    profile: &Profile,
    warnings: &mut Vec<String>,
) -> Vec<Caption> {
    let found = |change: &Change| Caption {
        text: profile.describe(change, selection),
        start: change.during.start,
        end: change.during.end,
        function: Some(change.function),
    };
    let mut captions: Vec<Caption> = profile.findings.changes.iter().map(found).collect();
    let (first, last) = selection.range;
    let (first, last) = (selection.seconds(first), selection.seconds(last));
    for (time, text) in &options.view.captions {
        let start = time.as_secs_f64();
        let text = printable(text).into_owned();
        if start > last || Some(*time) < options.samples.from {
            warnings.push(format!(
                "the caption '{text}' is outside the clip's {first:.2} s to {last:.2} s, \
                 and is left out"
            ));
            continue;
        }
        captions.push(Caption {
            text,
            start,
            end: start,
            function: None,
        });
    }
    captions.sort_by(|a, b| a.start.total_cmp(&b.start));
    captions
}

/// The name of the thread that has most samples, if one does. File names are not used: the same
/// samples give the same picture.
fn main_thread<'a>(selection: &Selection<'a>) -> Option<&'a str> {
    let &(name, samples) = selection.threads().first()?;
    (!name.is_empty() && samples > selection.count() / 2.0).then_some(name)
}

/// `937 cpu-clock samples over 15.3 s`
fn describe_extent(selection: &Selection<'_>, extent: Extent) -> String {
    let noun = format!("{} sample", selection.event.short_name());
    let busy = busy_count(selection, &selection.samples);
    let samples = units::counted(busy, noun.trim_start());
    let duration = units::seconds(selection.duration(), selection.duration());
    match selection.recording.clock {
        Clock::Timestamps if extent.is_split => duration,
        Clock::Timestamps => format!("{samples} over {duration}"),
        Clock::Profiles(count @ 2..) => format!("{samples} in {count} profiles"),
        Clock::Profiles(_) | Clock::SampleOrder => samples,
    }
}

fn heading(brief: &Brief, subject: Option<&str>, extent: String) -> Heading {
    let Options { picture, view, .. } = &brief.options;
    let kind = if view.flamechart {
        "flame chart"
    } else if view.reverse {
        "hot functions and their callers"
    } else if view.diff.is_some() {
        "differential flamegraph"
    } else {
        "flamegraph"
    };
    let title = match subject {
        Some(subject) => format!("{subject}: {kind}"),
        None => kind[..1].to_uppercase() + &kind[1..],
    };
    let choose = |given: &Option<String>, default: String| match given {
        Some(given) => given.clone(),
        None if brief.style.explains => default,
        None => String::new(),
    };
    Heading {
        title: choose(&picture.title, title),
        subtitle: choose(&picture.subtitle, extent),
    }
}

fn describe_graph(brief: &Brief, subject: Option<&str>, extent: &str, profile: &Profile) -> String {
    let graph = if brief.options.view.flamechart {
        "flame chart"
    } else {
        "flamegraph"
    };
    let of = subject
        .map(|subject| format!(" of {subject}"))
        .unwrap_or_default();
    let mut text = format!("{graph}{of}{}: {extent}.", brief.style.description);
    let mut hottest = profile.hottest(HOTTEST).into_iter();
    if let Some((function, share)) = hottest.find(|(function, _)| function.is_telling()) {
        let share = units::percent(share);
        text += &format!(
            " The hottest named function is {} ({share}).",
            function.label
        );
    }
    text
}

/// A caption as a sentence to be read aloud.
fn tell(caption: &Caption, selection: &Selection<'_>) -> String {
    let when = match selection.recording.clock {
        Clock::Timestamps => format!("At {}", units::seconds(caption.start, selection.duration())),
        Clock::SampleOrder | Clock::Profiles(_) => "Then".to_owned(),
    };
    let what = match caption.function {
        Some(_) => caption.text.replace('→', "to"),
        None => caption.text.clone(),
    };
    format!(" {when}: {what}.")
}
