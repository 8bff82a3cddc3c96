//! How a comparison shows its two recordings.

use super::brief::Brief;
use super::format::Medium;
use crate::analysis::compare::Pair;
use crate::common::printable::printable;
use crate::options::Layout;
use crate::scene::{Contrast, Showing};

const USUAL_NAMES: [&str; 2] = ["before", "after"];

impl Brief {
    /// What a clip of this pair shows.
    pub fn showing(&self, pair: &Pair) -> Showing {
        match self.options.compare.layout {
            Some(Layout::Side) if pair.can_play() => Showing::Playing,
            Some(Layout::Side) => Showing::Totals,
            Some(Layout::Morph) | None => Showing::Morph,
        }
    }
}

pub fn of(brief: &Brief, pair: &Pair, medium: Medium) -> Contrast {
    let options = &brief.options.compare;
    let showing = match brief.showing(pair) {
        Showing::Playing if brief.options.view.at.is_some() => Showing::Playing,
        _ if medium.is_still => Showing::Totals,
        showing => showing,
    };
    let names = match &options.names {
        Some(names) => names.each_ref().map(|name| printable(name).into_owned()),
        None => USUAL_NAMES.map(String::from),
    };
    let (width, height) = brief.size();
    // One above the other, widths compare at a glance. Fires must both stand on the ground.
    let wants_side = options.layout == Some(Layout::Side) && width > height;
    Contrast {
        showing,
        names,
        is_stacked: !wants_side && !brief.style.burns,
    }
}
