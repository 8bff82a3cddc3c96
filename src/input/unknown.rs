//! Says what an input is when no reader takes it, and what to do.

use memchr::memmem;

pub const READABLE: &str = "flamereel reads perf.data, `perf script` text, JFR, .cpuprofile, pprof, \
    Firefox Profiler, speedscope and trace-event JSON, folded stacks, flamegraph SVGs and more: \
    --help lists them under --input-format";
const EXAMINED_BYTES: usize = 4096;
/// Less than this of damaged data says nothing about its format.
const FEWEST_TELLING_BYTES: usize = 1024;

pub fn explain(head: &[u8], damaged: bool) -> String {
    let has = |text: &str| memmem::find(head, text.as_bytes()).is_some();
    let is_binary = head.iter().take(EXAMINED_BYTES).any(|&byte| byte < b'\t');
    if damaged && head.len() < FEWEST_TELLING_BYTES {
        "the compressed data is cut off or damaged before the first sample; copy the file again"
            .into()
    } else if head.trim_ascii().is_empty() {
        "it is empty; check that the profiler ran and wrote its output".into()
    } else if has("<trace-toc") {
        "this is xctrace's table of contents; export the samples with \
         --xpath '//table[@schema=\"time-profile\"]'"
            .into()
    } else if has("<html") || has("<!DOCTYPE html") {
        "this is an HTML page, not a recording; give the file that the profiler wrote".into()
    } else if has("# Overhead") || has("# Children") {
        "this is `perf report` output, which has no times; \
         give the perf.data file or `perf script` text"
            .into()
    } else if is_binary {
        format!("this is binary data of no known format; {READABLE}")
    } else {
        format!("no samples found in this text; {READABLE}")
    }
}

/// Text that a reader would misread: UTF-16 without a byte order mark, or lines that end in a bare
/// carriage return.
pub fn encoding_problem(head: &[u8]) -> Option<&'static str> {
    const EXAMINED_UNITS: usize = 8;
    let units = head.as_chunks().0.get(..EXAMINED_UNITS).unwrap_or_default();
    let is_wide_letter =
        |unit: &[u8; 2]| unit.contains(&0) && unit.iter().any(|&byte| byte >= b'\t');
    let is_utf16 = !units.is_empty() && units.iter().all(is_wide_letter);
    let has_bare_returns =
        head.trim_ascii_end().contains(&b'\r') && !head.contains(&b'\n') && !head.contains(&0);
    // JSON and XML take a carriage return for a space.
    let is_made_of_lines = super::json::start(head).is_none() && !head.starts_with(b"<");
    (is_utf16 || (has_bare_returns && is_made_of_lines)).then_some(
        "this text is UTF-16 without a byte order mark, or has no line feeds; \
         save it as UTF-8 text with the usual line ends",
    )
}
