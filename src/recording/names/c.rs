//! C: names without a scope, the C library, and the kernel.

use super::table::Table;
use super::{Description, Origin, binaries, native, text};

static PLUMBING: Table = Table::new(
    "_start start_thread __libc_start_* __clone* __GI___clone* clone3 _pthread_start thread_start
    __restore_rt _sigtramp __rust_try __rust_maybe_catch_panic __rust_begin_short_backtrace
    __syscall_cancel* __internal_syscall_cancel RtlUserThreadStart BaseThreadInitThunk
    __scrt_common_main* execute_native_thread_routine",
);
/// Plumbing only inside a system library, because programs use these names too.
static PLUMBING_IN_LIBRARIES: Table = Table::new("clone syscall start");
/// The C standard reserves these, so they are the library's even in a static binary.
static STANDARD: Table = Table::new(
    "malloc calloc realloc free cfree aligned_alloc posix_memalign malloc_consolidate sysmalloc
    memcpy memmove memset memcmp memchr memrchr mempcpy memmem bcmp bzero strlen strnlen strcmp
    strncmp strcasecmp strncasecmp strcpy strncpy stpcpy strcat strncat strchr strchrnul strrchr
    strstr strspn strcspn strpbrk strdup strndup strtok strtod strtof strtol strtoll strtoul strtoull
    strftime strcoll printf fprintf sprintf snprintf vfprintf vsnprintf vsprintf sscanf fscanf fopen
    fclose fread fwrite fflush fgets fputs fputc fgetc fseek putchar qsort qsort_r bsearch atoi atof
    mktime localtime localtime_r gmtime gmtime_r atexit pthread_*",
);
/// Common libc names that a program could also define. Used only when the module is unknown.
static COMMON: Table = Table::new(
    "tcache_* unlink_chunk* checked_request2size msort_with_tmp hack_digit mmap mmap64 munmap mremap
    madvise mprotect brk sbrk ioctl fcntl fsync fdatasync lseek lseek64 pread pread64 pwrite pwrite64
    readv writev recvfrom recvmsg sendto sendmsg epoll_wait epoll_pwait epoll_ctl ppoll nanosleep
    usleep clock_nanosleep clock_gettime gettimeofday sched_yield futex_* lll_* getaddrinfo getenv
    execve waitpid readdir readdir64 opendir openat fstat lstat statx getxattr dlopen dlsym dl_main
    sin cos tan exp exp2 log2 log10 pow sqrt atan2 sinf cosf expf logf powf sqrtf fmod rand puts
    toupper tolower exit do_lookup_x elf_machine_* elf_dynamic_* call_init _int_* _dl_* _nl_* _itoa*",
);
static DEPENDENCIES: Table = Table::new(
    "sqlite3* SSL_* EVP_* OPENSSL_* CRYPTO_* ossl_* ZSTD_* LZ4_* Brotli* curl_* Curl_* je_* _rjem_*
    mi_malloc* mi_free* tc_malloc* pcre2_* lua_* luaV_* luaD_* cblas_* uv_* uv__*",
);
static KERNEL_PLUMBING: Table = Table::new(
    "entry_SYSCALL* do_syscall_* x64_sys_call system_call* tracesys el0_svc* el0t_64_sync* do_el0_svc
    invoke_syscall ret_from_fork* kthread asm_* syscall_enter_* syscall_exit_*",
);
/// Suffixes of glibc's CPU-specific implementations, as in `__memcpy_avx_unaligned`.
static VARIANTS: Table = Table::new(
    "sse* ssse3 avx* evex* erms fma fma4 generic aarch64 asimd advsimd simd sve neon internal",
);
const ALIAS_PREFIXES: [&str; 5] = ["libc_", "isoc99_", "isoc23_", "ieee754_", "vdso_"];

pub fn describe(name: &str, module: &str) -> Description {
    let public = public_name(name);
    let is_homeless = binaries::is_unknown(module);
    let is_system = binaries::origin(module).is_some();
    let origin = if PLUMBING.has(name) || (is_system && PLUMBING_IN_LIBRARIES.has(name)) {
        Origin::Plumbing
    } else if is_reserved(name) || STANDARD.has(name) || (is_homeless && COMMON.has(name)) {
        Origin::Library
    } else if is_homeless && DEPENDENCIES.has(name) {
        Origin::Dependency
    } else {
        Origin::Program
    };
    // `__libc_send` must stay apart from a program's `send`.
    let identity = if STANDARD.has(public) { public } else { name };
    let label = if origin == Origin::Plumbing {
        name
    } else {
        public
    };
    Description {
        is_entry: matches!(name, "main" | "wmain" | "WinMain"),
        ..Description::new(identity, label, origin)
    }
}

pub fn describe_kernel(name: &str) -> Description {
    let name = native::without_clone(text::after_last(name, &['`']));
    let is_plumbing = KERNEL_PLUMBING.has(name);
    Description::verbatim(
        name,
        if is_plumbing {
            Origin::Plumbing
        } else {
            Origin::Kernel
        },
    )
}

/// Whether C reserves the name (`__x`, `_X`). Static initialisers (`_GLOBAL__sub_I`) match too.
pub fn is_reserved(name: &str) -> bool {
    name.strip_prefix('_')
        .is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_ascii_uppercase()))
}

/// The public name for a glibc internal one: `memcpy` for `__memcpy_avx_unaligned`.
fn public_name(name: &str) -> &str {
    if name == "cfree" {
        return "free";
    }
    if !name.starts_with("__") {
        return name;
    }
    let bare = name
        .strip_prefix("__GI_")
        .unwrap_or(name)
        .trim_start_matches('_');
    let alias = ALIAS_PREFIXES
        .iter()
        .find_map(|prefix| bare.strip_prefix(prefix));
    let bare = alias.unwrap_or(bare);
    let mut joints = bare.match_indices('_').map(|(at, _)| at);
    match joints.find(|&at| VARIANTS.has(text::before(&bare[at + 1..], &['_']))) {
        Some(at) => &bare[..at],
        None if alias.is_some() || name.starts_with("__GI_") || STANDARD.has(bare) => bare,
        None => name,
    }
}
