//! The windows of a comparison's panels, all on one scale.

use super::Graph;
use crate::analysis::Profile;
use crate::analysis::windows::{self, Window, WindowSpec};
use crate::captions::{NEW_GRAPH, OLD_GRAPH};
use crate::error::Result;
use crate::recording::Selection;
use crate::recording::pair::{AFTER, BEFORE, Pair};
use crate::settings::Showing;

pub struct ComparedWindows<'a> {
    pub joined: &'a Selection<'a>,
    pub pair: &'a Pair,
    pub profile: &'a Profile,
    pub spec: &'a WindowSpec,
}

impl ComparedWindows<'_> {
    /// One graph, or the old one and the new one.
    pub fn graphs(&self, showing: Showing, is_poster: bool) -> Result<Vec<Graph>> {
        let windows = match showing {
            Showing::Morph => vec![self.totals([BEFORE, AFTER])],
            Showing::Totals if is_poster => vec![vec![self.total(BEFORE)], vec![self.total(AFTER)]],
            Showing::Totals => vec![self.totals([BEFORE; 2]), self.totals([AFTER; 2])],
            Showing::Playing => self.playing()?.into(),
        };
        Ok(windows.into_iter().map(Graph::new).collect())
    }

    /// One recording's total as a window, with a width relative to the larger recording.
    fn total(&self, side: usize) -> Window {
        self.total_within(side, 1.0)
    }

    /// Like `total`, with enough detail for a close-up of `view_width` of the graph.
    fn total_within(&self, side: usize, view_width: f64) -> Window {
        let side = &self.pair.sides[side];
        let part = self.joined.part(side.stint);
        Window {
            width: side.amount / self.pair.largest(),
            is_total: true,
            ..windows::of_span(&part, self.profile, self.spec, None, view_width)
        }
    }

    /// The totals of one side and then of another, each followed by its stops.
    fn totals(&self, sides: [usize; 2]) -> Vec<Window> {
        let mut windows = Vec::new();
        for (side, start) in sides.into_iter().zip([OLD_GRAPH, NEW_GRAPH]) {
            let placed = |window: Window, stop: Option<usize>| Window {
                start,
                end: start + (NEW_GRAPH - OLD_GRAPH),
                stop,
                ..window
            };
            windows.push(placed(self.total(side), None));
            for (index, stop) in self.spec.stops.iter().enumerate() {
                if (stop.at >= NEW_GRAPH) == (start == NEW_GRAPH) {
                    windows.push(placed(
                        self.total_within(side, stop.view_width),
                        Some(index),
                    ));
                }
            }
        }
        windows
    }

    /// The windows of both recordings on one time axis. The summary's stop shows the totals.
    fn playing(&self) -> Result<[Vec<Window>; 2]> {
        let build = |side: usize| {
            let part = self.pair.on_clock(self.joined, side);
            windows::unscaled(&part, self.profile, self.spec)
        };
        let mut panels = [build(BEFORE)?, build(AFTER)?];
        windows::scale(panels.iter_mut().flatten().collect(), self.spec);
        for (side, windows) in panels.iter_mut().enumerate() {
            for window in windows {
                let stop = window.stop.map(|index| &self.spec.stops[index]);
                if let Some(stop) = stop.filter(|stop| stop.at.is_infinite()) {
                    *window = Window {
                        start: window.start,
                        end: window.end,
                        stop: window.stop,
                        ..self.total_within(side, stop.view_width)
                    };
                }
            }
        }
        Ok(panels)
    }
}
