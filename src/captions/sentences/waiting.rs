//! The words for threads that wait.

use super::Sentences;
use crate::analysis::Activity;
use crate::analysis::findings::{Finding, Stall};
use crate::analysis::path::{MOST, Path, SAME_SAMPLES, Step};
use crate::captions::{Caption, Claim};
use crate::common::units;
use crate::recording::{Clock, MeasureName, MeasureUnit};

impl Sentences<'_> {
    /// `None` unless there is a stall, or waits were measured.
    pub(super) fn of_waiting(&self, finding: &Finding, path: &Path) -> Option<String> {
        let subject = path.subject();
        let measure = self.profile.measure;
        if let Finding::Stall(stall) = finding {
            let behind = stall.holder.map(|thread| {
                format!(", behind {}", self.selection.recording.thread_label(thread))
            });
            let (lost, place) = (units::duration(stall.lost), self.place_of_waits(subject));
            return Some(format!(
                "{} lose {lost} {place}{}",
                self.waiters(stall),
                behind.unwrap_or_default()
            ));
        }
        if (measure.name, measure.unit) != (MeasureName::Blocked, MeasureUnit::Seconds) {
            return None;
        }
        let rest = (subject.share < SAME_SAMPLES)
            .then(|| format!(", of {} in all", measure.write(measure.total)));
        let its = measure.write(subject.share * measure.total);
        if self.profile.functions[subject.function as usize].stands_for_activity()
            == Some(Activity::Idling)
        {
            return Some(format!("Threads wait idly for {its}{}", self.mostly(path)));
        }
        Some(format!(
            "Threads wait {its} {}{}",
            self.place_of_waits(subject),
            rest.unwrap_or_default()
        ))
    }

    fn waiters(&self, stall: &Stall) -> String {
        match stall.threads.len() {
            0 => "Threads".into(),
            count => format!("{count} threads"),
        }
    }

    /// Go's mutex profile charges a wait to the call that ends it, and so has the holder's stack.
    fn place_of_waits(&self, subject: Step) -> String {
        let shares = self.profile.functions.iter().zip(&self.profile.own_shares);
        let unlocking =
            shares.filter(|(function, _)| function.label.to_lowercase().ends_with("unlock"));
        let name = self.name(subject.function);
        match unlocking.map(|(_, share)| share).sum::<f64>() > MOST {
            true => format!("on a lock that {name} holds"),
            false => format!("in {name}"),
        }
    }

    pub(super) fn stall_note(&self, stall: &Stall) -> String {
        let each = units::duration(stall.length() / stall.times.len() as f64);
        match (self.selection.clock, stall.times.len()) {
            (Clock::Timestamps, 1) => format!("one stall of {each}"),
            (Clock::Timestamps, count) => format!("{count} stalls of about {each}"),
            _ => String::new(),
        }
    }

    /// The clip stops on the first time that the stall happens.
    pub(super) fn stall_caption(&self, stall: &Stall) -> Caption {
        let first = stall.times[0].clone();
        let each = units::duration(stall.length() / stall.times.len() as f64);
        let (when, waiters) = (
            self.when(&stall.seconds()),
            self.waiters(stall).to_lowercase(),
        );
        let text = match (self.selection.clock, stall.times.len()) {
            (Clock::Timestamps, 1) => format!("{when}, {waiters} stall at once."),
            (Clock::Timestamps, count) => {
                format!("{when}, {waiters} stall {count} times, for about {each} each.")
            }
            _ => format!("{when}, {waiters} stall."),
        };
        let samples = &self.selection.samples[self.selection.indices_in(&first)];
        Caption {
            text,
            note: Some(self.stall_note(stall)),
            start: first.start,
            end: stall.seconds().end,
            claim: Some(Claim {
                functions: vec![stall.function],
                share: self
                    .profile
                    .share_of(&[stall.function], self.selection, samples),
                seconds: first,
                is_summary: false,
                ..Claim::default()
            }),
            ..Caption::default()
        }
    }
}
