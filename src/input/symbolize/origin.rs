//! Where a recording was made, and whether that is here.

use std::time::SystemTime;

use foldhash::HashMap;

use super::{KERNEL, local};

#[derive(Default)]
pub struct Origin {
    pub hostname: Option<String>,
    pub release: Option<String>,
    /// As in `uname -m`.
    pub architecture: Option<String>,
    pub build_ids: HashMap<String, Vec<u8>>,
    /// When the file was last written, if it is a file.
    pub written: Option<SystemTime>,
}

impl Origin {
    /// Whether this recording can be the next part of that one.
    pub fn continues(&self, earlier: &Self) -> bool {
        let has_same_builds = self.build_ids.iter().all(|(path, id)| {
            let earlier_id = earlier.build_ids.get(path);
            earlier_id.is_none_or(|earlier_id| earlier_id == id)
        });
        self.hostname.is_some()
            && self.hostname == earlier.hostname
            && self.release == earlier.release
            && has_same_builds
    }

    pub fn is_this_machine(&self) -> bool {
        let is_ours = |recorded: &Option<String>, setting: &str| {
            recorded.is_some() && *recorded == local::kernel_setting(setting)
        };
        is_ours(&self.hostname, "hostname")
            && is_ours(&self.release, "osrelease")
            && self.has_our_kernel() != Some(false)
    }

    /// `None` if either build id is unknown.
    pub fn has_our_kernel(&self) -> Option<bool> {
        let recorded = self.build_ids.get(KERNEL)?;
        Some(same_id(recorded, &local::kernel_build_id()?))
    }
}

/// Old files pad a short build id with zeros.
pub fn same_id(recorded: &[u8], actual: &[u8]) -> bool {
    let is_padding = |rest: &[u8]| rest.iter().all(|&byte| byte == 0);
    !actual.is_empty() && recorded.strip_prefix(actual).is_some_and(is_padding)
}
