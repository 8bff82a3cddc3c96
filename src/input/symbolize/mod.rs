//! Turns the addresses in a perf recording into names, and never with symbols that belong to another build or machine.

mod elf;
mod local;
mod modules;
mod origin;
mod symbols;
mod table;
pub mod unwind;

pub use self::modules::{Mapping, ModuleId, Modules, Place};
pub use self::origin::Origin;

/// The path that perf gives the kernel.
const KERNEL: &str = "[kernel.kallsyms]";
