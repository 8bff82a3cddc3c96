//! Finds the options that the user gave, and that an output has no use for.
//!
//! An option that only spells out the default is obeyed, and so is not one of these.

mod case;
mod table;

use std::fmt;

use self::case::Case;
use super::{Brief, Medium, Subject};
use crate::options::Options;

/// An option that has no effect. It displays as its warning.
#[derive(Clone, Copy, Debug)]
pub struct Unused {
    /// Without its dashes, as in a config file.
    pub option: &'static str,
    /// Where it has no effect, and after a semicolon what to do.
    pub reason: &'static str,
}

impl Unused {
    /// Of the options as they were `given`, from which those of `brief` may differ.
    pub fn find(given: &Options, brief: &Brief, subject: Subject<'_>, medium: Medium) -> Vec<Self> {
        let mut found: Vec<Self> = Vec::new();
        for unused in table::rows(given, &Case::new(brief, subject, medium)) {
            if unused.is_news_to(given) && !unused.is_among(&found) {
                found.push(unused);
            }
        }
        found
    }

    /// Whether that option is there, for whichever reason.
    pub fn is_among(&self, others: &[Self]) -> bool {
        others.iter().any(|other| other.option == self.option)
    }

    /// A saved config is played again with any outputs, so its own keys are not reported.
    pub fn is_news_to(&self, given: &Options) -> bool {
        !given.replayed.contains(&self.option)
    }
}

impl fmt::Display for Unused {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "--{} has no effect {}", self.option, self.reason)
    }
}
