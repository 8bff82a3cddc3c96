//! What this machine can tell about code: its kernel's symbols, its vDSO, and the maps that JIT compilers write.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};

use super::symbols::{Binding, Symbols};
use crate::input::binary::Bytes;
use crate::input::text::lines;

fn hex(word: &[u8]) -> Option<u64> {
    u64::from_str_radix(
        std::str::from_utf8(word.strip_prefix(b"0x").unwrap_or(word)).ok()?,
        16,
    )
    .ok()
}

/// Three fields, of which the last may hold spaces.
fn fields(line: &[u8]) -> Option<[&[u8]; 3]> {
    let mut parts = line.splitn(3, |&byte| byte == b' ');
    Some([parts.next()?, parts.next()?, parts.next()?])
}

/// `hostname` or `osrelease`.
pub fn kernel_setting(name: &str) -> Option<String> {
    fs::read_to_string(format!("/proc/sys/kernel/{name}"))
        .ok()
        .map(|value| value.trim().to_owned())
}

pub fn kernel_build_id() -> Option<Vec<u8>> {
    let notes = fs::read("/sys/kernel/notes").ok()?;
    let mut notes = Bytes(&notes);
    loop {
        let (name_length, length, kind) = (
            u64::from(notes.u32_le()?),
            u64::from(notes.u32_le()?),
            notes.u32_le()?,
        );
        let (name, content) = (
            notes.take(name_length.next_multiple_of(4))?,
            notes.take(length.next_multiple_of(4))?,
        );
        if kind == 3 && name == b"GNU\0" {
            return Some(content[..length as usize].to_vec());
        }
    }
}

/// The running kernel's symbols, and the address of the one called `anchor`. `None` if their addresses are hidden.
pub fn kernel_symbols(anchor: &str) -> Option<(Symbols, Option<u64>)> {
    let text = fs::read("/proc/kallsyms").ok()?;
    let (mut symbols, mut anchor_address) = (Symbols::default(), None);
    for [address, kind, name] in lines(&text).filter_map(fields) {
        let name = name.split(|&byte| byte == b'\t').next().unwrap_or(name);
        let Some(address) = hex(address).filter(|&address| address != 0) else {
            continue;
        };
        anchor_address = anchor_address.or((name == anchor.as_bytes()).then_some(address));
        match kind {
            b"T" => symbols.add(address, 0, name, Binding::Global),
            b"t" => symbols.add(address, 0, name, Binding::Local),
            b"W" | b"w" => symbols.add(address, 0, name, Binding::Weak),
            _ => {}
        }
    }
    Some((symbols.finish()?, anchor_address))
}

/// The library that the kernel maps into every process, from this one's memory.
pub fn vdso() -> Option<Vec<u8>> {
    let maps = fs::read_to_string("/proc/self/maps").ok()?;
    let (start, end) = maps
        .lines()
        .find(|line| line.ends_with("[vdso]"))?
        .split(' ')
        .next()?
        .split_once('-')?;
    let (start, end) = (hex(start.as_bytes())?, hex(end.as_bytes())?);
    let (mut memory, mut image) = (File::open("/proc/self/mem").ok()?, Vec::new());
    memory.seek(SeekFrom::Start(start)).ok()?;
    memory.take(end - start).read_to_end(&mut image).ok()?;
    Some(image)
}

/// Lines of `start size name`.
pub fn jit_symbols(path: &str) -> Option<Symbols> {
    let text = std::path::Path::new(path)
        .is_file()
        .then(|| fs::read(path).ok())
        .flatten()?;
    let mut symbols = Symbols::default();
    for [start, size, name] in lines(&text).filter_map(fields) {
        if let (Some(start), Some(size)) = (hex(start), hex(size)) {
            symbols.add(start, size, name, Binding::Global);
        }
    }
    symbols.finish()
}
