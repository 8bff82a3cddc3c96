//! The windows of a comparison's panels, all on one scale.

use super::Graph;
use crate::analysis::Profile;
use crate::analysis::windows::{self, Window, WindowSpec};
use crate::captions::seconds_of_version;
use crate::error::Result;
use crate::recording::Selection;
use crate::recording::versions::Versions;
use crate::settings::Showing;

pub struct ComparedWindows<'a> {
    pub joined: &'a Selection<'a>,
    pub versions: &'a Versions,
    pub profile: &'a Profile,
    pub spec: &'a WindowSpec,
}

impl ComparedWindows<'_> {
    /// One graph, or one for each version.
    pub fn graphs(&self, showing: Showing, is_poster: bool) -> Result<Vec<Graph>> {
        let each = || 0..self.versions.sides.len();
        let windows = match showing {
            Showing::Morph if is_poster => {
                let largest = each().find(|&version| self.versions.width(version) == 1.0);
                vec![vec![self.total(largest.unwrap_or(0), 1.0)]]
            }
            Showing::Morph => vec![self.totals(each())],
            Showing::Totals if is_poster => each()
                .map(|version| vec![self.total(version, 1.0)])
                .collect(),
            Showing::Totals => each()
                .map(|version| self.totals(each().map(|_| version)))
                .collect(),
            Showing::Playing => self.playing()?,
        };
        Ok(windows.into_iter().map(Graph::new).collect())
    }

    /// A version's total as a window, with enough detail for a close-up of `view_width` of the graph.
    fn total(&self, version: usize, view_width: f64) -> Window {
        let part = self.joined.part(self.versions.sides[version].stint);
        let seconds = seconds_of_version(version);
        Window {
            start: seconds.start,
            end: seconds.end,
            width: self.versions.width(version),
            is_total: true,
            ..windows::of_span(&part, self.profile, self.spec, None, view_width)
        }
    }

    /// The totals of these versions in turn, each followed by its stops.
    fn totals(&self, versions: impl Iterator<Item = usize>) -> Vec<Window> {
        let mut windows = Vec::new();
        for (turn, version) in versions.enumerate() {
            let seconds = seconds_of_version(turn);
            let placed = |view_width: f64, stop: Option<usize>| Window {
                start: seconds.start,
                end: seconds.end,
                stop,
                ..self.total(version, view_width)
            };
            windows.push(placed(1.0, None));
            for (index, stop) in self.spec.stops.iter().enumerate() {
                if (stop.at as usize).min(self.versions.last()) == turn {
                    windows.push(placed(stop.view_width, Some(index)));
                }
            }
        }
        windows
    }

    /// The windows of all recordings on one time axis. The summary's stop shows the totals.
    fn playing(&self) -> Result<Vec<Vec<Window>>> {
        let build = |version: usize| {
            let part = self.versions.on_clock(self.joined, version);
            windows::unscaled(&part, self.profile, self.spec)
        };
        let mut panels: Vec<Vec<Window>> = (0..self.versions.sides.len())
            .map(build)
            .collect::<Result<_>>()?;
        windows::scale(panels.iter_mut().flatten().collect(), self.spec);
        for (version, windows) in panels.iter_mut().enumerate() {
            for window in windows {
                let stop = window.stop.map(|index| &self.spec.stops[index]);
                if let Some(stop) = stop.filter(|stop| stop.at.is_infinite()) {
                    *window = Window {
                        start: window.start,
                        end: window.end,
                        stop: window.stop,
                        ..self.total(version, stop.view_width)
                    };
                }
            }
        }
        Ok(panels)
    }
}
