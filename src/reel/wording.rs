//! The clip's words: its heading, captions and alternative text.

use super::clip::Clip;
use crate::analysis::{Change, Profile};
use crate::common::printable::printable;
use crate::common::units;
use crate::options::{Options, Style};
use crate::recording::{Clock, Selection};
use crate::scene::Caption;

/// `dedupeScan 0% → 36%`
pub fn describe_change(profile: &Profile, change: &Change) -> String {
    let label = &profile.functions[change.function as usize].label;
    // The figures are the point, so a long name must not push them out of the picture.
    let kept = label.floor_char_boundary(48);
    let ellipsis = if kept < label.len() { "…" } else { "" };
    format!(
        "{}{ellipsis} {} → {}",
        &label[..kept],
        units::percent(change.before),
        units::percent(change.after)
    )
}

pub fn captions(
    selection: &Selection<'_>,
    profile: &Profile,
    options: &Options,
    warnings: &mut Vec<String>,
) -> Vec<Caption> {
    let found = |change: &Change| Caption {
        text: describe_change(profile, change),
        start: change.start,
        end: change.end,
        function: Some(change.function),
    };
    let mut captions: Vec<Caption> = profile.changes.iter().map(found).collect();
    let (first, last) = (
        selection.seconds(selection.range.0),
        selection.seconds(selection.range.1),
    );
    for (time, text) in &options.view.captions {
        let (start, text) = (time.as_secs_f64(), printable(text).into_owned());
        if start > last || options.samples.from.is_some_and(|from| *time < from) {
            warnings.push(format!(
                "the caption '{text}' is outside the clip's {first:.2} s to {last:.2} s, and is left out"
            ));
        } else {
            captions.push(Caption {
                text,
                start,
                end: start,
                function: None,
            });
        }
    }
    captions.sort_by(|a, b| a.start.total_cmp(&b.start));
    captions
}

impl Clip<'_> {
    /// The main thread's name, if one has most samples. File names are not used: the same samples give the same picture.
    fn subject(&self) -> Option<&str> {
        let total = self.selection.count();
        self.selection
            .threads()
            .first()
            .filter(|(name, count)| !name.is_empty() && *count > total / 2.0)
            .map(|thread| thread.0)
    }

    /// `937 cpu-clock samples over 15.3 s`
    fn extent(&self) -> String {
        let event = self
            .selection
            .event
            .name
            .split([':', '/'])
            .rfind(|part| part.len() > 3)
            .unwrap_or(&self.selection.event.name);
        let samples = units::counted(self.samples, format!("{event} sample").trim_start());
        let duration = self.selection.duration();
        match self.selection.recording.clock {
            Clock::Timestamps if self.is_split => units::seconds(duration, duration),
            Clock::Timestamps => format!("{samples} over {}", units::seconds(duration, duration)),
            Clock::Profiles(count) if count > 1 => format!("{samples} in {count} profiles"),
            _ => samples,
        }
    }

    /// The title and the subtitle.
    pub fn heading(&self) -> (String, String) {
        let Options { picture, view, .. } = self.options;
        let kind = match (view.flamechart, view.reverse, view.diff.is_some()) {
            (true, ..) => "flame chart",
            (_, true, _) => "hot functions and their callers",
            (.., true) => "differential flamegraph",
            _ => "flamegraph",
        };
        let default_title = || {
            self.subject().map_or_else(
                || kind[..1].to_uppercase() + &kind[1..],
                |subject| format!("{subject}: {kind}"),
            )
        };
        let is_blog = self.style == Style::Blog;
        let title = picture
            .title
            .clone()
            .or_else(|| is_blog.then(default_title));
        (
            title.unwrap_or_default(),
            picture
                .subtitle
                .clone()
                .or_else(|| is_blog.then(|| self.extent()))
                .unwrap_or_default(),
        )
    }

    pub fn alt_text(&self, is_animated: bool) -> String {
        let graph = if self.options.view.flamechart {
            "flame chart"
        } else {
            "flamegraph"
        };
        let mut text = format!("{} {graph}", if is_animated { "An animated" } else { "A" });
        text.extend(self.subject().map(|subject| format!(" of {subject}")));
        if self.style == Style::Fire {
            text.push_str(", drawn as a fire");
        }
        text += &format!(": {}.", self.extent());
        if let Some((function, share)) = self
            .profile
            .hottest(8)
            .into_iter()
            .find(|(function, _)| !function.opaque)
        {
            text += &format!(
                " The hottest named function is {} ({}).",
                function.label,
                units::percent(share)
            );
        }
        for caption in self.captions.iter().filter(|_| is_animated) {
            let when = units::seconds(caption.start, self.selection.duration());
            let opening = if self.selection.recording.clock == Clock::Timestamps {
                format!("At {when}")
            } else {
                "Then".into()
            };
            text += &format!(
                " {opening}: {}.",
                if caption.function.is_some() {
                    caption.text.replace('→', "to")
                } else {
                    caption.text.clone()
                }
            );
        }
        text
    }
}
