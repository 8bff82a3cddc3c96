//! Turns one thread's spans into samples: one for each stretch of time in which the stack is the same.
//!
//! The stack at any moment is the spans that are open, the longest outermost. Where spans nest, that
//! is the call stack. Where they only overlap, each still keeps its whole length.

use std::cmp::Reverse;

use super::track::Span;
use super::{Converted, sample};
use crate::limits::OVERLAPPING_SPANS;
use crate::recording::{ROOT, Recording, StackId};

/// Tracers round to microseconds, so an overlap of at most this many nanoseconds is not real.
const ROUNDING: i64 = 1000;
/// Puts callers before their callees.
pub fn sort(spans: &mut [Span]) {
    spans.sort_unstable_by_key(|span| (span.start, Reverse(span.end), span.rank));
}

/// Whether `next` comes after a span that ends at `end`, and not inside it.
fn follows(next: &Span, end: i64) -> bool {
    end <= next.start || (end < next.end && end - next.start <= ROUNDING)
}

/// How many of the sorted spans begin inside another and outlast it.
pub fn count_overlaps(spans: &[Span]) -> usize {
    let mut ends: Vec<i64> = Vec::new();
    let mut overlaps = 0;
    for span in spans {
        while ends.pop_if(|&mut end| follows(span, end)).is_some() {}
        overlaps += usize::from(ends.last().is_some_and(|&end| span.end - end > ROUNDING));
        ends.push(span.end);
    }
    overlaps
}

pub fn add_samples(
    sorted: &[Span],
    recording: &mut Recording,
    event: usize,
    thread: u32,
) -> Converted<()> {
    let mut sweep = Sweep {
        recording,
        event,
        thread,
        now: i64::MIN,
        open: Vec::new(),
    };
    for span in sorted {
        sweep.close_while(|end| follows(span, end))?;
        sweep.enter(*span)?;
    }
    sweep.close_while(|_| true)
}

struct Open {
    span: Span,
    stack: StackId,
    /// The earliest end of this span and those outside it.
    soonest_end: i64,
    has_sample: bool,
}

struct Sweep<'a> {
    recording: &'a mut Recording,
    event: usize,
    thread: u32,
    now: i64,
    /// The outermost first.
    open: Vec<Open>,
}

impl Sweep<'_> {
    /// Gives the time until `then` to the innermost span. Its first sample counts as its call.
    fn spend_until(&mut self, then: i64) -> Converted<()> {
        let start = self.now;
        self.now = then.max(start);
        let innermost = self.open.last_mut();
        let Some(open) = innermost.filter(|open| then > start || !open.has_sample) else {
            return Ok(());
        };
        let sample = sample(start, self.now, open.stack, self.thread);
        if std::mem::replace(&mut open.has_sample, true) {
            self.recording.events[self.event].mark_resumed(&sample);
        }
        Ok(self.recording.push(self.event, sample)?)
    }

    fn enter(&mut self, mut span: Span) -> Converted<()> {
        self.spend_until(span.start)?;
        if let Some(caller) = self.open.last()
            && span.end - caller.span.end <= ROUNDING
        {
            span.end = span.end.min(caller.span.end);
        }
        let length = |span: &Span| span.end - span.start;
        let is_outside = |open: &Open| length(&open.span) >= length(&span);
        let depth = self.open.iter().rposition(is_outside);
        let shorter = self.lift(depth.map_or(0, |depth| depth + 1))?;
        self.push(span, false)?;
        self.put_back(shorter)
    }

    fn close_while(&mut self, is_over: impl Fn(i64) -> bool) -> Converted<()> {
        while let Some(end) = self.open.last().map(|open| open.soonest_end)
            && is_over(end)
        {
            self.spend_until(end)?;
            let depth = self.open.iter().rposition(|open| open.span.end == end);
            let outlasting = self.lift(depth.unwrap_or(0) + 1)?;
            self.open.pop();
            self.put_back(outlasting)?;
        }
        Ok(())
    }

    /// Takes the spans from `depth` on off the stack.
    fn lift(&mut self, depth: usize) -> Converted<Vec<Open>> {
        if self.open.len() - depth > OVERLAPPING_SPANS {
            let problem =
                format!("over {OVERLAPPING_SPANS} spans of one thread overlap without nesting");
            return Err(problem.into());
        }
        Ok(self.open.split_off(depth))
    }

    fn put_back(&mut self, lifted: Vec<Open>) -> Converted<()> {
        let mut lifted = lifted.into_iter();
        lifted.try_for_each(|open| self.push(open.span, open.has_sample))
    }

    fn push(&mut self, span: Span, has_sample: bool) -> Converted<()> {
        let (caller, soonest_end) = match self.open.last() {
            Some(caller) => (caller.stack, caller.soonest_end.min(span.end)),
            None => (ROOT, span.end),
        };
        let stack = self.recording.callee(caller, self.open.len(), span.frame)?;
        self.open.push(Open {
            span,
            stack,
            soonest_end,
            has_sample,
        });
        Ok(())
    }
}
