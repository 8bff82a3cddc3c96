//! Warns of options that have no effect.

use super::{Reel, Report};
use crate::analysis::running_line;
use crate::input::InputFormat;
use crate::options::named::Named;
use crate::options::{Diff, Options};
use crate::plan::{Container, Medium, Unused};
use crate::recording::Recording;

const TELL_INLINED_CALLS: [InputFormat; 3] = [
    InputFormat::PerfData,
    InputFormat::Pprof,
    InputFormat::Firefox,
];
const LINES: Unused = Unused {
    option: "lines",
    reason: "on a recording that has no source lines; build with -g",
};
const NO_INLINE: Unused = Unused {
    option: "no-inline",
    reason: "on this format; it needs perf.data, pprof or samply's file",
};

/// The warnings for options that made no difference to how any of these was read.
pub fn in_reading(options: &Options, recordings: &[&Recording]) -> Vec<String> {
    let mut recordings = recordings.to_vec();
    if let Some(Diff::Against(baseline)) = &options.view.diff {
        recordings.push(baseline);
    }
    let any = |test: fn(&Recording) -> bool| recordings.iter().any(|recording| test(recording));
    let wants_lines = options.read.lines || any(|recording| recording.has_lines);
    let lines = (wants_lines && !any(names_a_line)).then_some(LINES);
    let no_inline = (options.read.no_inline && !any(tells_inlined_calls)).then_some(NO_INLINE);
    let unused = lines.into_iter().chain(no_inline);
    let news = unused.filter(|unused| unused.is_news_to(options));
    news.map(|unused| unused.to_string()).collect()
}

fn names_a_line(Recording { frames, .. }: &Recording) -> bool {
    let is_line = |id| running_line(frames.name(id)).is_some();
    frames.ids().any(is_line)
}

fn tells_inlined_calls(recording: &Recording) -> bool {
    let is_its = |format: InputFormat| format.name() == recording.format;
    TELL_INLINED_CALLS.into_iter().any(is_its)
}

impl Reel<'_> {
    /// `given` are the user's options, from which this reel's may have been derived.
    pub(crate) fn unused(&self, given: &Options, medium: Medium) -> Vec<Unused> {
        Unused::find(given, &self.brief, self.subject(), medium)
    }

    /// Each report has warned of what its own output did not use. This leaves only the options
    /// that no output used, and adds those that a page dropped before it was made.
    pub(super) fn warn_of_whole_run(&self, outputs: &[Container], reports: &mut [Report]) {
        let unused_by = |&container: &Container| {
            let medium = match container {
                Container::File(format) => self.medium_of(format),
                Container::Directory => container.medium(),
            };
            self.unused(&self.brief.options, medium)
        };
        let of_each: Vec<Vec<Unused>> = outputs.iter().map(unused_by).collect();
        for (report, own) in reports.iter_mut().zip(&of_each) {
            for unused in own {
                let warning = unused.to_string();
                report.warnings.retain(|other| *other != warning);
                if of_each.iter().all(|others| unused.is_among(others)) {
                    report.warnings.push(warning);
                }
            }
        }
    }
}
