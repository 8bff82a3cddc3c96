//! Which reader takes an input.

use super::json::{self, firefox, pyinstrument, speedscope, stackprof, trace, v8};
use super::source::Source;
use super::{
    Context, DETECTION_BYTES, InputFormat, async_profiler, austin, bcc, bpftrace, cprofile, dtrace,
    flamegraph_svg, folded, go_text, jfr, jstack, macos_sample, perf_data, perf_script, pprof,
    text, unknown, unread, xctrace,
};
use crate::common::named::Named;
use crate::error::Result;
use crate::recording::Recording;

type Reader = fn(&mut Source<'_>, &mut Context<'_>) -> Result<Recording>;
/// Whether a file that starts with these bytes is of a format.
type Sign = fn(&[u8]) -> bool;

/// Formats that say what they are.
const DECLARED: &[(InputFormat, Sign)] = &[
    (InputFormat::PerfData, perf_data::detect),
    (InputFormat::Jfr, jfr::detect),
    (InputFormat::Cprofile, cprofile::detect),
    (InputFormat::Pprof, pprof::detect),
    (InputFormat::Xctrace, xctrace::detect),
    (InputFormat::FlamegraphSvg, flamegraph_svg::detect),
];
/// Plain text, in order of how distinctive its signs are.
const TEXTS: &[(InputFormat, Sign)] = &[
    (InputFormat::Jstack, jstack::detect),
    (InputFormat::GoText, go_text::detect),
    (InputFormat::AsyncProfiler, async_profiler::detect),
    (InputFormat::MacosSample, macos_sample::detect),
    (InputFormat::Austin, austin::detect),
    (InputFormat::Bpftrace, bpftrace::detect),
    (InputFormat::Bcc, bcc::detect),
    (InputFormat::PerfScript, perf_script::detect),
    (InputFormat::Dtrace, dtrace::detect),
    (InputFormat::Folded, folded::detect),
];
/// A guess is given up if it leaves this many lines unread for each sample or call that it finds.
const MOSTLY_UNREAD: u64 = 10;

fn reader_of(format: InputFormat) -> Reader {
    match format {
        InputFormat::PerfData => perf_data::read,
        InputFormat::PerfScript => perf_script::read,
        InputFormat::Jfr => jfr::read,
        InputFormat::Cpuprofile => v8::read,
        InputFormat::ChromeTrace | InputFormat::TraceEvent => trace::read,
        InputFormat::Speedscope => speedscope::read,
        InputFormat::Firefox => firefox::read,
        InputFormat::Stackprof => stackprof::read,
        InputFormat::Pprof => pprof::read,
        InputFormat::Xctrace => xctrace::read,
        InputFormat::MacosSample => macos_sample::read,
        InputFormat::Austin => austin::read,
        InputFormat::Bpftrace => bpftrace::read,
        InputFormat::Bcc => bcc::read,
        InputFormat::Dtrace => dtrace::read,
        InputFormat::Folded => folded::read,
        InputFormat::FlamegraphSvg => flamegraph_svg::read,
        InputFormat::Jstack => jstack::read,
        InputFormat::Heapprofile => v8::heap::read,
        InputFormat::GoText => go_text::read,
        InputFormat::AsyncProfiler => async_profiler::read,
        InputFormat::Cprofile => cprofile::read,
        InputFormat::Pyinstrument => pyinstrument::read,
    }
}

pub fn read(source: &mut Source<'_>, context: &mut Context<'_>) -> Result<Recording> {
    // Unless samples are awaited, the answer must not depend on how a pipe happens to deliver its bytes.
    let is_live = context.feed.is_some();
    while !is_live && source.head().len() < DETECTION_BYTES && source.peek_more()? {}
    let given = context.options.format;
    if let Some(problem) = unknown::encoding_problem(source.head()) {
        return Err(source.invalid(problem));
    }
    let format = given.map_or_else(|| detect(source), Ok)?;
    let mut recording = reader_of(format)(source, context)?;
    let understood = (recording.len() + recording.stacks.len()) as u64;
    if given.is_none() && !is_live && source.skipped_lines() > MOSTLY_UNREAD * understood {
        return Err(source.invalid(format!(
            "a few lines look like {format}, but nearly all cannot be read; \
             if that is what it is, give --input-format {format}"
        )));
    }
    if recording.format.is_empty() {
        recording.format = format.name();
    }
    if source.is_damaged() {
        recording.warn(source.cut_off_warning());
    }
    Ok(recording)
}

fn detect(source: &mut Source<'_>) -> Result<InputFormat> {
    loop {
        let head = source.head();
        let first_of = |signs: &[(InputFormat, Sign)]| {
            let found = signs.iter().find(|(_, is_it)| is_it(head));
            found.map(|&(format, _)| format)
        };
        if let Some(format) = first_of(DECLARED) {
            return Ok(format);
        }
        if let Some(advice) = unread::conversion(head) {
            return Err(source.invalid(advice));
        }
        if json::start(head).is_some() {
            return json::detect(source);
        }
        if let Some(format) = is_plain_text(head).then(|| first_of(TEXTS)).flatten() {
            return Ok(format);
        }
        if !source.peek_more()? {
            text::check_first_line(source)?;
            return Err(source.invalid(unknown::explain(source.head(), source.is_damaged())));
        }
    }
}

/// Binary data and markup can hold lines that look like samples.
fn is_plain_text(head: &[u8]) -> bool {
    const EXAMINED_BYTES: usize = 1024;
    const BYTES_PER_STRAY_CONTROL: usize = 100;
    const MARKUP: [&[u8]; 4] = [b"<?xml", b"<svg", b"<!", b"<html"];

    let start = &head[..head.len().min(EXAMINED_BYTES)];
    let controls = start.iter().filter(|&&byte| byte < b'\t').count();
    let is_binary = controls > 1 + start.len() / BYTES_PER_STRAY_CONTROL;
    let is_markup = MARKUP
        .iter()
        .any(|tag| start.trim_ascii_start().starts_with(tag));
    !is_binary && !is_markup
}
