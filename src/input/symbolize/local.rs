//! What this machine can tell about code: its kernel's symbols, its vDSO, and the maps that JIT compilers write.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::symbols::{Binding, Symbols};
use crate::input::binary::Bytes;
use crate::input::text::lines;

const NT_GNU_BUILD_ID: u32 = 3;
const NOTE_ALIGNMENT: u64 = 4;

fn hex(word: &[u8]) -> Option<u64> {
    let digits = word.strip_prefix(b"0x").unwrap_or(word);
    u64::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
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
        let name_length = u64::from(notes.u32_le()?);
        let length = u64::from(notes.u32_le()?);
        let kind = notes.u32_le()?;
        let name = notes.take(name_length.next_multiple_of(NOTE_ALIGNMENT))?;
        let content = notes.take(length.next_multiple_of(NOTE_ALIGNMENT))?;
        if kind == NT_GNU_BUILD_ID && name == b"GNU\0" {
            return Some(content[..length as usize].to_vec());
        }
    }
}

/// The running kernel's symbols, and the address of the one called `anchor`. `None` if their addresses are hidden.
pub fn kernel_symbols(anchor: &str) -> Option<(Symbols, Option<u64>)> {
    let text = fs::read("/proc/kallsyms").ok()?;
    let mut symbols = Symbols::default();
    let mut anchor_address = None;
    for [address, kind, name] in lines(&text).filter_map(fields) {
        let name = name.split(|&byte| byte == b'\t').next().unwrap_or(name);
        let Some(address) = hex(address).filter(|&address| address != 0) else {
            continue;
        };
        if anchor_address.is_none() && name == anchor.as_bytes() {
            anchor_address = Some(address);
        }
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
    let line = maps.lines().find(|line| line.ends_with("[vdso]"))?;
    let (start, end) = line.split(' ').next()?.split_once('-')?;
    let start = hex(start.as_bytes())?;
    let end = hex(end.as_bytes())?;
    let mut memory = File::open("/proc/self/mem").ok()?;
    let mut image = Vec::new();
    memory.seek(SeekFrom::Start(start)).ok()?;
    memory.take(end - start).read_to_end(&mut image).ok()?;
    Some(image)
}

/// A JIT in a container names its map by the id that it has in there. Only a process that is still
/// running can be asked.
pub fn jit_map_in_container(pid: i32) -> Option<String> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let ids = status
        .lines()
        .find_map(|line| line.strip_prefix("NSpid:"))?;
    let innermost = ids.split_whitespace().last()?;
    Some(format!("/proc/{pid}/root/tmp/perf-{innermost}.map"))
}

/// Lines of `start size name`.
pub fn jit_symbols(path: &str) -> Option<Symbols> {
    if !Path::new(path).is_file() {
        return None;
    }
    let text = fs::read(path).ok()?;
    let mut symbols = Symbols::default();
    for [start, size, name] in lines(&text).filter_map(fields) {
        if let (Some(start), Some(size)) = (hex(start), hex(size)) {
            symbols.add(start, size, name, Binding::Global);
        }
    }
    symbols.finish()
}
