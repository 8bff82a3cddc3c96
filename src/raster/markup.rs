//! Shapes and text as SVG markup.

use std::fmt::Write;

use crate::scene::{Form, Point, Shape};

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Appends a number with at most one decimal. This runs for every corner of every frame, and `write!` is several times slower.
fn push_number(out: &mut String, value: f32) {
    let tenths = (value * 10.0).round() as i32;
    if tenths < 0 {
        out.push('-');
    }
    out.push_str(itoa::Buffer::new().format(tenths.unsigned_abs() / 10));
    if tenths % 10 != 0 {
        out.extend(['.', char::from(b'0' + (tenths.unsigned_abs() % 10) as u8)]);
    }
}

fn push_command(out: &mut String, command: char, numbers: &[f32]) {
    out.push(command);
    for (index, &number) in numbers.iter().enumerate() {
        if index > 0 {
            out.push(' ');
        }
        push_number(out, number);
    }
}

/// Appends path data. A form's commands never vary, only their numbers, so a browser can morph between two.
pub fn push_path_data(out: &mut String, form: &Form) {
    let between =
        |a: Point, b: Point, part: f32| [a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part];
    let mut draw =
        |command: char, points: &[Point]| push_command(out, command, points.as_flattened());
    match *form {
        Form::Block(rect) => {
            draw('M', &[[rect.x as f32, rect.y as f32]]);
            for (command, length) in [('h', rect.width), ('v', rect.height), ('h', -rect.width)] {
                push_command(out, command, &[length as f32]);
            }
        }
        Form::Brick(points) => [('M', 0..1), ('C', 1..4), ('L', 4..5), ('C', 5..8)]
            .into_iter()
            .for_each(|(command, at)| draw(command, &points[at])),
        Form::Tongue(points) => {
            draw('M', &points[..1]);
            for control in [1, 2, 3, 5, 6, 7] {
                let end = if control % 4 == 3 {
                    points[control + 1]
                } else {
                    between(points[control], points[control + 1], 0.5)
                };
                draw('Q', &[points[control], end]);
            }
        }
    }
    out.push('z');
}

pub fn document(size: (u32, u32), attributes: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" {attributes}>"#,
        size.0, size.1
    )
}

/// A document of these shapes. Parsing an element costs more than filling it, so shapes that do not overlap share one by colour.
pub fn shapes_document(size: (u32, u32), shapes: &[Shape]) -> String {
    let mut sorted: Vec<&Shape> = shapes.iter().collect();
    sorted.sort_by_key(|shape| {
        (
            shape.role,
            shape.role.is_side_by_side().then_some(shape.fill),
        )
    });
    let mut svg = document(size, r#"shape-rendering="crispEdges""#);
    for group in sorted.chunk_by(|a, b| (a.role, a.fill) == (b.role, b.fill)) {
        let is_curved = !matches!(group[0].form, Form::Block(_));
        let _ = write!(
            svg,
            r#"<path fill="{}" {}d=""#,
            group[0].fill,
            if is_curved {
                r#"shape-rendering="auto" "#
            } else {
                ""
            }
        );
        group
            .iter()
            .for_each(|shape| push_path_data(&mut svg, &shape.form));
        svg.push_str(r#""/>"#);
    }
    svg + "</svg>"
}
