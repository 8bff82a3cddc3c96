//! A clip as data for the interactive HTML page, whose script only lays it out and draws it.
//!
//! The page gets two trees. The nodes are the tidied tree that the clip plays, weighted by window.
//! The calls are the tree with no row folded, which a zoom shows. Their weights come in bins: short
//! slices of time that the script sums for any range that the reader selects.

mod colors;
mod data;
mod names;
mod trees;

use foldhash::HashMap;

use self::colors::Schemes;
use self::data::{
    Band, Beat, Calls, Column, Data, Lane, Moment, Nodes, Side, Step, Timeline, Tree,
};
use self::trees::Trees;
use super::chrome::timeline::{self, lanes};
use super::panel::Source;
use super::{SceneSpec, Storyboard, palette};
use crate::analysis::findings::Finding;
use crate::analysis::timeline::lanes::Stretch;
use crate::analysis::timeline::{
    Band as Phase, MOST_BANDS, lanes::Lane as ThreadLane, load::Column as LoadColumn,
};
use crate::analysis::{FunctionId, Node, member_of};
use crate::captions::{Caption, ComparisonSentences, DifferenceSentences};
use crate::playback::{self, Timing};
use crate::recording::versions::{Notation, Quantity, Yardstick};
use crate::recording::{Clock, Evidence, MeasureUnit, ROOT};
use crate::settings::Loop;

pub struct Page {
    pub data: Data,
    /// The CSS `:root` rule that defines the page's colours.
    pub colors: String,
}

/// Collects only the functions and colours that are used.
struct Builder<'a> {
    source: &'a Source<'a>,
    schemes: Schemes,
    functions: Vec<FunctionId>,
    place_of_function: HashMap<FunctionId, u32>,
}

impl Page {
    pub fn new(storyboard: &Storyboard<'_>, timing: &Timing) -> Self {
        let source = storyboard.source();
        let Source {
            spec,
            profile,
            selection,
            windows,
            ..
        } = source;
        let trees = Trees::new(
            profile,
            selection,
            windows,
            spec.reduction.calls_in_a_page(),
        );
        let mut builder = Builder {
            source,
            schemes: Schemes::new(spec, spec.picture.follows_reader),
            functions: Vec::new(),
            place_of_function: HashMap::default(),
        };
        let nodes = builder.nodes(&trees);
        let calls = builder.calls(&trees);
        let bands = builder.bands();
        let beat = |(index, caption): (usize, &Caption)| {
            let boxes = caption
                .boxes()
                .iter()
                .filter(|id| trees.nodes.binary_search(id).is_ok())
                .map(|&id| trees.place_of_node(id));
            let tick = storyboard.resting_tick(index).filter(|_| caption.is_step());
            Beat {
                step: tick.map(|tick| (boxes.collect(), tick)),
                ..builder.beat(caption)
            }
        };
        let beats = spec.captions.iter().enumerate().map(beat).collect();
        let summary = spec.captions.iter().rfind(|caption| caption.is_summary());
        let subject = summary
            .map(|summary| builder.beat(summary).functions)
            .unwrap_or_default();
        let subject_color = builder.schemes.color(|spec| {
            let hue =
                summary.and_then(|summary| palette::of_subject(spec, profile, summary.function()?));
            hue.map_or(spec.inks.text, |hue| palette::as_text(hue, &spec.inks))
        });
        let timeline = builder.timeline();
        let steps = builder.steps();
        let (labels, names): (Vec<String>, _) = builder.labels_and_names();
        let moment = |moment: &playback::Moment| Moment {
            position: moment.position as f32,
            left: moment.view.left as f32,
            width: moment.view.width as f32,
            sunk: moment.view.sunk as f32,
            reach: moment.view.reach as f32,
            beat: storyboard.caption_at(moment.position),
        };
        let member = |label: &String| {
            Some(member_of(label))
                .filter(|member| member != label)
                .unwrap_or_default()
                .to_owned()
        };
        let colors = builder.schemes.root_rule();
        let data = Data {
            members: labels.iter().map(member).collect(),
            labels,
            names,
            paints: builder.schemes.paints,
            nodes,
            calls,
            windows: windows.iter().map(|window| trees.window(window)).collect(),
            sides: sides(source, &trees, spec.reduction.bins_in_a_page()),
            steps,
            bands,
            beats,
            moments: storyboard.moments().iter().map(moment).collect(),
            fps: timing.fps,
            hold: timing.hold,
            loops: timing.looping != Loop::Once,
            inverted: spec.picture.inverted,
            counts_samples: spec.counts_samples,
            counts_boxes: spec.counts_samples
                && (trees.are_alike || selection.meaning.evidence == Evidence::COUNTED),
            counts_files: matches!(spec.clock, Clock::Profiles(_)),
            noun: profile
                .versions()
                .map_or(profile.noun.as_str(), |versions| versions.unit.noun())
                .to_owned(),
            notation: notation(source),
            is_level: selection.is_level(),
            is_cumulative: windows.len() > 1 && spec.is_cumulative,
            is_pruned: !trees.pruned.is_empty() || profile.calls.is_pruned(),
            subject,
            subject_color,
            timeline,
        };
        Self { data, colors }
    }
}

impl Builder<'_> {
    fn function(&mut self, id: FunctionId) -> u32 {
        *self.place_of_function.entry(id).or_insert_with(|| {
            self.functions.push(id);
            self.functions.len() as u32 - 1
        })
    }

    fn add(&mut self, tree: &mut Tree, node: &Node, depth: u32) {
        tree.depth.push(depth);
        tree.function.push(self.function(node.function));
        tree.paint.push(self.schemes.paint(self.source, node));
    }

    fn nodes(&mut self, trees: &Trees<'_>) -> Nodes {
        let mut nodes = Nodes::default();
        for &id in &trees.nodes {
            let node = &self.source.profile.nodes[id as usize];
            self.add(&mut nodes.tree, node, node.depth.into());
            nodes.call.push(trees.place_of_call[node.call as usize]);
            nodes.folded.push(node.folded);
        }
        nodes
    }

    fn calls(&mut self, trees: &Trees<'_>) -> Calls {
        let profile = self.source.profile;
        let mut calls = Calls {
            pruned: trees.pruned.clone(),
            ..Calls::default()
        };
        for &(call, depth) in &trees.calls {
            let id = profile.calls.node_of[call as usize];
            let mut node = profile.nodes[id as usize];
            if call != ROOT {
                node.function = profile.calls.tree.frame(call);
            }
            self.add(&mut calls.tree, &node, depth);
            calls.node.push(trees.place_of_node(id));
        }
        calls
    }

    /// The bands in stacking order, starting with the work outside all phases.
    fn bands(&mut self) -> Vec<Band> {
        let phases = self
            .source
            .profile
            .timeline
            .phases
            .bands
            .iter()
            .filter(|band| band.rank.is_some())
            .map(Some);
        let band = |phase: Option<&Phase>| {
            let color =
                |inks: &super::Inks| palette::of_band(phase.and_then(|phase| phase.rank), inks);
            Band {
                function: phase.map(|phase| self.function(phase.function)),
                color: self.schemes.color(|spec| color(&spec.inks)),
                text_color: self
                    .schemes
                    .color(|spec| palette::as_text(color(&spec.inks), &spec.inks)),
                rank: phase.and_then(|phase| phase.rank).unwrap_or(MOST_BANDS),
            }
        };
        std::iter::once(None).chain(phases).map(band).collect()
    }

    fn steps(&self) -> Vec<Step> {
        let profile = self.source.profile;
        let Some(sentences) = ComparisonSentences::of(profile) else {
            return Vec::new();
        };
        let step = |step: DifferenceSentences<'_>| {
            let cause = step.difference.causes.first();
            let [words, _] = step.beside_bar();
            let hue = |spec: &SceneSpec| {
                let of_cause =
                    cause.and_then(|cause| palette::of_subject(spec, profile, cause.function));
                of_cause.unwrap_or(spec.inks.text)
            };
            Step {
                words,
                of_cause: cause.map_or([0.0; 2], |cause| cause.amounts),
                color: self.schemes.color(hue),
                text_color: self
                    .schemes
                    .color(|spec| palette::as_text(hue(spec), &spec.inks)),
            }
        };
        (1..)
            .map_while(|version| sentences.step_to(version))
            .map(step)
            .collect()
    }

    fn timeline(&self) -> Option<Timeline> {
        let Source { spec, profile, .. } = self.source;
        let (heading, mark) =
            timeline::words(profile, spec.clock).filter(|_| spec.picture.has_timeline)?;
        let stretch = |Stretch {
                           seconds,
                           doing,
                           fullness,
                       }: &Stretch| {
            let color = self
                .schemes
                .color(|spec| lanes::color(&spec.inks, profile, *doing));
            (seconds.start, seconds.end, *fullness, color)
        };
        let lane = |lane: &ThreadLane| Lane {
            name: lane.name.clone(),
            stretches: lane.stretches.iter().map(stretch).collect(),
        };
        Some(Timeline {
            heading,
            mark,
            onset: profile.findings.finding().and_then(Finding::start),
            lanes: profile.timeline.lanes.iter().map(lane).collect(),
        })
    }

    fn beat(&mut self, caption: &Caption) -> Beat {
        Beat {
            text: caption.text.clone(),
            more: caption.detail.clone(),
            step: None,
            is_note: caption.note.as_ref() == Some(&caption.text)
                && self.source.profile.versions().is_none(),
            functions: caption
                .functions()
                .iter()
                .map(|&id| self.function(id))
                .collect(),
        }
    }

    fn labels_and_names(&self) -> (Vec<String>, Vec<String>) {
        let Source { spec, profile, .. } = self.source;
        let shown = |text: &str| match spec.picture.raw {
            true => text.to_owned(),
            false => names::without_folders(text),
        };
        let both = |&id: &FunctionId| {
            let function = &profile.functions[id as usize];
            let (label, name) = (shown(&function.label), shown(&function.name));
            let name = if name == label { String::new() } else { name };
            (label, name)
        };
        self.functions.iter().map(both).unzip()
    }
}

fn sides(source: &Source<'_>, trees: &Trees<'_>, most_bins: usize) -> Vec<Side> {
    let Source {
        spec,
        profile,
        selection,
        ..
    } = source;
    let columns = |side: usize| -> Vec<Column> {
        let columns = profile
            .timeline
            .loads
            .get(side)
            .into_iter()
            .flat_map(|load| &load.columns);
        let bands = || profile.timeline.phases.layers();
        let column = |column: &LoadColumn| Column {
            start: column.start,
            end: column.end,
            loads: bands().map(|band| column.loads[band] as f32).collect(),
        };
        columns.map(column).collect()
    };
    let most_bins = if profile.timeline.loads.is_empty() {
        1
    } else {
        most_bins
    };
    let Some((versions, contrast)) = profile.versions().zip(spec.mode.contrast()) else {
        return vec![Side {
            name: String::new(),
            bins: trees.bins(selection, most_bins, selection.scale.factor),
            columns: columns(0),
        }];
    };
    let side = |side: usize| {
        let factor = versions.sides[side].factor;
        Side {
            name: contrast.names[side].clone(),
            bins: trees.bins(&versions.on_clock(selection, side), most_bins, factor),
            columns: columns(side),
        }
    };
    (0..versions.sides.len()).map(side).collect()
}

fn notation(source: &Source<'_>) -> Option<Notation> {
    let profile = source.profile;
    if let Some(versions) = profile.versions() {
        return Some(versions.unit.notation());
    }
    let quantity = if profile.measure.unit == MeasureUnit::Bytes {
        Quantity::Allocation
    } else {
        Quantity::Time
    };
    let unit = Yardstick {
        quantity,
        is_rate: false,
        is_java_only: false,
        largest: profile.measure.total,
        is_of_series: false,
    };
    (!source.figures.is_empty()).then(|| unit.notation())
}
