//! Chooses each box's text, and keeps it still while the box moves around it.

use foldhash::HashMap;

use super::{Rect, Text, Typeface, palette};
use crate::analysis::{NodeId, Origin, Profile, member_of};
use crate::common::color::Rgb;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    /// Pixels from the graph's left edge.
    x: i16,
    width: i16,
    wording: Wording,
}

/// From the most telling to the shortest.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Wording {
    /// `Insert.addRow +3`
    Counted,
    /// `Insert.addRow`
    Whole,
    /// `addRow`
    Member,
    /// This many bytes of the member, and an ellipsis.
    Cut(u8),
}

const UNCUT: [Wording; 3] = [Wording::Counted, Wording::Whole, Wording::Member];

#[derive(Clone, Copy)]
struct Choice {
    wording: Wording,
    width: i32,
}

/// A name cut to fewer characters than this tells nothing.
const FEWEST_CHARACTERS: i32 = 7;
/// No box is wide enough for more.
const LONGEST_LABEL_BYTES: usize = 1024;

pub struct Labeller<'a> {
    profile: &'a Profile,
    typeface: &'a Typeface,
    size: f32,
    /// Raw labels are never reworded.
    raw: bool,
    /// The width of a usual character.
    character: i32,
    uncut: HashMap<NodeId, [Choice; 3]>,
}

impl<'a> Labeller<'a> {
    pub fn new(profile: &'a Profile, typeface: &'a Typeface, size: f32, raw: bool) -> Self {
        Self {
            profile,
            typeface,
            size,
            raw,
            character: typeface.advance('n', size).max(1),
            uncut: HashMap::default(),
        }
    }

    /// The label on a box's `face`. Its place counts from `origin`.
    pub fn text(&self, node: NodeId, label: Label, origin: i32, face: Rect, ground: Rgb) -> Text {
        Text {
            x: origin + i32::from(label.x),
            y: face.y,
            height: face.height,
            size: self.size,
            content: self.worded(node, label.wording),
            ink: palette::ink_on(ground),
            ground,
        }
    }

    fn worded(&self, node: NodeId, wording: Wording) -> String {
        let function = self.profile.function(node);
        let kept = function.label.floor_char_boundary(LONGEST_LABEL_BYTES);
        let whole = self.typeface.drawable(&function.label[..kept]);
        let is_path = !self.raw && function.origin != Origin::Heading;
        let member = if is_path { member_of(&whole) } else { &whole };
        match (wording, self.profile.nodes[node as usize].folded) {
            (Wording::Counted, 0) | (Wording::Whole, _) => whole,
            (Wording::Counted, folded) => format!("{whole} +{folded}"),
            (Wording::Member, _) => member.to_owned(),
            (Wording::Cut(bytes), _) => {
                format!("{}…", &member[..member.floor_char_boundary(bytes.into())])
            }
        }
    }

    /// The label for a box from `left` to `right`: the one before, if that still fits and is not
    /// much too short.
    pub fn place(
        &mut self,
        node: NodeId,
        left: i16,
        right: i16,
        before: Option<Label>,
    ) -> Option<Label> {
        let inset = (self.character / 3).max(1) as i16;
        let left = left + inset;
        let right = right - inset - 1;
        let room = i32::from(right - left);
        if room < 2 * self.character {
            return None;
        }
        let kept = before.filter(|label| label.belongs_between(left, right));
        // A new label leaves slack, so that the next small move does not displace it.
        let slack = match kept {
            Some(_) => 2 * self.character + room / 8,
            None => self.character / 2 + room / 12,
        };
        let best = self.best_within(node, room - slack);
        let choice = match kept {
            Some(kept) => best.filter(|best| best.improves_on(kept)),
            None => {
                let displaced = before.map(Label::choice);
                let displaced = displaced.filter(|old| old.width + self.character <= room);
                best.into_iter()
                    .chain(displaced)
                    .max_by_key(|choice| choice.width)
            }
        };
        let centred = |choice: Choice| Label {
            x: left + ((room - choice.width) / 2) as i16,
            width: choice.width as i16,
            wording: choice.wording,
        };
        choice.map(centred).or(kept)
    }

    fn measured(&self, node: NodeId, wording: Wording) -> Choice {
        let width = self.typeface.width(&self.worded(node, wording), self.size);
        Choice { wording, width }
    }

    fn best_within(&mut self, node: NodeId, room: i32) -> Option<Choice> {
        if !self.uncut.contains_key(&node) {
            let choices = UNCUT.map(|wording| self.measured(node, wording));
            self.uncut.insert(node, choices);
        }
        let uncut = self.uncut[&node]
            .into_iter()
            .find(|choice| choice.width <= room);
        if uncut.is_some() || room < FEWEST_CHARACTERS * self.character {
            return uncut;
        }
        let member = self.worded(node, Wording::Member);
        let bytes = self.typeface.prefix_within(&member, self.size, room);
        Some(self.measured(node, Wording::Cut(bytes.try_into().unwrap_or(u8::MAX))))
    }
}

impl Label {
    fn choice(self) -> Choice {
        Choice {
            wording: self.wording,
            width: self.width.into(),
        }
    }

    /// In a box that has grown far around it, a label at one end would seem to be the neighbour's.
    fn belongs_between(self, left: i16, right: i16) -> bool {
        let spare = i32::from(right - left) - 4 * i32::from(self.width);
        let margin = (spare / 5).max(0) as i16;
        self.x >= left + margin && self.x + self.width <= right - margin
    }
}

impl Choice {
    fn improves_on(self, label: Label) -> bool {
        let says_more = self.wording != Wording::Member || matches!(label.wording, Wording::Cut(_));
        says_more && self.width > i32::from(label.width)
    }
}
