//! The files that were mapped: names places in them, and keeps count of those that it cannot name.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::KERNEL;
use super::origin::Origin;
use super::table::{Anchor, Identity, Kernel, Table};
use crate::common::demangle::demangle;
use crate::input::perf_stack::unresolved_name;
use crate::input::text::decode;
use crate::recording::FrameKind;

/// How the paths of memory without a file start. Code in it is a JIT compiler's.
const ANONYMOUS: [&str; 7] = [
    "//anon",
    "/dev/zero",
    "/anon_hugepage",
    "/SYSV",
    "[heap]",
    "[stack",
    "[anon",
];
const MOST_NAMED_IN_WARNING: usize = 3;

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

pub type ModuleId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub module: ModuleId,
    /// Into the file, or else the address itself: see [`Modules::is_by_file_offset`].
    pub offset: u64,
}

struct Module {
    file: Identity,
    kind: FrameKind,
    /// Loaded when the first sample needs it.
    table: Option<Table>,
    unresolved: u64,
}

impl Module {
    fn lacks_table(&self) -> bool {
        matches!(self.table, Some(Table::Missing(_)))
    }

    fn describe_lack(&self) -> String {
        let path = &self.file.path;
        match self.table {
            Some(Table::Missing(reason)) => format!("{path} ({reason})"),
            _ if self.kind == FrameKind::Jit => format!("parts of {path} (incomplete)"),
            _ => format!("parts of {path} (stripped)"),
        }
    }

    /// `perf inject --jit` writes compiled code into ordinary files.
    fn frame_kind(&self) -> FrameKind {
        let file_name = self.file.path.rsplit('/').next().unwrap_or_default();
        if file_name.starts_with("jitted-") {
            FrameKind::Jit
        } else {
            self.kind
        }
    }
}

#[derive(Default)]
pub struct Modules {
    pub origin: Origin,
    list: Vec<Module>,
    index: HashMap<Identity, ModuleId>,
    kernel: Kernel,
}

impl Modules {
    pub fn of(&mut self, mapping: &Mapping) -> ModuleId {
        let is_anonymous = ANONYMOUS.iter().any(|name| mapping.path.starts_with(name));
        let (path, kind) = match mapping.path.strip_prefix(KERNEL) {
            Some(anchor) => {
                self.kernel.anchor = Anchor {
                    name: anchor.to_owned(),
                    address: mapping.offset,
                };
                (KERNEL.to_owned(), FrameKind::Kernel)
            }
            None if mapping.is_kernel => (mapping.path.clone(), FrameKind::Kernel),
            None if is_anonymous => (format!("/tmp/perf-{}.map", mapping.pid), FrameKind::Jit),
            None => (mapping.path.clone(), FrameKind::Native),
        };
        let file = Identity {
            path,
            inode: if kind == FrameKind::Native {
                mapping.inode
            } else {
                0
            },
            build_id: mapping.build_id.clone(),
        };
        if let Some(&known) = self.index.get(&file) {
            return known;
        }
        let id = self.list.len() as ModuleId;
        self.index.insert(file.clone(), id);
        self.list.push(Module {
            file,
            kind,
            table: None,
            unresolved: 0,
        });
        id
    }

    /// The kernel's and JIT compilers' symbols are looked up by address instead.
    pub fn is_by_file_offset(&self, id: ModuleId) -> bool {
        self.list[id as usize].kind == FrameKind::Native
    }

    pub fn path(&self, id: ModuleId) -> &str {
        &self.list[id as usize].file.path
    }

    /// The function at a place, or else the name of its module.
    pub fn name(&mut self, place: Place) -> (String, FrameKind) {
        let module = &mut self.list[place.module as usize];
        let table = module.table.get_or_insert_with(|| match module.kind {
            FrameKind::Kernel => self.kernel.table(&self.origin, &module.file.path),
            FrameKind::Jit => Table::of_jit(&self.origin, &module.file.path),
            _ => Table::of_file(&self.origin, &module.file),
        });
        let name = match table.name_at(place.offset) {
            Some(symbol) => demangle(&decode(symbol)).into_owned(),
            None => {
                module.unresolved += 1;
                unresolved_name(&module.file.path)
            }
        };
        (name, module.frame_kind())
    }

    /// JIT maps grow while a live program runs.
    pub fn forget_incomplete_jit_maps(&mut self) {
        for module in &mut self.list {
            if module.kind == FrameKind::Jit && module.unresolved > 0 {
                module.table = None;
                module.unresolved = 0;
            }
        }
    }

    /// One warning about all that has no names.
    pub fn warning(&self) -> Option<String> {
        let mut lacking: Vec<&Module> = self
            .list
            .iter()
            .filter(|module| module.unresolved > 0)
            .collect();
        if lacking.is_empty() {
            return None;
        }
        lacking.sort_by_key(|module| (!module.lacks_table(), Reverse(module.unresolved)));
        let worst = lacking.iter().take(MOST_NAMED_IN_WARNING);
        let named: Vec<String> = worst.map(|module| module.describe_lack()).collect();
        let more = match lacking.len() - named.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let fix = if self.origin.is_this_machine() {
            "install their debug symbols"
        } else {
            "run `perf script` where it was recorded, and give its text"
        };
        Some(format!(
            "no symbols for {}{more}, so their frames are named after the library; {fix}",
            named.join(", ")
        ))
    }
}
