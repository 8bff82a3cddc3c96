//! The files that were mapped: names places in them, and keeps count of those that it cannot name.

use std::cmp::Reverse;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::KERNEL;
use super::origin::Origin;
use super::sources::Located;
use super::table::{Anchor, Identity, Kernel, Table};
use super::unwind::{self, Cache, Registers, StackCopy, Step, Tables};
use crate::common::units;
use crate::input::ReadOptions;
use crate::input::perf_stack::unresolved_name;
use crate::recording::FrameKind;

/// How the paths of memory without a file start. Code in it is a JIT compiler's.
const ANONYMOUS: [&str; 7] = [
    "//anon",
    "/dev/zero",
    "/anon_hugepage",
    "/SYSV",
    "[heap]",
    "[stack",
    "[anon",
];
const MOST_NAMED_IN_WARNING: usize = 3;

pub struct Mapping {
    pub pid: i32,
    pub start: u64,
    pub length: u64,
    pub offset: u64,
    pub path: String,
    pub inode: u64,
    pub build_id: Option<Vec<u8>>,
    pub is_kernel: bool,
}

pub type ModuleId = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub module: ModuleId,
    /// Into the file, or else the address itself: see [`Modules::is_by_file_offset`].
    pub offset: u64,
}

struct Module {
    file: Identity,
    kind: FrameKind,
    /// Loaded when the first sample needs it.
    table: OnceLock<Table>,
    /// The first process that mapped it.
    pid: i32,
    unresolved: u64,
}

impl Module {
    fn lacks_table(&self) -> bool {
        matches!(self.table.get(), Some(Table::Missing(_)))
    }

    /// Following frame pointers finds stray addresses, as in Go, which no symbols would name.
    fn names_all_code(&self) -> bool {
        matches!(self.table.get(), Some(Table::ByFileOffset(binary)) if binary.names_all_code())
    }

    fn describe_lack(&self) -> String {
        let path = &self.file.path;
        match self.table.get() {
            Some(Table::Missing(reason)) => format!("{path} ({reason})"),
            _ if self.kind == FrameKind::Jit => format!("parts of {path} (incomplete)"),
            _ => format!("parts of {path} (stripped)"),
        }
    }

    /// `perf inject --jit` writes compiled code into ordinary files.
    fn frame_kind(&self) -> FrameKind {
        let file_name = self.file.path.rsplit('/').next().unwrap_or_default();
        if file_name.starts_with("jitted-") {
            FrameKind::Jit
        } else {
            self.kind
        }
    }
}

#[derive(Default)]
pub struct Modules {
    pub origin: Origin,
    list: Vec<Module>,
    index: HashMap<Identity, ModuleId>,
    kernel: Kernel,
    frame_pointers: Tables,
    /// How many sampled addresses have several names in a JIT map.
    contested: u64,
}

impl Modules {
    pub fn of(&mut self, mapping: &Mapping) -> ModuleId {
        let is_anonymous = ANONYMOUS.iter().any(|name| mapping.path.starts_with(name));
        let (path, kind) = match mapping.path.strip_prefix(KERNEL) {
            Some(anchor) => {
                self.kernel.anchor = Anchor {
                    name: anchor.to_owned(),
                    address: mapping.offset,
                };
                (KERNEL.to_owned(), FrameKind::Kernel)
            }
            None if mapping.is_kernel => (mapping.path.clone(), FrameKind::Kernel),
            None if is_anonymous => (format!("/tmp/perf-{}.map", mapping.pid), FrameKind::Jit),
            None => (mapping.path.clone(), FrameKind::Native),
        };
        let file = Identity {
            path,
            inode: if kind == FrameKind::Native {
                mapping.inode
            } else {
                0
            },
            build_id: mapping.build_id.clone(),
        };
        if let Some(&known) = self.index.get(&file) {
            return known;
        }
        let id = self.list.len() as ModuleId;
        self.index.insert(file.clone(), id);
        self.list.push(Module {
            file,
            kind,
            table: OnceLock::new(),
            pid: mapping.pid,
            unresolved: 0,
        });
        id
    }

    /// The kernel's and JIT compilers' symbols are looked up by address instead.
    pub fn is_by_file_offset(&self, id: ModuleId) -> bool {
        self.list[id as usize].kind == FrameKind::Native
    }

    pub fn path(&self, id: ModuleId) -> &str {
        &self.list[id as usize].file.path
    }

    fn table(&self, id: ModuleId) -> &Table {
        let Module {
            file,
            kind,
            table,
            pid,
            ..
        } = &self.list[id as usize];
        table.get_or_init(|| match kind {
            FrameKind::Kernel => self.kernel.table(&self.origin, &file.path),
            FrameKind::Jit => Table::of_jit(&self.origin, &file.path, *pid),
            _ => Table::of_file(&self.origin, file, *pid),
        })
    }

    /// The functions at a place, the innermost first, or else the name of its module.
    pub fn functions(&mut self, place: Place, options: &ReadOptions) -> (Vec<Located>, FrameKind) {
        let mut functions = self.table(place.module).functions_at(place.offset, options);
        let is_jit = self.list[place.module as usize].kind == FrameKind::Jit;
        self.contested += u64::from(is_jit && self.table(place.module).is_contested(place.offset));
        let module = &mut self.list[place.module as usize];

        if functions.is_empty() {
            module.unresolved += 1;
            functions.push(Located::bare(unresolved_name(&module.file.path)));
        }
        (functions, module.frame_kind())
    }

    fn unwind_tables(&self, place: Place) -> Option<(&Tables, u64)> {
        let (binary, address) = self.table(place.module).in_binary(place.offset)?;
        Some((binary.unwind_tables()?, address))
    }

    pub fn has_unwind_tables(&self, place: Place) -> bool {
        self.unwind_tables(place).is_some()
    }

    /// From the function at a place to its caller.
    pub fn step(
        &self,
        place: Place,
        is_leaf: bool,
        registers: &mut Registers,
        stack: StackCopy<'_>,
        cache: &mut Cache,
    ) -> Step {
        if let Some((tables, address)) = self.unwind_tables(place) {
            return tables.step(address, is_leaf, registers, stack, cache);
        }
        let table = self.table(place.module);
        let is_jit = self.list[place.module as usize].kind == FrameKind::Jit;
        match (registers, table.symbol_at(place.offset)) {
            (Registers::X86(x86), Some([b'p', b'y', b':', b':', ..])) if !is_leaf => {
                unwind::out_of_trampoline(x86, stack)
            }
            // Without its file, nothing says that it keeps frame pointers, and a guess would invent callers.
            _ if !is_jit && matches!(table, Table::Missing(_)) => Step::Lost,
            (registers, _) => {
                self.frame_pointers
                    .step(place.offset, is_leaf, registers, stack, cache)
            }
        }
    }

    /// JIT maps grow while a live program runs.
    pub fn forget_incomplete_jit_maps(&mut self) {
        for module in &mut self.list {
            if module.kind == FrameKind::Jit && module.unresolved > 0 {
                module.table.take();
                module.unresolved = 0;
            }
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let contested = (self.contested > 0).then(|| {
            format!(
                "the JIT reused addresses, so its map has several names for {} and some frames may \
                 be misnamed; `node --cpu-prof` and Java Flight Recorder do not have this problem",
                units::counted(self.contested as f64, "sampled place")
            )
        });
        self.lack_of_names().into_iter().chain(contested).collect()
    }

    /// One warning about all that has no names.
    fn lack_of_names(&self) -> Option<String> {
        let mut lacking: Vec<&Module> = self
            .list
            .iter()
            .filter(|module| module.unresolved > 0 && !module.names_all_code())
            .collect();
        if lacking.is_empty() {
            return None;
        }
        lacking.sort_by_key(|module| (!module.lacks_table(), Reverse(module.unresolved)));
        let worst = lacking.iter().take(MOST_NAMED_IN_WARNING);
        let named: Vec<String> = worst.map(|module| module.describe_lack()).collect();
        let more = match lacking.len() - named.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let is_dump = |module: &Module| {
            module.file.path.contains("/jit-") && module.file.path.ends_with(".dump")
        };
        let fix = if self.list.iter().any(is_dump)
            && lacking.iter().any(|module| module.kind == FrameKind::Jit)
        {
            "the JIT wrote a dump, so run `perf inject --jit` on the recording"
        } else if self.origin.is_this_machine() {
            "install their debug symbols"
        } else {
            "run `perf script` where it was recorded, and give its text"
        };
        Some(format!(
            "no symbols for {}{more}, so their frames are named after the library; {fix}",
            named.join(", ")
        ))
    }
}
