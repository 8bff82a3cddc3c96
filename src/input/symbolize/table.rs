//! Finds a module's symbols on this machine, if they are those of the recorded build.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::elf::{Binary, build_id_path};
use super::origin::{Origin, same_id};
use super::symbols::Symbols;
use super::{KERNEL, Located, local};
use crate::common::demangle::demangle;
use crate::input::ReadOptions;
use crate::input::text::decode;

const FOREIGN: &str = "recorded on another machine";
const HIDDEN: &str = "hidden; allow it with \
    `sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1` and record again";

/// What tells one mapped file from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    pub path: String,
    /// Zero if unknown.
    pub inode: u64,
    pub build_id: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Shifted {
    symbols: Arc<Symbols>,
    /// A recorded address plus this is one of the symbols'.
    shift: u64,
}

pub enum Table {
    ByFileOffset(Box<Binary>),
    ByAddress(Shifted),
    /// Why there are no symbols.
    Missing(&'static str),
}

impl Table {
    /// The innermost first. Empty if none is known.
    pub fn functions_at(&self, offset: u64, options: &ReadOptions) -> Vec<Located> {
        if let Some((binary, address)) = self.in_binary(offset) {
            return binary.functions_at(address, options);
        }
        let located = |symbol: &[u8]| Located::bare(demangle(&decode(symbol)).into_owned());
        Vec::from_iter(self.symbol_at(offset).map(located))
    }

    /// With the address that the offset has in it.
    pub fn in_binary(&self, offset: u64) -> Option<(&Binary, u64)> {
        match self {
            Self::ByFileOffset(binary) => Some((binary, binary.address_of(offset)?)),
            Self::ByAddress(_) | Self::Missing(_) => None,
        }
    }

    /// Of the kernel or a JIT compiler.
    pub fn symbol_at(&self, address: u64) -> Option<&[u8]> {
        match self {
            Self::ByAddress(Shifted { symbols, shift }) => {
                symbols.name_at(address.wrapping_add(*shift))
            }
            Self::ByFileOffset(_) | Self::Missing(_) => None,
        }
    }

    pub fn is_contested(&self, address: u64) -> bool {
        matches!(self, Self::ByAddress(table) if table.symbols.is_contested(address))
    }

    pub fn of_jit(origin: &Origin, path: &str, pid: i32) -> Self {
        if !origin.is_this_machine() {
            return Self::Missing(FOREIGN);
        }
        let in_container = || local::jit_symbols(&local::jit_map_in_container(pid)?);
        match in_container().or_else(|| local::jit_symbols(path)) {
            Some(symbols) => Self::ByAddress(Shifted {
                symbols: symbols.into(),
                shift: 0,
            }),
            None => Self::Missing("the JIT wrote no map"),
        }
    }

    pub fn of_file(origin: &Origin, file: &Identity, pid: i32) -> Self {
        let path = Path::new(&file.path);
        let wanted = file.build_id.as_ref().or(origin.build_ids.get(&file.path));
        let is_right = |actual: Option<&[u8]>| match wanted {
            Some(wanted) => actual.is_some_and(|actual| same_id(wanted, actual)),
            None => is_very_same_file(origin, file),
        };
        let in_place = match file.path.as_str() {
            "[vdso]" => local::vdso().and_then(|image| Binary::in_memory(&image, is_right)),
            _ => Binary::open(path, is_right),
        };
        let in_container = || {
            let inside = format!("/proc/{pid}/root{}", file.path);
            wanted.and_then(|_| Binary::open(Path::new(&inside), is_right))
        };
        match in_place
            .or_else(in_container)
            .or_else(|| from_perf_cache(wanted?, is_right))
        {
            Some(binary) => Self::ByFileOffset(Box::new(binary)),
            None if !origin.is_this_machine() => Self::Missing(FOREIGN),
            None if path.exists() => Self::Missing("changed since the recording, or unreadable"),
            None => Self::Missing("not found"),
        }
    }
}

/// A kernel symbol and its recorded address, which shows where that boot put the kernel.
#[derive(Default)]
pub struct Anchor {
    pub name: String,
    pub address: u64,
}

/// The kernel and its modules share one list of symbols, which is read once.
#[derive(Default)]
pub struct Kernel {
    pub anchor: Anchor,
    loaded: OnceLock<Result<Shifted, &'static str>>,
}

impl Kernel {
    pub fn table(&self, origin: &Origin, path: &str) -> Table {
        match self
            .loaded
            .get_or_init(|| load_kernel(origin, &self.anchor))
        {
            // Modules land somewhere else at each boot.
            Ok(kernel) if kernel.shift != 0 && path != KERNEL => {
                Table::Missing("recorded before the last boot")
            }
            Ok(kernel) => Table::ByAddress(kernel.clone()),
            Err(reason) => Table::Missing(reason),
        }
    }
}

fn load_kernel(origin: &Origin, anchor: &Anchor) -> Result<Shifted, &'static str> {
    let is_ours = origin
        .has_our_kernel()
        .unwrap_or_else(|| origin.is_this_machine());
    if !is_ours {
        return Err("recorded on another kernel");
    }
    let (symbols, address_now) = local::kernel_symbols(&anchor.name).ok_or(HIDDEN)?;
    match address_now {
        Some(address) if anchor.address != 0 => Ok(Shifted {
            symbols: symbols.into(),
            shift: address.wrapping_sub(anchor.address),
        }),
        _ => Err(HIDDEN),
    }
}

/// With no build id to go by, nothing less will do.
fn is_very_same_file(origin: &Origin, file: &Identity) -> bool {
    let path = Path::new(&file.path);
    // A linker's new file often gets the inode of the one that it has just deleted.
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    let is_newer =
        modified.is_ok_and(|modified| origin.written.is_some_and(|written| modified > written));
    let has_same_inode =
        file.inode == 0 || inode(path).is_none_or(|inode| inode as u32 == file.inode as u32);
    origin.is_this_machine() && !is_newer && has_same_inode
}

/// `perf record` keeps a copy of each binary, which outlives a rebuild.
fn from_perf_cache(build_id: &[u8], is_right: impl Fn(Option<&[u8]>) -> bool) -> Option<Binary> {
    let home = PathBuf::from(std::env::var_os("HOME")?);
    let entry = home.join(".debug/.build-id").join(build_id_path(build_id));
    ["elf", "vdso"]
        .into_iter()
        .find_map(|name| Binary::open(&entry.join(name), &is_right))
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    use std::os::unix::fs::MetadataExt;
    Some(path.metadata().ok()?.ino())
}

#[cfg(not(unix))]
fn inode(_: &Path) -> Option<u64> {
    None
}
