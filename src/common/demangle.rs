//! Rust and C++ symbols as perf prints them: without a hash, arguments or a return type.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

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
    // Only the name is wanted, so a signature that cannot be parsed is left as a tail.
    let cpp = cpp_demangle::Symbol::with_tail(mangled.as_bytes())
        .ok()
        .and_then(|(parsed, _)| parsed.demangle_with_options(&options).ok());
    // An empty parameter pack leaves its comma behind.
    cpp.map_or(symbol.into(), |name| {
        with_true_constructor(with_suffixed_numbers(&name.replace(", >", ">"))).into()
    })
}

/// `std::ostream` is a short form, and its constructor and destructor have the template's name.
fn with_true_constructor(name: String) -> String {
    let spelt_out = |stream: &str| {
        let member = name.strip_prefix(&format!("std::{stream}::"))?;
        let tilde = member
            .strip_suffix(stream)
            .filter(|rest| ["", "~"].contains(rest))?;
        Some(format!(
            "std::basic_{stream}<char, std::char_traits<char> >::{tilde}basic_{stream}"
        ))
    };
    ["istream", "ostream", "iostream"]
        .into_iter()
        .find_map(spelt_out)
        .unwrap_or(name)
}

/// `(unsigned long)32` as `32ul`, which is how perf and binutils spell it.
fn with_suffixed_numbers(name: &str) -> String {
    static CAST_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\((unsigned int|(?:unsigned )?long(?: long)?)\)(-?[0-9]+)")
            .expect("a valid pattern")
    });
    let suffixed = |found: &Captures<'_>| {
        let words = found[1].split(' ').filter(|&word| word != "int");
        let suffix: String = words.map(|word| &word[..1]).collect();
        format!("{}{suffix}", &found[2])
    };
    CAST_NUMBER.replace_all(name, suffixed).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn cpp_names_are_spelt_as_perf_spells_them() {
        let odd_signature =
            "_ZSteqIcEN9__gnu_cxx11__enable_ifIXsrSt9__is_charIT_E7__valueEbE6__typeEv";
        assert_eq!(super::demangle(odd_signature), "std::operator==<char>");
        assert_eq!(
            super::demangle("_ZN4KilnILm32ELj7EE4fireEv"),
            "Kiln<32ul, 7u>::fire"
        );
        assert!(super::demangle("_ZNSoD2Ev").ends_with(">::~basic_ostream"));
    }
}
