//! Outlines a caption's boxes, and puts its few words beside the widest, where they cover no label.

use super::pen::Pen;
use crate::captions::Caption;
use crate::scene::panel::Mark;
use crate::scene::{Rect, Role, Scene, Text, palette};

/// A note is at most the canvas's width divided by this.
const WIDEST_PARTS: i32 = 2;
/// In stroke widths. On a narrower box, an outline would hide the box.
const NARROWEST_OUTLINED: i32 = 8;
/// To cover a box is as bad as to stand this many times the covered width away, and a label worse.
const COVERING_A_BOX: i32 = 8;
const COVERING_A_LABEL: i32 = 100;
/// `Role::Callout` ids. The strip's and the status line's are lower.
const PLATE: u32 = 4;
const LEADER: u32 = 5;

/// Whether a caption is drawn as a note, and so needs no strip.
pub fn holds(pen: &Pen<'_>, caption: &Caption) -> bool {
    let spec = &pen.spec;
    // A sentence on the rest of a comparison is not about its box.
    let is_about_box =
        caption.function().is_some() && (caption.is_users || spec.mode.contrast().is_none());
    spec.style.explains
        && spec.metrics.stroke > 0
        && is_about_box
        && caption.detail.is_empty()
        && pen.width(&pen.typeface.drawable(&caption.text), spec.metrics.aside)
            <= pen.canvas().width / WIDEST_PARTS
}

pub fn outline(scene: &mut Scene, pen: &Pen<'_>, marks: &[Mark]) {
    let stroke = pen.spec.metrics.stroke;
    let is_wide = |mark: &&Mark| stroke > 0 && mark.rect.width >= NARROWEST_OUTLINED * stroke;
    for (mark, id) in marks.iter().filter(is_wide).zip(0..) {
        let around = mark.rect.inset(-stroke / 2, -stroke / 2);
        scene.outline(Role::Pointer, id, pen.spec.inks.pointer(), around, stroke);
    }
}

/// Adds the note to `own`, within `area`. `scene` has the graph, and loses any label that the note must cover.
pub fn draw(
    own: &mut Scene,
    scene: &mut Scene,
    pen: &Pen<'_>,
    area: Rect,
    mark: Option<&Mark>,
    words: &str,
) {
    let (inks, metrics) = (&pen.spec.inks, &pen.spec.metrics);
    let unsaid = mark.map_or("", |mark| &mark.unsaid);
    let joint = if unsaid.is_empty() || words.is_empty() {
        ""
    } else {
        ", "
    };
    let words = format!("{unsaid}{joint}{words}");
    let text = pen.text(
        area.inset(metrics.padding, 0),
        &words,
        metrics.aside,
        inks.text,
    );
    if words.is_empty() || metrics.stroke == 0 || area.height < metrics.aside.line {
        return;
    }
    let labels: Vec<Rect> = scene
        .texts
        .iter()
        .map(|text| pen.bounds(text))
        .filter(|label| label.overlaps(area))
        .collect();
    let width = pen.width_of(&text);
    if let Some(Mark { rect, fill, .. }) =
        mark.filter(|mark| mark.rect.height as f32 >= metrics.aside.style.size)
    {
        let ends = labels
            .iter()
            .filter(|label| label.overlaps(*rect))
            .map(|label| label.right());
        let x = ends.max().unwrap_or(rect.x) + 2 * metrics.padding;
        // The box's end is kept free for its fold mark.
        if x + width + 2 * metrics.padding <= rect.right() {
            let (ink, ground) = (palette::ink_on(*fill), *fill);
            return own.texts.push(Text {
                x,
                y: rect.y,
                height: rect.height,
                ink,
                ground,
                ..text
            });
        }
    }
    let is_box = |role: Role| matches!(role, Role::Bar | Role::Slivers);
    let boxes = scene
        .shapes
        .iter()
        .filter(|shape| is_box(shape.role))
        .map(|shape| shape.form.bounds());
    let boxes: Vec<Rect> = boxes.filter(|rect| rect.overlaps(area)).collect();
    let target = mark.map_or(
        Rect {
            width: 0,
            height: 0,
            ..area
        },
        |mark| mark.rect,
    );
    let size = Rect::new(0, 0, width + metrics.padding, metrics.aside.line);
    let plate = Room {
        area,
        boxes: &boxes,
        labels: &labels,
        target,
    }
    .best(size, metrics.padding);
    scene
        .texts
        .retain(|label| !pen.bounds(label).overlaps(plate));
    let hue = mark.map_or(inks.text, |mark| palette::as_text(mark.fill, inks));
    own.block(Role::Callout, PLATE, inks.ground, plate);
    let x = plate.x + metrics.padding / 2;
    own.texts.push(Text {
        x,
        y: plate.y,
        height: plate.height,
        ink: hue,
        ..text
    });
    let is_clear =
        |line: &Rect| mark.is_some() && !labels.iter().any(|label| label.overlaps(*line));
    if let Some(line) = leader(plate, target, metrics.stroke).filter(is_clear) {
        own.block(Role::Callout, LEADER, hue, line);
    }
}

struct Room<'a> {
    area: Rect,
    boxes: &'a [Rect],
    labels: &'a [Rect],
    target: Rect,
}

impl Room<'_> {
    /// Of the places that touch an edge of a box, the nearest to the target that covers least.
    fn best(&self, size: Rect, margin: i32) -> Rect {
        let Self { area, target, .. } = *self;
        let lefts = self
            .boxes
            .iter()
            .flat_map(|rect| [rect.right() + margin, rect.x - margin - size.width]);
        let centred = target.x + (target.width - size.width) / 2;
        let mut lefts: Vec<i32> = lefts
            .chain([centred])
            .map(|x| x.min(area.right() - size.width).max(area.x))
            .collect();
        let tops = self.boxes.iter().flat_map(|rect| {
            [
                rect.y + (rect.height - size.height) / 2,
                rect.y - margin - size.height,
                rect.bottom() + margin,
            ]
        });
        let mut tops: Vec<i32> = tops
            .chain([area.y])
            .map(|y| y.min(area.bottom() - size.height).max(area.y))
            .collect();
        for places in [&mut lefts, &mut tops] {
            places.sort_unstable();
            places.dedup();
        }
        let places = tops
            .iter()
            .flat_map(|&y| lefts.iter().map(move |&x| Rect { x, y, ..size }));
        // Covering only adds to the cost, so the search ends at the first place that is too far to win.
        let mut places: Vec<(i32, Rect)> =
            places.map(|place| (self.distance(place), place)).collect();
        places.sort_by_key(|&(distance, _)| distance);
        let (mut least, mut best) = (i32::MAX, size);
        for (distance, place) in places {
            if distance >= least {
                break;
            }
            let cost = distance + self.covering(place);
            if cost < least {
                (least, best) = (cost, place);
            }
        }
        best
    }

    fn covering(&self, place: Rect) -> i32 {
        let covered = |rects: &[Rect]| {
            rects
                .iter()
                .map(|rect| rect.within(place))
                .map(|part| part.width * part.height)
                .sum::<i32>()
                / place.height
        };
        COVERING_A_BOX * covered(self.boxes)
            + COVERING_A_LABEL * (covered(self.labels) + covered(&[self.target]))
    }

    fn distance(&self, place: Rect) -> i32 {
        let target = self.target;
        let across = (target.x - place.right())
            .max(place.x - target.right())
            .max(0);
        let down = (target.y - place.bottom())
            .max(place.y - target.bottom())
            .max(0);
        // Only a place in line with the target can be joined to it.
        let off_line = if across > 0 && down > 0 {
            place.width
        } else {
            0
        };
        let off_row = (place.y + place.height / 2 - target.y - target.height / 2).abs();
        across + down + off_row / 2 + off_line
    }
}

/// A straight line between two rectangles, if they are in line.
fn leader(from: Rect, to: Rect, stroke: i32) -> Option<Rect> {
    let [left, right] = [from.x.max(to.x), from.right().min(to.right())];
    let [top, bottom] = [from.y.max(to.y), from.bottom().min(to.bottom())];
    match (left < right, top < bottom) {
        (true, false) => Some(Rect::new(
            (left + right - stroke) / 2,
            bottom,
            stroke,
            top - bottom,
        )),
        (false, true) => Some(Rect::new(
            right,
            (top + bottom - stroke) / 2,
            left - right,
            stroke,
        )),
        _ => None,
    }
}
