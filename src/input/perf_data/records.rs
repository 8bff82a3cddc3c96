//! The kernel's records, and those parts of them that are the same for every event.

use super::abi::{BUILD_ID_SIZE, misc, record};
use crate::input::binary::Bytes;
use crate::input::symbolize::Mapping;

/// `struct perf_event_header`, which opens every record.
#[derive(Clone, Copy)]
pub struct Header {
    pub kind: u32,
    misc: u16,
    /// Of the whole record; never less than the header's own.
    pub size: usize,
}

impl Header {
    pub const BYTES: usize = 8;

    pub fn parse(mut bytes: Bytes<'_>) -> Option<Self> {
        let header = Self {
            kind: bytes.u32_le()?,
            misc: bytes.u16_le()?,
            size: bytes.u16_le()?.into(),
        };
        (header.size >= Self::BYTES).then_some(header)
    }

    pub fn body_bytes(self) -> usize {
        self.size - Self::BYTES
    }

    pub fn has(self, misc_flag: u16) -> bool {
        self.misc & misc_flag != 0
    }

    pub fn is_kernel(self) -> bool {
        self.misc & misc::CPUMODE_MASK == misc::KERNEL
    }
}

#[derive(Clone, Copy)]
pub struct Task {
    pub pid: i32,
    pub tid: i32,
}

impl Task {
    fn parse(bytes: &mut Bytes<'_>) -> Option<Self> {
        Some(Self {
            pid: bytes.i32_le()?,
            tid: bytes.i32_le()?,
        })
    }
}

pub struct RawSample {
    pub event: usize,
    pub task: Task,
    pub period: u64,
    /// Innermost first, and always starts with a context mark.
    pub chain: Vec<u64>,
    pub user: Option<Box<UserState>>,
    /// The counters that were read with it.
    pub counters: Vec<Counter>,
}

pub struct Counter {
    pub id: u64,
    /// Since it was started.
    pub value: u64,
}

/// The registers of the program, and perhaps the top of its stack.
pub struct UserState {
    pub is_64_bit: bool,
    /// Which registers there are.
    pub mask: u64,
    pub registers: Vec<u64>,
    pub stack: Vec<u8>,
}

impl UserState {
    pub fn register(&self, number: u32) -> Option<u64> {
        let bit = 1 << number;
        let earlier = (self.mask & (bit - 1)).count_ones();
        (self.mask & bit != 0).then(|| self.registers.get(earlier as usize).copied())?
    }
}

pub struct Fork {
    pub child: Task,
    pub parent: Task,
    pub inherits_maps: bool,
}

pub enum Record {
    Sample(RawSample),
    Mapping(Box<Mapping>),
    Name {
        tid: i32,
        name: String,
    },
    Fork(Fork),
    Exit(Task),
    Lost(u64),
    /// perf ends a file with totals of these, which repeat the others.
    LostSamples(u64),
    /// The user frames of earlier samples with this cookie.
    Deferred {
        cookie: u64,
        callers: Vec<u64>,
    },
}

pub struct Timed {
    pub time: u64,
    pub record: Record,
}

pub enum Parsed {
    Wanted(Timed),
    Ignored,
}

/// Any record but a sample. `None` if it is damaged.
pub fn side_band(header: Header, mut body: Bytes<'_>, time: u64) -> Option<Parsed> {
    let record = match header.kind {
        record::MMAP | record::MMAP2 => Record::Mapping(Box::new(mapping(header, body)?)),
        record::LOST => {
            let _id = body.u64_le()?;
            Record::Lost(body.u64_le()?)
        }
        record::LOST_SAMPLES if !header.has(misc::LOST_SAMPLES_BPF) => {
            Record::LostSamples(body.u64_le()?)
        }
        record::CALLCHAIN_DEFERRED => {
            let cookie = body.u64_le()?;
            let count = body.u64_le()?;
            Record::Deferred {
                cookie,
                callers: body.words(count)?.collect(),
            }
        }
        record::COMM => Record::Name {
            tid: Task::parse(&mut body)?.tid,
            name: body.c_string(),
        },
        record::FORK => Record::Fork(fork(header, body)?),
        // An exit has the layout of a fork.
        record::EXIT => Record::Exit(fork(header, body)?.child),
        _ => return Some(Parsed::Ignored),
    };
    Some(Parsed::Wanted(Timed { time, record }))
}

fn fork(header: Header, mut body: Bytes<'_>) -> Option<Fork> {
    let pid = body.i32_le()?;
    let parent_pid = body.i32_le()?;
    let tid = body.i32_le()?;
    let parent_tid = body.i32_le()?;
    Some(Fork {
        child: Task { pid, tid },
        parent: Task {
            pid: parent_pid,
            tid: parent_tid,
        },
        // perf marks the forks that it makes up for processes that were already running.
        inherits_maps: !header.has(misc::FORK_EXEC),
    })
}

fn mapping(header: Header, mut body: Bytes<'_>) -> Option<Mapping> {
    let task = Task::parse(&mut body)?;
    let start = body.u64_le()?;
    let length = body.u64_le()?;
    let offset = body.u64_le()?;
    let mut inode = 0;
    let mut build_id = None;
    if header.kind == record::MMAP2 {
        if header.has(misc::MMAP_BUILD_ID) {
            let [size, _, _, _] = body.array()?;
            let id: [u8; BUILD_ID_SIZE] = body.array()?;
            build_id = Some(id[..usize::from(size).min(BUILD_ID_SIZE)].to_vec());
        } else {
            let _device = body.u64_le()?;
            inode = body.u64_le()?;
            let _generation = body.u64_le()?;
        }
        let _protection = body.u32_le()?;
        let _flags = body.u32_le()?;
    }
    Some(Mapping {
        pid: task.pid,
        start,
        length,
        offset,
        path: body.c_string(),
        inode,
        build_id,
        is_kernel: header.is_kernel(),
    })
}
