//! Chooses each box's text, and keeps it the same while the box's width wavers.

use foldhash::HashMap;

use super::bars::{Bar, Figure};
use super::{Rect, SceneSpec, Text, Type, Typeface, palette};
use crate::analysis::{NodeId, Origin, Profile, member_of};
use crate::common::color::Rgb;
use crate::common::units;

/// A box with room for fewer characters, ellipsis included, gets no truncated name.
const FEWEST_CHARACTERS: i32 = 5;
/// Hysteresis: a longer wording needs this many characters to spare, so that labels do not flicker.
const SLACK: i32 = 2;
/// Names are truncated to this before they are measured, since no box is wide enough for more.
const LONGEST_LABEL_BYTES: usize = 1024;
/// A box says "(N frames folded in)" only when it stands for at least this many other frames.
const FEWEST_FOLDED: u16 = 2;
/// How far the "folded in" remark's ink is mixed towards the box's fill.
const REMARK_FADE: f32 = 0.4;

/// The forms that a label can take, from the shortest to the most informative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Wording {
    /// The first this many bytes of the `Member` wording, and an ellipsis.
    Cut(u8),
    /// `addRow`
    Member,
    /// `Insert.addRow`
    Whole,
}

#[derive(Clone, Copy, Debug)]
pub struct Label {
    wording: Wording,
    width: i16,
}

pub struct Labeller<'a> {
    profile: &'a Profile,
    typeface: &'a Typeface,
    style: Type,
    /// With `--raw`, a name may be truncated but is never reduced to its member.
    raw: bool,
    /// The width of a typical character (`n`), in pixels.
    character: i32,
    /// The padding between a box's left edge and its text.
    inset: i32,
    uncut: HashMap<NodeId, [Label; 2]>,
}

impl<'a> Labeller<'a> {
    pub fn new(profile: &'a Profile, typeface: &'a Typeface, spec: &SceneSpec) -> Self {
        let style = spec.label_type();
        let character = typeface.advance('n', style).max(1);
        Self {
            profile,
            typeface,
            style,
            raw: spec.picture.raw,
            character,
            inset: character * 3 / 4,
            uncut: HashMap::default(),
        }
    }

    fn worded(&self, node: NodeId, wording: Wording) -> String {
        let function = self.profile.function(node);
        let kept = function.label.floor_char_boundary(LONGEST_LABEL_BYTES);
        let whole = self.typeface.drawable(&function.label[..kept]);
        let is_path = !self.raw && function.origin != Origin::Heading;
        let member = if is_path { member_of(&whole) } else { &whole };
        match wording {
            Wording::Whole => whole,
            Wording::Member => member.to_owned(),
            Wording::Cut(bytes) => {
                format!("{}…", &member[..member.floor_char_boundary(bytes.into())])
            }
        }
    }

    fn measured(&self, node: NodeId, wording: Wording) -> Label {
        let width = self.typeface.width(&self.worded(node, wording), self.style);
        Label {
            wording,
            width: width.try_into().unwrap_or(i16::MAX),
        }
    }

    fn best_within(&mut self, node: NodeId, room: i32) -> Option<Label> {
        if !self.uncut.contains_key(&node) {
            let labels =
                [Wording::Whole, Wording::Member].map(|wording| self.measured(node, wording));
            self.uncut.insert(node, labels);
        }
        let uncut = self.uncut[&node]
            .into_iter()
            .find(|label| i32::from(label.width) <= room);
        if uncut.is_some() || room < FEWEST_CHARACTERS * self.character {
            return uncut;
        }
        let member = self.worded(node, Wording::Member);
        let bytes = self.typeface.prefix_within(&member, self.style, room);
        Some(self.measured(node, Wording::Cut(bytes.try_into().unwrap_or(u8::MAX))))
    }

    /// Picks the label for a box of this width. The previous scene's label, `before`, is kept while
    /// it fits, until a longer wording fits with `SLACK` to spare.
    pub fn choose(&mut self, node: NodeId, width: i32, before: Option<Label>) -> Option<Label> {
        let room = width - self.inset - self.inset / 3;
        let Some(kept) = before.filter(|label| i32::from(label.width) <= room) else {
            return self.best_within(node, room);
        };
        let better = match kept.wording {
            Wording::Whole => None,
            // A truncated name gives way to an untruncated one as soon as that fits, without slack.
            Wording::Cut(_) => self
                .best_within(node, room)
                .filter(|label| label.wording >= Wording::Member)
                .or_else(|| self.best_within(node, room - SLACK * self.character)),
            Wording::Member => self.best_within(node, room - SLACK * self.character),
        };
        Some(
            better
                .filter(|label| label.wording > kept.wording)
                .unwrap_or(kept),
        )
    }

    fn text(&self, content: String, x: i32, face: Rect, ground: Rgb) -> Text {
        Text {
            x,
            y: face.y,
            height: face.height,
            style: self.style,
            content,
            ink: palette::ink_on(ground),
            ground,
        }
    }

    fn figure(&self, figure: Figure) -> Option<String> {
        match figure {
            Figure::Percent(percent) => Some(format!("{percent}%")),
            Figure::Measured(amount) => Some(self.profile.measure.write(amount.into())),
            Figure::Rate(rate) => Some(format!("{}/s", self.profile.measure.write(rate.into()))),
            Figure::Amount(part) => {
                let pair = self.profile.pair.as_ref()?;
                Some(pair.write(f64::from(part) * pair.largest()))
            }
        }
    }

    /// Adds a bar's name, then its figure and its count of folded frames if there is room for them.
    pub fn write(&self, texts: &mut Vec<Text>, bar: &Bar, label: Label, face: Rect) {
        let name = self.text(
            self.worded(bar.node, label.wording),
            face.x + self.inset,
            face,
            bar.fill,
        );
        let quiet = name.ink.mix(bar.fill, REMARK_FADE);
        let mut x = name.x + i32::from(label.width);
        let folded = self.profile.nodes[bar.node as usize].folded;
        let share = bar.figure.and_then(|figure| self.figure(figure));
        let share = share.map(|words| (words, name.ink));
        let frames = (folded >= FEWEST_FOLDED).then(|| {
            (
                format!("({} folded in)", units::counted(folded.into(), "frame")),
                quiet,
            )
        });
        texts.push(name);
        for (content, ink) in [share, frames].into_iter().flatten() {
            let start = x + 2 * self.character;
            x = start + self.typeface.width(&content, self.style);
            if x + self.inset > face.right() {
                return;
            }
            texts.push(Text {
                ink,
                ..self.text(content, start, face, bar.fill)
            });
        }
    }

    /// The label of a fire's brick: only the name, chosen afresh in each scene.
    pub fn on_brick(&mut self, node: NodeId, face: Rect, ground: Rgb) -> Option<Text> {
        let label = self.choose(node, face.width, None)?;
        let x = face.x + self.inset * 2 / 3;
        Some(self.text(self.worded(node, label.wording), x, face, ground))
    }
}
