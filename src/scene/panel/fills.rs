//! Chooses each box's colour, and which boxes state their share.

use super::source::Source;
use crate::analysis::layout::Span;

use crate::analysis::{FunctionId, Node, NodeId, Origin, Profile, Widths};
use crate::captions::Caption;
use crate::common::color::Rgb;
use crate::playback::{Moment, View};
use crate::scene::bars::{Bar, Figure};
use crate::scene::{SceneSpec, palette};
use crate::settings::Baseline;
use crate::settings::Colors;

/// For bars coloured by height: the number of shades, the first one's coolness, and the step.
const HEAT_SHADES: usize = 12;
const ROOT_COOLNESS: f32 = 0.12;
const COOLNESS_STEP: f32 = 0.05;

/// A marked box states its figure only if it has this much of all the marked boxes' width.
const ONE_BOX: f64 = 0.8;

/// How far a box without a label is mixed towards the background colour.
const NAMELESS_FADE: f32 = 0.3;

/// Colours the boxes of one moment.
pub struct Fills<'a> {
    source: &'a Source<'a>,
    captioned: &'a [FunctionId],
    /// The caption's boxes, and whether it is a step of a tour.
    marked: &'a [NodeId],
    is_step: bool,
    is_total: bool,
    /// The figure of the whole graph, where boxes state amounts and not shares.
    measured: Option<Figure>,
    view: View,
    /// Each node's width before magnification clips it. Empty where it is not needed.
    uncut: Widths,
    /// The widths at the earlier moment that a differential graph compares with.
    earlier: Widths,
    /// The root's width, as a fraction of the graph's width.
    whole: f64,
}

fn width_in(widths: &Widths, node: NodeId) -> f64 {
    let Ok(at) = widths.binary_search_by_key(&node, |&(node, _)| node) else {
        return 0.0;
    };
    let (_, width) = widths[at];
    width
}

fn rank_of(profile: &Profile, node: &Node) -> Option<usize> {
    profile.timeline.phases.bands[usize::from(node.band?)].rank
}

fn band_color(profile: &Profile, spec: &SceneSpec, node: &Node) -> Rgb {
    palette::of_band(rank_of(profile, node), &spec.inks)
}

fn names_band(profile: &Profile, node: &Node) -> bool {
    profile.timeline.phases.of_function(node.function).is_some()
}

/// A box's ordinary colour, when no search, difference or caption highlights it.
pub fn fill_of(source: &Source<'_>, spec: &SceneSpec, node: &Node) -> Rgb {
    let profile = source.profile;
    let function = &profile.functions[node.function as usize];
    let of_band = band_color(profile, spec, node);
    match spec.picture.colors {
        Colors::Phases
            if names_band(profile, node) || (node.is_step && rank_of(profile, node).is_some()) =>
        {
            of_band
        }
        Colors::Phases if rank_of(profile, node).is_none() => {
            match function.is_own || names_band(profile, node) {
                true => of_band,
                false => spec.inks.neutral.mix(spec.inks.ground, 0.25),
            }
        }
        Colors::Phases => {
            palette::in_band(of_band, function.is_own || !source.has_own_code, &spec.inks)
        }
        _ if function.origin == Origin::Heading && spec.style.explains => spec.inks.neutral,
        colors => palette::of_function(colors, function),
    }
}

impl<'a> Fills<'a> {
    pub fn at(source: &'a Source<'a>, moment: Moment, caption: Option<&'a Caption>) -> Self {
        let Source { spec, windows, .. } = source;
        let earlier = match spec.picture.baseline {
            Some(Baseline::First) => {
                let first_busy = windows.iter().position(|window| window.width > 0.0);
                source.widths(first_busy.unwrap_or(0) as f64)
            }
            Some(Baseline::Previous) => source.widths((moment.position - 1.0).max(0.0)),
            Some(Baseline::Other) | None => Widths::new(),
        };
        let near = source.around(moment.position);
        let is_full = near.iter().all(|window| window.width == 1.0);
        let is_plain = is_full && moment.view == View::WHOLE;
        let is_needed = spec.picture.baseline.is_some() || spec.style.explains;
        let uncut = if is_needed && !is_plain {
            source.widths(moment.position)
        } else {
            Widths::new()
        };
        Self {
            source,
            captioned: caption.map_or(&[], Caption::functions),
            marked: caption.map_or(&[], Caption::boxes),
            is_step: caption.is_some_and(Caption::is_step),
            is_total: source.is_total(moment.position),
            measured: source.figure_at(moment.position),
            view: moment.view,
            whole: if uncut.is_empty() {
                1.0
            } else {
                width_in(&uncut, 0)
            },
            uncut,
            earlier,
        }
    }

    /// The node's share of all work, given the width of its box in the current view.
    fn share(&self, node: NodeId, width: f64) -> f64 {
        let width = if self.view == View::WHOLE {
            width
        } else {
            width_in(&self.uncut, node)
        };
        width / self.whole
    }

    /// The highlight for a search match or a differential graph, which overrides other colours.
    fn marking(&self, node: NodeId, share: f64) -> Option<Rgb> {
        let Source { spec, profile, .. } = self.source;
        if profile.function(node).matched {
            return Some(spec.search_color());
        }
        let before = match spec.picture.baseline? {
            Baseline::Other => profile.baseline[node as usize],
            // After idle time there is nothing to compare with.
            Baseline::First | Baseline::Previous if self.earlier.is_empty() => share,
            Baseline::First | Baseline::Previous => {
                width_in(&self.earlier, node) / width_in(&self.earlier, 0)
            }
        };
        Some(palette::of_difference(share - before))
    }

    fn by_function(&self, node: NodeId) -> Rgb {
        let Source { spec, profile, .. } = self.source;
        fill_of(self.source, spec, &profile.nodes[node as usize])
    }

    /// A brick's colour, or `None` to let the fire shade it by height.
    pub fn of_brick(&self, span: &Span) -> Option<Rgb> {
        let own = || {
            (!palette::burns(self.source.spec.picture.colors)).then(|| self.by_function(span.node))
        };
        self.marking(span.node, self.share(span.node, span.width()))
            .or_else(own)
    }

    /// Colours one scene's bars, and gives them their figures.
    pub fn paint(&self, bars: &mut [Bar], rows: usize) {
        bars.iter_mut().for_each(|bar| self.paint_one(bar, rows));
        // The figure of one box among several would contradict the caption's.
        let widths = || {
            bars.iter()
                .filter(|bar| bar.is_marked)
                .map(|bar| f64::from(bar.exact_width))
        };
        if widths().fold(0.0, f64::max) < ONE_BOX * widths().sum::<f64>() {
            bars.iter_mut()
                .filter(|bar| bar.is_marked)
                .for_each(|bar| bar.figure = None);
        }
    }

    fn paint_one(&self, bar: &mut Bar, rows: usize) {
        let Source { spec, profile, .. } = self.source;
        let node = &profile.nodes[bar.node as usize];
        if bar.is_sliver {
            let is_by_band =
                spec.picture.colors == Colors::Phases && spec.picture.baseline.is_none();
            let color = if is_by_band {
                band_color(profile, spec, node)
            } else {
                spec.inks.muted
            };
            bar.fill = match rank_of(profile, node) {
                None if is_by_band => spec.inks.neutral.mix(spec.inks.ground, 0.45),
                _ => palette::of_slivers(color, &spec.inks),
            };
            return;
        }
        let share = self.share(bar.node, bar.exact_width.into());
        bar.is_marked = self.marked.binary_search(&bar.node).is_ok();
        let is_captioned =
            bar.is_marked || (!self.is_step && self.captioned.contains(&node.function));
        let plain = || match spec.picture.colors {
            // Recolour a captioned box if it has no outline (in a terminal), or no band colour to
            // keep.
            _ if is_captioned && spec.metrics.stroke == 0 => spec.inks.text,
            colors if is_captioned && (colors != Colors::Phases || spec.inks.accent.is_some()) => {
                spec.accent()
            }
            // In a tour the accent is on one box at a time.
            Colors::Phases if self.is_step && is_captioned => palette::of_band(Some(0), &spec.inks),
            Colors::Phases
                if self.is_step
                    && rank_of(profile, node) == Some(0)
                    && (node.is_step || names_band(profile, node)) =>
            {
                palette::in_band(band_color(profile, spec, node), true, &spec.inks)
            }
            Colors::Fire => {
                let shade = usize::from(bar.row) * HEAT_SHADES / rows;
                spec.flame()
                    .at(ROOT_COOLNESS + shade as f32 * COOLNESS_STEP)
            }
            // A box without a name steps back, so that the eye follows those with one.
            Colors::Phases
                if spec.picture.labels
                    && bar.label.is_none()
                    && !is_captioned
                    && !node.is_step
                    && !names_band(profile, node) =>
            {
                self.by_function(bar.node)
                    .mix(spec.inks.ground, NAMELESS_FADE)
            }
            _ => self.by_function(bar.node),
        };
        bar.fill = self.marking(bar.node, share).unwrap_or_else(plain);
        // A flame chart's widths are durations, not shares, so its boxes state no figure.
        let is_beneath = |functions: &[FunctionId]| {
            let caller =
                |node: &&Node| (node.depth > 1).then(|| &profile.nodes[node.parent as usize]);
            std::iter::successors(caller(&node), caller)
                .any(|caller| functions.contains(&caller.function))
        };

        if (bar.is_marked
            || node.is_step
            || (names_band(profile, node) && !is_beneath(&[node.function])))
            && !spec.mode.is_flame_chart()
        {
            bar.figure = match profile.versions() {
                Some(_) => self
                    .is_total
                    .then_some(Figure::Amount((share * self.whole) as f32)),
                None => match self.measured {
                    Some(Figure::Measured(all)) => Some(Figure::Measured(share as f32 * all)),
                    Some(Figure::Rate(all)) => Some(Figure::Rate(share as f32 * all)),
                    _ => Some(Figure::Percent((share * 100.0).round() as u8)),
                },
            };
        }
    }
}
