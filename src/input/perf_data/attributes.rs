//! An event's attributes, which decide the layout of its samples and of its other records' trailers.

use super::abi::sample::{
    ADDR, CALLCHAIN, CPU, ID, IDENTIFIER, IP, PERIOD, READ, STACK_USER, STREAM_ID, TID, TIME,
};
use super::abi::{WORD_BYTES, attr, context, read_format, record};
use super::records::{self, Header, Parsed, RawSample, Record, Task, Timed};
use crate::input::binary::Bytes;

pub struct Attributes {
    pub name: String,
    period: u64,
    sample_type: u64,
    read_format: u64,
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
        let is_frequency = flags & attr::FREQ != 0;
        Some(Self {
            name: default_name(kind, config),
            period: if is_frequency { 1 } else { period },
            sample_type,
            read_format,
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
        if self.has(READ) {
            self.skip_counters(&mut body)?;
        }
        let task = Task {
            pid: ids as i32,
            tid: (ids >> u32::BITS) as i32,
        };
        let chain = self.call_chain(header, ip, &mut body)?;
        let record = Record::Sample(RawSample {
            event,
            task,
            period,
            chain,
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

    fn skip_counters(&self, body: &mut Bytes<'_>) -> Option<()> {
        let words_of = |flags: u64| u64::from((self.read_format & flags).count_ones());
        let is_group = self.read_format & read_format::GROUP != 0;
        let counters = if is_group { body.u64_le()? } else { 1 };
        let words_each = 1 + words_of(read_format::ID | read_format::LOST);
        let words_shared =
            words_of(read_format::TOTAL_TIME_ENABLED | read_format::TOTAL_TIME_RUNNING);
        let words = counters
            .checked_mul(words_each)?
            .checked_add(words_shared)?;
        body.skip(words.checked_mul(WORD_BYTES as u64)?)
    }

    fn call_chain(&self, header: Header, ip: u64, body: &mut Bytes<'_>) -> Option<Vec<u64>> {
        let length = self.field(CALLCHAIN, body)?;
        let (entries, _) = body
            .take(length.checked_mul(WORD_BYTES as u64)?)?
            .as_chunks();
        let first_mark = if header.is_kernel() {
            context::KERNEL
        } else {
            context::USER
        };
        let mut chain = Vec::with_capacity(1 + entries.len());
        chain.push(first_mark);
        chain.extend(entries.iter().copied().map(u64::from_le_bytes));

        let may_lack_leaf = !self.has(CALLCHAIN) || self.needs_unwinding();
        if self.has(IP) && may_lack_leaf && chain.iter().all(|&entry| entry >= context::MAX) {
            chain.truncate(1);
            chain.push(ip);
        }
        Some(chain)
    }
}
