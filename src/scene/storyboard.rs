//! All the scenes of a clip: its panels, and the text and timeline around them.

use std::sync::Arc;

use super::chrome::Chrome;
use super::panel::{Graph, Panel};
use super::regions::Regions;
use super::{Moment, Scene, SceneSpec, Typeface};
use crate::analysis::windows::Window;
use crate::recording::Clock;

pub struct Storyboard<'a> {
    spec: Arc<SceneSpec>,
    typeface: &'a Typeface,
    regions: Regions,
    moments: Vec<Moment>,
    /// Never empty. The timeline and the captions follow the first.
    panels: Vec<Panel<'a>>,
}

impl<'a> Storyboard<'a> {
    /// Each of `graphs` gets a panel, side by side.
    pub fn new(
        spec: SceneSpec,
        typeface: &'a Typeface,
        graphs: Vec<Graph<'a>>,
        moments: Vec<Moment>,
    ) -> Self {
        let spec = Arc::new(spec);
        let has_time = graphs[0].windows.len() > 1 && spec.clock != Clock::Profiles(1);
        let regions = Regions::new(&spec, has_time);
        let count = graphs.len();
        let panel = |(index, graph): (usize, Graph<'a>)| {
            let area = regions.panel(index, count, spec.metrics.side_margin);
            Panel::new(&spec, typeface, graph, area, &moments)
        };
        let panels = graphs.into_iter().enumerate().map(panel).collect();
        Self {
            spec,
            typeface,
            regions,
            moments,
            panels,
        }
    }

    pub fn spec(&self) -> &SceneSpec {
        &self.spec
    }

    pub fn typeface(&self) -> &'a Typeface {
        self.typeface
    }

    pub fn windows(&self) -> &[Window] {
        self.panels[0].windows()
    }

    /// One for each scene.
    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    pub fn scene(&self, index: usize) -> Scene {
        let moment = self.moments[index];
        let chrome = Chrome {
            spec: &self.spec,
            regions: &self.regions,
            typeface: self.typeface,
            windows: self.windows(),
        };
        let mut scene = Scene::default();
        for (place, panel) in self.panels.iter().enumerate() {
            scene.add_panel(place, panel.draw(index, moment, &chrome));
        }
        chrome.heading(&mut scene);
        chrome.notes(&mut scene, moment.position);
        chrome.timeline(&mut scene, self.panels[0].windows_shown(moment.position));
        scene
    }

    /// The part of a graph's width that is cut off at the top, on average.
    pub fn usual_cut(&self) -> f64 {
        self.panels.iter().map(Panel::usual_cut).fold(0.0, f64::max)
    }
}
