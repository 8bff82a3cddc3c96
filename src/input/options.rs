//! How a recording is read.

use std::path::PathBuf;

use crate::common::named::named_enum;

/// How a recording is read, for [`Recording::read_with`](crate::Recording::read_with).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// By default it is found from the content.
    pub format: Option<InputFormat>,
    /// Each source line is a function of its own, where the file or the debug information has lines.
    pub lines: bool,
    /// Leave out the functions that were inlined into others, where the format marks them.
    pub no_inline: bool,
    /// Source maps, or directories of them, for scripts whose maps are not found by themselves.
    pub source_maps: Vec<PathBuf>,
    /// The name of an inlined function's frame ends in `INLINED`, for writing the recording out again.
    pub(crate) marks_inlined: bool,
}

named_enum! {
    /// A kind of recording.
    InputFormat {
        /// perf's own file or pipe.
        PerfData = "perf-data",
        /// Text from `perf script` or simpleperf.
        PerfScript = "perf-script",
        /// Java Flight Recorder.
        Jfr = "jfr",
        /// A V8 profile.
        Cpuprofile = "cpuprofile",
        /// A Chrome trace with V8 profiles in it.
        ChromeTrace = "chrome-trace",
        /// Calls as trace events: py-spy, clang, viztracer.
        TraceEvent = "trace-event",
        /// speedscope's JSON.
        Speedscope = "speedscope",
        /// The Firefox Profiler's processed and Gecko formats: Firefox, samply, vernier.
        Firefox = "firefox",
        /// stackprof's JSON.
        Stackprof = "stackprof",
        /// pprof's protobuf.
        Pprof = "pprof",
        /// XML from `xctrace export`.
        Xctrace = "xctrace",
        /// The report of macOS's `sample`.
        MacosSample = "macos-sample",
        /// Austin's text.
        Austin = "austin",
        /// bpftrace's maps of stacks.
        Bpftrace = "bpftrace",
        /// The stacks of bcc's `profile` and `offcputime`.
        Bcc = "bcc",
        /// DTrace's aggregated stacks.
        Dtrace = "dtrace",
        /// Folded stacks.
        Folded = "folded",
        /// A flamegraph from flamegraph.pl, inferno or cargo-flamegraph.
        FlamegraphSvg = "flamegraph-svg",
        /// Java thread dumps, from `jstack` or `jcmd Thread.print`.
        Jstack = "jstack",
        /// A V8 sampling heap profile.
        Heapprofile = "heapprofile",
        /// Go's profiles as text, from `?debug=1`.
        GoText = "go-text",
        /// async-profiler's text report.
        AsyncProfiler = "async-profiler",
        /// Python's cProfile or `profile`, as `pstats` stores it.
        Cprofile = "cprofile",
        /// A session of pyinstrument.
        Pyinstrument = "pyinstrument",
    }
}
