//! An encoder's setting for quality.

pub struct Dial {
    pub unstrained: f64,
    /// How far a strain of 1 turns it.
    pub turn: f64,
    pub end: f64,
}

impl Dial {
    pub fn at(&self, strain: f64) -> f64 {
        let value = self.unstrained + self.turn * strain;
        if self.turn > 0.0 {
            value.min(self.end)
        } else {
            value.max(self.end)
        }
    }
}
