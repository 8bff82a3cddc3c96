//! Reads the user's backgrounds and fonts, within their size limit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits;

pub fn read(path: &Path, role: &str) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let stated = file.metadata().map_or(0, |metadata| metadata.len());
    let mut bytes = Vec::new();
    if stated <= limits::ASSET_BYTES {
        // A pipe states no length.
        file.take(limits::ASSET_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(Error::reading(path))?;
    }
    if stated.max(bytes.len() as u64) > limits::ASSET_BYTES {
        let limit = limits::ASSET_BYTES >> 20;
        return Err(Error::Limit(format!(
            "{} passes the limit of {limit} MiB for a {role}; use a smaller file",
            path.display()
        )));
    }
    Ok(bytes)
}
