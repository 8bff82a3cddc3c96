//! What is said of the whole recording: its headline, its summary and its stages.

use super::{MOST_BEATS, Sentences, capitalised, share};
use crate::analysis::findings::{Cost, FindingKind, Incident, MOST, Stage};
use crate::analysis::phases::Band;
use crate::analysis::{Activity, FunctionId, busy_count};
use crate::captions::{Caption, Claim};
use crate::common::units;
use crate::recording::Unit;

/// A function's widest box must have this much of its share, or the summary says that it has several.
pub const ONE_BOX: f64 = 0.8;
/// A stage with less of the work gets no stop on the tour.
const WORTH_A_STOP: f64 = 0.05;

impl Sentences<'_> {
    /// The default title.
    pub fn headline(&self) -> String {
        let Some(finding) = self.finding() else {
            return "Where the time goes".into();
        };
        if let Some(reason) = self.selection.event.no_answer {
            return reason.into();
        }
        if self.profile.measure.total == 0.0 {
            return format!("Nothing happened: {}", self.selection.total_in_words());
        }
        if let Some(incident) = finding.incidents.first() {
            return self.incident_headline(incident);
        }
        let samples = units::counted(
            busy_count(self.selection, &self.selection.samples),
            "sample",
        );
        let Some(subject) = &finding.subject else {
            return format!(
                "{}, and no function with a name",
                capitalised(&self.selection.size_in_words())
            );
        };
        let of_measure = self
            .of_memory(finding, subject)
            .or_else(|| self.of_waiting(finding, subject));
        if let Some(headline) = of_measure
            .clone()
            .filter(|_| finding.kind != FindingKind::Unclear)
        {
            return headline;
        }
        let takes = of_measure.unwrap_or_else(|| self.takes(subject));
        match finding.kind {
            FindingKind::Unclear if finding.has_broken_stacks => {
                format!("{takes}, but the stacks are broken")
            }
            FindingKind::Unclear if finding.lacks_symbols => format!("{takes}, but has no symbols"),
            FindingKind::Unclear => format!("{takes}, going by only {samples}"),
            _ => match self
                .activity(Activity::Waiting)
                .filter(|waiting| waiting.share > MOST && waiting.function != subject.function)
            {
                Some(waiting) => format!(
                    "{} of the time is waiting, and {} takes {} of the rest",
                    share(waiting.share),
                    self.name(subject.function),
                    share(subject.share / (1.0 - waiting.share))
                ),
                None => takes + &self.mostly(subject),
            },
        }
    }

    fn activity(&self, activity: Activity) -> Option<&Cost> {
        let mut costs = self.finding()?.activities.iter();
        costs.find(|cost| self.profile.functions[cost.function as usize].activity == Some(activity))
    }

    /// `report takes 73% of the run`
    fn takes(&self, cost: &Cost) -> String {
        let verb = match self.selection.meaning.unit {
            Unit::Things(_) => "has",
            _ => "takes",
        };
        format!(
            "{} {verb} {} {}",
            self.opening_name(cost.function),
            share(cost.share),
            self.of_the_whole()
        )
    }

    /// The caption for the poster, and for a clip's first and last frames. Its graph is the one that
    /// the headline's figure is true of.
    pub fn summary(&self) -> Option<Caption> {
        let finding = self.finding()?;
        let whole = self.selection.range_seconds();
        let (seconds, cost, note) = match (finding.incidents.first(), &finding.stall) {
            (Some(Incident { change, cost }), _) => {
                let seconds = if cost.is_some() {
                    &change.after.seconds
                } else {
                    &whole
                };
                (seconds.clone(), cost.as_ref(), self.incident_note(change))
            }
            (None, Some(stall)) => (
                stall.seconds(),
                finding.subject.as_ref(),
                self.stall_note(stall),
            ),
            (None, None) => {
                let subject = finding.subject.as_ref()?;
                let widest = self.profile.widest_box(subject.function, self.selection);
                let is_spread = widest > 0.0 && widest < ONE_BOX * subject.share;
                let note = is_spread
                    .then(|| format!("the outlined boxes add up to {}", share(subject.share)));
                (whole.clone(), Some(subject), note.unwrap_or_default())
            }
        };
        let samples = &self.selection.samples[self.selection.indices_in(&seconds)];
        let share = cost.map_or(0.0, |cost| {
            self.profile
                .share_of(&[cost.function], self.selection, samples)
        });
        let is_steady =
            finding.kind == FindingKind::Steady && !self.profile.findings.loads.is_empty();
        Some(Caption {
            text: format!("{}.", self.headline()),
            note: Some(note),
            start: whole.start,
            end: whole.end,
            claim: Some(Claim {
                seconds,
                functions: cost
                    .map_or_else(Vec::new, |cost| self.profile.with_members(cost.function)),
                share,
                is_summary: true,
            }),
            // A steady clip has nothing else to show, so it moves in on the subject.
            zoom: (is_steady && (WORTH_A_STOP..ONE_BOX).contains(&share)).then_some(true),
            ..Caption::default()
        })
    }

    /// A caption for each of the costliest stages.
    pub(super) fn tour(&self, stages: &[Stage]) -> Vec<Caption> {
        let mut stages: Vec<&Stage> = stages
            .iter()
            .filter(|stage| stage.cost.share >= WORTH_A_STOP)
            .collect();
        stages.sort_by(|a, b| b.cost.share.total_cmp(&a.cost.share));
        let stop = |Stage { cost, seconds }: &Stage| {
            let samples = &self.selection.samples[self.selection.indices_in(seconds)];
            let during = self
                .profile
                .share_of(&[cost.function], self.selection, samples);
            Caption {
                text: format!(
                    "{}, {} takes {} {}.",
                    self.when(seconds),
                    self.name(cost.function),
                    share(during),
                    self.of_a_stretch()
                ),
                detail: self.explanation(cost).unwrap_or_default(),
                // The headline has the subject's cause.
                note: Some(
                    match self.finding().and_then(|finding| finding.subject.as_ref()) {
                        Some(subject) if subject.function == cost.function => String::new(),
                        _ => self.mostly(cost).trim_start_matches(", ").to_owned(),
                    },
                ),
                start: seconds.start,
                end: seconds.end,
                claim: Some(Claim {
                    seconds: seconds.clone(),
                    functions: vec![cost.function],
                    share: during,
                    is_summary: false,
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
            let is_of_stages = self
                .finding()
                .is_some_and(|finding| finding.kind == FindingKind::Stages);
            let figure = is_of_stages.then(|| format!(", {}", share(band.share)));
            format!(
                "{} ({from} to {to}{})",
                self.name(band.function),
                figure.unwrap_or_default()
            )
        };
        let phases: Vec<String> = self.profile.findings.phases.in_time().map(tell).collect();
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
