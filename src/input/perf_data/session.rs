//! The stream of records: perf's own, which describe the recording, and the kernel's, which it sorts by time.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use zstd::stream::raw::{Decoder, Operation};

use super::machine::Machine;
use super::records::{Attributes, Record, SAMPLE};
use crate::error::{Error, Result};
use crate::input::Feed;
use crate::input::binary::Bytes;

const HEADER_BYTES: usize = 8;
const FIRST_USER_RECORD: u32 = 64;
/// Files without rounds are sorted in batches of this many bytes of records.
const MOST_QUEUED_BYTES: usize = 96 << 20;
const JIT_MAP_REFRESH: Duration = Duration::from_secs(2);

const BUILD_IDS: u64 = 2;
const HOSTNAME: u64 = 3;
const OS_RELEASE: u64 = 4;
const EVENT_NAMES: u64 = 12;
pub const WANTED_FEATURES: [u64; 4] = [BUILD_IDS, HOSTNAME, OS_RELEASE, EVENT_NAMES];

#[derive(Default)]
pub struct Session {
    pub machine: Machine,
    pub events: Vec<Attributes>,
    pub is_damaged: bool,
    event_of_id: HashMap<u64, usize>,
    queue: Vec<(u64, Record)>,
    queued_bytes: usize,
    /// The latest time when the last round ended. No later round holds anything earlier.
    settled_time: u64,
    decoder: Option<Decoder<'static>>,
    /// A record may span two compressed ones.
    inflated: Vec<u8>,
    jit_maps_read: Option<Instant>,
}

/// Type, misc and whole size.
fn record_header(mut bytes: Bytes<'_>) -> Option<(u32, u16, usize)> {
    Some((
        bytes.u32_le()?,
        bytes.u16_le()?,
        usize::from(bytes.u16_le()?),
    ))
    .filter(|header| header.2 >= HEADER_BYTES)
}

fn sized_string(bytes: &mut Bytes<'_>) -> Option<String> {
    let length = bytes.u32_le()?;
    Some(Bytes(bytes.take(length.into())?).c_string())
}

impl Session {
    pub fn add_event(&mut self, attributes: Bytes<'_>, ids: &[u8]) -> Option<()> {
        self.events.push(Attributes::parse(attributes)?);
        self.event_of_id.extend(
            ids.as_chunks()
                .0
                .iter()
                .map(|&id| (u64::from_le_bytes(id), self.events.len() - 1)),
        );
        Some(())
    }

    pub fn add_feature(&mut self, feature: u64, mut bytes: Bytes<'_>) -> Option<()> {
        match feature {
            HOSTNAME => self.machine.modules.origin.hostname = sized_string(&mut bytes),
            OS_RELEASE => self.machine.modules.origin.release = sized_string(&mut bytes),
            BUILD_IDS => {
                while let Some((_, misc, size)) = record_header(bytes) {
                    self.add_build_id(misc, Bytes(&bytes.take(size as u64)?[HEADER_BYTES..]))?;
                }
            }
            EVENT_NAMES => {
                let (count, attribute_bytes) = (bytes.u32_le()?, bytes.u32_le()?);
                for event in self.events.iter_mut().take(count as usize) {
                    let ids = bytes
                        .take(attribute_bytes.into())
                        .and_then(|_| bytes.u32_le())?;
                    event.name = sized_string(&mut bytes)?;
                    bytes.take(u64::from(ids) * 8)?;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn add_build_id(&mut self, misc: u16, mut bytes: Bytes<'_>) -> Option<()> {
        let id = bytes.take(4).and_then(|_| bytes.take(24))?;
        let length = if misc & 1 << 15 != 0 {
            usize::from(id[20]).min(20)
        } else {
            20
        };
        self.machine
            .modules
            .origin
            .build_ids
            .insert(bytes.c_string(), id[..length].to_vec());
        Some(())
    }

    /// Reads records to the stream's end, or to where it is damaged.
    pub fn read_records(
        &mut self,
        stream: &mut dyn Read,
        failed: impl Fn(io::Error) -> Error,
        mut feed: Feed<'_>,
    ) -> Result<()> {
        let mut body = Vec::new();
        loop {
            let mut fill = |length: usize| {
                body.clear();
                stream
                    .take(length as u64)
                    .read_to_end(&mut body)
                    .map_err(&failed)
                    .map(|_| std::mem::take(&mut body))
            };
            let header = fill(HEADER_BYTES)?;
            let Some((kind, misc, size)) = record_header(Bytes(&header)) else {
                self.is_damaged |= !header.is_empty() || !self.inflated.is_empty();
                break;
            };
            body = fill(size - HEADER_BYTES)?;
            if body.len() < size - HEADER_BYTES {
                self.is_damaged = true;
                break;
            }
            // Two kinds of record are followed by data that their size leaves out.
            let extra = match kind {
                66 => Bytes(&body).u32_le().map(u64::from),
                71 => Bytes(&body).u64_le(),
                _ => None,
            };
            if let Some(extra) = extra {
                io::copy(&mut stream.take(extra), &mut io::sink()).map_err(&failed)?;
            }
            match kind {
                68 => self.end_round(&mut feed)?,
                81 => self.inflate(&body)?,
                83 => self.inflate(
                    Bytes(&body)
                        .u64_le()
                        .and_then(|length| Bytes(&body[8..]).take(length))
                        .unwrap_or_default(),
                )?,
                _ => self.record(kind, misc, &body)?,
            }
        }
        self.replay_until(u64::MAX)
    }

    fn end_round(&mut self, feed: &mut Feed<'_>) -> Result<()> {
        let Some(feed) = feed else {
            let latest = self.queue.iter().map(|queued| queued.0).max().unwrap_or(0);
            let settled = std::mem::replace(&mut self.settled_time, latest);
            return self.replay_until(settled);
        };
        if self
            .jit_maps_read
            .is_none_or(|read| read.elapsed() > JIT_MAP_REFRESH)
        {
            self.machine.modules.forget_incomplete_jit_maps();
            self.jit_maps_read = Some(Instant::now());
        }
        // Waiting one more round for stragglers would hold a live picture back by seconds.
        self.replay_until(u64::MAX)?;
        feed(self.machine.take_recording());
        Ok(())
    }

    fn replay_until(&mut self, time: u64) -> Result<()> {
        self.queue.sort_by_key(|queued| queued.0);
        let due = self.queue.partition_point(|queued| queued.0 <= time);
        self.queued_bytes = 0;
        self.queue
            .drain(..due)
            .try_for_each(|(time, record)| self.machine.apply(time, record, &self.events))
    }

    fn inflate(&mut self, mut packed: &[u8]) -> Result<()> {
        let mut buffer = vec![0; 1 << 16];
        loop {
            self.decoder = self.decoder.take().or_else(|| Decoder::new().ok());
            let Some(Ok(step)) = self
                .decoder
                .as_mut()
                .map(|decoder| decoder.run_on_buffers(packed, &mut buffer))
            else {
                self.is_damaged = true;
                return Ok(());
            };
            packed = &packed[step.bytes_read..];
            let mut inflated = std::mem::take(&mut self.inflated);
            inflated.extend_from_slice(&buffer[..step.bytes_written]);
            let mut rest = Bytes(&inflated);
            while let Some((kind, misc, size)) = record_header(rest) {
                let Some(record) = rest.take(size as u64) else {
                    break;
                };
                self.record(kind, misc, &record[HEADER_BYTES..])?;
            }
            // No record is this long, so what is left will never become one.
            if rest.0.len() > usize::from(u16::MAX) {
                self.is_damaged = true;
                return Ok(());
            }
            self.inflated = rest.0.to_vec();
            if step.bytes_written < buffer.len() && (packed.is_empty() || step.bytes_read == 0) {
                return Ok(());
            }
        }
    }

    fn record(&mut self, kind: u32, misc: u16, body: &[u8]) -> Result<()> {
        let is_whole = if kind < FIRST_USER_RECORD {
            self.enqueue(kind, misc, body)
        } else {
            self.describe(kind, misc, Bytes(body))
        };
        self.is_damaged |= is_whole.is_none();
        if self.queued_bytes > MOST_QUEUED_BYTES {
            self.replay_until(u64::MAX)
        } else {
            Ok(())
        }
    }

    fn enqueue(&mut self, kind: u32, misc: u16, body: &[u8]) -> Option<()> {
        let id = self
            .events
            .first()?
            .id_in(kind, body)
            .filter(|&id| id != 0 && self.events.len() > 1);
        let event = id.map_or(Some(0), |id| {
            self.event_of_id
                .get(&id)
                .copied()
                .or((kind != SAMPLE).then_some(0))
        })?;
        let (time, record) = self.events[event].read(event, kind, misc, body)?;
        self.queued_bytes += body.len().min(1024) + size_of::<(u64, Record)>();
        self.queue.extend(record.map(|record| (time, record)));
        Some(())
    }

    /// In a pipe, records carry what a file keeps in its header.
    fn describe(&mut self, kind: u32, misc: u16, mut bytes: Bytes<'_>) -> Option<()> {
        match kind {
            64 => {
                let size = Bytes(bytes.0.get(4..)?).u32_le()?;
                self.add_event(Bytes(bytes.take(size.max(64).into())?), bytes.0)
            }
            67 => self.add_build_id(misc, bytes),
            78 if bytes.u64_le()? == 2 => {
                let event = bytes.u64_le().and_then(|id| self.event_of_id.get(&id));
                event
                    .into_iter()
                    .for_each(|&event| self.events[event].name = bytes.c_string());
                Some(())
            }
            80 => self.add_feature(bytes.u64_le()?, bytes),
            _ => Some(()),
        }
    }
}
