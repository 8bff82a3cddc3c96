//! Rust: hashes, escapes, implementations of traits, and well-known crates.

use std::borrow::Cow;

use super::table::{Table, classify};
use super::{Origin, text};

static PLUMBING: Table = Table::new(
    "core::ops::function::* core::ops::try_trait::* core::iter::* core::future::* core::pin::* core::panic::unwind_safe::*
    core::option::Option::map* core::option::Option::and_then core::result::Result::map*
    core::result::Result::and_then core::slice::iter::* alloc::boxed::FnBox::* alloc::vec::spec_*
    alloc::vec::into_iter::* alloc::vec::in_place_collect::* std::rt::* std::panicking::try*
    std::panicking::catch_unwind* std::panic::catch_unwind std::thread::Builder::* std::thread::local::*
    std::thread::lifecycle::* std::sys::backtrace::* std::sys_common::backtrace::* *::new::thread_start
    call_once call_mut catch_unwind do_call lang_start* rayon_core::* rayon::iter::*
    tokio::runtime::* futures_util::future::*",
);
/// These walk an iterator without calling the program back, and so are work.
static WALKS: Table = Table::new("*::Iterator::nth *::Iterator::count *::Iterator::last");
static STANDARD: Table =
    Table::new("core alloc hashbrown std_detect compiler_builtins drop_in_place");
static DEPENDENCIES: Table = Table::new(
    "tokio tokio_* mio futures futures_* async_std smol rayon crossbeam* parking_lot* serde serde_*
    bincode prost toml regex regex_* aho_corasick memchr hyper hyper_* h2 axum* actix_* tower tower_*
    tonic reqwest rustls ring rand rand_* getrandom clap clap_* anyhow tracing tracing_* env_logger
    chrono itertools indexmap smallvec bytes ahash foldhash rustc_hash dashmap once_cell flate2
    miniz_oxide zlib_rs zstd sha2 blake3 base64 sqlx* diesel rusqlite nom syn ndarray nalgebra
    num_bigint ppv_lite86 libc rustix itoa ryu bevy_* wgpu* polars_* arrow_*",
);
const ESCAPES: [(&str, &str); 18] = [
    ("_$LT$", "<"),
    ("$LT$", "<"),
    ("$GT$", ">"),
    ("$LP$", "("),
    ("$RP$", ")"),
    ("$RF$", "&"),
    ("$BP$", "*"),
    ("$C$", ","),
    ("$u20$", " "),
    ("$u27$", "'"),
    ("$u2b$", "+"),
    ("$u3b$", ";"),
    ("$u5b$", "["),
    ("$u5d$", "]"),
    ("_$u7b$", "{"),
    ("$u7b$", "{"),
    ("$u7d$", "}"),
    ("..", "::"),
];
const HASH_DIGITS: usize = 16;

pub fn origin(path: &str, root: &str) -> Option<Origin> {
    // C++ programs may have a namespace `core` too. In Rust's, a lower-case module always follows.
    let inner = path.split_once("::").map_or("", |(_, inner)| inner);
    let is_in_module = inner.starts_with(char::is_lowercase) && inner.contains("::");
    if matches!(root, "core" | "alloc") && !is_in_module {
        return None;
    }
    classify(
        path,
        &[(&WALKS, Origin::Library), (&PLUMBING, Origin::Plumbing)],
    )
    .or_else(|| {
        classify(
            root,
            &[
                (&STANDARD, Origin::Library),
                (&DEPENDENCIES, Origin::Dependency),
            ],
        )
    })
}

pub fn without_hash(name: &str) -> &str {
    let is_hash =
        |hash: &str| hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    match name.rsplit_once("::h") {
        Some((path, hash)) if is_hash(hash) => path,
        _ => name,
    }
}

/// Tools that do not know Rust leave its escapes in: `$LT$alloc..vec..Vec$GT$`.
pub fn unescape(name: &str) -> Cow<'_, str> {
    // A part that begins with an escape gets an underscore, which inferno keeps.
    if name.starts_with("_<") || name.contains("::_{") || name.contains("::_<") {
        let name = name
            .strip_prefix('_')
            .filter(|rest| rest.starts_with('<'))
            .unwrap_or(name);
        return name.replace("::_{", "::{").replace("::_<", "::<").into();
    }
    if !name.contains("$LT$") && !name.contains("$u7b$") {
        return name.into();
    }
    let replace = |name: String, &(escape, text): &(&str, &str)| name.replace(escape, text);
    ESCAPES.iter().fold(name.to_owned(), replace).into()
}

/// Reads `Type as Trait`, `impl Trait for Type` and `impl Type`. The trait may be empty.
pub fn type_and_trait(implementation: &str) -> (&str, &str) {
    let (owner, trait_name) = match implementation.strip_prefix("impl ") {
        Some(rest) => match text::split_outside(rest, " for ") {
            Some((trait_name, owner)) => (owner, trait_name),
            None => (rest, ""),
        },
        None => text::split_outside(implementation, " as ").unwrap_or((implementation, "")),
    };
    // For a type inside a method, `<<Type as Trait>::method::Inner as Other>::f`, keep `Type`.
    (
        owner
            .trim_start_matches('<')
            .split(" as ")
            .next()
            .unwrap_or(owner),
        trait_name,
    )
}
