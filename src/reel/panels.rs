//! Gives each panel its windows, and makes the animation of a plan.

use super::Reel;
use crate::analysis::compare::windows::Panels;
use crate::analysis::compare::{AFTER, BEFORE};
use crate::analysis::windows::{self, Window};
use crate::error::Result;
use crate::plan::Plan;
use crate::raster::Animation;
use crate::scene::{Graph, Showing, Storyboard};

impl Reel<'_> {
    pub(crate) fn animate(&self, plan: &Plan) -> Result<Animation<'_>> {
        let lay_out = || -> Result<_> {
            let graphs = self.graphs(plan)?;
            // A close-up follows the newer graph.
            let timing = plan.timing_over(&self.profile, &graphs[graphs.len() - 1].windows);
            let scenes = plan.scene.clone();
            let storyboard = Storyboard::new(scenes, &self.typeface, graphs, timing.moments());
            Ok((storyboard, timing))
        };
        let (scenes, background) =
            rayon::join(lay_out, || self.background.scaled(&plan.background));
        let (storyboard, timing) = scenes?;
        Ok(Animation::new(storyboard, timing, background?))
    }

    pub(crate) fn graph(&self, windows: Vec<Window>) -> Graph<'_> {
        Graph {
            selection: &self.selection,
            profile: &self.profile,
            windows,
            thread: None,
            old: None,
        }
    }

    fn graphs(&self, plan: &Plan) -> Result<Vec<Graph<'_>>> {
        let Some((pair, contrast)) = self.profile.pair.as_ref().zip(plan.scene.contrast.as_ref())
        else {
            return self.graphs_of_one(plan);
        };
        let panels = Panels {
            joined: &self.selection,
            pair,
            profile: &self.profile,
            spec: &plan.windows,
        };
        let windows = match contrast.showing {
            Showing::Morph => vec![panels.totals([BEFORE, AFTER])],
            Showing::Totals if plan.scene.is_poster => {
                vec![vec![panels.total(BEFORE)], vec![panels.total(AFTER)]]
            }
            Showing::Totals => vec![panels.totals([BEFORE; 2]), panels.totals([AFTER; 2])],
            Showing::Playing => panels.playing()?.into(),
        };
        let mut graphs: Vec<Graph<'_>> = windows.into_iter().map(|own| self.graph(own)).collect();
        if let Some(newer) = graphs.last_mut() {
            newer.old = Some(panels.total(BEFORE));
        }
        Ok(graphs)
    }

    fn graphs_of_one(&self, plan: &Plan) -> Result<Vec<Graph<'_>>> {
        let graph = self.graph(windows::build(
            &self.selection,
            &self.profile,
            &plan.windows,
        )?);
        if self.lanes.is_empty() {
            return Ok(vec![graph]);
        }
        let lane = |&thread: &u32| Graph {
            thread: Some(thread),
            ..graph.clone()
        };
        Ok(self.lanes.iter().map(lane).collect())
    }
}
