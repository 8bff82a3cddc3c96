//! Strips what linkers, compilers and tracers add to a symbol, and detects its language.

use super::free_text::is_free_text;
use super::{Description, Origin, Symbol, binaries, c, engines, go, jvm, rust, scoped, text};
use crate::common::demangle::demangle;
use crate::recording::{FrameKind, is_unresolved};

const CLONE_SUFFIXES: [&str; 11] = [
    ".isra",
    ".constprop",
    ".part",
    ".cold",
    ".llvm",
    ".lto_priv",
    ".localalias",
    ".__uniq",
    ".specialized",
    "._omp_fn",
    ".abi0",
];

pub fn describe(symbol: Symbol<'_>) -> Description {
    let (module, name) = split_module(symbol.name).unwrap_or((symbol.module, symbol.name));
    if is_unresolved(name) || name.contains("] 0x") {
        return Description::verbatim(symbol.name, Origin::Unresolved);
    }
    if module.is_empty() && is_free_text(name) && engines::describe_stub(name).is_none() {
        return Description::verbatim(name, Origin::Program);
    }
    let (name, is_import) = match name.split_once('@') {
        Some((name, version)) if is_system_version(version) => (name, true),
        Some((name, version)) if !version.contains(['/', ' ', '(']) => (name, false),
        _ => (name, false),
    };
    let name = match symbol.kind {
        FrameKind::Jit => name,
        _ => without_clone(name),
    };
    let demangled = demangle(name);
    let name = &*rust::unescape(&demangled);
    let mut about = engines::describe_stub(name)
        .or_else(|| go::describe(name, symbol.kind))
        .or_else(|| jvm::describe(name))
        .or_else(|| scoped::describe(name))
        .unwrap_or_else(|| c::describe(name, module));
    let by_module = binaries::origin(module);
    let may_be_engine = by_module.is_some() || binaries::is_unknown(module);
    if may_be_engine && let Some(origin) = engines::origin(&about.identity) {
        about.origin = origin;
    } else if about.origin > Origin::Library || by_module == Some(Origin::Runtime) {
        let by_link = is_import.then_some(Origin::Library);
        about.origin = about
            .origin
            .min(by_module.or(by_link).unwrap_or(Origin::Program));
    }
    about.is_entry &= about.origin > Origin::Library;
    about
}

/// DTrace writes ``module`function``, and Windows tools `module!function`.
fn split_module(name: &str) -> Option<(&str, &str)> {
    let (module, function) = name.split_once(['`', '!'])?;
    let is_file = !module.contains([':', '<', '(', ' ']) && module != "operator";
    (is_file && !function.is_empty()).then_some((module, function))
}

fn is_system_version(version: &str) -> bool {
    let version = version.trim_start_matches('@');
    ["plt", "GLIBC", "CXXABI", "GCC_"]
        .iter()
        .any(|known| version.starts_with(known))
}

/// Strips offsets and compiler clone suffixes (`.isra.0`, `.cold`), so that clones share a name.
pub fn without_clone(name: &str) -> &str {
    let name = name
        .split_once("+0x")
        .filter(|(_, offset)| !offset.contains('.'))
        .map_or(name, |(name, _)| name);
    let name = name.strip_suffix(" (inlined)").unwrap_or(name);
    // `.cold` and `.part` also occur in Java and Go names, where letters follow.
    let is_suffix = |rest: &str| {
        let mut tails = CLONE_SUFFIXES
            .iter()
            .filter_map(|suffix| rest.strip_prefix(suffix));
        tails.any(|tail| match tail.strip_prefix('.') {
            Some(tail) => {
                tail.starts_with(|c: char| c.is_ascii_digit()) || tail.starts_with("cold")
            }
            None => {
                matches!(tail, "" | "]")
                    && matches!(
                        text::before(rest, &[']']),
                        ".cold" | ".abi0" | ".localalias"
                    )
            }
        })
    };
    match name
        .match_indices('.')
        .find(|&(at, _)| at > 0 && is_suffix(&name[at..]))
    {
        Some((at, _)) => name[..at]
            .trim_end_matches(" [clone ")
            .trim_end_matches(" ("),
        None => name,
    }
}
