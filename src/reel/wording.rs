//! The clip's words: its heading, captions and alternative text.

use super::Extent;
use super::sentences::Teller;
use crate::analysis::{Profile, busy_count};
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
    /// In the order in which a clip comes to them, and last the summary.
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
        let options = &brief.options;
        let teller = Teller { selection, profile };
        let mut warnings = Vec::new();
        let mut captions = users_captions(options, selection, &mut warnings);
        // A cumulative graph never shows the shares that a caption would state.
        if !options.view.no_captions && !options.windows.cumulative {
            captions.extend(teller.findings());
            captions.extend(teller.summary());
        }
        captions.sort_by(|a, b| a.moment().total_cmp(&b.moment()));
        let subject = main_thread(selection);
        let extent = describe_extent(selection, extent);
        let mut about = describe_graph(brief, subject, &extent, profile);
        about.extend(teller.phases());
        for caption in captions.iter().filter(|caption| !caption.is_summary()) {
            about += &tell(caption, &teller);
        }
        Self {
            heading: heading(brief, subject, extent, &teller),
            captions,
            warnings,
            about_still: format!("A {about}"),
            about_clip: format!("An animated {about}"),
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

fn users_captions(
    options: &Options,
    selection: &Selection<'_>,
    warnings: &mut Vec<String>,
) -> Vec<Caption> {
    let mut captions = Vec::new();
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
            more: String::new(),
            claim: None,
        });
    }
    captions
}

/// The name of the thread that has most samples, if one does. File names are not used: the same
/// samples give the same picture.
fn main_thread<'a>(selection: &Selection<'a>) -> Option<&'a str> {
    /// What runtimes call a thread that has no name of its own.
    const NAMELESS: [&str; 5] = ["main", "thread", "process", "pool-", "crrenderermain"];
    let &(name, samples) = selection.threads().first()?;
    let lower = name.to_lowercase();
    let is_name = name.starts_with(char::is_alphabetic)
        && !name.contains(['"', '/', '\\'])
        && !NAMELESS.iter().any(|start| lower.starts_with(start));
    (is_name && samples > selection.count() / 2.0).then_some(name)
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

fn heading(brief: &Brief, subject: Option<&str>, extent: String, teller: &Teller<'_>) -> Heading {
    let Options { picture, view, .. } = &brief.options;
    let title = if view.flamechart {
        "Calls along time".to_owned()
    } else if view.reverse {
        "Hot functions and their callers".to_owned()
    } else if view.diff.is_some() {
        "Where the work has moved".to_owned()
    } else {
        teller.headline()
    };
    let extent = match subject {
        Some(subject) => format!("{subject} · {extent}"),
        None => extent,
    };
    let choose = |given: &Option<String>, default: String| match given {
        Some(given) => given.clone(),
        None if brief.style.explains => default,
        None => String::new(),
    };
    Heading {
        title: choose(&picture.title, title),
        subtitle: choose(&picture.subtitle, extent),
        is_users: picture.title.is_some() || picture.subtitle.is_some(),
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
fn tell(caption: &Caption, teller: &Teller<'_>) -> String {
    match caption.claim {
        Some(_) => format!(" {}", caption.whole_text()),
        None => format!(" At {}: {}.", teller.time(caption.start), caption.text),
    }
}
