//! The words for memory: what allocates, what holds and what grows.

use super::{Sentences, share};
use crate::analysis::findings::Finding;
use crate::analysis::path::Path;
use crate::common::units;
use crate::recording::{MeasureName, MeasureUnit, Unit};

impl Sentences<'_> {
    /// `None` unless memory or another level was measured.
    pub(super) fn of_memory(&self, finding: &Finding, path: &Path) -> Option<String> {
        let subject = path.subject();
        let growth = match finding {
            Finding::Growth(growth) => Some(growth),
            _ => None,
        };
        let measure = self.profile.measure;
        let name = self.opening_name(subject.function);
        let (its, all) = (
            measure.write(subject.share * measure.total),
            measure.write(measure.total),
        );
        let mostly = self.mostly(path);
        Some(match (growth, measure.name, measure.unit) {
            (growth, ..) if self.selection.is_of_survivors() => {
                let count = self.selection.count();
                let part = match self.selection.meaning.unit {
                    Unit::Samples
                        if self
                            .selection
                            .samples
                            .iter()
                            .all(|sample| sample.value == 1.0) =>
                    {
                        format!(
                            "{} of {}",
                            units::count((subject.share * count).round()),
                            units::count(count)
                        )
                    }
                    _ => format!("{} of the", share(subject.share)),
                };
                let survivors = format!("{name} allocated {part} sampled survivors");
                match growth {
                    Some(growth) => format!(
                        "{survivors}, as the heap grew from {} to {}",
                        units::bytes(growth.from),
                        units::bytes(growth.to)
                    ),
                    None => survivors,
                }
            }
            (Some(growth), ..) => {
                let noun = match &self.selection.meaning.unit {
                    Unit::Things(things) => format!(" {things}"),
                    _ => String::new(),
                };
                let from = if growth.from == 0.0 {
                    "nothing".into()
                } else {
                    measure.write(growth.from)
                };
                format!(
                    "{name} grows from {from} to {}{noun}",
                    measure.write(growth.to)
                )
            }
            (_, MeasureName::Live, MeasureUnit::Bytes) => {
                format!("{name} holds {its} of the {all} in use{mostly}")
            }
            (_, MeasureName::Allocated, MeasureUnit::Bytes) => {
                format!("{name} allocates {its} of {all}{mostly}")
            }
            _ => return None,
        })
    }
}
