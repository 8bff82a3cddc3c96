//! Turns the user's beats into captions, and automatic captions into beats that can be edited.

use std::ops::Range;
use std::time::Duration;

use super::retired::without_retired_names;
use super::{Caption, Claim, seconds_of_version};
use crate::analysis::{FunctionId, Profile};
use crate::common::printable::printable;
use crate::error::{Error, Result};
use crate::recording::Selection;
use crate::recording::pattern;
use crate::settings::{At, Beat, Contrast, Settings, Tour};

/// The default length of a beat without `until`, as a fraction of the recording.
const USUAL_PART: f64 = 0.05;

pub struct Editor<'a> {
    pub selection: &'a Selection<'a>,
    pub profile: &'a Profile,
    pub settings: &'a Settings,
}

/// To the millisecond.
fn rounded(seconds: f64) -> Duration {
    Duration::from_millis((seconds * 1e3).round() as u64)
}

impl Editor<'_> {
    /// A beat cannot name a version between the first and the last, and a version's own caption is saved with it.
    pub fn can_be_beat(&self, caption: &Caption) -> bool {
        !caption.is_users
            && !self
                .settings
                .mode
                .contrast()
                .is_some_and(Contrast::is_series)
    }

    pub fn beat_of(&self, caption: &Caption) -> Beat {
        let (at, until) = match &caption.claim {
            Some(claim) if claim.is_summary => (At::End, None),
            Some(claim) if claim.is_step => (At::Step, None),
            _ if self.selection.versions.is_some() => (At::Before, None),
            Some(Claim { seconds, .. }) => {
                let (start, end) = (rounded(seconds.start), rounded(seconds.end));
                (At::Time(start), (end > start).then_some(end))
            }
            None => (At::Time(rounded(caption.start)), None),
        };
        let exactly = |id: FunctionId| pattern::exactly(&self.profile.functions[id as usize].label);
        Beat {
            until,
            detail: caption.detail.clone(),
            highlight: caption.function().map(exactly),
            under: caption
                .claim
                .as_ref()
                .and_then(|claim| claim.under.last())
                .map(|ids| exactly(ids[0])),
            ..Beat::new(at, &caption.text)
        }
    }

    /// The beat that gave a caption, or else one that would edit it, with the caption's words.
    pub fn as_shown(&self, caption: &Caption) -> Option<Beat> {
        let beat = match caption.beat {
            Some(index) => self.settings.wording.beats[index].clone(),
            None if self.can_be_beat(caption) => self.beat_of(caption),
            None => return None,
        };
        caption.has_words().then(|| Beat {
            text: caption.text.clone(),
            detail: caption.detail.clone(),
            ..beat
        })
    }

    /// All captions in time order: the user's, and the `automatic` ones unless beats replace them.
    pub fn captions(
        &self,
        automatic: &[Caption],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Caption>> {
        let wording = &self.settings.wording;
        let mut captions = Vec::new();
        for (time, text) in &wording.timed {
            captions.extend(self.written(&Beat::new(At::Time(*time), text), &[], &[], warnings)?);
        }
        let beats = self.beats_with_matches();
        if wording.keeps_automatic {
            let is_displaced = |caption: &&Caption| {
                let mut beats = beats.iter();
                beats.any(|&(beat, functions, _)| self.displaces(beat, functions, caption))
            };
            captions.extend(automatic.iter().filter(|it| !is_displaced(it)).cloned());
        } else if wording.tour == Tour::Alone && wording.beats.is_empty() {
            // The tour is all that the clip has, so only its words go.
            let steps = automatic.iter().filter(|caption| caption.is_step());
            captions.extend(steps.map(Caption::without_words));
        } else {
            captions.extend(automatic.iter().filter(|caption| caption.is_users).cloned());
        }
        for (index, (saved, functions, above)) in beats.into_iter().enumerate() {
            let is_edited = |caption: &&Caption| self.is_edit_of(saved, functions, caption);
            let original = automatic.iter().find(is_edited);
            let beat = self.worded(saved, functions, original);
            let is_dropped =
                wording.keeps_automatic && beat.text.is_empty() && beat.detail.is_empty();
            let is_of_hidden =
                beat.highlight.is_some() && functions.is_empty() && beat.text != saved.text;
            let caption = match original {
                _ if is_dropped || is_of_hidden => None,
                Some(original) => Some(edited(original.clone(), &beat)),
                None => self.written(&beat, functions, above, warnings)?,
            };
            captions.extend(caption.map(|caption| Caption {
                beat: Some(index),
                ..caption
            }));
        }
        captions.sort_by(|a, b| a.moment().total_cmp(&b.moment()));
        Ok(captions)
    }

    /// Each of the user's beats, with the functions of its `highlight` and those of its `under`.
    fn beats_with_matches(&self) -> Vec<(&Beat, &[FunctionId], &[FunctionId])> {
        let profile = self.profile;
        let mut matches = profile.highlighted.iter();
        let beats = self.settings.wording.beats.iter();
        Vec::from_iter(beats.map(
            |beat| match beat.highlight.as_ref().and_then(|_| matches.next()) {
                Some(found) => (beat, &found.matches[..], &found.under[..]),
                None => (beat, &[][..], &[][..]),
            },
        ))
    }

    /// The beat with its automatic words filled in, and with no name that the user has taken out.
    fn worded(&self, beat: &Beat, functions: &[FunctionId], original: Option<&Caption>) -> Beat {
        let (text, detail) = match (original, functions.first()) {
            (Some(original), _) => (original.text.as_str(), original.detail.as_str()),
            (None, Some(&id)) => (self.profile.functions[id as usize].label.as_str(), ""),
            (None, None) => ("", ""),
        };
        let choose =
            |given: &str, automatic: &str| match given == Beat::AUTOMATIC || given == automatic {
                true => automatic.to_owned(),
                false => without_retired_names(given, self.selection, self.profile),
            };
        Beat {
            text: choose(&beat.text, text),
            detail: choose(&beat.detail, detail),
            ..beat.clone()
        }
    }

    /// Whether `beat` is `caption` as saved, with the same times and highlight. It then reuses the
    /// caption's exact claim, since its rounded times would select other samples.
    fn is_edit_of(&self, beat: &Beat, functions: &[FunctionId], caption: &Caption) -> bool {
        let saved = self.beat_of(caption);
        let is_same_place = match (beat.at, saved.at) {
            // Among automatic captions, an edit stays with its own when another range moves that a little.
            (At::Time(start), At::Time(other)) if self.settings.wording.keeps_automatic => {
                start <= saved.until.unwrap_or(other) && other <= beat.until.unwrap_or(start)
            }
            _ => (saved.at, saved.until) == (beat.at, beat.until),
        };
        let is_renamed = !functions.is_empty() && Some(functions) == caption.functions().get(..1);
        self.can_be_beat(caption)
            && is_same_place
            && (saved.highlight == beat.highlight || is_renamed)
            && saved.under == beat.under
    }

    /// Whether an automatic caption gives way to a beat. A clip has one tour and one summary.
    fn displaces(&self, beat: &Beat, functions: &[FunctionId], caption: &Caption) -> bool {
        match beat.at {
            At::Time(_) => self.is_edit_of(beat, functions, caption),
            at => self.can_be_beat(caption) && self.beat_of(caption).at == at,
        }
    }

    fn clip_seconds(&self) -> Range<f64> {
        match &self.selection.versions {
            Some(versions) => versions.seconds(),
            None => self.selection.range_seconds(),
        }
    }

    /// The caption for one of the user's beats. `None`, with a warning, if it is outside the clip.
    fn written(
        &self,
        beat: &Beat,
        functions: &[FunctionId],
        above: &[FunctionId],
        warnings: &mut Vec<String>,
    ) -> Result<Option<Caption>> {
        let clip = self.clip_seconds();
        let name = format!("the caption '{}'", printable(&beat.text));
        let seconds = match beat.at {
            At::Before if self.selection.versions.is_none() => {
                return Err(Error::Options(format!(
                    "{name} is at \"before\", which only a comparison has; give it a time"
                )));
            }
            At::Step if self.selection.versions.is_some() => {
                return Err(Error::Options(format!(
                    "{name} has no `at`, but a comparison has no tour; give it at = \"before\" or \"end\""
                )));
            }
            At::End | At::Step => clip.clone(),
            At::Before | At::Time(_) if self.settings.mode.is_of_totals() => {
                if beat.at != At::Before {
                    warnings.push(format!(
                        "{name} has a time, but totals have no clock, so it is shown at the start; \
                         give a beat at = \"before\" or \"end\", or use --layout side"
                    ));
                }
                seconds_of_version(0)
            }
            At::Before => clip.start..clip.start + USUAL_PART * (clip.end - clip.start),
            At::Time(time)
                if time.as_secs_f64() > clip.end
                    || Some(time) < self.settings.analysis.samples.from =>
            {
                let Range { start, end } = clip;
                warnings.push(format!(
                    "{name} is outside the clip's {start:.2} s to {end:.2} s, and is left out"
                ));
                return Ok(None);
            }
            At::Time(time) => {
                let start = time.as_secs_f64();
                let usual = start + USUAL_PART * (clip.end - clip.start);
                start
                    ..beat
                        .until
                        .map_or(usual, |until| until.as_secs_f64())
                        .min(clip.end)
            }
        };
        let mut claim = Claim {
            seconds: seconds.clone(),
            functions: functions.to_vec(),
            is_summary: beat.at == At::End,
            is_step: beat.at == At::Step,
            under: Vec::from_iter(beat.under.as_ref().map(|_| above.to_vec())),
            ..Claim::default()
        };
        claim.find_boxes(self.profile);
        claim.share = self.share(beat.at, &claim);
        if beat.highlight.is_some() && functions.is_empty() {
            warnings.push(format!(
                "the highlight of {name} matches no function; `flamereel fold` prints the names"
            ));
        } else if beat.under.is_some() && claim.boxes.is_empty() {
            warnings.push(format!("the highlight of {name} is never beneath its `under`; `flamereel fold` prints the stacks"));
        } else if beat.highlight.is_some()
            && claim.share == 0.0
            && self.selection.versions.is_none()
        {
            warnings.push(format!(
                "the highlight of {name} does no work at that time; change `at` or `until`"
            ));
        }
        let has_claim =
            claim.is_summary || claim.is_step || beat.until.is_some() || beat.highlight.is_some();
        let caption = Caption {
            start: seconds.start,
            end: if has_claim {
                seconds.end
            } else {
                seconds.start
            },
            claim: has_claim.then_some(claim),
            is_users: true,
            ..Caption::default()
        };
        Ok(Some(edited(caption, beat)))
    }

    fn share(&self, at: At, claim: &Claim) -> f64 {
        let share_in = |selection: &Selection<'_>, is_whole: bool| {
            let samples = match is_whole {
                true => selection.whole(),
                false => &selection.samples[selection.indices_in(&claim.seconds)],
            };
            self.profile.share_in(&claim.boxes, selection, samples)
        };
        let Some(versions) = &self.selection.versions else {
            return share_in(self.selection, matches!(at, At::End | At::Step));
        };
        let version = if at == At::End { versions.last() } else { 0 };
        let part = self.selection.part(versions.sides[version].stint);
        share_in(&part, at == At::End || self.settings.mode.is_of_totals())
            * versions.width(version)
    }
}

fn edited(caption: Caption, beat: &Beat) -> Caption {
    let [text, detail] = [&beat.text, &beat.detail].map(|words| {
        let lines: Vec<&str> = words.lines().collect();
        printable(&lines.join(" ")).into_owned()
    });
    let is_users = caption.is_users || text != caption.text || detail != caption.detail;
    Caption {
        is_users,
        note: caption.note.filter(|_| !is_users),
        text,
        detail,
        zoom: beat.zoom.or(caption.zoom),
        pause: beat.pause.map(|pause| pause.as_secs_f64()),
        ..caption
    }
}
