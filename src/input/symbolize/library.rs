//! Names for the addresses that samply and pprof save, from local binaries of the same build.

use std::cell::OnceCell;
use std::path::Path;

use super::elf::Binary;
use super::sources::Located;
use crate::input::ReadOptions;
use crate::input::perf_stack::unresolved_name;
use crate::recording::{FrameId, FrameKind, Recording};

/// The hexadecimal digits of a UUID.
const UUID_DIGITS: usize = 32;

pub struct Library {
    path: String,
    /// In hexadecimal: an ELF file's build id, or a Mach-O file's UUID.
    build_id: String,
    binary: OnceCell<Option<Binary>>,
}

#[derive(Clone, Copy)]
pub enum Offset {
    InFile(u64),
    /// From where the binary is loaded.
    InImage(u64),
}

impl Library {
    pub fn new(path: &str, build_id: &str) -> Self {
        Self {
            path: path.to_owned(),
            build_id: build_id.to_lowercase(),
            binary: OnceCell::new(),
        }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    fn is_build(&self, actual: &[u8]) -> bool {
        let actual = super::elf::hex(actual);
        // Breakpad's id is the UUID and one more digit.
        let is_uuid = actual.len() == UUID_DIGITS && self.build_id.starts_with(&actual);
        !actual.is_empty() && (actual == self.build_id || is_uuid)
    }

    /// The outermost first. Without symbols it is one frame, named after the library.
    pub fn frames_at(
        &self,
        offset: Offset,
        options: &ReadOptions,
        recording: &mut Recording,
    ) -> Vec<FrameId> {
        let is_right = |actual: Option<&[u8]>| actual.is_some_and(|actual| self.is_build(actual));
        let binary = self
            .binary
            .get_or_init(|| Binary::open(Path::new(&self.path), is_right));
        let functions = binary.as_ref().and_then(|binary| {
            let address = match offset {
                Offset::InFile(offset) => binary.address_of(offset)?,
                Offset::InImage(offset) => binary.image_start().wrapping_add(offset),
            };
            Some(binary.functions_at(address, options))
        });
        let mut functions = functions.unwrap_or_default();
        if functions.is_empty() {
            functions.push(Located::bare(unresolved_name(&self.path)));
        }
        let intern = |located: &Located| {
            let name = located.name(options);
            recording
                .frames
                .intern_in(&name, FrameKind::Native, &self.path)
        };
        functions.iter().rev().map(intern).collect()
    }

    /// One warning about the libraries that were asked for a name, and are not here.
    pub fn warning<'a>(all: impl Iterator<Item = &'a Self>) -> Option<String> {
        const MOST_NAMED: usize = 3;
        let missing = all.filter(|library| matches!(library.binary.get(), Some(None)));
        let paths: Vec<&str> = missing.map(Self::path).collect();
        let more = if paths.len() > MOST_NAMED {
            " and more"
        } else {
            ""
        };
        (!paths.is_empty()).then(|| {
            format!(
                "no symbols for {}{more}, so their frames are named after the library; \
                 read the profile where the same builds are at those paths",
                paths[..paths.len().min(MOST_NAMED)].join(", ")
            )
        })
    }
}
