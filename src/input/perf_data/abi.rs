//! The numbers in perf's format, under the names that the kernel's `perf_event.h` and perf give them.

/// Most fields are this wide.
pub const WORD_BYTES: usize = 8;
pub const BUILD_ID_SIZE: usize = 20;

/// `PERF_RECORD_*`
pub mod record {
    pub const MMAP: u32 = 1;
    pub const LOST: u32 = 2;
    pub const COMM: u32 = 3;
    pub const EXIT: u32 = 4;
    pub const FORK: u32 = 7;
    pub const SAMPLE: u32 = 9;
    pub const MMAP2: u32 = 10;
    pub const LOST_SAMPLES: u32 = 13;
    pub const CALLCHAIN_DEFERRED: u32 = 22;

    /// Types from here up are perf's own, not the kernel's.
    pub const USER_TYPE_START: u32 = 64;
    pub const HEADER_ATTR: u32 = 64;
    pub const HEADER_TRACING_DATA: u32 = 66;
    pub const HEADER_BUILD_ID: u32 = 67;
    pub const FINISHED_ROUND: u32 = 68;
    pub const AUXTRACE: u32 = 71;
    pub const EVENT_UPDATE: u32 = 78;
    pub const HEADER_FEATURE: u32 = 80;
    pub const COMPRESSED: u32 = 81;
    pub const COMPRESSED2: u32 = 83;
}

/// `PERF_RECORD_MISC_*`. What a high bit means depends on the record's type.
pub mod misc {
    pub const CPUMODE_MASK: u16 = 7;
    pub const KERNEL: u16 = 1;
    pub const FORK_EXEC: u16 = 1 << 13;
    pub const MMAP_BUILD_ID: u16 = 1 << 14;
    pub const BUILD_ID_SIZE: u16 = 1 << 15;
    pub const LOST_SAMPLES_BPF: u16 = 1 << 15;
}

/// `PERF_SAMPLE_*`
pub mod sample {
    pub const IP: u64 = 1;
    pub const TID: u64 = 1 << 1;
    pub const TIME: u64 = 1 << 2;
    pub const ADDR: u64 = 1 << 3;
    pub const READ: u64 = 1 << 4;
    pub const CALLCHAIN: u64 = 1 << 5;
    pub const ID: u64 = 1 << 6;
    pub const CPU: u64 = 1 << 7;
    pub const PERIOD: u64 = 1 << 8;
    pub const STREAM_ID: u64 = 1 << 9;
    pub const RAW: u64 = 1 << 10;
    pub const BRANCH_STACK: u64 = 1 << 11;
    pub const REGS_USER: u64 = 1 << 12;
    pub const STACK_USER: u64 = 1 << 13;
    pub const IDENTIFIER: u64 = 1 << 16;
}

/// `PERF_SAMPLE_BRANCH_*`
pub mod branch {
    pub const CALL_STACK: u64 = 1 << 11;
    pub const HW_INDEX: u64 = 1 << 17;
    pub const COUNTERS: u64 = 1 << 19;
}

/// `PERF_SAMPLE_REGS_ABI_*`
pub mod regs_abi {
    pub const NONE: u64 = 0;
    pub const BITS_64: u64 = 2;
}

/// `PERF_FORMAT_*`
pub mod read_format {
    pub const TOTAL_TIME_ENABLED: u64 = 1;
    pub const TOTAL_TIME_RUNNING: u64 = 1 << 1;
    pub const ID: u64 = 1 << 2;
    pub const GROUP: u64 = 1 << 3;
    pub const LOST: u64 = 1 << 4;
}

/// `PERF_CONTEXT_*`: call-chain entries that say whose addresses follow.
pub mod context {
    pub const KERNEL: u64 = -128_i64 as u64;
    pub const USER: u64 = -512_i64 as u64;
    /// A cookie follows, which a later record's user frames have too.
    pub const USER_DEFERRED: u64 = -640_i64 as u64;
    /// Every entry from here up is such a mark.
    pub const MAX: u64 = -4095_i64 as u64;
}

/// `struct perf_event_attr`
pub mod attr {
    pub const SIZE_VER0: u32 = 64;

    pub const TYPE_HARDWARE: u32 = 0;
    pub const TYPE_SOFTWARE: u32 = 1;

    pub const INHERIT: u64 = 1 << 1;
    pub const FREQ: u64 = 1 << 10;
    pub const SAMPLE_ID_ALL: u64 = 1 << 18;

    /// `PERF_COUNT_HW_*`, in order.
    pub const HARDWARE_EVENTS: &[&str] = &[
        "cycles",
        "instructions",
        "cache-references",
        "cache-misses",
        "branches",
        "branch-misses",
        "bus-cycles",
    ];
    /// `PERF_COUNT_SW_*`, in order.
    pub const SOFTWARE_EVENTS: &[&str] = &[
        "cpu-clock",
        "task-clock",
        "page-faults",
        "context-switches",
        "cpu-migrations",
        "minor-faults",
        "major-faults",
    ];
}

/// `HEADER_*`: positions in the header's bitmap of features.
pub mod feature {
    pub const BUILD_ID: u64 = 2;
    pub const HOSTNAME: u64 = 3;
    pub const OSRELEASE: u64 = 4;
    pub const ARCH: u64 = 6;
    pub const EVENT_DESC: u64 = 12;
    /// Set when `perf record --threads` put the samples into other files.
    pub const DIR_FORMAT: u64 = 24;
}

/// `PERF_EVENT_UPDATE__*`
pub mod event_update {
    pub const NAME: u64 = 2;
}
