//! Symbols from a program or library on this machine, and from its separate debug file.

use std::fs::File;
use std::path::{Path, PathBuf};

use object::read::{ReadCache, ReadRef};
use object::{
    Architecture, Object, ObjectSection, ObjectSegment, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget, SectionKind, SymbolKind,
};

use super::symbols::{Binding, Symbols};

pub struct Binary {
    /// Each segment's file offset, size and address.
    segments: Vec<(u64, u64, u64)>,
    symbols: Option<Symbols>,
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `ab/cdef…`, as debug files and perf's cache are filed.
pub fn build_id_path(build_id: &[u8]) -> String {
    format!(
        "{}/{}",
        hex(build_id.get(..1).unwrap_or_default()),
        hex(build_id.get(1..).unwrap_or_default())
    )
}

/// A recording can name any path, and opening a pipe or a device could block.
fn open(path: &Path) -> Option<ReadCache<File>> {
    path.is_file()
        .then(|| File::open(path).ok())
        .flatten()
        .map(ReadCache::new)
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
        let from_debug_file = |candidate: PathBuf| {
            let Some(data) = open(&candidate) else {
                return false;
            };
            let debug = object::File::parse(&data)
                .ok()
                .filter(|debug| debug.build_id().ok().flatten() == build_id);
            debug.is_some_and(|debug| add_symbols(&debug, debug.symbols(), &mut symbols))
        };
        let has_symbols = debug_files(&file, path).into_iter().any(from_debug_file)
            || add_symbols(&file, file.symbols(), &mut symbols);
        if !has_symbols {
            add_symbols(&file, file.dynamic_symbols(), &mut symbols);
        }
        add_stubs(&file, &mut symbols);
        let segments = file
            .segments()
            .map(|segment| {
                (
                    segment.file_range().0,
                    segment.file_range().1,
                    segment.address(),
                )
            })
            .collect();
        Some(Self {
            segments,
            symbols: symbols.finish(),
        })
    }

    pub fn name_at(&self, file_offset: u64) -> Option<&[u8]> {
        let &(offset, _, address) = self.segments.iter().find(|&&(offset, size, _)| {
            file_offset
                .checked_sub(offset)
                .is_some_and(|into| into < size)
        })?;
        self.symbols
            .as_ref()?
            .name_at(address.wrapping_add(file_offset - offset))
    }
}

/// Where a stripped file's symbols may be.
fn debug_files<'d>(file: &object::File<'d, impl ReadRef<'d>>, path: Option<&Path>) -> Vec<PathBuf> {
    let mut candidates = Vec::new();
    if let Ok(Some(build_id)) = file.build_id() {
        candidates
            .push(format!("/usr/lib/debug/.build-id/{}.debug", build_id_path(build_id)).into());
    }
    if let (Ok(Some((name, _))), Some(directory)) =
        (file.gnu_debuglink(), path.and_then(Path::parent))
    {
        let system =
            Path::new("/usr/lib/debug").join(directory.strip_prefix("/").unwrap_or(directory));
        candidates.extend(
            [directory.to_owned(), directory.join(".debug"), system]
                .map(|place| place.join(&*String::from_utf8_lossy(name))),
        );
    }
    candidates
}

/// Whether there were any.
fn add_symbols<'d>(
    file: &impl Object<'d>,
    table: impl Iterator<Item: ObjectSymbol<'d>>,
    symbols: &mut Symbols,
) -> bool {
    let mut any = false;
    for symbol in table {
        let Some(section) = symbol.section_index() else {
            continue;
        };
        let is_code = || {
            file.section_by_index(section).is_ok_and(|section| {
                section.kind() == SectionKind::Text || section.name() == Ok(".text")
            })
        };
        let is_function = symbol.kind() == SymbolKind::Text
            || (matches!(symbol.kind(), SymbolKind::Unknown | SymbolKind::Label) && is_code());
        // ARM marks its instruction sets with symbols such as `$x`, and Thumb functions with an odd address.
        if let Some(name) = symbol
            .name_bytes()
            .ok()
            .filter(|name| is_function && !name.is_empty() && !name.starts_with(b"$"))
        {
            let binding = if symbol.is_weak() {
                Binding::Weak
            } else if symbol.is_global() {
                Binding::Global
            } else {
                Binding::Local
            };
            symbols.add(
                symbol.address() & !u64::from(file.architecture() == Architecture::Arm),
                symbol.size(),
                name,
                binding,
            );
            any = true;
        }
    }
    any
}

/// The stubs through which calls reach other libraries have no symbols: `memcpy@plt`.
fn add_stubs<'d>(file: &object::File<'d, impl ReadRef<'d>>, symbols: &mut Symbols) -> Option<()> {
    const STUB_BYTES: u64 = 16;
    let header = match file.architecture() {
        Architecture::X86_64 | Architecture::I386 => 16,
        Architecture::Aarch64 => 32,
        _ => return None,
    };
    let first = file
        .section_by_name(".plt.sec")
        .map(|stubs| stubs.address())
        .or_else(|| file.section_by_name(".plt")?.address().checked_add(header))?;
    let slots = file
        .section_by_name(".got.plt")
        .or_else(|| file.section_by_name(".got"))?;
    let (imports, word) = (
        file.dynamic_symbol_table()?,
        if file.is_64() { 8 } else { 4 },
    );
    let count = file
        .section_by_name(".rela.plt")
        .map(|table| table.size() / (3 * word))
        .or_else(|| Some(file.section_by_name(".rel.plt")?.size() / (2 * word)))?;
    for (slot, relocation) in file.dynamic_relocations()? {
        // The n-th stub jumps through the n-th slot after the three that the loader keeps.
        let index = slot
            .checked_sub(slots.address())
            .and_then(|offset| (offset / word).checked_sub(3))
            .filter(|&index| index < count);
        if let (Some(index), RelocationTarget::Symbol(import)) = (index, relocation.target()) {
            let name = crate::common::demangle::demangle(
                imports.symbol_by_index(import).ok()?.name().ok()?,
            );
            symbols.add(
                first.wrapping_add(index * STUB_BYTES),
                STUB_BYTES,
                format!("{name}@plt").as_bytes(),
                Binding::Global,
            );
        }
    }
    Some(())
}
