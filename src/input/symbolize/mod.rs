//! Turns the addresses in a recording into names, and never with symbols that belong to another build or machine.

mod elf;
mod go;
mod library;
mod local;
mod modules;
mod origin;
mod sources;
mod stubs;
mod symbols;
mod table;
pub mod unwind;

pub use self::library::{Library, Offset};
pub use self::modules::{Mapping, ModuleId, Modules, Place};
pub use self::origin::Origin;
pub use self::sources::{INLINED, Located};

/// The path that perf gives the kernel.
const KERNEL: &str = "[kernel.kallsyms]";
