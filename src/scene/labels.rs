//! Chooses each box's text, and keeps it still while the box moves around it.

use foldhash::HashMap;

use crate::analysis::{NodeId, Profile};
use crate::scene::typeface::Typeface;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    /// Pixels from the graph's left edge.
    pub x: i16,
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

/// A name cut to fewer characters than this tells nothing.
const FEWEST_CHARACTERS: i32 = 7;

pub struct Labeller<'a> {
    profile: &'a Profile,
    typeface: &'a Typeface,
    size: f32,
    /// Raw labels are never reworded.
    raw: bool,
    character: i32,
    /// The widths of each node's uncut wordings.
    widths: HashMap<NodeId, [i32; 3]>,
}

impl<'a> Labeller<'a> {
    pub fn new(profile: &'a Profile, typeface: &'a Typeface, size: f32, raw: bool) -> Self {
        Self {
            profile,
            typeface,
            size,
            raw,
            character: typeface.advance('n', size).max(1),
            widths: HashMap::default(),
        }
    }

    pub fn text(&self, node: NodeId, label: Label) -> String {
        self.worded(node, label.wording)
    }

    fn worded(&self, node: NodeId, wording: Wording) -> String {
        let function = self.profile.function(node);
        let whole = self
            .typeface
            .drawable(&function.label[..function.label.floor_char_boundary(1024)]);
        let member = || {
            let is_path = !self.raw && !whole.contains(['(', '[', ' ']) && function.layer() > 0;
            whole
                .rsplit([':', '.'])
                .next()
                .filter(|member| {
                    is_path && member.len() > 2 && !member.starts_with(|c: char| c.is_ascii_digit())
                })
                .unwrap_or(&whole)
        };
        match (wording, self.profile.nodes[node as usize].folded) {
            (Wording::Counted, 0) | (Wording::Whole, _) => whole,
            (Wording::Counted, folded) => format!("{whole} +{folded}"),
            (Wording::Member, _) => member().to_owned(),
            (Wording::Cut(bytes), _) => {
                format!(
                    "{}…",
                    &member()[..member().floor_char_boundary(bytes.into())]
                )
            }
        }
    }

    /// The label for a box from `left` to `right`: the one before, if that still fits and is not much too short.
    pub fn place(
        &mut self,
        node: NodeId,
        left: i16,
        right: i16,
        before: Option<Label>,
    ) -> Option<Label> {
        let inset = (self.character / 3).max(1) as i16;
        let (left, right) = (left + inset, right - inset - 1);
        let room = i32::from(right - left);
        if room < 2 * self.character {
            return None;
        }
        // In a box that has grown far around it, a label left at one end would seem to belong to the neighbour.
        let margin =
            ((room - 4 * before.map_or(0, |label| i32::from(label.width))) / 5).max(0) as i16;
        let kept = before
            .filter(|label| label.x >= left + margin && label.x + label.width <= right - margin);
        // A new label leaves slack, so that the next small move does not displace it.
        let slack = if kept.is_some() {
            2 * self.character + room / 8
        } else {
            self.character / 2 + room / 12
        };
        let best = self.best_within(node, room - slack);
        let is_better = |&(wording, width): &(Wording, i32)| {
            kept.is_none_or(|kept| {
                width > i32::from(kept.width)
                    && (wording != Wording::Member || matches!(kept.wording, Wording::Cut(_)))
            })
        };
        let displaced = before
            .filter(|label| kept.is_none() && i32::from(label.width) + self.character <= room);
        let displaced = displaced.map(|label| (label.wording, i32::from(label.width)));
        let Some((wording, width)) = best
            .filter(is_better)
            .into_iter()
            .chain(displaced)
            .max_by_key(|option| option.1)
        else {
            return kept;
        };
        Some(Label {
            x: left + ((room - width) / 2) as i16,
            width: width as i16,
            wording,
        })
    }

    fn best_within(&mut self, node: NodeId, room: i32) -> Option<(Wording, i32)> {
        const UNCUT: [Wording; 3] = [Wording::Counted, Wording::Whole, Wording::Member];
        let widths = self.widths.get(&node).copied().unwrap_or_else(|| {
            UNCUT.map(|wording| self.typeface.width(&self.worded(node, wording), self.size))
        });
        self.widths.insert(node, widths);
        UNCUT
            .into_iter()
            .zip(widths)
            .find(|&(_, width)| width <= room)
            .or_else(|| {
                (room >= FEWEST_CHARACTERS * self.character).then(|| {
                    let bytes = self.typeface.prefix_within(
                        &self.worded(node, Wording::Member),
                        self.size,
                        room,
                    );
                    let wording = Wording::Cut(bytes.min(255) as u8);
                    (
                        wording,
                        self.typeface.width(&self.worded(node, wording), self.size),
                    )
                })
            })
    }
}
