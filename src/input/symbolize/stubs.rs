//! Names the stubs through which calls reach other libraries, which have no symbols: `memcpy@plt`.

use object::read::ReadRef;
use object::{
    Architecture, Object, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget,
};

use super::symbols::{Binding, Symbols};
use crate::common::demangle::demangle;

/// What comes before the first stub in `.plt`.
const X86_HEADER_BYTES: u64 = 16;
const ARM_HEADER_BYTES: u64 = 32;
const STUB_BYTES: u64 = 16;
/// The loader keeps the first slots of the global offset table for itself.
const RESERVED_SLOTS: u64 = 3;
const RELA_WORDS: u64 = 3;
const REL_WORDS: u64 = 2;

pub fn add_stubs<'d>(
    file: &object::File<'d, impl ReadRef<'d>>,
    symbols: &mut Symbols,
) -> Option<()> {
    let section = |name: &str| file.section_by_name(name);
    let header_bytes = match file.architecture() {
        Architecture::X86_64 | Architecture::I386 => X86_HEADER_BYTES,
        Architecture::Aarch64 => ARM_HEADER_BYTES,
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
