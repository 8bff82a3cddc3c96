//! All the scenes of a clip: its panels, and the text and timeline around them.

use std::sync::Arc;

use super::captions::Schedule;
use super::chrome::{Chrome, Pen};
use super::panel::{Graph, Panel, Source};
use super::{Caption, Moment, Scene, SceneSpec, Typeface, regions};
use crate::analysis::windows::Window;

pub struct Storyboard<'a> {
    spec: Arc<SceneSpec>,
    typeface: &'a Typeface,
    chrome: Chrome<'a>,
    schedule: Schedule,
    moments: Vec<Moment>,
    /// Never empty. The timeline and the captions follow the first.
    panels: Vec<Panel<'a>>,
}

impl<'a> Storyboard<'a> {
    /// Each of `graphs` gets a panel.
    pub fn new(
        spec: SceneSpec,
        typeface: &'a Typeface,
        graphs: Vec<Graph<'a>>,
        moments: Vec<Moment>,
    ) -> Self {
        let spec = Arc::new(spec);
        let pen = Pen {
            spec: Arc::clone(&spec),
            typeface,
        };
        let width = pen.canvas().width;
        let source = |graph: Graph<'a>| Source::new(&spec, graph, width);
        let sources: Vec<Source<'a>> = graphs.into_iter().map(source).collect();
        let first = &sources[0];
        let schedule = Schedule::new(&spec.captions, first.profile, &first.windows);
        let count = sources.len();
        let tallest = if count == 1 {
            first.tallest(width)
        } else {
            i32::MAX
        };
        let chrome = Chrome::new(pen, first.profile, tallest);
        let captioned: Vec<Option<&Caption>> = moments
            .iter()
            .map(|moment| schedule.showing(&spec.captions, moment.position))
            .collect();
        let panel = |(index, source): (usize, Source<'a>)| {
            let area = regions::panel_area(&spec, chrome.graph, index, count);
            Panel::new(source, typeface, area, &moments, &captioned)
        };
        let panels = sources.into_iter().enumerate().map(panel).collect();
        Self {
            spec,
            typeface,
            chrome,
            schedule,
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
        &self.panels[0].source.windows
    }

    /// One for each scene.
    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    pub fn scene(&self, index: usize) -> Scene {
        let moment = self.moments[index];
        let caption = self.schedule.showing(&self.spec.captions, moment.position);
        let mut scene = Scene::default();
        for (place, panel) in self.panels.iter().enumerate() {
            scene.add_panel(place, panel.draw(index, moment, caption));
        }
        let first = &self.panels[0];
        let targets = caption
            .and_then(Caption::function)
            .map(|function| first.boxes_of(index, function));
        let is_idle = self.panels.iter().all(|panel| panel.is_empty(index));
        self.chrome
            .draw(&mut scene, &first.source, moment, caption, is_idle);
        self.chrome.point(&mut scene, &targets.unwrap_or_default());
        scene
    }

    /// What the user should know about how it came out.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = self.chrome.warnings.clone();
        warnings.extend(self.panels.iter().find_map(Panel::warning));
        warnings.extend(self.missing_characters());
        warnings
    }

    fn missing_characters(&self) -> Option<String> {
        /// More would flood the terminal.
        const MOST_LISTED: usize = 20;
        let heading = &self.spec.heading;
        let mut words = format!("{} {}", heading.title, heading.subtitle);
        words.extend(self.spec.captions.iter().map(Caption::whole_text));
        words.extend(self.panels.iter().flat_map(Panel::labelled_names));
        let missing = self.typeface.missing(&words);
        let listed: String = missing.into_iter().take(MOST_LISTED).collect();
        (!listed.is_empty()).then(|| {
            format!(
                "no font has the characters '{listed}', which are drawn as □; \
                 give one that does with --font"
            )
        })
    }
}
