//! The kernel's records, whose layout each event's attributes decide.

use crate::input::binary::Bytes;

const IP: u64 = 1;
const TID: u64 = 1 << 1;
const TIME: u64 = 1 << 2;
const ADDR: u64 = 1 << 3;
const READ: u64 = 1 << 4;
const CALLCHAIN: u64 = 1 << 5;
const ID: u64 = 1 << 6;
const CPU: u64 = 1 << 7;
const PERIOD: u64 = 1 << 8;
const STREAM_ID: u64 = 1 << 9;
const STACK_USER: u64 = 1 << 13;
const IDENTIFIER: u64 = 1 << 16;

/// Call-chain entries from here up say whose addresses follow.
pub const CONTEXT_MARKS: u64 = -4095_i64 as u64;
pub const KERNEL_CONTEXT: u64 = -128_i64 as u64;
pub const USER_CONTEXT: u64 = -512_i64 as u64;

pub const SAMPLE: u32 = 9;

/// What one event's records hold.
pub struct Attributes {
    pub name: String,
    period: u64,
    sample_type: u64,
    read_format: u64,
    /// Records other than samples end in the sample's identifying fields.
    has_trailer: bool,
}

pub struct Mapping {
    pub pid: i32,
    pub start: u64,
    pub length: u64,
    pub offset: u64,
    pub path: String,
    pub inode: u64,
    pub build_id: Option<Vec<u8>>,
    pub is_kernel: bool,
}

pub enum Record {
    /// The call chain is innermost first, and always starts with a context mark.
    Sample {
        event: usize,
        pid: i32,
        tid: i32,
        period: u64,
        chain: Vec<u64>,
    },
    Mapping(Box<Mapping>),
    Name {
        tid: i32,
        name: String,
    },
    Fork {
        pid: i32,
        tid: i32,
        parent_pid: i32,
        parent_tid: i32,
        inherits_maps: bool,
    },
    Exit {
        pid: i32,
        tid: i32,
    },
    Lost(u64),
}

impl Attributes {
    pub fn parse(mut bytes: Bytes<'_>) -> Option<Self> {
        let (kind, _size, config) = (bytes.u32_le()?, bytes.u32_le()?, bytes.u64_le()?);
        let (period, sample_type, read_format, flags) = (
            bytes.u64_le()?,
            bytes.u64_le()?,
            bytes.u64_le()?,
            bytes.u64_le()?,
        );
        // Files that name their events overrule this.
        let known: &[&str] = match kind {
            0 => &[
                "cycles",
                "instructions",
                "cache-references",
                "cache-misses",
                "branches",
                "branch-misses",
                "bus-cycles",
            ],
            1 => &[
                "cpu-clock",
                "task-clock",
                "page-faults",
                "context-switches",
                "cpu-migrations",
                "minor-faults",
                "major-faults",
            ],
            _ => &[],
        };
        let name = known.get(config as u32 as usize).map_or_else(
            || format!("event-{kind}-{config:#x}"),
            |name| (*name).to_owned(),
        );
        let is_frequency = flags & 1 << 10 != 0;
        Some(Self {
            name,
            period: if is_frequency { 1 } else { period },
            sample_type,
            read_format,
            has_trailer: flags & 1 << 18 != 0,
        })
    }

    fn has(&self, fields: u64) -> bool {
        self.sample_type & fields != 0
    }

    fn bytes_of(&self, fields: u64) -> usize {
        (self.sample_type & fields).count_ones() as usize * 8
    }

    pub fn has_time(&self) -> bool {
        self.has(TIME)
    }

    /// Samples carry a copy of the stack in place of their user frames.
    pub fn needs_unwinding(&self) -> bool {
        self.has(STACK_USER)
    }

    /// The id that says which event a record is of. All events of a file keep it in the same place.
    pub fn id_in(&self, kind: u32, body: &[u8]) -> Option<u64> {
        let at = match (kind == SAMPLE, self.has(IDENTIFIER)) {
            _ if !self.has(ID | IDENTIFIER) || (kind != SAMPLE && !self.has_trailer) => {
                return None;
            }
            (true, true) => 0,
            (true, false) => self.bytes_of(IP | TID | TIME | ADDR),
            (false, true) => body.len().checked_sub(8)?,
            (false, false) => body
                .len()
                .checked_sub(self.bytes_of(ID | STREAM_ID | CPU))?,
        };
        Bytes(body.get(at..)?).u64_le()
    }

    /// The record's time, and the record if it matters here. `None` if it is damaged.
    pub fn read(
        &self,
        event: usize,
        kind: u32,
        misc: u16,
        body: &[u8],
    ) -> Option<(u64, Option<Record>)> {
        if kind == SAMPLE {
            return self
                .sample(event, misc, Bytes(body))
                .map(|(time, sample)| (time, Some(sample)));
        }
        let from_end = self.bytes_of(TIME | ID | STREAM_ID | CPU | IDENTIFIER);
        let time = body
            .len()
            .checked_sub(from_end)
            .filter(|_| self.has_trailer && self.has_time())
            .and_then(|at| Bytes(&body[at..]).u64_le());
        let mut bytes = Bytes(body);
        let mut id = || bytes.u32_le().map(u32::cast_signed);
        let record = match kind {
            1 | 10 => Record::Mapping(Box::new(mapping(Bytes(body), kind == 10, misc)?)),
            2 => Record::Lost(Bytes(body.get(8..)?).u64_le()?),
            13 => Record::Lost(bytes.u64_le()?),
            3 => Record::Name {
                tid: id().and(id())?,
                name: bytes.c_string(),
            },
            4 | 7 => {
                let [pid, parent_pid, tid, parent_tid] = [id()?, id()?, id()?, id()?];
                // perf marks the forks that it makes up for processes that were already running.
                let fork = Record::Fork {
                    pid,
                    tid,
                    parent_pid,
                    parent_tid,
                    inherits_maps: misc & 1 << 13 == 0,
                };
                if kind == 4 {
                    Record::Exit { pid, tid }
                } else {
                    fork
                }
            }
            _ => return Some((0, None)),
        };
        Some((time.unwrap_or(0), Some(record)))
    }

    fn sample(&self, event: usize, misc: u16, mut bytes: Bytes<'_>) -> Option<(u64, Record)> {
        let mut field = |flag: u64| {
            if self.has(flag) {
                bytes.u64_le()
            } else {
                Some(0)
            }
        };
        let [_, ip, ids, time, _, _, _, _, period] =
            [IDENTIFIER, IP, TID, TIME, ADDR, ID, STREAM_ID, CPU, PERIOD].map(&mut field);
        if self.has(READ) {
            let words = |flags: u64| u64::from((self.read_format & flags).count_ones());
            let counters = if self.read_format & 8 != 0 {
                bytes.u64_le()?
            } else {
                1
            };
            bytes.take(
                counters
                    .checked_mul(1 + words(4 | 16))?
                    .checked_add(words(1 | 2))?
                    .checked_mul(8)?,
            )?;
        }
        let length = if self.has(CALLCHAIN) {
            bytes.u64_le()?
        } else {
            0
        };
        let entries = bytes
            .take(length.checked_mul(8)?)?
            .as_chunks()
            .0
            .iter()
            .map(|&entry| u64::from_le_bytes(entry));
        let mut chain: Vec<u64> = [if misc & 7 == 1 {
            KERNEL_CONTEXT
        } else {
            USER_CONTEXT
        }]
        .into_iter()
        .chain(entries)
        .collect();
        if self.has(IP)
            && (!self.has(CALLCHAIN) || self.needs_unwinding())
            && chain.iter().all(|&entry| entry >= CONTEXT_MARKS)
        {
            chain.splice(1.., [ip?]);
        }
        let period = if self.has(PERIOD) {
            period?
        } else {
            self.period
        };
        Some((
            time?,
            Record::Sample {
                event,
                pid: ids? as i32,
                tid: (ids? >> 32) as i32,
                period,
                chain,
            },
        ))
    }
}

fn mapping(mut bytes: Bytes<'_>, is_version_2: bool, misc: u16) -> Option<Mapping> {
    let (pid, _tid) = (bytes.u32_le()?.cast_signed(), bytes.u32_le()?);
    let (start, length, offset) = (bytes.u64_le()?, bytes.u64_le()?, bytes.u64_le()?);
    let identity = bytes.take(if is_version_2 { 32 } else { 0 })?;
    let has_build_id = is_version_2 && misc & 1 << 14 != 0;
    let build_id = has_build_id.then(|| identity[4..4 + usize::from(identity[0]).min(20)].to_vec());
    let inode = identity
        .get(8..)
        .filter(|_| !has_build_id)
        .and_then(|rest| Bytes(rest).u64_le())
        .unwrap_or(0);
    Some(Mapping {
        pid,
        start,
        length,
        offset,
        path: bytes.c_string(),
        inode,
        build_id,
        is_kernel: misc & 7 == 1,
    })
}
