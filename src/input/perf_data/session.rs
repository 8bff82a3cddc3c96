//! The stream of records: takes it apart, inflates it, and sorts the kernel's records by time.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use zstd::stream::raw::{Decoder, Operation, Status};

use super::abi::record;
use super::description::{self, Events};
use super::machine::Machine;
use super::records::{Header, Parsed, Timed};
use crate::error::{Error, Result};
use crate::input::Feed;
use crate::input::binary::{Bytes, read_up_to};

/// Files without rounds are sorted in batches of this many bytes of records.
const MOST_QUEUED_BYTES: usize = 96 << 20;
const MOST_RECORD_BYTES: usize = u16::MAX as usize;
const INFLATE_BUFFER_BYTES: usize = 1 << 16;
const JIT_MAP_REFRESH: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Session {
    pub machine: Machine,
    pub events: Events,
    pub is_damaged: bool,
    queue: Vec<Timed>,
    queued_bytes: usize,
    /// The latest time when the last round ended. No later round holds anything earlier.
    settled_time: u64,
    decoder: Option<Decoder<'static>>,
    /// A record may span two compressed ones.
    inflated: Vec<u8>,
    jit_maps_read: Option<Instant>,
}

/// Two kinds of record are followed by data that their size leaves out.
fn trailing_bytes(header: Header, mut body: Bytes<'_>) -> Option<u64> {
    match header.kind {
        record::HEADER_TRACING_DATA => body.u32_le().map(u64::from),
        record::AUXTRACE => body.u64_le(),
        _ => None,
    }
}

fn without_padding(mut body: Bytes<'_>) -> Option<&[u8]> {
    let length = body.u64_le()?;
    body.take(length)
}

impl Session {
    /// Reads records to the stream's end, or to where it is damaged.
    pub fn read_records(
        &mut self,
        stream: &mut dyn Read,
        failed: impl Fn(io::Error) -> Error,
        mut feed: Feed<'_>,
    ) -> Result<()> {
        let mut bytes = Vec::new();
        loop {
            read_up_to(stream, Header::BYTES as u64, &mut bytes).map_err(&failed)?;
            let Some(header) = Header::parse(Bytes(&bytes)) else {
                self.is_damaged |= !bytes.is_empty() || !self.inflated.is_empty();
                break;
            };
            read_up_to(stream, header.body_bytes() as u64, &mut bytes).map_err(&failed)?;
            if bytes.len() < header.body_bytes() {
                self.is_damaged = true;
                break;
            }
            if let Some(length) = trailing_bytes(header, Bytes(&bytes)) {
                io::copy(&mut stream.take(length), &mut io::sink()).map_err(&failed)?;
            }
            match header.kind {
                record::FINISHED_ROUND => self.end_round(&mut feed)?,
                record::COMPRESSED => self.inflate(&bytes)?,
                record::COMPRESSED2 => {
                    self.inflate(without_padding(Bytes(&bytes)).unwrap_or_default())?
                }
                _ => self.record(header, &bytes)?,
            }
        }
        self.replay_all()?;
        self.machine.give_up_waiting();
        self.machine.flush(&self.events)
    }

    fn end_round(&mut self, feed: &mut Feed<'_>) -> Result<()> {
        let Some(feed) = feed else {
            let settled = self.settled_time;
            self.settled_time = self
                .queue
                .iter()
                .map(|queued| queued.time)
                .max()
                .unwrap_or(0);
            return self.replay_until(settled);
        };
        let is_stale = |read: Instant| read.elapsed() > JIT_MAP_REFRESH;
        if self.jit_maps_read.is_none_or(is_stale) {
            self.machine.modules.forget_incomplete_jit_maps();
            self.jit_maps_read = Some(Instant::now());
        }
        // Waiting one more round for stragglers would hold a live picture back by seconds.
        self.replay_all()?;
        feed(self.machine.take_recording()?);
        Ok(())
    }

    fn replay_all(&mut self) -> Result<()> {
        self.replay_until(u64::MAX)
    }

    fn replay_until(&mut self, time: u64) -> Result<()> {
        self.queue.sort_by_key(|queued| queued.time);
        let due = self.queue.partition_point(|queued| queued.time <= time);
        self.queued_bytes = 0;
        for Timed { time, record } in self.queue.drain(..due) {
            self.machine.apply(time, record, &self.events)?;
        }
        self.machine.flush(&self.events)
    }

    fn inflate(&mut self, mut packed: &[u8]) -> Result<()> {
        let mut buffer = vec![0; INFLATE_BUFFER_BYTES];
        loop {
            let Some(step) = self.inflate_step(packed, &mut buffer) else {
                self.is_damaged = true;
                return Ok(());
            };
            packed = &packed[step.bytes_read..];
            let mut inflated = std::mem::take(&mut self.inflated);
            inflated.extend_from_slice(&buffer[..step.bytes_written]);
            let unfinished = self.whole_records(Bytes(&inflated))?;
            // No record is this long, so what is left will never become one.
            if unfinished.len() > MOST_RECORD_BYTES {
                self.is_damaged = true;
                return Ok(());
            }
            self.inflated = unfinished.to_vec();
            let is_drained = step.bytes_written < buffer.len();
            if is_drained && (packed.is_empty() || step.bytes_read == 0) {
                return Ok(());
            }
        }
    }

    fn inflate_step(&mut self, packed: &[u8], buffer: &mut [u8]) -> Option<Status> {
        if self.decoder.is_none() {
            self.decoder = Decoder::new().ok();
        }
        self.decoder.as_mut()?.run_on_buffers(packed, buffer).ok()
    }

    /// Takes in the records that are whole, and gives the bytes after them.
    fn whole_records<'a>(&mut self, mut bytes: Bytes<'a>) -> Result<&'a [u8]> {
        while let Some(header) = Header::parse(bytes)
            && let Some(record) = bytes.take(header.size as u64)
        {
            self.record(header, &record[Header::BYTES..])?;
        }
        Ok(bytes.rest())
    }

    fn record(&mut self, header: Header, body: &[u8]) -> Result<()> {
        let outcome = if header.kind < record::USER_TYPE_START {
            self.enqueue(header, body)
        } else {
            let origin = &mut self.machine.modules.origin;
            description::read_record(header, Bytes(body), &mut self.events, origin)
        };
        self.is_damaged |= outcome.is_none();
        if self.queued_bytes > MOST_QUEUED_BYTES {
            self.replay_all()?;
        }
        Ok(())
    }

    fn enqueue(&mut self, header: Header, body: &[u8]) -> Option<()> {
        if let Parsed::Wanted(timed) = self.events.parse(header, body)? {
            self.queue.push(timed);
        }
        self.queued_bytes += body.len() + size_of::<Timed>();
        Some(())
    }
}
