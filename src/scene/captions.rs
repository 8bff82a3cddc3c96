//! Which caption shows when.

use std::ops::RangeInclusive;

use crate::analysis::FunctionId;
use crate::analysis::windows::Window;

#[derive(Clone, Debug)]
pub struct Caption {
    pub text: String,
    /// Seconds from the first sample.
    pub start: f64,
    pub end: f64,
    /// The function whose boxes it highlights. The user's own captions have none.
    pub function: Option<FunctionId>,
}

/// A caption stays for at least this part of the clip, or nobody could read it.
const SHORTEST: f64 = 0.15;

/// The position at which the clip shows a time of the recording. A window is shown at its middle.
pub fn position_of(windows: &[Window], time: f64) -> f64 {
    let index = windows
        .partition_point(|window| window.end <= time)
        .min(windows.len() - 1);
    let Window { start, end, .. } = windows[index];
    let within = if end > start {
        ((time - start) / (end - start)).clamp(0.0, 1.0)
    } else {
        0.5
    };
    (index as f64 + within - 0.5).clamp(0.0, (windows.len() - 1) as f64)
}

pub fn positions(caption: &Caption, windows: &[Window]) -> RangeInclusive<f64> {
    let start = position_of(windows, caption.start);
    // With cuts or few windows, it must at least be there in the window that it starts in.
    start.min(start.round())
        ..=position_of(windows, caption.end)
            .max(start + SHORTEST * windows.len() as f64)
            .max(start.round())
}

/// The user's own caption if one is due, and otherwise the one that began last.
pub fn showing<'a>(
    captions: &'a [Caption],
    windows: &[Window],
    position: f64,
) -> Option<&'a Caption> {
    let due = captions
        .iter()
        .filter(|caption| positions(caption, windows).contains(&position));
    due.max_by(|a, b| {
        a.function
            .is_none()
            .cmp(&b.function.is_none())
            .then(a.start.total_cmp(&b.start))
    })
}
