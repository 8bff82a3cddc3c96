//! A site's limits in words, for `--help`.

use super::{KB, KIB, MB, MIB, Rules, Upload, extensions, uploads, usual_size, usual_style};
use crate::options::{Style, Target};

impl Target {
    /// Its limits, as one line for `--help`.
    pub(crate) fn describe(self) -> String {
        let (width, height) = usual_size(Some(self));
        if usual_style(Some(self)) == Style::Blog {
            return format!(".{}: {width}x{height}, in the blog style", self.format());
        }
        let describe = |upload: &Upload| {
            format!(
                "{}: {}",
                extensions(upload.formats),
                upload.rules.describe()
            )
        };
        let kinds: Vec<String> = uploads(self).iter().map(describe).collect();
        kinds.join("; ")
    }
}

impl Rules {
    fn describe(&self) -> String {
        let units = [(MB, "MB"), (MIB, "MiB"), (KB, "kB")];
        let whole_unit = units
            .into_iter()
            .find(|&(unit, _)| self.bytes.is_multiple_of(unit));
        let (unit, unit_name) = whole_unit.unwrap_or((KIB, "KiB"));
        let mut parts = vec![format!("{} {unit_name}", self.bytes / unit)];
        if self.width != Self::ANY.width {
            parts.push(format!("{}x{}", self.width, self.height));
        }
        if self.frame_pixels != Self::ANY.frame_pixels {
            parts.push(format!("{} px a frame", self.frame_pixels));
        }
        if self.frames != Self::ANY.frames {
            parts.push(format!("{} frames", self.frames));
        }
        if self.total_pixels != Self::ANY.total_pixels {
            parts.push(format!("{} M px in all", self.total_pixels / 1_000_000));
        }
        if self.aspect != Self::ANY.aspect {
            parts.push(format!("1:{0} to {0}:1", self.aspect));
        }
        parts.extend(describe_range(self.shortest, self.longest, "s"));
        parts.extend(describe_range(self.least_fps, self.fps, "fps"));
        parts.join(", ")
    }
}

fn describe_range(least: f64, most: f64, unit: &str) -> Option<String> {
    match (least > 0.0, most < f64::MAX) {
        (true, true) => Some(format!("{least}-{most} {unit}")),
        (true, false) => Some(format!("at least {least} {unit}")),
        (false, true) => Some(format!("{most} {unit}")),
        (false, false) => None,
    }
}
