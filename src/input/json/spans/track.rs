//! Pairs the events that begin spans with those that end them, on one thread or async track.

use foldhash::HashMap;

use crate::common::units;
use crate::recording::{FrameId, Recording};

#[derive(Clone, Copy)]
pub struct Span {
    pub start: i64,
    pub end: i64,
    pub frame: FrameId,
    /// Of spans with the same start and end, the one with the lower rank is the caller.
    pub rank: i64,
}

#[derive(Clone, Copy)]
struct Mark {
    time: i64,
    frame: FrameId,
    begins: bool,
}

/// Counts the events that had no partner.
#[derive(Default)]
pub struct Unbalanced {
    without_end: usize,
    without_start: usize,
}

impl Unbalanced {
    pub fn report(&self, recording: &mut Recording) {
        if self.without_end > 0 {
            recording.warn(format!(
                "the trace has {} without an end event, taken to end with the caller or the trace",
                units::counted(self.without_end as f64, "span")
            ));
        }
        if self.without_start > 0 {
            recording.warn(format!(
                "skipped {} without a start in the trace",
                units::counted(self.without_start as f64, "end event")
            ));
        }
    }
}

#[derive(Default)]
pub struct Track {
    whole: Vec<Span>,
    marks: Vec<Mark>,
}

/// What is known of the spans that have one name.
#[derive(Default)]
struct Namesakes {
    open: usize,
    /// Indices of spans that were ended with their caller. Their own end may still come.
    orphans: Vec<usize>,
}

impl Track {
    pub fn add_whole(&mut self, frame: FrameId, start: i64, end: i64) {
        // Tracers write a whole span when it ends, so a caller comes after its callees.
        let rank = -(self.whole.len() as i64) - 1;
        self.whole.push(Span {
            start,
            end,
            frame,
            rank,
        });
    }

    pub fn begin(&mut self, frame: FrameId, time: i64) {
        let begins = true;
        self.marks.push(Mark {
            time,
            frame,
            begins,
        });
    }

    pub fn end(&mut self, frame: FrameId, time: i64) {
        let begins = false;
        self.marks.push(Mark {
            time,
            frame,
            begins,
        });
    }

    /// An end closes the innermost open span of its name. An end with a name that no span has, or
    /// with none, closes the innermost span. What is still open lasts until `last`.
    pub fn into_spans(mut self, last: i64, unbalanced: &mut Unbalanced) -> Vec<Span> {
        self.marks.sort_by_key(|mark| mark.time);
        let mut spans = self.whole;
        let mut by_name: HashMap<FrameId, Namesakes> = HashMap::default();
        let mut open: Vec<usize> = Vec::new();
        for Mark {
            time,
            frame,
            begins,
        } in self.marks
        {
            if begins {
                by_name.entry(frame).or_default().open += 1;
                open.push(spans.len());
                spans.push(Span {
                    start: time,
                    end: last,
                    frame,
                    rank: spans.len() as i64,
                });
                continue;
            }
            let named = match by_name.get_mut(&frame) {
                None => open.last().map(|&innermost| spans[innermost].frame),
                Some(namesakes) if namesakes.open > 0 => Some(frame),
                Some(namesakes) => match namesakes.orphans.pop() {
                    Some(orphan) => {
                        spans[orphan].end = time;
                        continue;
                    }
                    None => None,
                },
            };
            let Some(named) = named else {
                unbalanced.without_start += 1;
                continue;
            };
            while let Some(index) = open.pop() {
                let span = &mut spans[index];
                let namesakes = by_name.entry(span.frame).or_default();
                span.end = time;
                namesakes.open -= 1;
                if span.frame == named {
                    break;
                }
                namesakes.orphans.push(index);
            }
        }
        let orphans = by_name.values().map(|namesakes| namesakes.orphans.len());
        unbalanced.without_end += open.len() + orphans.sum::<usize>();
        spans
    }
}
