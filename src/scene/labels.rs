//! Chooses each box's text, and keeps it the same while the box's width wavers.

use foldhash::HashMap;

use super::bars::{Bar, Figure};
use super::{Rect, Role, Scene, SceneSpec, Text, Type, Typeface, palette};
use crate::analysis::{NodeId, Origin, Profile, member_of};
use crate::common::color::Rgb;
use crate::settings::{Look, SMALLEST_FONT};

/// A box with room for fewer characters, ellipsis included, gets no truncated name.
const FEWEST_CHARACTERS: i32 = 5;
/// Hysteresis: a longer wording needs this many characters to spare, so that labels do not flicker.
const SLACK: i32 = 2;
/// Names are truncated to this before they are measured, since no box is wide enough for more.
const LONGEST_LABEL_BYTES: usize = 1024;
/// A box has a fold mark only when it stands for at least this many other frames.
pub const FEWEST_FOLDED: u16 = 2;
/// How far the fold mark's ink is mixed towards the box's fill.
const MARK_FADE: f32 = 0.5;
/// A marked box's label is up to this part of its height, so that it can be read on a phone.
const LARGE: f32 = 0.78;
/// A name that does not fit may be set at this part of the usual size.
const SMALL: f32 = 0.8;
/// The distance between the two lines of a wrapped name, in sizes of its type.
const LEADING: f32 = 1.15;

/// The forms that a label can take, from the shortest to the most informative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Wording {
    /// The first this many bytes of the `Member` wording, and an ellipsis.
    Cut(u8),
    /// The `Small` wording on two lines, of which the first has this many bytes.
    Wrapped(u16),
    /// The `Member` wording, in smaller type.
    Small,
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
    /// A name that does not fit is truncated, and not left out.
    truncates: bool,
    /// The largest size of a marked box's label. Zero where there is only one size of text.
    largest: f32,
    /// The width of a typical character (`n`), in pixels.
    character: i32,
    /// The padding between a box's left edge and its text.
    inset: i32,
    /// The height of the boxes. Zero unless names may take two lines.
    row_height: i32,
    /// Each node's labels, the most informative first.
    uncut: HashMap<NodeId, Vec<Label>>,
}

/// Where a name is best split in two: at the start of the word that is nearest to its middle.
fn wrapping_point(name: &str) -> Option<usize> {
    let pairs = name.chars().zip(name.char_indices().skip(1));
    let starts_word = |&(before, (_, next)): &(char, (usize, char))| {
        (before.is_lowercase() && next.is_uppercase())
            || ("_ -./:".contains(before) && next.is_alphanumeric())
    };
    let starts = pairs.filter(starts_word).map(|(_, (start, _))| start);
    starts.min_by_key(|start| start.abs_diff(name.len() / 2))
}

fn is_wrapped(bar: &Bar) -> bool {
    bar.label
        .is_some_and(|label| matches!(label.wording, Wording::Wrapped(_)))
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
            truncates: spec.picture.raw
                || spec.picture.is_in_cells
                || spec.style.look == Look::Classic,
            largest: if spec.picture.is_in_cells {
                0.0
            } else {
                spec.metrics.name.style.size
            },
            character,
            inset: character * 3 / 4,
            row_height: 0,
            uncut: HashMap::default(),
        }
    }

    /// Lets a long name take two lines, if boxes of this height have room for them.
    pub fn for_rows(self, row_height: i32) -> Self {
        Self { row_height, ..self }
    }

    /// Whether a row that has shrunk from `tall` to this height can still have labels.
    pub fn fits_in(&self, height: i32, tall: i32) -> bool {
        let needed = match self.row_height >= 2 * self.line_height() {
            true => 2 * self.line_height(),
            false => self.line_height() + 2,
        };
        height >= needed.min(tall)
    }

    fn line_height(&self) -> i32 {
        (self.style_of(Wording::Small).size * LEADING).ceil() as i32
    }

    fn wrapped(&self, node: NodeId) -> Option<Label> {
        if self.truncates || self.row_height < 2 * self.line_height() {
            return None;
        }
        let name = self.worded(node, Wording::Small);
        let point = wrapping_point(&name)?;
        let wording = Wording::Wrapped(point.try_into().ok()?);
        let width = |line: &str| self.typeface.width(line, self.style_of(wording));
        let width = width(&name[..point])
            .max(width(&name[point..]))
            .try_into()
            .ok()?;
        Some(Label { wording, width })
    }

    fn worded(&self, node: NodeId, wording: Wording) -> String {
        let function = self.profile.function(node);
        let kept = function.label.floor_char_boundary(LONGEST_LABEL_BYTES);
        let whole = self.typeface.drawable(&function.label[..kept]);
        let is_path = !self.raw && function.origin != Origin::Heading;
        let member = match (is_path, self.profile.nodes[node as usize].has_namesake) {
            (false, _) => &whole,
            (true, false) => member_of(&whole),
            // The class tells it from its sibling.
            (true, true) => whole
                .strip_suffix(member_of(&whole))
                .map(|class| class.trim_end_matches(['.', ':']))
                .filter(|class| !class.is_empty())
                .unwrap_or(&whole),
        };
        match wording {
            Wording::Whole => whole,
            Wording::Member | Wording::Small | Wording::Wrapped(_) => member.to_owned(),
            Wording::Cut(bytes) => {
                format!("{}…", &member[..member.floor_char_boundary(bytes.into())])
            }
        }
    }

    fn style_of(&self, wording: Wording) -> Type {
        let size = (self.style.size * SMALL)
            .max(SMALLEST_FONT)
            .min(self.style.size);
        if wording < Wording::Member && !self.truncates {
            Type { size, ..self.style }
        } else {
            self.style
        }
    }

    fn measured(&self, node: NodeId, wording: Wording) -> Label {
        let width = self
            .typeface
            .width(&self.worded(node, wording), self.style_of(wording));
        Label {
            wording,
            width: width.try_into().unwrap_or(i16::MAX),
        }
    }

    fn best_within(&mut self, node: NodeId, room: i32, may_cut: bool) -> Option<Label> {
        if !self.uncut.contains_key(&node) {
            let labels = [Wording::Whole, Wording::Member, Wording::Small]
                .map(|wording| self.measured(node, wording));
            let labels = labels.into_iter().chain(self.wrapped(node)).collect();
            self.uncut.insert(node, labels);
        }
        let uncut = self.uncut[&node]
            .iter()
            .copied()
            .find(|label| i32::from(label.width) <= room);
        if uncut.is_some()
            || !(self.truncates || may_cut)
            || room < FEWEST_CHARACTERS * self.typeface.advance('n', self.style_of(Wording::Small))
        {
            return uncut;
        }
        let member = self.worded(node, Wording::Member);
        let bytes = self
            .typeface
            .prefix_within(&member, self.style_of(Wording::Small), room);
        Some(self.measured(node, Wording::Cut(bytes.try_into().unwrap_or(u8::MAX))))
    }

    /// Picks the label for a box of this width. The previous scene's label, `before`, is kept while
    /// it fits, until a longer wording fits with `SLACK` to spare. `may_cut` allows a truncated name in any style.
    pub fn choose(
        &mut self,
        node: NodeId,
        width: i32,
        before: Option<Label>,
        may_cut: bool,
    ) -> Option<Label> {
        let room = width - self.inset - self.inset / 3;
        let Some(kept) = before.filter(|label| i32::from(label.width) <= room) else {
            return self.best_within(node, room, may_cut);
        };
        let better = match kept.wording {
            Wording::Whole => None,
            // A truncated name gives way to an untruncated one as soon as that fits, without slack.
            Wording::Cut(_) => self
                .best_within(node, room, may_cut)
                .filter(|label| label.wording >= Wording::Small)
                .or_else(|| self.best_within(node, room - SLACK * self.character, may_cut)),
            Wording::Member | Wording::Small | Wording::Wrapped(_) => {
                self.best_within(node, room - SLACK * self.character, may_cut)
            }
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
                let unit = &self.profile.versions()?.unit;
                Some(unit.write(f64::from(part) * unit.largest))
            }
        }
    }

    /// The bar's name and, if there is room, its figure. A qualifier gives way to the figure.
    fn texts(&self, bar: &Bar, face: Rect) -> Vec<Text> {
        let Some(label) = bar.label else {
            return Vec::new();
        };
        if let Wording::Wrapped(point) = label.wording {
            return self.two_lines(bar, face, point.into());
        }
        let figure = bar.figure.and_then(|figure| self.figure(figure));
        let set = |wording: Wording, size: f32, figure: Option<&String>| {
            let style = Type { size, ..self.style };
            let mut x = face.x + self.inset;
            let mut texts = Vec::new();
            for content in [self.worded(bar.node, wording)]
                .into_iter()
                .chain(figure.cloned())
            {
                let width = self.typeface.width(&content, style);
                texts.push(Text {
                    style,
                    ..self.text(content, x, face, bar.fill)
                });
                x += width + self.character;
            }
            (x - self.character + self.inset / 3 <= face.right()).then_some(texts)
        };
        let large = (face.height as f32 * LARGE).min(self.largest).floor();
        let is_large = bar.is_marked && large > self.style.size;
        let sizes = [
            large,
            large.midpoint(self.style.size).floor(),
            self.style.size,
        ];
        let wordings = [label.wording, label.wording.min(Wording::Member)];
        let mut choices = sizes[if is_large { 0 } else { sizes.len() - 1 }..]
            .iter()
            .flat_map(|&size| wordings.map(|wording| (wording, size)));
        let alone = || {
            vec![Text {
                style: self.style_of(label.wording),
                ..self.text(
                    self.worded(bar.node, label.wording),
                    face.x + self.inset,
                    face,
                    bar.fill,
                )
            }]
        };
        match figure.is_some() || is_large {
            true => choices
                .find_map(|(wording, size)| set(wording, size, figure.as_ref()))
                .unwrap_or_else(alone),
            false => alone(),
        }
    }

    fn two_lines(&self, bar: &Bar, face: Rect, point: usize) -> Vec<Text> {
        let name = self.worded(bar.node, Wording::Small);
        let height = self.line_height();
        let middle = face.y + face.height / 2;
        let line = |(words, y): (&str, i32)| Text {
            style: self.style_of(Wording::Small),
            ..self.text(
                words.into(),
                face.x + self.inset,
                Rect { y, height, ..face },
                bar.fill,
            )
        };
        [(&name[..point], middle - height), (&name[point..], middle)]
            .map(line)
            .into()
    }

    /// What the box has no room to say of its name and its figure.
    pub fn unsaid(&self, bar: &Bar, face: Rect) -> String {
        let name = self
            .profile
            .short_label(self.profile.nodes[bar.node as usize].function);
        let all = [name]
            .into_iter()
            .chain(bar.figure.and_then(|figure| self.figure(figure)));
        let said = if is_wrapped(bar) {
            1
        } else {
            self.texts(bar, face).len()
        };
        Vec::from_iter(all.skip(said)).join(" ")
    }

    /// Adds a bar's texts, and then its fold mark if there is room for it.
    pub fn write(&self, scene: &mut Scene, bar: &Bar, face: Rect) {
        let texts = self.texts(bar, face);
        if let Some(last) = texts.last().filter(|_| {
            self.largest > 0.0
                && !is_wrapped(bar)
                && self.profile.nodes[bar.node as usize].folded >= FEWEST_FOLDED
        }) {
            let side = self.character;
            let mark = Rect::new(
                face.right() - self.inset - side,
                face.y + (face.height - side) / 2,
                side,
                side,
            );
            if last.x + self.typeface.width(&last.content, last.style) + 2 * side <= mark.x {
                scene.fold_mark(
                    Role::FoldMark,
                    bar.id,
                    last.ink.mix(bar.fill, MARK_FADE),
                    mark,
                );
            }
        }
        scene.texts.extend(texts);
    }

    /// The label of a fire's brick: only the name, chosen afresh in each scene.
    pub fn on_brick(&mut self, node: NodeId, face: Rect, ground: Rgb) -> Option<Text> {
        let label = self.choose(node, face.width, None, false)?;
        let x = face.x + self.inset * 2 / 3;
        Some(Text {
            style: self.style_of(label.wording),
            ..self.text(self.worded(node, label.wording), x, face, ground)
        })
    }
}
