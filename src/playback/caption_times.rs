//! Which caption shows when.

use std::ops::RangeInclusive;

use super::camera::Camera;
use super::timing::Moment;
use crate::analysis::Profile;
use crate::analysis::layout::Span;
use crate::analysis::windows::Window;
use crate::captions::{Caption, Claim};

/// In a clip that does not pause, the user's caption stays for this part of it.
const USERS_PART: f64 = 0.15;
/// In such a clip, an automatic caption stays while its boxes are within this of its stated share.
const TRUE_ENOUGH: f64 = 0.1;
/// A caption that is shown for less than this fraction of its due time gives a warning.
const FAIR_PART: f64 = 0.5;

type Positions = RangeInclusive<f64>;

/// When one caption is on screen, as positions in windows.
struct Slot {
    due: Positions,
    /// The range that it really gets: later than `due` if it waits for another of the user's.
    given: Positions,
}

pub struct CaptionTimes(Vec<Option<Slot>>);

impl CaptionTimes {
    /// `captions` are in the order of time.
    pub fn new(captions: &[Caption], profile: &Profile, windows: &[Window]) -> Self {
        let last = (windows.len() - 1) as f64;
        let usual = USERS_PART * windows.len() as f64;
        let mut free_from = 0.0_f64;
        let slot = |(index, caption): (usize, &Caption)| {
            let stop = windows.iter().position(|window| window.stop == Some(index));
            let due = match (stop, &caption.claim) {
                // A tour's graph stays the same, so each caption takes over as soon as the last one is left.
                (Some(stop), _)
                    if index > 0
                        && (caption.is_step() && windows[stop - 1].is_detailed
                            || captions[index - 1].is_step()) =>
                {
                    (stop as f64 - 1.0).next_up()..=stop as f64
                }
                (Some(stop), _) if caption.lingers() && !caption.has_words() => {
                    let next = windows[stop + 1..]
                        .iter()
                        .position(|window| window.stop.is_some());
                    stop as f64..=next.map_or(last, |ahead| ((stop + 1 + ahead) as f64).next_down())
                }
                (Some(stop), _) => stop as f64..=stop as f64,
                (None, _) if caption.is_step() => {
                    let turn = |index: usize| (last * index as f64 / captions.len() as f64).round();
                    turn(index)..=turn(index + 1)
                }
                (None, _) if caption.is_summary() => last - usual..=last,
                (None, Some(claim)) if !caption.is_users => while_true(claim, profile, windows)?,
                (None, _) => {
                    let [start, end] = [caption.start, caption.end].map(|at| index_at(windows, at));
                    let due = start..=end.max(start + usual);
                    let start = start.max(free_from).min(last);
                    free_from = start + usual * FAIR_PART.sqrt();
                    let given = start..=end.max(start + usual);
                    return Some(Slot { due, given });
                }
            };
            let given = due.clone();
            Some(Slot { due, given })
        };
        Self(captions.iter().enumerate().map(slot).collect())
    }

    /// The caption on screen at `position`. The user's captions win, and then the latest one.
    pub fn showing<'a>(&self, captions: &'a [Caption], position: f64) -> Option<&'a Caption> {
        let is_due = |&(_, slot): &(&Caption, &Option<Slot>)| {
            slot.as_ref()
                .is_some_and(|slot| slot.given.contains(&position))
        };
        let waiting = captions.iter().zip(&self.0).filter(is_due);
        waiting
            .map(|(caption, _)| caption)
            .max_by_key(|caption| caption.is_users)
    }

    /// A warning for each caption that one of the user's crowds out.
    pub fn warnings(&self, captions: &[Caption], moments: &[Moment]) -> Vec<String> {
        let showing = |moment: &Moment| self.showing(captions, moment.position);
        let warning = |(caption, slot): (&Caption, &Option<Slot>)| {
            let due = &slot.as_ref()?.due;
            let wanted = moments
                .iter()
                .filter(|moment| due.contains(&moment.position));
            let is_it = |other: &&Caption| std::ptr::eq(*other, caption);
            let shown = moments.iter().filter_map(showing).filter(is_it).count();
            let mut others = wanted.clone().filter_map(showing);
            let rival = others.find(|other| other.is_users && !is_it(other))?;
            ((shown as f64) < FAIR_PART * wanted.count() as f64).then(|| {
                format!(
                    "the caption '{}' takes the place of '{}'; move one of them, or write a blog \
                     clip without --tween, --duration or a palindrome, which pauses for each",
                    rival.text, caption.text
                )
            })
        };
        captions.iter().zip(&self.0).filter_map(warning).collect()
    }
}

fn index_at(windows: &[Window], time: f64) -> f64 {
    let index = windows.partition_point(|window| window.end <= time);
    index.min(windows.len() - 1) as f64
}

/// The longest run of windows that lie mostly in the claim's time range and show about its share.
fn while_true(claim: &Claim, profile: &Profile, windows: &[Window]) -> Option<Positions> {
    let holds = |index: usize| {
        let Window { shown, width, .. } = &windows[index];
        let overlap = shown.end.min(claim.seconds.end) - shown.start.max(claim.seconds.start);
        let share = || {
            let boxes = Camera { profile, windows }.spans_of(index, &claim.boxes);
            boxes.iter().map(Span::width).sum::<f64>() / width
        };
        overlap >= (shown.end - shown.start) / 2.0
            && (claim.functions.is_empty() || (share() - claim.share).abs() <= TRUE_ENOUGH)
    };
    let holding: Vec<usize> = (0..windows.len()).filter(|&index| holds(index)).collect();
    let longest = holding
        .chunk_by(|a, b| a + 1 == *b)
        .rev()
        .max_by_key(|run| run.len())?;
    Some(longest[0] as f64..=longest[longest.len() - 1] as f64)
}
