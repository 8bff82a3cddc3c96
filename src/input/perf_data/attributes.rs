//! An event's attributes, which decide the layout of its samples and of its other records' trailers.

use super::abi::sample::{
    ADDR, BRANCH_STACK, CALLCHAIN, CPU, ID, IDENTIFIER, IP, PERIOD, RAW, READ, REGS_USER,
    STACK_USER, STREAM_ID, TID, TIME,
};
use super::abi::{WORD_BYTES, attr, branch, context, read_format, record, regs_abi};
use super::records::{self, Counter, Header, Parsed, RawSample, Record, Task, Timed, UserState};
use crate::input::binary::Bytes;
use crate::input::perf_events::OFF_CPU;

/// From the end of the flags: the wake-up, the breakpoint's type, and two more words of configuration.
const BYTES_TO_BRANCH_TYPE: usize = 24;
/// A branch's source, its target and its flags.
const BRANCH_WORDS: u64 = 3;

pub struct Attributes {
    pub name: String,
    period: u64,
    sample_type: u64,
    read_format: u64,
    branch_type: u64,
    user_registers: u64,
    /// Each thread has counters of its own.
    pub is_inherited: bool,
    /// Records other than samples end in the sample's identifying fields.
    has_trailer: bool,
}

/// Files that name their events overrule this.
fn default_name(kind: u32, config: u64) -> String {
    let known = match kind {
        attr::TYPE_HARDWARE => attr::HARDWARE_EVENTS,
        attr::TYPE_SOFTWARE => attr::SOFTWARE_EVENTS,
        _ => &[],
    };
    // On hybrid processors the upper half says which kind of core counts.
    match known.get(config as u32 as usize) {
        Some(&name) => name.to_owned(),
        None => format!("event-{kind}-{config:#x}"),
    }
}

impl Attributes {
    pub fn parse(mut bytes: Bytes<'_>) -> Option<Self> {
        let kind = bytes.u32_le()?;
        let _size = bytes.u32_le()?;
        let config = bytes.u64_le()?;
        let period = bytes.u64_le()?;
        let sample_type = bytes.u64_le()?;
        let read_format = bytes.u64_le()?;
        let flags = bytes.u64_le()?;
        // Old files end before these.
        let mut later = Bytes(bytes.rest().get(BYTES_TO_BRANCH_TYPE..).unwrap_or_default());
        let is_frequency = flags & attr::FREQ != 0;
        Some(Self {
            name: default_name(kind, config),
            period: if is_frequency { 1 } else { period },
            sample_type,
            read_format,
            branch_type: later.u64_le().unwrap_or(0),
            user_registers: later.u64_le().unwrap_or(0),
            is_inherited: flags & attr::INHERIT != 0,
            has_trailer: flags & attr::SAMPLE_ID_ALL != 0,
        })
    }

    /// Whether samples have any of these fields.
    fn has(&self, fields: u64) -> bool {
        self.sample_type & fields != 0
    }

    fn bytes_of(&self, fields: u64) -> usize {
        (self.sample_type & fields).count_ones() as usize * WORD_BYTES
    }

    pub fn has_time(&self) -> bool {
        self.has(TIME)
    }

    /// Samples carry a copy of the stack in place of their user frames.
    pub fn needs_unwinding(&self) -> bool {
        self.has(STACK_USER)
    }

    /// Newer perfs put a blocked thread's whole sample inside another's raw data.
    pub fn has_nested_samples(&self) -> bool {
        self.name.starts_with(OFF_CPU) && self.has(RAW)
    }

    /// The id that says which event a record is of. All events of a file keep it in the same place.
    pub fn id_in(&self, kind: u32, body: &[u8]) -> Option<u64> {
        let is_sample = kind == record::SAMPLE;
        let has_id = self.has(ID | IDENTIFIER) && (is_sample || self.has_trailer);
        if !has_id {
            return None;
        }
        let at = match (is_sample, self.has(IDENTIFIER)) {
            (true, true) => 0,
            (true, false) => self.bytes_of(IP | TID | TIME | ADDR),
            (false, true) => body.len().checked_sub(WORD_BYTES)?,
            (false, false) => body
                .len()
                .checked_sub(self.bytes_of(ID | STREAM_ID | CPU))?,
        };
        Bytes(body.get(at..)?).u64_le()
    }

    /// `None` if the record is damaged.
    pub fn read(&self, event: usize, header: Header, body: &[u8]) -> Option<Parsed> {
        if header.kind == record::SAMPLE {
            return self.sample(event, header, Bytes(body)).map(Parsed::Wanted);
        }
        let time = self.time_in_trailer(body).unwrap_or(0);
        records::side_band(header, Bytes(body), time)
    }

    fn time_in_trailer(&self, body: &[u8]) -> Option<u64> {
        if !self.has_trailer || !self.has_time() {
            return None;
        }
        let from_end = self.bytes_of(TIME | ID | STREAM_ID | CPU | IDENTIFIER);
        let at = body.len().checked_sub(from_end)?;
        Bytes(&body[at..]).u64_le()
    }

    fn sample(&self, event: usize, header: Header, mut body: Bytes<'_>) -> Option<Timed> {
        self.skip(IDENTIFIER, &mut body);
        let ip = self.field(IP, &mut body)?;
        let ids = self.field(TID, &mut body)?;
        let time = self.field(TIME, &mut body)?;
        self.skip(ADDR | ID | STREAM_ID | CPU, &mut body);
        let period = if self.has(PERIOD) {
            body.u64_le()?
        } else {
            self.period
        };
        let counters = if self.has(READ) {
            self.counters(&mut body)?
        } else {
            Vec::new()
        };
        let task = Task {
            pid: ids as i32,
            tid: (ids >> u32::BITS) as i32,
        };
        let mut chain = self.call_chain(header, ip, &mut body)?;
        let mut user = None;
        if self.has(BRANCH_STACK | REGS_USER) {
            self.skip_raw(&mut body)?;
            self.add_branches(&mut chain, header, ip, &mut body)?;
            user = self.user_state(&mut body)?;
        }
        let record = Record::Sample(RawSample {
            event,
            task,
            period,
            chain,
            user,
            counters,
        });
        Some(Timed { time, record })
    }

    /// Zero if this event's samples lack the field.
    fn field(&self, field: u64, body: &mut Bytes<'_>) -> Option<u64> {
        if self.has(field) {
            body.u64_le()
        } else {
            Some(0)
        }
    }

    /// A sample may end within fields that are not used.
    fn skip(&self, fields: u64, body: &mut Bytes<'_>) {
        let rest = body.rest().get(self.bytes_of(fields)..);
        *body = Bytes(rest.unwrap_or_default());
    }

    /// None are given if they have no ids.
    fn counters(&self, body: &mut Bytes<'_>) -> Option<Vec<Counter>> {
        let words_of = |flags: u64| u64::from((self.read_format & flags).count_ones());
        let times = words_of(read_format::TOTAL_TIME_ENABLED | read_format::TOTAL_TIME_RUNNING);
        let is_group = self.read_format & read_format::GROUP != 0;
        let count = if is_group { body.u64_le()? } else { 1 };
        // A group has its times once, before its members, and a lone counter after its value.
        let (times_before, times_after) = if is_group { (times, 0) } else { (0, times) };
        body.words(times_before).map(drop)?;
        let mut counters = Vec::new();
        for _ in 0..count {
            let value = body.u64_le()?;
            body.words(times_after).map(drop)?;
            counters.extend(
                body.words(words_of(read_format::ID))?
                    .map(|id| Counter { id, value }),
            );
            body.words(words_of(read_format::LOST)).map(drop)?;
        }
        Some(counters)
    }

    fn skip_raw(&self, body: &mut Bytes<'_>) -> Option<()> {
        let length = if self.has(RAW) { body.u32_le()? } else { 0 };
        body.skip(length.into())
    }

    /// With `--call-graph lbr`, the program's callers are the sources of the recorded branches.
    fn add_branches(
        &self,
        chain: &mut Vec<u64>,
        header: Header,
        ip: u64,
        body: &mut Bytes<'_>,
    ) -> Option<()> {
        if !self.has(BRANCH_STACK) {
            return Some(());
        }
        let has = |flag: u64| self.branch_type & flag != 0;
        let count = body.u64_le()?;
        body.words(has(branch::HW_INDEX).into()).map(drop)?;
        let words: Vec<u64> = body.words(count.checked_mul(BRANCH_WORDS)?)?.collect();
        body.words(if has(branch::COUNTERS) { count } else { 0 })
            .map(drop)?;
        let [_, latest_callee, ..] = words[..] else {
            return Some(());
        };
        if has(branch::CALL_STACK) {
            let mark = chain.iter().rposition(|&entry| entry == context::USER);
            let leaf = mark.and_then(|mark| chain.get(mark + 1).copied());
            let leaf = leaf.unwrap_or(if header.is_kernel() {
                latest_callee
            } else {
                ip
            });
            chain.truncate(mark.unwrap_or(chain.len()));
            chain.extend([context::USER, leaf]);
            // They stand for return addresses, which lie after their calls.
            let sources = words.iter().step_by(BRANCH_WORDS as usize);
            chain.extend(sources.map(|source| source.wrapping_add(1)));
        }
        Some(())
    }

    /// The inner `None` is a sample of the kernel's own threads.
    fn user_state(&self, body: &mut Bytes<'_>) -> Option<Option<Box<UserState>>> {
        let abi = self.field(REGS_USER, body)?;
        if abi == regs_abi::NONE {
            return Some(None);
        }
        let registers = body
            .words(self.user_registers.count_ones().into())?
            .collect();
        let room = self.field(STACK_USER, body)?;
        let copy = body.take(room)?;
        let used = if room > 0 {
            body.u64_le()?.min(room)
        } else {
            0
        };
        Some(Some(Box::new(UserState {
            is_64_bit: abi == regs_abi::BITS_64,
            mask: self.user_registers,
            registers,
            stack: copy[..used as usize].to_vec(),
        })))
    }

    fn call_chain(&self, header: Header, ip: u64, body: &mut Bytes<'_>) -> Option<Vec<u64>> {
        let length = self.field(CALLCHAIN, body)?;
        let entries = body.words(length)?;
        let first_mark = if header.is_kernel() {
            context::KERNEL
        } else {
            context::USER
        };
        let mut chain = Vec::with_capacity(1 + length as usize);
        chain.push(first_mark);
        chain.extend(entries);

        let may_lack_leaf = !self.has(CALLCHAIN) || self.needs_unwinding();
        if self.has(IP) && may_lack_leaf && chain.iter().all(|&entry| entry >= context::MAX) {
            chain.truncate(1);
            chain.push(ip);
        }
        Some(chain)
    }
}
