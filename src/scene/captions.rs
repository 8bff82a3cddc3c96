//! Which caption shows when, and what it points at.

use std::ops::{Range, RangeInclusive};

use super::layout::{self, Span};
use super::moment::View;
use crate::analysis::windows::Window;
use crate::analysis::{FunctionId, Profile, widths_at};

/// In a clip that does not pause, the user's caption stays for this part of it.
const USERS_PART: f64 = 0.15;
/// There, a finding stays while its box is within this much of the share that it states.
const TRUE_ENOUGH: f64 = 0.1;

#[derive(Clone, Debug)]
pub struct Caption {
    pub text: String,
    /// A second sentence, set more quietly. May be empty.
    pub more: String,
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    /// `None` for the user's own words.
    pub claim: Option<Claim>,
}

/// What a caption says of the graph.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The seconds that it is true of.
    pub seconds: Range<f64>,
    /// The function whose boxes it points at.
    pub function: Option<FunctionId>,
    /// That function's part of the work.
    pub share: f64,
    /// It is about the whole recording, and comes last.
    pub is_summary: bool,
}

impl Caption {
    pub fn function(&self) -> Option<FunctionId> {
        self.claim.as_ref()?.function
    }

    pub fn is_summary(&self) -> bool {
        self.claim.as_ref().is_some_and(|claim| claim.is_summary)
    }

    /// The second at which a clip stops for it.
    pub fn moment(&self) -> f64 {
        match &self.claim {
            Some(claim) if claim.is_summary => f64::INFINITY,
            Some(claim) => claim.seconds.start,
            None => self.start,
        }
    }

    pub fn whole_text(&self) -> String {
        [self.text.as_str(), &self.more]
            .join(" ")
            .trim_end()
            .to_owned()
    }
}

/// A function's boxes in one window, but for those that stand on another of them.
fn boxes_of(
    profile: &Profile,
    windows: &[Window],
    index: usize,
    function: FunctionId,
) -> Vec<Span> {
    let widths = widths_at(windows, &profile.nodes, index as f64);
    let mut spans = layout::left_aligned(&widths, &profile.nodes);
    let mut reached = 0.0;
    spans.retain(|span| {
        let is_outermost =
            profile.nodes[span.node as usize].function == function && span.middle() > reached;
        if is_outermost {
            reached = span.right;
        }
        is_outermost
    });
    spans
}

/// A view of this width around the function's widest box in a window.
pub fn close_up(
    profile: &Profile,
    windows: &[Window],
    index: usize,
    function: FunctionId,
    width: f64,
) -> View {
    let boxes = boxes_of(profile, windows, index, function);
    match boxes.iter().max_by(|a, b| a.width().total_cmp(&b.width())) {
        Some(widest) if width < 1.0 => View {
            left: (widest.middle() - width / 2.0).clamp(0.0, 1.0 - width),
            width,
        },
        _ => View::WHOLE,
    }
}

/// For each caption, the positions at which it shows.
pub struct Schedule(Vec<Option<RangeInclusive<f64>>>);

impl Schedule {
    pub fn new(captions: &[Caption], profile: &Profile, windows: &[Window]) -> Self {
        let positions = |(index, caption): (usize, &Caption)| {
            if let Some(stop) = windows.iter().position(|window| window.stop == Some(index)) {
                return Some(stop as f64..=stop as f64);
            }
            match &caption.claim {
                None => Some(from_time_on(windows, caption.start)),
                Some(claim) => while_true(claim, profile, windows),
            }
        };
        Self(captions.iter().enumerate().map(positions).collect())
    }

    /// The user's own caption if one is due, and otherwise the one that began last.
    pub fn showing<'a>(&self, captions: &'a [Caption], position: f64) -> Option<&'a Caption> {
        let due = captions
            .iter()
            .zip(&self.0)
            .filter_map(|(caption, positions)| {
                positions.as_ref()?.contains(&position).then_some(caption)
            });
        due.max_by(|a, b| {
            a.claim
                .is_none()
                .cmp(&b.claim.is_none())
                .then(a.start.total_cmp(&b.start))
        })
    }
}

fn from_time_on(windows: &[Window], time: f64) -> RangeInclusive<f64> {
    let index = windows
        .partition_point(|window| window.end <= time)
        .min(windows.len() - 1);
    let start = index as f64;
    start..=start + USERS_PART * windows.len() as f64
}

/// The longest run of windows that bear a claim out.
fn while_true(claim: &Claim, profile: &Profile, windows: &[Window]) -> Option<RangeInclusive<f64>> {
    let holds = |index: usize| {
        let Window { shown, width, .. } = &windows[index];
        let overlap = shown.end.min(claim.seconds.end) - shown.start.max(claim.seconds.start);
        let share = |function| {
            let boxes = boxes_of(profile, windows, index, function);
            boxes.iter().map(Span::width).sum::<f64>() / width
        };
        overlap >= (shown.end - shown.start) / 2.0
            && claim
                .function
                .is_none_or(|function| (share(function) - claim.share).abs() <= TRUE_ENOUGH)
    };
    let holding: Vec<usize> = (0..windows.len()).filter(|&index| holds(index)).collect();
    let longest = holding
        .chunk_by(|a, b| a + 1 == *b)
        .rev()
        .max_by_key(|run| run.len())?;
    Some(longest[0] as f64..=longest[longest.len() - 1] as f64)
}
