//! The words for what was measured, and for the functions that a sentence names.

use super::{Sentences, share};
use crate::analysis::path::{MOST, Path, Step, has_vague_name};
use crate::analysis::{FunctionId, member_of};
use crate::recording::{MeasureName, MeasureUnit};

impl Sentences<'_> {
    /// What follows a share of the whole recording: `of CPU time`, `of the 120 MB allocated`.
    pub(super) fn of_the_whole(&self) -> String {
        let measure = self.profile.measure;
        match measure.name {
            _ if self.selection.is_the_run() => "of the run".into(),
            MeasureName::Allocated | MeasureName::Blocked if measure.unit != MeasureUnit::Count => {
                format!("of the {} {}", measure.write(measure.total), measure.name)
            }
            _ => self.of_a_stretch(),
        }
    }

    /// What follows a share of a stretch of time.
    pub(super) fn of_a_stretch(&self) -> String {
        format!("of {}", self.profile.noun)
    }

    /// What a change of load is a change in.
    pub(super) fn load(&self) -> &'static str {
        match self.profile.measure.name {
            MeasureName::Cpu => "CPU use",
            MeasureName::Allocated => "the rate of allocation",
            MeasureName::Live => "live memory",
            MeasureName::Blocked => "blocking",
            _ => "the load",
        }
    }

    /// A library's function without a class gets its package, as in `yaml's parse`.
    pub(super) fn name(&self, id: FunctionId) -> String {
        let function = &self.profile.functions[id as usize];
        match function.stands_for_activity() {
            Some(activity) => activity.in_a_sentence().into(),
            None if function.is_bare() => self.with_package(id),
            None => self.profile.short_title(id),
        }
    }

    /// A detail's name. It has its package, unless the subject's name has just given that.
    fn name_after(&self, subject: Step, id: FunctionId) -> String {
        let package = self.profile.package_of(subject.function);
        let is_bare = self.profile.functions[subject.function as usize].is_bare();
        match is_bare && package.is_some() && package == self.profile.package_of(id) {
            true => self.profile.short_label(id),
            false => self.with_package(id),
        }
    }

    /// For a library call, its name with its package, as in `logback's Logger.debug`.
    fn with_package(&self, id: FunctionId) -> String {
        /// In bytes. Beside its package, a longer label is given without its class.
        const LONGEST: usize = 24;
        let label = self.profile.short_label(id);
        let Some(package) = self.profile.package_of(id) else {
            return self.profile.short_title(id);
        };
        let possessive = if package.ends_with('s') { "'" } else { "'s" };
        if label.len() > LONGEST && !has_vague_name(&label) {
            format!("{package}{possessive} {}", member_of(&label))
        } else {
            format!("{package}{possessive} {label}")
        }
    }

    /// `, mostly in django's get_object` if that is true, and else `, 28% of it in indent.js`.
    pub(super) fn mostly(&self, path: &Path) -> String {
        match path.detail(&self.profile.functions) {
            Some(Step { function, share }) if share > MOST => {
                format!(", mostly in {}", self.name_after(path.subject(), function))
            }
            Some(detail) => format!(
                ", {} of it in {}",
                share(detail.share),
                self.name_after(path.subject(), detail.function)
            ),
            None => String::new(),
        }
    }

    /// `, parse 30% and send 20%`, to follow the subject's share. Shares are of `whole`.
    pub(super) fn beside(&self, rivals: &[Step], whole: f64) -> String {
        let rival = |(index, rival): (usize, &Step)| {
            let joint = if index + 1 == rivals.len() {
                ", and"
            } else {
                ","
            };
            format!(
                "{joint} {} {}",
                self.name(rival.function),
                share(rival.share / whole)
            )
        };
        rivals.iter().enumerate().map(rival).collect()
    }

    /// `68% of that is in Django's get_object.`
    pub(super) fn explanation(&self, path: &Path) -> Option<String> {
        let detail = path.detail(&self.profile.functions)?;
        Some(format!(
            "{} of that is in {}.",
            share(detail.share),
            self.name_after(path.subject(), detail.function)
        ))
    }
}
