//! The user's backgrounds, logos and fonts, within their size limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::limits;

pub struct Asset {
    /// What messages call it.
    pub name: String,
    pub bytes: Arc<[u8]>,
}

impl Asset {
    /// `role` is what it is for: `font`, `logo` or `background`.
    pub fn read(path: &Path, role: &str) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(Error::reading(path))?;
        let stated = file.metadata().map_or(0, |metadata| metadata.len());
        check_size(stated, &name, role)?;
        // A pipe states no length.
        let mut limited = file.take(limits::ASSET_BYTES + 1);
        let mut bytes = Vec::new();
        limited
            .read_to_end(&mut bytes)
            .map_err(Error::reading(path))?;
        check_size(bytes.len() as u64, &name, role)?;
        let bytes = bytes.into();
        Ok(Self { name, bytes })
    }

    /// From the file, or else from the bytes, if there is either.
    pub fn from_either(
        path: Option<&Path>,
        bytes: Option<&Arc<[u8]>>,
        role: &str,
    ) -> Result<Option<Self>> {
        let from_file = path.map(|path| Self::read(path, role));
        from_file
            .or_else(|| Some(Self::from_bytes(bytes?, role)))
            .transpose()
    }

    pub fn from_bytes(bytes: &Arc<[u8]>, role: &str) -> Result<Self> {
        let name = "the data given".to_owned();
        check_size(bytes.len() as u64, &name, role)?;
        let bytes = Arc::clone(bytes);
        Ok(Self { name, bytes })
    }
}

fn check_size(bytes: u64, name: &str, role: &str) -> Result<()> {
    if bytes <= limits::ASSET_BYTES {
        return Ok(());
    }
    let limit = limits::ASSET_BYTES >> 20;
    Err(Error::Limit(format!(
        "{name} passes the limit of {limit} MiB for a {role}; use a smaller file"
    )))
}
