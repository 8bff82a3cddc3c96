//! The names of a stripped Go program's functions, from the table that its runtime needs for stack traces.

use object::{Object, ObjectSection};

use super::symbols::{Binding, Symbols};
use crate::input::binary::Bytes;
use crate::limits;

const SECTIONS: [&str; 3] = [".gopclntab", ".data.rel.ro.gopclntab", "__gopclntab"];
/// Those of Go 1.18 and of Go 1.20, whose tables differ in nothing that is read here.
const MAGICS: [u32; 2] = [0xffff_fff0, 0xffff_fff1];
/// The words of the module's data that stand before the address of its first function.
const WORDS_BEFORE_FIRST_ADDRESS: u64 = 20;

/// `None` if the file has no such table, or is big-endian.
pub fn add_functions<'d>(file: &impl Object<'d>, symbols: &mut Symbols) -> Option<()> {
    let data_of = |name: &str| file.section_by_name(name)?.data().ok();
    let table = SECTIONS.into_iter().find_map(data_of)?;
    let mut header = Bytes(table);
    header.u32_le().filter(|magic| MAGICS.contains(magic))?;
    let [_, _, _instruction_bytes, word_bytes] = header.array()?;
    let word = |bytes: &mut Bytes<'_>| match word_bytes {
        4 => bytes.u32_le().map(u64::from),
        _ => bytes.u64_le(),
    };
    let [
        count,
        _files,
        text_start,
        names,
        _units,
        _file_names,
        _lines,
        functions,
    ] = [(); 8].map(|()| word(&mut header));
    let from = |offset: u64| table.get(usize::try_from(offset).ok()?..);
    let (names, functions) = (from(names?)?, from(functions?)?);
    // From Go 1.26 on, the table's header lacks it.
    let text_start = text_start.filter(|&start| start != 0).or_else(|| {
        let mut module = Bytes(data_of(".go.module")?);
        module.skip(WORDS_BEFORE_FIRST_ADDRESS * u64::from(word_bytes))?;
        word(&mut module).filter(|&start| start != 0)
    })?;

    let mut index = Bytes(functions);
    let mut start = index.u32_le()?;
    for _ in 0..count? {
        let mut record = Bytes(functions.get(index.u32_le()? as usize..)?);
        let end = index.u32_le()?;
        let (_start, name) = (record.u32_le()?, names.get(record.u32_le()? as usize..)?);
        let name =
            &name[..memchr::memchr(0, &name[..name.len().min(limits::SYMBOL_BYTES)]).unwrap_or(0)];
        symbols.add(
            text_start.wrapping_add(start.into()),
            end.checked_sub(start)?.into(),
            name,
            Binding::Global,
        );
        start = end;
    }
    Some(())
}
