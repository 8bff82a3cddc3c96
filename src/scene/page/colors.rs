//! A page's colours as CSS: light and dark to follow the reader's scheme, or the author's theme.

use foldhash::HashMap;

use super::data::Paint;
use crate::analysis::Node;
use crate::common::color::Rgb;
use crate::scene::panel::{Source, fill_of};
use crate::scene::{Inks, SceneSpec, palette};
use crate::settings::Theme;

pub struct Schemes {
    /// The specs for the light and the dark scheme. Both are the same if the theme is fixed.
    specs: [SceneSpec; 2],
    pub paints: Vec<Paint>,
    known: HashMap<[Rgb; 2], u32>,
}

fn css([light, dark]: [Rgb; 2]) -> String {
    match light == dark {
        true => light.to_string(),
        false => format!("light-dark({light},{dark})"),
    }
}

impl Schemes {
    pub fn new(spec: &SceneSpec, follows_reader: bool) -> Self {
        let in_theme = |theme: Theme| {
            let mut spec = spec.clone();
            if follows_reader {
                spec.inks = Inks {
                    palette: spec.inks.palette,
                    accent: spec.inks.accent,
                    is_good_news: spec.inks.is_good_news,
                    ..Inks::new(Some(theme), None)
                };
            }
            spec
        };
        Self {
            specs: [Theme::Light, Theme::Dark].map(in_theme),
            paints: Vec::new(),
            known: HashMap::default(),
        }
    }

    pub fn color(&self, pick: impl Fn(&SceneSpec) -> Rgb) -> String {
        css(self.specs.each_ref().map(pick))
    }

    /// The index in `paints` of a box's fill and ink, which are added if they are new.
    pub fn paint(&mut self, source: &Source<'_>, node: &Node) -> u32 {
        let fills = self.specs.each_ref().map(|spec| {
            match source.profile.functions[node.function as usize].matched {
                true => spec.search_color(),
                false => fill_of(source, spec, node),
            }
        });
        *self.known.entry(fills).or_insert_with(|| {
            self.paints.push(Paint {
                fill: css(fills),
                ink: css(fills.map(palette::ink_on)),
            });
            self.paints.len() as u32 - 1
        })
    }

    /// The rule that gives the style sheet its colours.
    pub fn root_rule(&self) -> String {
        let scheme = match self
            .specs
            .each_ref()
            .map(|spec| spec.inks.ground.is_light())
        {
            [true, true] => "light",
            [false, false] => "dark",
            _ => "light dark",
        };
        let variables = [
            ("ground", self.color(|spec| spec.inks.ground)),
            ("text", self.color(|spec| spec.inks.text)),
            ("muted", self.color(|spec| spec.inks.muted)),
            ("neutral", self.color(|spec| spec.inks.neutral)),
            ("card", self.color(|spec| spec.inks.card)),
            ("pointer", self.color(|spec| spec.inks.pointer())),
            ("match", self.color(SceneSpec::search_color)),
            (
                "on-match",
                self.color(|spec| palette::ink_on(spec.search_color())),
            ),
        ];
        let variables = variables.map(|(name, color)| format!("--{name}:{color};"));
        format!(":root{{color-scheme:{scheme};{}}}\n", variables.concat())
    }
}
