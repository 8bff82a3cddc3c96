//! The gentle step from which flames and their light are shaped.

/// From 0 at `from` to 1 at `to`, with gentle ends.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}
