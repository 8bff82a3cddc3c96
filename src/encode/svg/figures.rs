//! The scenes' shapes and text, as animated markup.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::anchors::Anchors;
use super::keyframes::{Change, Keyframes};
use super::{Layers, labels};
use crate::raster::markup;
use crate::scene::{Form, Rect, Role, Scene, Shape, Typeface};

#[derive(Clone, Copy)]
struct Appearance<'a> {
    scene: usize,
    shape: &'a Shape,
}

/// A form with no area, from which the real one grows.
fn collapsed(form: &Form) -> Form {
    match *form {
        Form::Polygon(ref corners) => Form::Polygon(vec![corners[0]; corners.len()].into()),
        Form::Block(rect) => Form::Block(Rect { width: 0, ..rect }),
        Form::Tongue([foot, ..]) => Form::Tongue([foot.map(f32::round); 9]),
    }
}

/// How a shape looks in a scene that lacks it, by its nearest appearance.
fn absent(anchors: &Anchors, nearest: &Appearance<'_>, scene: usize) -> Form {
    let Shape { role, form, .. } = nearest.shape;
    let mut form = collapsed(form);
    if let (Role::Bar | Role::Glow | Role::Slivers | Role::CutMark, Form::Block(rect)) =
        (role, &mut form)
        && nearest.scene.abs_diff(scene) == 1
    {
        rect.x = anchors.x_in(scene, nearest.scene, *rect).unwrap_or(rect.x);
    }
    form
}

/// One shape through all scenes.
fn morphing_shape(
    keyframes: &Keyframes,
    anchors: &Anchors,
    appearances: &[Appearance<'_>],
    scenes: usize,
) -> String {
    let mut outlines = Vec::with_capacity(scenes);
    let mut fills = Vec::with_capacity(scenes);
    for scene in 0..scenes {
        let next = appearances.partition_point(|appearance| appearance.scene < scene);
        let due = appearances.get(next).filter(|next| next.scene <= scene + 1);
        let nearest = due.unwrap_or(&appearances[next.saturating_sub(1)]);
        let Shape { form, fill, .. } = nearest.shape;
        let form = if nearest.scene == scene {
            form
        } else {
            &absent(anchors, nearest, scene)
        };
        let mut outline = String::new();
        markup::push_path_data(&mut outline, form);
        outlines.push(outline);
        fills.push(fill.to_string());
    }
    let change = if appearances[0].shape.role.is_with_text() {
        Change::Jump
    } else {
        Change::Glide
    };
    format!(
        r#"<path fill="{}" d="{}">{}{}</path>"#,
        fills[0],
        outlines[0],
        keyframes.animate("d", &outlines, change),
        keyframes.animate("fill", &fills, Change::Jump)
    )
}

/// Each shape glides from scene to scene.
pub fn morphing(typeface: &Typeface, keyframes: &Keyframes, scenes: &[Scene]) -> Layers {
    let mut shapes: BTreeMap<(Role, u32), Vec<Appearance<'_>>> = BTreeMap::new();

    for (index, scene) in scenes.iter().enumerate() {
        for shape in &scene.shapes {
            let appearances = shapes.entry((shape.role, shape.id)).or_default();
            appearances.push(Appearance {
                scene: index,
                shape,
            });
        }
    }
    let anchors = Anchors::new(scenes);
    let layer = |is_its: fn(Role) -> bool| -> String {
        shapes
            .par_iter()
            .filter(|((role, _), _)| is_its(*role))
            .map(|(_, appearances)| morphing_shape(keyframes, &anchors, appearances, scenes.len()))
            .collect()
    };
    Layers {
        flames: layer(|role| role <= Role::Joint),
        behind: layer(|role| role > Role::Joint && !role.is_in_front()),
        in_front: layer(Role::is_in_front) + &labels::all(typeface, keyframes, &anchors, scenes),
    }
}

/// Each scene whole, faded or cut to. Adding the two halves of a fade makes a true cross-dissolve.
pub fn switching(
    typeface: &Typeface,
    keyframes: &Keyframes,
    scenes: &[Scene],
    change: Change,
) -> Layers {
    let mut all = Layers::default();
    for (index, scene) in scenes.iter().enumerate() {
        let mut opacities = vec!["0"; scenes.len()];
        opacities[index] = "1";
        let first = opacities[0];
        let motion = keyframes.animate("opacity", &opacities, change);
        let group = |content: String| {
            format!(
                r#"<g opacity="{first}" style="mix-blend-mode:plus-lighter">{motion}{content}</g>"#
            )
        };
        let still = morphing(typeface, &Keyframes::still(), std::slice::from_ref(scene));
        all.flames += &group(still.flames);
        all.behind += &group(still.behind);
        all.in_front += &group(still.in_front);
    }
    let isolated = |layer: String| format!(r#"<g style="isolation:isolate">{layer}</g>"#);
    Layers {
        flames: isolated(all.flames),
        behind: isolated(all.behind),
        in_front: isolated(all.in_front),
    }
}
