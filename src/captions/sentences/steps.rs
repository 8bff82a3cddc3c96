//! The captions of a tour: one for each step of the path.

use super::{Sentences, share};
use crate::analysis::findings::Finding;
use crate::analysis::path::Step;
use crate::captions::{Caption, Claim};

/// A clip that has played time takes only this many steps.
const STEPS_AFTER_TIME: usize = 2;

impl Sentences<'_> {
    /// Whether something happens that a clip must play time to show.
    pub fn has_events(&self) -> bool {
        !matches!(
            self.profile.findings.finding(),
            Some(Finding::Steady(_) | Finding::Unclear(_))
        )
    }

    /// Unless the clip `is_only_tour`, it has told of the events before these.
    pub fn steps(&self, is_only_tour: bool) -> Vec<Caption> {
        let Some((story, path)) = self
            .story()
            .and_then(|story| Some((story, story.path.as_ref()?)))
        else {
            return Vec::new();
        };
        let (seconds, whole) = match &story.finding {
            Finding::Incident(news) => (news[0].after.seconds.clone(), self.of_a_stretch()),
            _ => (self.selection.range_seconds(), self.of_the_whole()),
        };
        let count = match story.finding {
            _ if is_only_tour || !self.has_events() => path.steps.len(),
            // No code is at fault, and a stall's graph is of another time than its path.
            Finding::Load(_) | Finding::Stall(_) => 0,
            _ => STEPS_AFTER_TIME,
        };
        let caption = |(index, step): (usize, &Step)| {
            let callers = &path.steps[..index];
            let of_caller = callers.last().map(|caller| {
                format!(
                    "{} of {}",
                    share(step.share / caller.share),
                    self.name(caller.function)
                )
            });
            let place = self.profile.functions[step.function as usize]
                .place
                .as_ref()
                .map(|(file, line)| match line {
                    Some(line) => format!("{file}:{line}"),
                    None => file.clone(),
                });
            let takes = format!(
                "{} has {} {whole}",
                self.opening_name(step.function),
                share(step.share)
            );
            Caption {
                text: Vec::from_iter([takes].into_iter().chain(of_caller.clone())).join(", ") + ".",
                note: Some(Vec::from_iter(of_caller.into_iter().chain(place)).join(" · ")),
                start: seconds.start,
                end: seconds.end,
                claim: Some(Claim {
                    seconds: seconds.clone(),
                    functions: vec![step.function],
                    share: step.share,
                    is_step: true,
                    under: callers.iter().map(|caller| vec![caller.function]).collect(),
                    ..Claim::default()
                }),
                ..Caption::default()
            }
        };
        path.steps
            .iter()
            .enumerate()
            .take(count)
            .map(caption)
            .collect()
    }
}
