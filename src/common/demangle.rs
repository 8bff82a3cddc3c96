//! Rust and C++ symbols as perf prints them: without a hash, arguments or a return type.

use std::borrow::Cow;

pub fn demangle(symbol: &str) -> Cow<'_, str> {
    // Mach-O puts one more underscore before every symbol.
    let mangled = symbol
        .strip_prefix('_')
        .filter(|rest| rest.starts_with('_'))
        .unwrap_or(symbol);
    if !mangled.starts_with("_Z") && !mangled.starts_with("_R") {
        return symbol.into();
    }
    // A C++ name can be valid under Rust's old scheme too; only Rust's end in a hash.
    let is_rust = mangled.starts_with("_R") || mangled.contains("17h");
    if is_rust && let Ok(rust) = rustc_demangle::try_demangle(mangled) {
        return format!("{rust:#}").into();
    }
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let cpp = cpp_demangle::Symbol::new(mangled)
        .ok()
        .and_then(|parsed| parsed.demangle_with_options(&options).ok());
    // An empty parameter pack leaves its comma behind.
    cpp.map_or(symbol.into(), |name| name.replace(", >", ">").into())
}
