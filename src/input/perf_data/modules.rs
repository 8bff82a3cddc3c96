//! Names addresses in the files that were mapped, and never with symbols that belong to another build or machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;

use super::elf::{Binary, build_id_path};
use super::local;
use super::records::Mapping;
use super::symbols::Symbols;
use crate::common::demangle::demangle;
use crate::input::perf_stack::unresolved_name;
use crate::input::text::decode;
use crate::recording::FrameKind;

pub const KERNEL: &str = "[kernel.kallsyms]";

/// What the recording says about where it was made.
#[derive(Default)]
pub struct Origin {
    pub hostname: Option<String>,
    pub release: Option<String>,
    pub build_ids: HashMap<String, Vec<u8>>,
    /// When the file was last written, if it is a file.
    pub written: Option<SystemTime>,
}

impl Origin {
    /// Whether this recording can be the next part of that one.
    pub fn continues(&self, earlier: &Self) -> bool {
        let has_same_builds = self.build_ids.iter().all(|(path, id)| {
            earlier
                .build_ids
                .get(path)
                .is_none_or(|earlier| earlier == id)
        });
        self.hostname.is_some()
            && (&self.hostname, &self.release) == (&earlier.hostname, &earlier.release)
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

    fn has_our_kernel(&self) -> Option<bool> {
        Some(same_id(
            self.build_ids.get(KERNEL)?,
            &local::kernel_build_id()?,
        ))
    }
}

/// Old files pad a short build id with zeros.
fn same_id(recorded: &[u8], actual: &[u8]) -> bool {
    !actual.is_empty()
        && recorded
            .strip_prefix(actual)
            .is_some_and(|padding| padding.iter().all(|&byte| byte == 0))
}

enum Table {
    File(Binary),
    /// By address, after adding this much.
    Addresses(Arc<Symbols>, u64),
    /// Why there are no symbols.
    Missing(&'static str),
}

struct Module {
    path: String,
    kind: FrameKind,
    inode: u64,
    build_id: Option<Vec<u8>>,
    table: Option<Table>,
    unresolved: u64,
}

pub type ModuleId = u32;

const FOREIGN: &str = "recorded on another machine";

#[derive(Default)]
pub struct Modules {
    pub origin: Origin,
    list: Vec<Module>,
    index: HashMap<(String, u64, Option<Vec<u8>>), ModuleId>,
    /// The name and recorded address of a kernel symbol, which shows where that boot put the kernel.
    kernel_anchor: (String, u64),
    kernel: Option<Result<(Arc<Symbols>, u64), &'static str>>,
}

impl Modules {
    /// The mapping's module, and whether that is looked up by file offset rather than by address.
    pub fn of(&mut self, mapping: &Mapping) -> (ModuleId, bool) {
        let is_anonymous = [
            "//anon",
            "/dev/zero",
            "/anon_hugepage",
            "/SYSV",
            "[heap]",
            "[stack",
            "[anon",
        ]
        .iter()
        .any(|name| mapping.path.starts_with(name));
        let (path, kind) = match mapping.path.strip_prefix(KERNEL) {
            Some(anchor) => {
                self.kernel_anchor = (anchor.to_owned(), mapping.offset);
                (KERNEL.to_owned(), FrameKind::Kernel)
            }
            None if mapping.is_kernel => (mapping.path.clone(), FrameKind::Kernel),
            None if is_anonymous => (format!("/tmp/perf-{}.map", mapping.pid), FrameKind::Jit),
            None => (mapping.path.clone(), FrameKind::Native),
        };
        let inode = if kind == FrameKind::Native {
            mapping.inode
        } else {
            0
        };
        let id = *self
            .index
            .entry((path.clone(), inode, mapping.build_id.clone()))
            .or_insert_with(|| {
                self.list.push(Module {
                    path,
                    kind,
                    inode,
                    build_id: mapping.build_id.clone(),
                    table: None,
                    unresolved: 0,
                });
                self.list.len() as ModuleId - 1
            });
        (id, kind == FrameKind::Native)
    }

    /// The function at a place in a module, or else the module's own name.
    pub fn name(&mut self, id: ModuleId, place: u64) -> (String, FrameKind) {
        if self.list[id as usize].table.is_none() {
            self.list[id as usize].table = Some(self.load(id));
        }
        let module = &mut self.list[id as usize];
        let name = match &module.table {
            Some(Table::File(binary)) => binary.name_at(place),
            Some(Table::Addresses(symbols, shift)) => symbols.name_at(place.wrapping_add(*shift)),
            _ => None,
        };
        module.unresolved += u64::from(name.is_none());
        let file_name = module.path.rsplit('/').next().unwrap_or_default();
        let kind = if file_name.starts_with("jitted-") {
            FrameKind::Jit
        } else {
            module.kind
        };
        (
            name.map_or_else(
                || unresolved_name(&module.path),
                |name| demangle(&decode(name)).into_owned(),
            ),
            kind,
        )
    }

    /// JIT maps grow while a live program runs.
    pub fn forget_incomplete_jit_maps(&mut self) {
        for module in self
            .list
            .iter_mut()
            .filter(|module| module.kind == FrameKind::Jit && module.unresolved > 0)
        {
            (module.table, module.unresolved) = (None, 0);
        }
    }

    fn load(&mut self, id: ModuleId) -> Table {
        let (origin, module) = (&self.origin, &self.list[id as usize]);
        match module.kind {
            FrameKind::Kernel => {
                match self
                    .kernel
                    .get_or_insert_with(|| load_kernel(origin, &self.kernel_anchor))
                {
                    // Modules land somewhere else at each boot.
                    Ok((_, shift)) if *shift != 0 && module.path != KERNEL => {
                        Table::Missing("recorded before the last boot")
                    }
                    Ok((symbols, shift)) => Table::Addresses(symbols.clone(), *shift),
                    Err(reason) => Table::Missing(reason),
                }
            }
            FrameKind::Jit if !origin.is_this_machine() => Table::Missing(FOREIGN),
            FrameKind::Jit => local::jit_symbols(&module.path)
                .map_or(Table::Missing("the JIT wrote no map"), |symbols| {
                    Table::Addresses(symbols.into(), 0)
                }),
            _ => load_file(origin, module),
        }
    }

    /// One warning about all that has no names.
    pub fn warning(&self) -> Option<String> {
        let mut lacking: Vec<&Module> = self
            .list
            .iter()
            .filter(|module| module.unresolved > 0)
            .collect();
        lacking.sort_by_key(|module| {
            (
                !matches!(module.table, Some(Table::Missing(_))),
                std::cmp::Reverse(module.unresolved),
            )
        });
        let describe = |module: &&Module| match module.table {
            Some(Table::Missing(reason)) => format!("{} ({reason})", module.path),
            _ => format!(
                "parts of {} ({})",
                module.path,
                if module.kind == FrameKind::Jit {
                    "incomplete"
                } else {
                    "stripped"
                }
            ),
        };
        let named: Vec<String> = lacking.iter().take(3).map(describe).collect();
        let more = if lacking.len() > 3 {
            format!(" and {} more", lacking.len() - 3)
        } else {
            String::new()
        };
        let fix = if self.origin.is_this_machine() {
            "install their debug symbols"
        } else {
            "run `perf script` where it was recorded, and give its text"
        };
        (!named.is_empty()).then(|| {
            format!(
                "no symbols for {}{more}, so their frames are named after the library; {fix}",
                named.join(", ")
            )
        })
    }
}

fn load_kernel(
    origin: &Origin,
    (anchor, recorded_address): &(String, u64),
) -> Result<(Arc<Symbols>, u64), &'static str> {
    if !origin
        .has_our_kernel()
        .unwrap_or_else(|| origin.is_this_machine())
    {
        return Err("recorded on another kernel");
    }
    const HIDDEN: &str = "hidden; allow it with `sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1` and record again";
    let (symbols, address) = local::kernel_symbols(anchor).ok_or(HIDDEN)?;
    Ok((
        symbols.into(),
        address
            .filter(|_| *recorded_address != 0)
            .ok_or(HIDDEN)?
            .wrapping_sub(*recorded_address),
    ))
}

fn load_file(origin: &Origin, module: &Module) -> Table {
    let (path, wanted) = (
        Path::new(&module.path),
        module
            .build_id
            .as_ref()
            .or(origin.build_ids.get(&module.path)),
    );
    // A linker's new file often gets the inode of the one that it has just deleted.
    let is_newer = path
        .metadata()
        .and_then(|file| file.modified())
        .is_ok_and(|modified| origin.written.is_some_and(|written| modified > written));
    let is_right = |actual: Option<&[u8]>| match wanted {
        Some(wanted) => actual.is_some_and(|actual| same_id(wanted, actual)),
        // With no build id to go by, it must be the very same file.
        None => {
            origin.is_this_machine()
                && !is_newer
                && (module.inode == 0
                    || inode(path).is_none_or(|inode| inode as u32 == module.inode as u32))
        }
    };
    let in_place = match module.path.as_str() {
        "[vdso]" => local::vdso().and_then(|image| Binary::parse(image.as_slice(), None, is_right)),
        _ => Binary::open(path, is_right),
    };
    // `perf record` keeps a copy of each binary, which outlives a rebuild.
    let cached = || {
        let entry = PathBuf::from(std::env::var_os("HOME")?)
            .join(".debug/.build-id")
            .join(build_id_path(wanted?));
        ["elf", "vdso"]
            .into_iter()
            .find_map(|name| Binary::open(&entry.join(name), is_right))
    };
    in_place.or_else(cached).map_or_else(
        || match (origin.is_this_machine(), path.exists()) {
            (false, _) => Table::Missing(FOREIGN),
            (true, true) => Table::Missing("changed since the recording, or unreadable"),
            (true, false) => Table::Missing("not found"),
        },
        Table::File,
    )
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    path.metadata()
        .ok()
        .map(|file| std::os::unix::fs::MetadataExt::ino(&file))
}

#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}
