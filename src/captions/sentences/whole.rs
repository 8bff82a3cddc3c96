//! What is said of the whole recording: its headline, its summary and its stages.

use super::{MOST_BEATS, Sentences, capitalised, share};
use crate::analysis::findings::{Doubt, Finding, Stage, Story};
use crate::analysis::path::Step;
use crate::analysis::timeline::Band;
use crate::analysis::{FunctionId, Origin, busy_count};
use crate::captions::{Caption, Claim};
use crate::common::units;
use crate::recording::Unit;

/// A stage with less of the work gets no caption.
const WORTH_A_STOP: f64 = 0.05;

impl Sentences<'_> {
    /// The default title.
    pub fn headline(&self) -> String {
        let Some(story) = self.story() else {
            return "Where the time goes".into();
        };
        if let Some(reason) = self.selection.event.no_answer {
            return reason.into();
        }
        if self.profile.measure.total == 0.0 {
            return format!("Nothing happened: {}", self.selection.total_in_words());
        }
        let finding = &story.finding;
        if let Some(change) = finding.news().first() {
            return self.incident_headline(change);
        }
        let Some(path) = &story.path else {
            return format!(
                "{}, and no function with a name",
                capitalised(&self.selection.size_in_words())
            );
        };
        let subject = path.subject();
        let of_measure = self
            .of_memory(finding, path)
            .or_else(|| self.of_waiting(finding, path));
        let rivals = finding.rivals();
        match (finding, of_measure, story.waiting_beside()) {
            (Finding::Unclear(doubt), of_measure, _) => {
                let takes = of_measure.unwrap_or_else(|| self.takes(subject));
                let more = match doubt {
                    Doubt::NoSymbols(rivals) if rivals.is_empty() => self.mostly(path),
                    _ => self.beside(rivals, 1.0),
                };
                takes + &more + &self.doubt(doubt, subject)
            }
            (_, Some(headline), _) => headline,
            (_, None, Some(waiting)) => format!(
                "{} of the time is waiting, and {} takes {} of the rest{}",
                share(waiting),
                self.name(subject.function),
                share(subject.share / (1.0 - waiting)),
                self.beside(rivals, 1.0 - waiting)
            ),
            _ if rivals.is_empty() => self.takes(subject) + &self.mostly(path),
            _ => self.takes(subject) + &self.beside(rivals, 1.0),
        }
    }

    fn doubt(&self, doubt: &Doubt, subject: Step) -> String {
        let is_stripped =
            self.profile.functions[subject.function as usize].origin == Origin::Unresolved;
        match doubt {
            Doubt::BrokenStacks => ", but the stacks are broken".into(),
            Doubt::NoSymbols(others) if is_stripped && others.is_empty() => {
                ", but has no symbols".into()
            }
            Doubt::NoSymbols(_) => ", but many frames have no symbols".into(),
            Doubt::FewSamples => {
                let count = busy_count(self.selection, &self.selection.samples);
                format!(", going by only {}", units::counted(count, "sample"))
            }
        }
    }

    /// `report takes 73% of the run`
    fn takes(&self, step: Step) -> String {
        let verb = match self.selection.meaning.unit {
            Unit::Things(_) => "has",
            _ => "takes",
        };
        format!(
            "{} {verb} {} {}",
            self.opening_name(step.function),
            share(step.share),
            self.of_the_whole()
        )
    }

    /// The caption for the poster, and for a clip's first and last frames. Its graph is the one that
    /// the headline's figure is true of.
    pub fn summary(&self) -> Option<Caption> {
        let story = self.story()?;
        let whole = self.selection.range_seconds();
        let (seconds, subject, note) = match &story.finding {
            Finding::Incident(news) => (
                news[0].after.seconds.clone(),
                story.subject(),
                self.incident_note(&news[0]),
            ),
            Finding::Load(news) => (whole.clone(), None, self.incident_note(&news[0])),
            Finding::Stall(stall) => (stall.seconds(), story.subject(), self.stall_note(stall)),
            _ => (whole.clone(), Some(story.subject()?), String::new()),
        };
        let samples = &self.selection.samples[self.selection.indices_in(&seconds)];
        let share = subject.map_or(0.0, |step| {
            self.profile
                .share_of(&[step.function], self.selection, samples)
        });
        Some(Caption {
            text: format!("{}.", self.headline()),
            note: Some(note),
            start: whole.start,
            end: whole.end,
            claim: Some(Claim {
                seconds,
                functions: subject
                    .map_or_else(Vec::new, |step| self.profile.with_members(step.function)),
                share,
                is_summary: true,
                ..Claim::default()
            }),
            ..Caption::default()
        })
    }

    /// A caption for each of the costliest stages.
    pub(super) fn stage_captions(&self, stages: &[Stage]) -> Vec<Caption> {
        let mut stages: Vec<&Stage> = stages
            .iter()
            .filter(|stage| stage.path.subject().share >= WORTH_A_STOP)
            .collect();
        stages.sort_by(|a, b| b.path.subject().share.total_cmp(&a.path.subject().share));
        let stop = |Stage { path, seconds }: &Stage| {
            let function = path.subject().function;
            let samples = &self.selection.samples[self.selection.indices_in(seconds)];
            let during = self.profile.share_of(&[function], self.selection, samples);
            Caption {
                text: format!(
                    "{}, {} takes {} {}.",
                    self.when(seconds),
                    self.name(function),
                    share(during),
                    self.of_a_stretch()
                ),
                detail: self.explanation(path).unwrap_or_default(),
                // The headline has the subject's cause.
                note: Some(match self.story().and_then(Story::subject) {
                    Some(subject) if subject.function == function => String::new(),
                    _ => self.mostly(path).trim_start_matches(", ").to_owned(),
                }),
                start: seconds.start,
                end: seconds.end,
                claim: Some(Claim {
                    seconds: seconds.clone(),
                    functions: vec![function],
                    share: during,
                    is_summary: false,
                    ..Claim::default()
                }),
                ..Caption::default()
            }
        };
        stages.into_iter().take(MOST_BEATS).map(stop).collect()
    }

    /// A sentence that lists the phases, for the alternative text.
    pub fn phases(&self) -> Option<String> {
        let tell = |band: &Band| {
            let (from, to) = (self.time(band.seconds.start), self.time(band.seconds.end));
            // The headline may give a function's share of a shorter time, and one figure is enough.
            let is_of_stages = matches!(self.profile.findings.finding(), Some(Finding::Stages(_)));
            let figure = is_of_stages.then(|| format!(", {}", share(band.share)));
            format!(
                "{} ({from} to {to}{})",
                self.name(band.function),
                figure.unwrap_or_default()
            )
        };
        let phases: Vec<String> = self.profile.timeline.phases.in_time().map(tell).collect();
        (!phases.is_empty()).then(|| format!(" Its phases are {}.", phases.join(", ")))
    }

    /// A name at the start of a sentence. Only a plain name is capitalised, never a function's.
    pub(super) fn opening_name(&self, function: FunctionId) -> String {
        match self.profile.functions[function as usize].stands_for_activity() {
            Some(_) => capitalised(&self.name(function)),
            None => self.name(function),
        }
    }
}
