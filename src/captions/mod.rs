//! Puts the findings into words: the heading, the captions and the alternative text.
//!
//! `sentences` words what was found in one recording, `difference` what one version changed, and `comparison` all versions.
//!
//! Each automatic caption carries a [`Claim`], which says of which seconds and which function its
//! figure is true, so that the clip can show just those samples under it. `beats` then applies the
//! user's own captions and edits. Which of the captions an output shows, and when, is left to
//! playback.

mod beats;
mod caption;
mod comparison;
mod difference;
pub mod markdown;
mod retired;
mod sentences;

use std::borrow::Cow;

use self::beats::Editor;
pub use self::caption::{Caption, Claim, seconds_of_version};
pub use self::comparison::ComparisonSentences;
pub use self::difference::DifferenceSentences;
pub use self::sentences::{ENDING, Sentences};
use crate::analysis::findings::Finding;
use crate::analysis::{Profile, busy_count};
use crate::common::units;
use crate::error::Result;
use crate::recording::{Clock, Selection, ThreadTotal};
use crate::settings::{Beat, Contrast, Settings, Tour};

/// The alternative text names the hottest function that has a telling name, if one is among this
/// many.
const HOTTEST: usize = 8;

pub struct Captions {
    pub heading: Heading,
    /// In the order in which a clip comes to them. The summary is last.
    pub list: Vec<Caption>,
    /// Something happens in time, so a tour alone would not tell it.
    pub plays_time: bool,
    /// The automatic captions as editable beats, kept even if the user's beats replaced them.
    pub automatic: Vec<Beat>,
    /// Those of `list` that a beat can stand for, with the words that they have now.
    pub shown: Vec<Beat>,
    pub warnings: Vec<String>,
    /// The alternative text, without its opening "A" or "An animated".
    about: String,
}

/// The title and subtitle. An empty one is not drawn.
#[derive(Clone, Debug)]
pub struct Heading {
    pub title: String,
    pub subtitle: String,
    /// The automatic subtitle, where it goes under the graph in place of under the title.
    pub extent: String,
    /// The user wrote the title or subtitle, and so gets a warning if the heading does not fit.
    pub is_users: bool,
}

/// The automatic words, before the user's own replace any of them.
struct Draft {
    title: String,
    subtitle: String,
    captions: Vec<Caption>,
    about: String,
}

impl Captions {
    pub fn new(settings: &Settings, selection: &Selection<'_>, profile: &Profile) -> Result<Self> {
        let sentences = Sentences { selection, profile };
        let draft = match ComparisonSentences::of(profile).zip(settings.mode.contrast()) {
            Some((sentences, contrast)) => of_comparison(settings, contrast, &sentences),
            None => of_recording(settings, &sentences),
        };
        let editor = Editor {
            selection,
            profile,
            settings,
        };
        let mut warnings = Vec::new();
        let mut list = editor.captions(&draft.captions, &mut warnings)?;
        list.iter_mut()
            .flat_map(|caption| &mut caption.claim)
            .for_each(|claim| claim.find_boxes(profile));
        let is_timed = |caption: &Caption| !caption.is_step() && !caption.is_summary();
        let plays_time = list.iter().any(is_timed)
            || matches!(profile.findings.finding(), Some(Finding::Growth(_)));
        let mut about = draft.about;
        // The headline and the phases have told what the automatic captions of one recording do.
        let is_news = |caption: &&Caption| {
            let is_of_a_step = |contrast: &Contrast| {
                !(contrast.is_series() && (caption.lingers() || caption.is_summary()))
            };
            caption.has_words()
                && (caption.is_users || settings.mode.contrast().is_some_and(is_of_a_step))
        };
        for caption in list.iter().filter(is_news) {
            about += &read_aloud(caption, &sentences, settings);
        }
        let wording = &settings.wording;
        let choose = |given: &Option<String>, automatic: String| match given {
            Some(given) => given.clone(),
            None if wording.has_automatic_heading => automatic,
            None => String::new(),
        };
        let (mut subtitle, mut extent) = (choose(&wording.subtitle, draft.subtitle), String::new());
        if wording.subtitle.is_none() && settings.style.explains {
            std::mem::swap(&mut subtitle, &mut extent);
        }
        Ok(Self {
            heading: Heading {
                title: choose(&wording.title, draft.title),
                subtitle,
                extent,
                is_users: wording.title.is_some() || wording.subtitle.is_some(),
            },
            shown: list
                .iter()
                .filter_map(|caption| editor.as_shown(caption))
                .collect(),
            list,
            plays_time,
            automatic: draft
                .captions
                .iter()
                .filter(|caption| editor.can_be_beat(caption))
                .map(|caption| editor.beat_of(caption))
                .collect(),
            warnings,
            about,
        })
    }

    pub fn alt_text(&self, is_still: bool) -> String {
        let opening = if is_still { "A" } else { "An animated" };
        format!("{opening} {}", self.about)
    }
}

impl Caption {
    /// Whether a report lists it. The automatic summary of one recording only repeats the others.
    pub fn is_reported(&self, settings: &Settings) -> bool {
        let is_untaken_step = self.is_step() && !self.is_users && settings.is_still;
        self.has_words()
            && !is_untaken_step
            && (self.is_users || !self.is_summary() || settings.mode.contrast().is_some())
    }
}

fn of_recording(settings: &Settings, sentences: &Sentences<'_>) -> Draft {
    let mut captions = Vec::new();
    if settings.wording.words_findings {
        let tour = settings.wording.tour;
        if tour != Tour::Alone {
            captions.extend(sentences.findings());
        }
        // In a reversed graph, callees do not stand on their callers.
        if matches!(tour, Tour::Usual | Tour::Alone) && !settings.analysis.reverse {
            captions.extend(sentences.steps(tour == Tour::Alone));
        }
        captions.extend(sentences.summary());
    }
    captions.sort_by(|a, b| a.moment().total_cmp(&b.moment()));
    let subject = main_thread(sentences.selection);
    let extent = describe_extent(sentences.selection);
    let mut about = describe_graph(settings, subject.as_deref(), &extent, sentences.profile);
    if sentences.profile.findings.story().is_some() {
        about += &format!(" {}.", sentences.headline());
    }
    about.extend(sentences.phases());
    let title_of_view = settings.wording.title_of_view;
    Draft {
        title: title_of_view.map_or_else(|| sentences.headline(), String::from),
        subtitle: match subject {
            Some(subject) => format!("{subject} · {extent}"),
            None => extent,
        },
        captions,
        about,
    }
}

fn of_comparison(
    settings: &Settings,
    contrast: &Contrast,
    sentences: &ComparisonSentences<'_>,
) -> Draft {
    let (title, subtitle) = (sentences.headline(), sentences.extent());
    let drawn = settings.style.description;
    let versions = match contrast.is_series() {
        true => format!("{} versions", contrast.names.len()),
        false => "before and after".into(),
    };
    Draft {
        about: format!("flamegraph of {versions}{drawn}: {title} ({subtitle})."),
        captions: sentences.captions(contrast),
        title,
        subtitle,
    }
}

/// The name of the thread with over half of the work, unless it is generic. The file name is not
/// used, so that the same samples always give the same picture.
fn main_thread<'a>(selection: &'a Selection<'_>) -> Option<Cow<'a, str>> {
    /// What runtimes call a thread that has no name of its own.
    const NAMELESS: [&str; 5] = ["main", "thread", "process", "pool-", "crrenderermain"];
    let threads = selection.threads();
    let all: f64 = threads.iter().map(|thread| thread.work).sum();
    let ThreadTotal { name, work, .. } = threads.into_iter().next()?;
    let lower = name.to_lowercase();
    let is_name = name.starts_with(char::is_alphabetic)
        && !name.contains(['"', '/', '\\'])
        && !NAMELESS.iter().any(|start| lower.starts_with(start));
    (is_name && work > all / 2.0).then_some(name)
}

/// `937 samples over 15.3 s`, or `15.0 s of CPU time`.
pub fn describe_extent(selection: &Selection<'_>) -> String {
    let mut size = selection.size_in_words();
    if selection.meaning.has_estimated_stacks {
        size += ", stacks estimated";
    }
    let duration = units::seconds(selection.duration(), selection.duration());
    match selection.clock {
        _ if selection.is_level() => format!("{} snapshots", selection.snapshots()),
        _ if selection.is_of_survivors() => {
            let survivors = busy_count(selection, &selection.samples);
            format!(
                "{} over {duration}",
                units::counted(survivors, "sampled survivor")
            )
        }
        Clock::Timestamps if selection.meaning.is_of_spans() => duration,
        Clock::Timestamps => format!("{size} over {duration}"),
        Clock::Profiles(count @ 2..) => format!("{size} in {count} profiles"),
        Clock::Profiles(_) | Clock::SampleOrder => size,
    }
}

fn describe_graph(
    settings: &Settings,
    subject: Option<&str>,
    extent: &str,
    profile: &Profile,
) -> String {
    let graph = settings.wording.graph_noun;
    let of = subject
        .map(|subject| format!(" of {subject}"))
        .unwrap_or_default();
    let mut text = format!("{graph}{of}{}: {extent}.", settings.style.description);
    let mut hottest = profile.hottest(HOTTEST).into_iter();
    // It gets no figure, since its share without its callees would be a second one.
    if let Some((function, _)) = hottest.find(|(function, _)| function.is_telling()) {
        text += &format!(" The hottest named function is {}.", function.label);
    }
    text
}

/// A caption as a sentence to be read aloud.
fn read_aloud(caption: &Caption, sentences: &Sentences<'_>, settings: &Settings) -> String {
    let text = caption.whole_text();
    let stop = if text.ends_with(['.', '!', '?']) {
        ""
    } else {
        "."
    };
    if !caption.is_users
        || caption.is_summary()
        || caption.is_step()
        || settings.mode.is_of_totals()
    {
        return format!(" {text}{stop}");
    }
    format!(" At {}: {text}{stop}", sentences.time(caption.start))
}
