//! Texts through the key frames. One that stands in a moving box glides with that box.

use std::collections::BTreeMap;

use super::anchors::Anchors;
use super::keyframes::Keyframes;
use super::text;
use crate::scene::{Rect, Scene, Text, Typeface};

/// For each text's markup, the scenes that show it.
type Showings = BTreeMap<String, Vec<bool>>;

pub fn all(
    typeface: &Typeface,
    keyframes: &Keyframes,
    anchors: &Anchors,
    scenes: &[Scene],
) -> String {
    // By the id of their box, or by `None` for those that stay where they are.
    let mut of_boxes: BTreeMap<Option<u32>, Showings> = BTreeMap::new();
    for (index, scene) in scenes.iter().enumerate() {
        for text in scene.texts.iter().filter(|text| !text.content.is_empty()) {
            let host = anchors.moving_box_under(index, text);
            let element = match host {
                None => text::element(typeface, text),
                Some((id, rect))
                    if stays_inside(typeface, text, rect, anchors.beside(index, id)) =>
                {
                    let (x, y) = origin(rect);
                    text::element(
                        typeface,
                        &Text {
                            x: text.x - x,
                            y: text.y - y,
                            ..text.clone()
                        },
                    )
                }
                Some(_) => continue,
            };
            let showings = of_boxes.entry(host.map(|(id, _)| id)).or_default();
            showings
                .entry(element)
                .or_insert_with(|| vec![false; scenes.len()])[index] = true;
        }
    }
    let markup = |(id, showings): (Option<u32>, Showings)| {
        let texts = switched(keyframes, showings);
        match id {
            Some(id) => keyframes.moving(
                &Vec::from_iter(anchors.places_of(id).into_iter().map(origin)),
                &texts,
            ),
            None => texts,
        }
    };
    of_boxes.into_iter().map(markup).collect()
}

/// The middle of a box's left edge.
fn origin(rect: Rect) -> (i32, i32) {
    (rect.x, rect.y + rect.height / 2)
}

/// A text shows until halfway to the key frames on either side, so its box must hold it until there.
fn stays_inside(
    typeface: &Typeface,
    text: &Text,
    rect: Rect,
    mut beside: impl Iterator<Item = Rect>,
) -> bool {
    let end = text.x - rect.x + typeface.width(&text.content, text.style);
    let holds = |other: Rect| {
        rect.width.midpoint(other.width) >= end
            && rect.height.midpoint(other.height) >= rect.height.min(text.style.size as i32)
    };
    beside.all(holds)
}

/// Texts that come and go together share one group, and so one `<animate>`.
fn switched(keyframes: &Keyframes, showings: Showings) -> String {
    let mut groups: BTreeMap<Vec<bool>, String> = BTreeMap::new();
    for (element, is_shown) in showings {
        *groups.entry(is_shown).or_default() += &element;
    }
    groups
        .iter()
        .map(|(is_shown, elements)| keyframes.showing(is_shown, elements))
        .collect()
}
