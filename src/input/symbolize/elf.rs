//! Symbols from a program or library on this machine, and from its separate debug file.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use lzma_rust2::XzReader;
use object::read::{ReadCache, ReadRef};
use object::{
    Architecture, Object, ObjectSection, ObjectSegment, ObjectSymbol, SectionKind, SymbolKind,
};

use super::go;
use super::sources::{Located, Sources};
use super::stubs::add_stubs;
use super::symbols::{Binding, Symbols};
use super::unwind::Tables;
use crate::common::demangle::demangle;
use crate::input::ReadOptions;
use crate::input::text::decode;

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
    image_start: u64,
    symbols: Option<Symbols>,
    home: Home,
    dwarf: Option<Dwarf>,
    sources: OnceLock<Option<Sources>>,
    unwind_tables: OnceLock<Option<Tables>>,
}

/// Where a binary's DWARF is.
struct Dwarf {
    path: PathBuf,
    /// The file that it shares some of that with.
    shared: Option<PathBuf>,
}

/// Where a binary can be read again.
enum Home {
    File(PathBuf),
    Memory(Vec<u8>),
}

pub fn hex(bytes: &[u8]) -> String {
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
        Self::parse(&open(path)?, Home::File(path.to_owned()), is_right)
    }

    pub fn in_memory(image: &[u8], is_right: impl Fn(Option<&[u8]>) -> bool) -> Option<Self> {
        Self::parse(image, Home::Memory(image.to_vec()), is_right)
    }

    fn parse<'d>(
        data: impl ReadRef<'d>,
        home: Home,
        is_right: impl Fn(Option<&[u8]>) -> bool,
    ) -> Option<Self> {
        let file = object::File::parse(data).ok()?;
        let uuid = file.mach_uuid().ok().flatten();
        let build_id = file.build_id().ok().flatten();
        if !is_right(build_id.or(uuid.as_ref().map(|uuid| &uuid[..]))) {
            return None;
        }
        let path = match &home {
            Home::File(path) => Some(path.as_path()),
            Home::Memory(_) => None,
        };
        let mut symbols = Symbols::default();
        let debug_file = add_debug_symbols(debug_files(&file, path), build_id, &mut symbols);
        if debug_file.is_none() && !add_symbols(&file, file.symbols(), &mut symbols) {
            symbols.is_stripped = true;
            add_symbols(&file, file.dynamic_symbols(), &mut symbols);
            add_packed_symbols(&file, &mut symbols);
            go::add_functions(&file, &mut symbols);
        }
        add_stubs(&file, &mut symbols);
        let dwarf = debug_file
            .as_deref()
            .into_iter()
            .chain(path)
            .find_map(dwarf_of);
        let segments: Vec<Segment> = file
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
        // A Mach-O file starts with a segment that is never mapped.
        let mapped = segments.iter().find(|segment| segment.size > 0);
        Some(Self {
            image_start: mapped.map_or(0, |first| first.address),
            segments,
            symbols: symbols.finish(),
            home,
            dwarf,
            sources: OnceLock::new(),
            unwind_tables: OnceLock::new(),
        })
    }

    /// The address that it was linked to have there.
    pub fn address_of(&self, file_offset: u64) -> Option<u64> {
        self.segments
            .iter()
            .find_map(|segment| segment.address_of(file_offset))
    }

    pub fn image_start(&self) -> u64 {
        self.image_start
    }

    /// Whether it has a full symbol table, so that an address without a name is not code.
    pub fn names_all_code(&self) -> bool {
        self.symbols
            .as_ref()
            .is_some_and(|symbols| !symbols.is_stripped)
    }

    /// Those that are inlined first, and last the one that has the symbol. Empty if none is known.
    pub fn functions_at(&self, address: u64, options: &ReadOptions) -> Vec<Located> {
        let sources = self
            .dwarf
            .as_ref()
            .filter(|_| options.lines || !options.no_inline);
        let sources = sources.and_then(|Dwarf { path, shared }| {
            self.sources
                .get_or_init(|| Sources::open(path, shared.as_deref()))
                .as_ref()
        });
        let mut functions = sources
            .map(|sources| sources.at(address))
            .unwrap_or_default();
        let mut outermost = functions.pop().unwrap_or_default();
        if let Some(symbol) = self
            .symbols
            .as_ref()
            .and_then(|symbols| symbols.name_at(address))
        {
            let symbol = decode(symbol);
            let name = demangle(&symbol);
            // A mangled symbol has its scope even where DWARF has only a bare name. Otherwise, of
            // a function's aliases DWARF has the one in the source, which perf prints too.
            let adds_scope = name != symbol && !outermost.function.contains("::");
            if adds_scope || outermost.function.is_empty() || options.no_inline {
                outermost.function = name.into_owned();
            }
        }
        if options.no_inline {
            functions.clear();
        }
        functions.push(outermost);
        functions.retain(|located| !located.function.is_empty());
        functions
    }

    pub fn unwind_tables(&self) -> Option<&Tables> {
        let read = || match &self.home {
            Home::File(path) => Tables::of(&object::File::parse(&open(path)?).ok()?),
            Home::Memory(image) => Tables::of(&object::File::parse(image.as_slice()).ok()?),
        };
        self.unwind_tables.get_or_init(read).as_ref()
    }
}

fn dwarf_of(path: &Path) -> Option<Dwarf> {
    let data = open(path)?;
    let file = object::File::parse(&data).ok()?;
    file.section_by_name(".debug_info")?;
    let link = file.gnu_debugaltlink().ok().flatten();
    let shared = link.map(|(name, _build_id)| path.with_file_name(&*String::from_utf8_lossy(name)));
    Some(Dwarf {
        path: path.to_owned(),
        shared: shared.filter(|shared| shared.is_file()),
    })
}

/// Fedora keeps the symbols that are not exported in an xz file inside the binary.
fn add_packed_symbols<'d>(
    file: &object::File<'d, impl ReadRef<'d>>,
    symbols: &mut Symbols,
) -> Option<()> {
    const MOST_BYTES: u32 = 256 << 20;
    let packed = file.section_by_name(".gnu_debugdata")?.data().ok()?;
    let mut image = Vec::new();
    let reader = XzReader::new_mem_limit(packed, false, MOST_BYTES >> 10);
    reader
        .take(MOST_BYTES.into())
        .read_to_end(&mut image)
        .ok()?;
    let inner = object::File::parse(image.as_slice()).ok()?;
    add_symbols(&inner, inner.symbols(), symbols).then_some(())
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

/// Takes those of the first candidate that is of this build and has any, and gives that one.
fn add_debug_symbols(
    candidates: Vec<PathBuf>,
    build_id: Option<&[u8]>,
    symbols: &mut Symbols,
) -> Option<PathBuf> {
    candidates.into_iter().find(|candidate| {
        let Some(data) = open(candidate) else {
            return false;
        };
        object::File::parse(&data).is_ok_and(|debug| {
            debug.build_id().ok().flatten() == build_id
                && add_symbols(&debug, debug.symbols(), symbols)
        })
    })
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
