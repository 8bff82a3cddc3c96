//! Rust and C++ symbols as perf prints them: without a hash, arguments or a return type.

use std::borrow::Cow;

pub fn demangle(symbol: &str) -> Cow<'_, str> {
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return symbol.into();
    }
    // A C++ name can be valid under Rust's old scheme too; only Rust's end in a hash.
    let is_rust = symbol.starts_with("_R") || symbol.contains("17h");
    if is_rust && let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        return format!("{rust:#}").into();
    }
    let options = cpp_demangle::DemangleOptions::new()
        .no_params()
        .no_return_type();
    let cpp = cpp_demangle::Symbol::new(symbol)
        .ok()
        .and_then(|parsed| parsed.demangle_with_options(&options).ok());
    // An empty parameter pack leaves its comma behind.
    cpp.map_or(symbol.into(), |name| name.replace(", >", ">").into())
}
