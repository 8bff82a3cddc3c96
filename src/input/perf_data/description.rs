//! What perf itself says about a recording: its events, its machine and its builds.

use foldhash::HashMap;

use super::abi::{BUILD_ID_SIZE, WORD_BYTES, attr, event_update, feature, misc, record};
use super::attributes::Attributes;
use super::records::{Header, Parsed};
use crate::input::binary::Bytes;
use crate::input::symbolize::Origin;

pub const WANTED_FEATURES: [u64; 5] = [
    feature::BUILD_ID,
    feature::HOSTNAME,
    feature::OSRELEASE,
    feature::ARCH,
    feature::EVENT_DESC,
];

/// Its methods give `None` if their bytes are damaged.
#[derive(Default)]
pub struct Events {
    pub list: Vec<Attributes>,
    index_of_id: HashMap<u64, usize>,
}

impl Events {
    pub fn add(&mut self, attributes: Bytes<'_>, ids: &[u8]) -> Option<()> {
        let index = self.list.len();
        self.list.push(Attributes::parse(attributes)?);
        let (ids, _) = ids.as_chunks();
        for &id in ids {
            self.index_of_id.insert(u64::from_le_bytes(id), index);
        }
        Some(())
    }

    /// Parses one of the kernel's records by the attributes of its event.
    pub fn parse(&self, header: Header, body: &[u8]) -> Option<Parsed> {
        let index = self.index_of(header.kind, body)?;
        self.list[index].read(index, header, body)
    }

    pub fn with_id(&self, id: u64) -> Option<usize> {
        self.index_of_id.get(&id).copied()
    }

    fn index_of(&self, kind: u32, body: &[u8]) -> Option<usize> {
        let id = self.list.first()?.id_in(kind, body).unwrap_or(0);
        if id == 0 || self.list.len() == 1 {
            return Some(0);
        }
        let is_side_band = kind != record::SAMPLE;
        self.with_id(id).or(is_side_band.then_some(0))
    }

    fn read_names(&mut self, mut bytes: Bytes<'_>) -> Option<()> {
        let count = bytes.u32_le()?;
        let attribute_bytes = bytes.u32_le()?;
        for event in self.list.iter_mut().take(count as usize) {
            bytes.skip(attribute_bytes.into())?;
            let ids = bytes.u32_le()?;
            event.name = sized_string(&mut bytes)?;
            bytes.skip(u64::from(ids) * WORD_BYTES as u64)?;
        }
        Some(())
    }

    fn update(&mut self, mut body: Bytes<'_>) -> Option<()> {
        if body.u64_le()? == event_update::NAME
            && let Some(id) = body.u64_le()
            && let Some(index) = self.with_id(id)
        {
            self.list[index].name = body.c_string();
        }
        Some(())
    }
}

/// In a pipe, records carry what a file keeps in its header. `None` if this one is damaged.
pub fn read_record(
    header: Header,
    mut body: Bytes<'_>,
    events: &mut Events,
    origin: &mut Origin,
) -> Option<()> {
    match header.kind {
        record::HEADER_ATTR => {
            let mut ahead = body;
            let _type = ahead.u32_le()?;
            let size = ahead.u32_le()?.max(attr::SIZE_VER0);
            let attributes = body.take(size.into())?;
            events.add(Bytes(attributes), body.rest())
        }
        record::HEADER_BUILD_ID => read_build_id(header, body, origin),
        record::EVENT_UPDATE => events.update(body),
        record::HEADER_FEATURE => {
            let feature = body.u64_le()?;
            read_feature(feature, body, events, origin)
        }
        _ => Some(()),
    }
}

/// `None` if it is damaged.
pub fn read_feature(
    feature: u64,
    mut bytes: Bytes<'_>,
    events: &mut Events,
    origin: &mut Origin,
) -> Option<()> {
    match feature {
        feature::HOSTNAME => origin.hostname = sized_string(&mut bytes),
        feature::OSRELEASE => origin.release = sized_string(&mut bytes),
        feature::ARCH => origin.architecture = sized_string(&mut bytes),
        feature::BUILD_ID => {
            while let Some(header) = Header::parse(bytes) {
                let record = bytes.take(header.size as u64)?;
                read_build_id(header, Bytes(&record[Header::BYTES..]), origin)?;
            }
        }
        feature::EVENT_DESC => events.read_names(bytes)?,
        _ => {}
    }
    Some(())
}

fn read_build_id(header: Header, mut body: Bytes<'_>, origin: &mut Origin) -> Option<()> {
    let _pid = body.i32_le()?;
    let id: [u8; BUILD_ID_SIZE] = body.array()?;
    let [size, _, _, _] = body.array()?;
    let length = if header.has(misc::BUILD_ID_SIZE) {
        usize::from(size).min(BUILD_ID_SIZE)
    } else {
        BUILD_ID_SIZE
    };
    origin
        .build_ids
        .insert(body.c_string(), id[..length].to_vec());
    Some(())
}

fn sized_string(bytes: &mut Bytes<'_>) -> Option<String> {
    let length = bytes.u32_le()?;
    Some(Bytes(bytes.take(length.into())?).c_string())
}
