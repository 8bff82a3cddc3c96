//! The clip's words: its heading, captions and alternative text.

use super::Extent;
use super::beats::Editor;
use super::sentences::Teller;
use super::verdict::Verdict;
use crate::analysis::{Profile, busy_count};
use crate::common::units;
use crate::error::Result;
use crate::options::{Beat, Options};
use crate::plan::{Brief, Medium};
use crate::recording::{Clock, Selection};
use crate::scene::{Caption, Heading, Showing};

/// The alternative text names one of this many hottest functions.
const HOTTEST: usize = 8;

pub struct Words {
    pub heading: Heading,
    /// In the order in which a clip comes to them, and last the summary.
    pub captions: Vec<Caption>,
    /// The beats that were found, whatever took their place.
    pub automatic: Vec<Beat>,
    pub warnings: Vec<String>,
    about_still: String,
    about_clip: String,
}

/// The words that need no option.
struct Draft {
    title: String,
    subtitle: String,
    captions: Vec<Caption>,
    /// After the article.
    about: String,
}

impl Words {
    pub fn new(
        brief: &Brief,
        selection: &Selection<'_>,
        extent: Extent,
        profile: &Profile,
    ) -> Result<Self> {
        let options = &brief.options;
        let teller = Teller { selection, profile };
        let is_timeless = profile
            .pair
            .as_ref()
            .is_some_and(|pair| brief.showing(pair) != Showing::Playing);
        let draft = match &profile.pair {
            Some(pair) => of_comparison(brief, &Verdict { pair, profile }),
            None => of_recording(brief, &teller, extent),
        };
        let editor = Editor {
            selection,
            profile,
            options,
            is_timeless,
        };
        let mut warnings = Vec::new();
        let captions = editor.captions(&draft.captions, &mut warnings)?;
        let mut about = draft.about;
        for caption in captions.iter().filter(|caption| is_told(caption, profile)) {
            about += &tell(caption, &teller, is_timeless);
        }
        let picture = &options.picture;
        // Without its headline, a comparison would be only a fire.
        let is_titled = brief.style.explains || profile.pair.is_some();
        let choose = |given: &Option<String>, default: String| match given {
            Some(given) => given.clone(),
            None if is_titled => default,
            None => String::new(),
        };
        Ok(Self {
            heading: Heading {
                title: choose(&picture.title, draft.title),
                subtitle: choose(&picture.subtitle, draft.subtitle),
                is_users: picture.title.is_some() || picture.subtitle.is_some(),
            },
            captions,
            automatic: draft
                .captions
                .iter()
                .map(|caption| editor.beat_of(caption))
                .collect(),
            warnings,
            about_still: format!("A {about}"),
            about_clip: format!("An animated {about}"),
        })
    }

    pub fn alt_text(&self, medium: Medium) -> &str {
        if medium.is_still {
            &self.about_still
        } else {
            &self.about_clip
        }
    }
}

/// Whether a report lists it. An automatic summary of one recording only repeats the others.
pub fn is_told(caption: &Caption, profile: &Profile) -> bool {
    caption.has_words() && (caption.is_users || !caption.is_summary() || profile.pair.is_some())
}

fn of_recording(brief: &Brief, teller: &Teller<'_>, extent: Extent) -> Draft {
    let Options { view, windows, .. } = &brief.options;
    let mut captions = Vec::new();
    // A cumulative graph never shows the shares that a caption would state.
    if !windows.cumulative {
        captions.extend(teller.findings());
        captions.extend(teller.summary());
    }
    captions.sort_by(|a, b| a.moment().total_cmp(&b.moment()));
    let subject = main_thread(teller.selection);
    let extent = describe_extent(teller.selection, extent);
    let mut about = describe_graph(brief, subject, &extent, teller.profile);
    about.extend(teller.phases());
    let title = if view.flamechart {
        "Calls along time".to_owned()
    } else if view.reverse {
        "Hot functions and their callers".to_owned()
    } else if view.diff.is_some() {
        "Where the work has moved".to_owned()
    } else {
        teller.headline()
    };
    Draft {
        title,
        subtitle: match subject {
            Some(subject) => format!("{subject} · {extent}"),
            None => extent,
        },
        captions,
        about,
    }
}

fn of_comparison(brief: &Brief, verdict: &Verdict<'_>) -> Draft {
    let (title, subtitle) = (verdict.headline(), verdict.extent());
    let drawn = brief.style.description;
    Draft {
        about: format!("flamegraph of before and after{drawn}: {title} ({subtitle})."),
        captions: verdict.captions(brief.showing(verdict.pair) == Showing::Morph),
        title,
        subtitle,
    }
}

/// The name of the thread that has most samples, if one does. File names are not used: the same
/// samples give the same picture.
fn main_thread<'a>(selection: &'a Selection<'_>) -> Option<&'a str> {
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
    let noun = units::sample_noun(selection.event.short_name());
    let busy = busy_count(selection, &selection.samples);
    let samples = units::counted(busy, &noun);
    let duration = units::seconds(selection.duration(), selection.duration());
    match selection.recording.clock {
        Clock::Timestamps if extent.is_split => duration,
        Clock::Timestamps => format!("{samples} over {duration}"),
        Clock::Profiles(count @ 2..) => format!("{samples} in {count} profiles"),
        Clock::Profiles(_) | Clock::SampleOrder => samples,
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
fn tell(caption: &Caption, teller: &Teller<'_>, is_timeless: bool) -> String {
    let text = caption.whole_text();
    let stop = if text.ends_with(['.', '!', '?']) {
        ""
    } else {
        "."
    };
    if !caption.is_users || caption.is_summary() || is_timeless {
        return format!(" {text}{stop}");
    }
    format!(" At {}: {text}{stop}", teller.time(caption.start))
}
