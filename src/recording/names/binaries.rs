//! What the path of a binary says of the code in it.

use super::table::{Table, classify};
use super::{Origin, text};

static RUNTIMES: Table = Table::new(
    "libjvm.* jvm.dll libjli.* libcoreclr.* coreclr.dll libclrjit.* clrjit.dll libclrgc.* libart.*
    libhostfxr.* libhostpolicy.* ld-linux* ld-musl* ld-2.* ld.so* dyld linker64",
);
static LIBRARIES: Table = Table::new(
    "libc.* libc-* libm.* libm-* libpthread* libdl.* libdl-* librt.* librt-* libstdc++* libc++*
    libgcc_s* libstd-* libsystem_* libSystem.* libobjc.* libdyld.* [vdso] [vsyscall] linux-vdso*
    node nodejs node.exe libnode.* v8 libv8* deno bun java libjava.* libnio.* libnet.* libzip.*
    libjimage.* python python2* python3* libpython* ruby ruby2* ruby3* libruby* dotnet
    ntdll* kernel32* KERNEL32* kernelbase* KERNELBASE* ucrtbase* msvcrt* vcruntime*",
);
static DEPENDENCIES: Table =
    Table::new("*/site-packages/* */dist-packages/* */node_modules/* */gems/* */vendor/*");
static SYSTEM_FOLDERS: Table =
    Table::new("/usr/lib* /lib/* /lib64/* /lib32/* /System/* /system/* /apex/* */lib-dynload/*");

/// Whether the path names no binary. perf writes `inlined` as the module of an inlined frame.
pub fn is_unknown(module: &str) -> bool {
    matches!(module, "" | "inlined" | "[unknown]" | "unknown")
}

/// Classifies code by the path of its binary. `None` if that may be the program's own.
pub fn origin(module: &str) -> Option<Origin> {
    if is_unknown(module) {
        return None;
    }
    let file = text::file_name(module);
    // Programs are installed under /usr/lib too, so only shared objects there count as libraries.
    let is_shared = file.contains(".so") || file.ends_with(".dylib");
    classify(
        file,
        &[(&RUNTIMES, Origin::Runtime), (&LIBRARIES, Origin::Library)],
    )
    .or_else(|| DEPENDENCIES.has(module).then_some(Origin::Dependency))
    .or_else(|| (is_shared && SYSTEM_FOLDERS.has(module)).then_some(Origin::Library))
}
