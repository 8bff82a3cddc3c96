//! All the scenes of a clip: its panels, and the text and timeline around them.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::chrome::{Chrome, Pen};
use super::panel::{Mark, Panel, Scale, Source};
use super::{Rect, Scene, SceneSpec, Typeface};
use crate::analysis::windows::Window;
use crate::analysis::{NodeId, Profile};
use crate::captions::Caption;
use crate::playback::Graph;
use crate::playback::Moment;
use crate::playback::{CaptionTimes, Playback};
use crate::recording::Selection;

pub struct Storyboard<'a> {
    spec: Arc<SceneSpec>,
    typeface: &'a Typeface,
    chrome: Chrome<'a>,
    caption_times: CaptionTimes,
    moments: Vec<Moment>,
    /// The playback's warnings.
    warnings: Vec<String>,
    /// Never empty. The timeline and the captions follow the first.
    panels: Vec<Panel<'a>>,
}

impl<'a> Storyboard<'a> {
    /// Each of the playback's graphs gets a panel.
    pub fn new(
        spec: SceneSpec,
        typeface: &'a Typeface,
        selection: &'a Selection<'a>,
        profile: &'a Profile,
        playback: Playback,
    ) -> Self {
        let Playback {
            graphs,
            moments,
            caption_times,
            warnings,
            ..
        } = playback;
        let spec = Arc::new(spec);
        let pen = Pen {
            spec: Arc::clone(&spec),
            typeface,
        };
        let width = pen.canvas().width;
        let source = |graph: Graph| Source::new(&spec, selection, profile, graph, width);
        let sources: Vec<Source<'a>> = graphs.into_iter().map(source).collect();
        let first = &sources[0];

        let count = sources.len();
        let tallest = if count == 1 {
            first.tallest(width)
        } else {
            i32::MAX
        };
        let chrome = Chrome::new(pen, profile, count, tallest);
        let captioned: Vec<Option<&Caption>> = moments
            .iter()
            .map(|moment| caption_times.showing(&spec.captions, moment.position))
            .collect();
        let scale = |(index, &area)| {
            // The lanes of a flame chart are each as deep as their thread needs.
            let peers = if spec.mode.is_flame_chart() {
                &sources[index..=index]
            } else {
                &sources[..]
            };
            Scale::new(peers, area, &moments)
        };
        let scales: Vec<Scale> = chrome.areas.iter().enumerate().map(scale).collect();
        let panel = |(source, scale)| Panel::new(source, typeface, scale, &moments, &captioned);
        let panels = sources.into_iter().zip(scales).map(panel).collect();
        Self {
            spec,
            typeface,
            chrome,
            caption_times,
            moments,
            warnings,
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

    pub(super) fn source(&self) -> &Source<'a> {
        &self.panels[0].source
    }

    /// The index in `spec.captions` of the caption that shows at a position.
    pub(super) fn caption_at(&self, position: f64) -> Option<usize> {
        let captions = &self.spec.captions;
        let shown = self.caption_times.showing(captions, position)?;
        captions
            .iter()
            .position(|caption| std::ptr::eq(caption, shown))
    }

    /// The moment of each scene, by scene index.
    pub fn moments(&self) -> &[Moment] {
        &self.moments
    }

    /// A tick at which the clip rests on the caption of this index.
    pub fn resting_tick(&self, caption: usize) -> Option<usize> {
        let ticks = (0..self.moments.len()).rev();
        let its =
            ticks.filter(|&tick| self.caption_at(self.moments[tick].position) == Some(caption));
        // A step stays where it has zoomed to, and any other beat comes back out.
        let is_step = self.spec.captions[caption].is_step();
        its.min_by_key(|&tick| (!is_step).then(|| self.moments[tick].view.width.to_bits()))
    }

    /// One for each step or beat, but for the automatic summary. If there is none, the last tick.
    pub fn resting_ticks(&self) -> Vec<usize> {
        let is_beat = |(_, caption): &(usize, &Caption)| {
            caption.is_users || !caption.is_summary() || self.spec.mode.contrast().is_some()
        };
        let beats = self.spec.captions.iter().enumerate().filter(is_beat);
        let ticks: Vec<usize> = beats
            .filter_map(|(index, _)| self.resting_tick(index))
            .collect();
        if ticks.is_empty() {
            vec![self.moments.len() - 1]
        } else {
            ticks
        }
    }

    pub fn scene(&self, index: usize) -> Scene {
        let moment = self.moments[index];
        let caption = self
            .caption_times
            .showing(&self.spec.captions, moment.position);
        let mut scene = Scene::default();
        for (place, panel) in self.panels.iter().enumerate() {
            scene.add_panel(place, panel.draw(index, moment, caption));
        }
        let first = &self.panels[0];
        let is_idle = self.panels.iter().all(|panel| panel.is_empty(index));
        self.chrome
            .draw(&mut scene, &first.source, moment, caption, is_idle);
        if let Some(caption) = caption {
            let marks: Vec<Vec<Mark>> =
                self.panels.iter().map(|panel| panel.marks(index)).collect();
            // A note would jump about while the view moves.
            let neighbours =
                [index.wrapping_sub(1), index + 1].map(|other| self.moments.get(other));
            let is_at_rest = neighbours.iter().any(|other| {
                other.is_none_or(|other| match caption.is_step() || caption.lingers() {
                    // A step's words wait until its box has arrived.
                    true => other.has_layout_of(&moment),
                    false => other.view == moment.view,
                })
            });
            self.chrome.point(&mut scene, caption, &marks, is_at_rest);
        }
        scene
    }

    /// The boxes of all of a scene's panels, in pixels.
    pub fn boxes(&self, index: usize) -> Vec<(NodeId, Rect)> {
        let moment = self.moments[index];
        self.panels
            .iter()
            .flat_map(|panel| panel.boxes(index, moment))
            .collect()
    }

    /// The second of the recording that a scene is centred on. A summary or a total has none.
    pub fn time_of(&self, index: usize) -> Option<f64> {
        let position = self.moments[index].position;
        let caption = self.caption_times.showing(&self.spec.captions, position);
        let claim = caption.and_then(|caption| caption.claim.as_ref());
        let is_sum = claim.is_some_and(|claim| claim.is_summary || claim.is_step)
            || self.source().is_total(position)
            || self.windows().len() == 1;
        let span = self.source().playhead(position);
        (!is_sum).then_some(span.start.midpoint(span.end))
    }

    /// Warnings from playback and layout, such as text or stacks that are cut off.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = [&self.chrome.warnings[..], &self.warnings].concat();

        warnings.extend(self.panels.iter().find_map(Panel::warning));
        warnings.extend(self.missing_characters());
        warnings
    }

    fn missing_characters(&self) -> Option<String> {
        /// A longer list of characters would flood the terminal.
        const MOST_LISTED: usize = 20;
        const EMOJI: [RangeInclusive<char>; 3] = [
            '\u{2600}'..='\u{27bf}',
            '\u{2b00}'..='\u{2bff}',
            '\u{1f000}'..='\u{1faff}',
        ];
        let heading = &self.spec.heading;
        let mut words = format!("{} {}", heading.title, heading.subtitle);
        words.extend(self.spec.captions.iter().map(Caption::whole_text));
        words.extend(
            self.spec
                .mode
                .contrast()
                .into_iter()
                .flat_map(|both| both.names.clone()),
        );
        words.extend(self.panels.iter().flat_map(Panel::labelled_names));
        let missing = self.typeface.missing(&words);
        let are_emoji = missing
            .iter()
            .any(|character| EMOJI.iter().any(|block| block.contains(character)));
        let fix = match are_emoji {
            true => {
                "colour fonts are not supported, so leave emoji out, or give a font with outlines, such as Noto Emoji, with --font"
            }
            false => "give one that does with --font",
        };
        let listed: String = missing.into_iter().take(MOST_LISTED).collect();
        (!listed.is_empty())
            .then(|| format!("no font has the characters '{listed}', which are drawn as □; {fix}"))
    }
}
