//! Symbols from a program or library on this machine, and from its separate debug file.

use std::fs::File;
use std::path::{Path, PathBuf};

use object::read::{ReadCache, ReadRef};
use object::{
    Architecture, Object, ObjectSection, ObjectSegment, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget, SectionKind, SymbolKind,
};

use super::symbols::{Binding, Symbols};
use crate::common::demangle::demangle;

const STUB_BYTES: u64 = 16;
/// The loader keeps the first slots of the global offset table for itself.
const RESERVED_SLOTS: u64 = 3;
const RELA_WORDS: u64 = 3;
const REL_WORDS: u64 = 2;
/// Set in the address of an ARM function that is Thumb code.
const THUMB_BIT: u64 = 1;

struct Segment {
    file_offset: u64,
    size: u64,
    address: u64,
}

impl Segment {
    fn address_of(&self, file_offset: u64) -> Option<u64> {
        let into = file_offset.checked_sub(self.file_offset)?;
        (into < self.size).then(|| self.address.wrapping_add(into))
    }
}

pub struct Binary {
    segments: Vec<Segment>,
    symbols: Option<Symbols>,
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `ab/cdef…`, as debug files and perf's cache are filed.
pub fn build_id_path(build_id: &[u8]) -> String {
    let (directory, file) = build_id.split_at(build_id.len().min(1));
    format!("{}/{}", hex(directory), hex(file))
}

/// A recording can name any path, and opening a pipe or a device could block.
fn open(path: &Path) -> Option<ReadCache<File>> {
    if !path.is_file() {
        return None;
    }
    File::open(path).ok().map(ReadCache::new)
}

impl Binary {
    /// `is_right` is shown the build id before any symbol is read.
    pub fn open(path: &Path, is_right: impl Fn(Option<&[u8]>) -> bool) -> Option<Self> {
        Self::parse(&open(path)?, Some(path), is_right)
    }

    pub fn parse<'d>(
        data: impl ReadRef<'d>,
        path: Option<&Path>,
        is_right: impl Fn(Option<&[u8]>) -> bool,
    ) -> Option<Self> {
        let file = object::File::parse(data).ok()?;
        let build_id = file.build_id().ok().flatten();
        if !is_right(build_id) {
            return None;
        }
        let mut symbols = Symbols::default();
        let has_symbols = add_debug_symbols(&debug_files(&file, path), build_id, &mut symbols)
            || add_symbols(&file, file.symbols(), &mut symbols);
        if !has_symbols {
            add_symbols(&file, file.dynamic_symbols(), &mut symbols);
        }
        add_stubs(&file, &mut symbols);
        let segments = file
            .segments()
            .map(|segment| {
                let (file_offset, size) = segment.file_range();
                Segment {
                    file_offset,
                    size,
                    address: segment.address(),
                }
            })
            .collect();
        Some(Self {
            segments,
            symbols: symbols.finish(),
        })
    }

    pub fn name_at(&self, file_offset: u64) -> Option<&[u8]> {
        let address = self
            .segments
            .iter()
            .find_map(|segment| segment.address_of(file_offset))?;
        self.symbols.as_ref()?.name_at(address)
    }
}

/// Where a stripped file's symbols may be.
fn debug_files<'d>(file: &object::File<'d, impl ReadRef<'d>>, path: Option<&Path>) -> Vec<PathBuf> {
    let mut candidates = Vec::new();
    if let Ok(Some(build_id)) = file.build_id() {
        let name = build_id_path(build_id);
        candidates.push(format!("/usr/lib/debug/.build-id/{name}.debug").into());
    }
    if let Ok(Some((name, _checksum))) = file.gnu_debuglink()
        && let Some(directory) = path.and_then(Path::parent)
    {
        let name = String::from_utf8_lossy(name);
        let relative = directory.strip_prefix("/").unwrap_or(directory);
        candidates.push(directory.join(&*name));
        candidates.push(directory.join(".debug").join(&*name));
        candidates.push(Path::new("/usr/lib/debug").join(relative).join(&*name));
    }
    candidates
}

/// Takes those of the first candidate that is of this build and has any. Whether one had.
fn add_debug_symbols(
    candidates: &[PathBuf],
    build_id: Option<&[u8]>,
    symbols: &mut Symbols,
) -> bool {
    for candidate in candidates {
        if let Some(data) = open(candidate)
            && let Ok(debug) = object::File::parse(&data)
            && debug.build_id().ok().flatten() == build_id
            && add_symbols(&debug, debug.symbols(), symbols)
        {
            return true;
        }
    }
    false
}

/// Whether there were any.
fn add_symbols<'d>(
    file: &impl Object<'d>,
    table: impl Iterator<Item: ObjectSymbol<'d>>,
    symbols: &mut Symbols,
) -> bool {
    let mut any = false;
    for symbol in table {
        let name = symbol.name_bytes().unwrap_or_default();
        // ARM marks its instruction sets with symbols such as `$x`.
        if !is_function(file, &symbol) || name.is_empty() || name.starts_with(b"$") {
            continue;
        }
        let address = match file.architecture() {
            Architecture::Arm => symbol.address() & !THUMB_BIT,
            _ => symbol.address(),
        };
        symbols.add(address, symbol.size(), name, binding(&symbol));
        any = true;
    }
    any
}

fn is_function<'d>(file: &impl Object<'d>, symbol: &impl ObjectSymbol<'d>) -> bool {
    let Some(section) = symbol.section_index() else {
        return false;
    };
    match symbol.kind() {
        SymbolKind::Text => true,
        SymbolKind::Unknown | SymbolKind::Label => {
            file.section_by_index(section).is_ok_and(|section| {
                section.kind() == SectionKind::Text || section.name() == Ok(".text")
            })
        }
        _ => false,
    }
}

fn binding<'d>(symbol: &impl ObjectSymbol<'d>) -> Binding {
    if symbol.is_weak() {
        Binding::Weak
    } else if symbol.is_global() {
        Binding::Global
    } else {
        Binding::Local
    }
}

/// The stubs through which calls reach other libraries have no symbols: `memcpy@plt`.
fn add_stubs<'d>(file: &object::File<'d, impl ReadRef<'d>>, symbols: &mut Symbols) -> Option<()> {
    let section = |name: &str| file.section_by_name(name);
    let header_bytes = match file.architecture() {
        Architecture::X86_64 | Architecture::I386 => 16,
        Architecture::Aarch64 => 32,
        _ => return None,
    };
    let first_stub = match section(".plt.sec") {
        Some(stubs) => stubs.address(),
        None => section(".plt")?.address().checked_add(header_bytes)?,
    };
    let slots = section(".got.plt").or_else(|| section(".got"))?;
    let imports = file.dynamic_symbol_table()?;
    let word_bytes = if file.is_64() { 8 } else { 4 };
    let count = match section(".rela.plt") {
        Some(table) => table.size() / (RELA_WORDS * word_bytes),
        None => section(".rel.plt")?.size() / (REL_WORDS * word_bytes),
    };
    for (slot, relocation) in file.dynamic_relocations()? {
        // The n-th stub jumps through the n-th slot after the reserved ones.
        if let Some(offset) = slot.checked_sub(slots.address())
            && let Some(index) = (offset / word_bytes).checked_sub(RESERVED_SLOTS)
            && index < count
            && let RelocationTarget::Symbol(import) = relocation.target()
        {
            let import = imports.symbol_by_index(import).ok()?;
            let name = format!("{}@plt", demangle(import.name().ok()?));
            let address = first_stub.wrapping_add(index * STUB_BYTES);
            symbols.add(address, STUB_BYTES, name.as_bytes(), Binding::Global);
        }
    }
    Some(())
}
