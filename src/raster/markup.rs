//! Shapes and text as SVG markup.

use std::fmt::Write;

use crate::scene::{Form, Point, Shape};

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// Appends a number with at most one decimal. This runs for every corner of every frame, and
/// `write!` is several times slower.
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

fn push_points(out: &mut String, command: char, points: &[Point]) {
    push_command(out, command, points.as_flattened());
}

fn midpoint([x, y]: Point, [to_x, to_y]: Point) -> Point {
    [x + (to_x - x) * 0.5, y + (to_y - y) * 0.5]
}

/// A smooth curve from the current point, past three control points, to `end`.
fn push_spline(out: &mut String, [first, second, third]: [Point; 3], end: Point) {
    push_points(out, 'Q', &[first, midpoint(first, second)]);
    push_points(out, 'Q', &[second, midpoint(second, third)]);
    push_points(out, 'Q', &[third, end]);
}

/// Appends path data. A form's commands never vary, only their numbers, so a browser can morph
/// between two.
pub fn push_path_data(out: &mut String, form: &Form) {
    match *form {
        Form::Block(rect) => {
            push_command(out, 'M', &[rect.x as f32, rect.y as f32]);
            push_command(out, 'h', &[rect.width as f32]);
            push_command(out, 'v', &[rect.height as f32]);
            push_command(out, 'h', &[-rect.width as f32]);
        }
        Form::Polygon(ref corners) => {
            push_points(out, 'M', &corners[..1]);
            push_points(out, 'L', &corners[1..]);
        }
        Form::Tongue([left_foot, a, b, c, tip, d, e, f, right_foot]) => {
            push_points(out, 'M', &[left_foot]);
            push_spline(out, [a, b, c], tip);
            push_spline(out, [d, e, f], right_foot);
        }
    }
    out.push('z');
}

pub fn document((width, height): (u32, u32), attributes: &str) -> String {
    const NAMESPACE: &str = "http://www.w3.org/2000/svg";
    format!(r#"<svg xmlns="{NAMESPACE}" width="{width}" height="{height}" {attributes}>"#)
}

/// A document of these shapes. Parsing an element costs more than filling it, so shapes that do not
/// overlap share one by colour.
pub fn shapes_document(size: (u32, u32), shapes: &[Shape]) -> String {
    let mut sorted: Vec<&Shape> = shapes.iter().collect();
    sorted.sort_by_key(|shape| {
        let shared_fill = shape.role.is_side_by_side().then_some(shape.fill);
        (shape.role, shared_fill)
    });
    let mut svg = document(size, r#"shape-rendering="crispEdges""#);
    for group in sorted.chunk_by(|a, b| is_one_path(a, b)) {
        let smoothing = match group[0].form {
            Form::Block(_) => "",
            _ => r#"shape-rendering="auto" "#,
        };
        let _ = write!(svg, r#"<path fill="{}" {smoothing}d=""#, group[0].fill);
        for shape in group {
            push_path_data(&mut svg, &shape.form);
        }
        svg.push_str(r#""/>"#);
    }
    svg + "</svg>"
}

fn is_one_path(a: &Shape, b: &Shape) -> bool {
    let is_block = |shape: &Shape| matches!(shape.form, Form::Block(_));
    a.role == b.role && a.fill == b.fill && is_block(a) == is_block(b)
}
