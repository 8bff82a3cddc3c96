//! Turns a symbol into the function's identity and a short label.

use std::borrow::Cow;

use crate::common::demangle::demangle;
use crate::recording::{FrameKind, is_unresolved};

/// V8 names a function once for each compiler tier: `JS:~f`, `JS:^f`, `JS:*f`, `LazyCompile:*f`.
const V8_PREFIXES: [&str; 6] = [
    "JS:",
    "LazyCompile:",
    "Function:",
    "InterpretedFunction:",
    "Script:",
    "Eval:",
];
const CLONE_SUFFIXES: [&str; 7] = [
    ".isra.",
    ".constprop.",
    ".part.",
    ".cold",
    ".llvm.",
    " (.llvm.",
    " [clone ",
];

/// The name that a function's JIT variants, compiler clones and call sites share.
pub fn identity(symbol: &str) -> Cow<'_, str> {
    if let Some(name) = V8_PREFIXES
        .iter()
        .find_map(|prefix| symbol.strip_prefix(prefix))
    {
        return name.trim_start_matches(['~', '^', '*', '+', '\'']).into();
    }
    // py-spy and rbspy add the current line: `work (app.py:12)`.
    if let Some((name, line)) = symbol
        .strip_suffix(')')
        .and_then(|name| name.rsplit_once(':'))
        && name.contains(" (")
        && line.bytes().all(|byte| byte.is_ascii_digit())
    {
        return format!("{name})").into();
    }
    // So do some Java tools: `Pattern.match:4290`.
    let without_line = symbol
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .strip_suffix(':');
    let is_method = |name: &&str| {
        name.len() + 1 < symbol.len() && name.contains('.') && !name.contains([' ', ':'])
    };
    let symbol = without_line.filter(is_method).unwrap_or(symbol);
    let may_be_clone = symbol.contains(['.', '[']);
    let end = CLONE_SUFFIXES
        .iter()
        .filter(|_| may_be_clone)
        .filter_map(|suffix| clone_suffix(symbol, suffix))
        .min();
    let name = &symbol[..end.unwrap_or(symbol.len())];
    match name.rsplit_once("::h") {
        Some((path, hash))
            if hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()) =>
        {
            path.into()
        }
        _ => demangle(name),
    }
}

/// `.cold` and `.part.` also occur in Java and Python names, where letters follow.
fn clone_suffix(symbol: &str, suffix: &str) -> Option<usize> {
    let start = symbol.find(suffix).filter(|&start| start > 0)?;
    let next = symbol[start + suffix.len()..].bytes().next();
    next.is_none_or(|byte| byte.is_ascii_digit() || byte == b'.')
        .then_some(start)
}

/// Drops arguments, paths, generics and packages.
pub fn label(identity: &str, kind: FrameKind) -> String {
    let short = match kind {
        FrameKind::Thread | FrameKind::LostRoot | FrameKind::Idle => identity.to_owned(),
        _ if identity.starts_with("[perf-") => "[JIT code]".to_owned(),
        _ if is_unresolved(identity) || identity.starts_with("RegExp:") => identity.to_owned(),
        _ => script_label(identity).unwrap_or_else(|| compiled_label(identity)),
    };
    if short.trim().is_empty() {
        identity.trim().to_owned()
    } else {
        short
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Functions that are named with their source file: JavaScript, Python, Ruby.
fn script_label(name: &str) -> Option<String> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if let Some(rest) = name.strip_prefix("py::") {
        return rest.split(':').next().map(str::to_owned);
    }
    if let Some((function, file)) = name
        .strip_suffix(')')
        .and_then(|name| name.split_once(" ("))
        && (file.contains('.') || file.starts_with('<'))
        && !file.contains(['(', ','])
    {
        return Some(if function == "<module>" {
            file_name(file).to_owned()
        } else {
            function.to_owned()
        });
    }
    let (mut place, mut line) = name.rsplit_once(':').filter(|(_, line)| is_number(line))?;
    if let Some(with_column) = place.rsplit_once(':').filter(|(_, line)| is_number(line)) {
        (place, line) = with_column;
    }
    // Austin writes `file:function:line`.
    if let Some((_, function)) = place
        .rsplit_once(':')
        .filter(|(file, _)| file.ends_with(".py") || file.ends_with('>'))
    {
        return Some(function.to_owned());
    }
    let path_start = place
        .find(" /")
        .or(place.find(" file:"))
        .or(place.rfind(' '))?;
    Some(match place.split_at(path_start) {
        ("" | "(anonymous)", path) => format!("({}:{line})", file_name(path.trim_start())),
        (function, _) => function.to_owned(),
    })
}

fn compiled_label(name: &str) -> String {
    let name = name
        .rsplit_once('`')
        .map_or(name, |(_module, function)| function);
    let name = ["Builtins_", "Builtin:", "Stub:", "BytecodeHandler:"]
        .iter()
        .find_map(|p| name.strip_prefix(p))
        .unwrap_or(name);
    if name.starts_with('(') && name.ends_with(')') && !name.contains("::") {
        return name.to_owned();
    }
    let name = unescape_rust(name).replace("(anonymous namespace)::", "");
    if let Some((class, method)) = [";::", ":::", ";.", ":."]
        .iter()
        .find_map(|joint| name.split_once(joint))
    {
        return format!(
            "{}.{method}",
            file_name(class.strip_prefix('L').unwrap_or(class))
        );
    }
    let (name, operator) = name
        .find("::operator")
        .map_or((name.as_str(), ""), |at| name.split_at(at));
    let operator = operator.get(
        ..operator
            .rfind('(')
            .filter(|_| !operator.ends_with("operator()"))
            .unwrap_or(operator.len()),
    );
    let plain = without_brackets(&without_trait(name));
    let plain = plain.trim_end_matches(" const").trim();
    // What precedes a space is a return type.
    let is_path = |word: &&str| word.contains("::") || word.contains('.');
    let path = plain.rsplit(' ').next().filter(is_path).unwrap_or(plain);
    let separator = if path.contains("::") { "::" } else { "." };
    let is_closure =
        |part: &&str| part.is_empty() || part.starts_with('{') || part.starts_with("$_");
    // A slash ends a package only if a qualified name follows: `kworker/1:2` stays whole.
    let unqualified = Some(file_name(path))
        .filter(|rest| rest.contains(separator))
        .unwrap_or(path);
    let parts: Vec<&str> = unqualified
        .split(separator)
        .filter(|part| !is_closure(part))
        .collect();
    let kept = if operator == Some("") { 2 } else { 1 };
    parts[parts.len().saturating_sub(kept)..].join(separator) + operator.unwrap_or_default()
}

/// `Vec<T>::push` for `<Vec<T> as Extend>::push`.
fn without_trait(name: &str) -> Cow<'_, str> {
    let Some(inner) = name.strip_prefix('<').or(name.strip_prefix("_<")) else {
        return name.into();
    };
    let Some((implementation, method)) = inner.rsplit_once(">::") else {
        return name.into();
    };
    let owner = implementation
        .split(" as ")
        .next()
        .unwrap_or(implementation);
    format!(
        "{}::{method}",
        without_brackets(owner.trim_start_matches(['&', '<', '*']))
    )
    .into()
}

/// Drops generics and argument lists, but not Java's `<init>` or Go's receiver in `pkg.(*T).m`.
fn without_brackets(name: &str) -> String {
    let mut plain = String::new();
    let (mut depth, mut previous) = (0_u32, ' ');
    for c in name.chars() {
        match c {
            '<' | '(' if previous != '.' || depth > 0 => depth += 1,
            '>' | ')' if depth > 0 && previous != '-' => depth -= 1,
            _ if depth == 0 => plain.push(c),
            _ => {}
        }
        previous = c;
    }
    plain
}

/// Tools that do not know Rust leave its escapes in: `$LT$alloc..vec..Vec$GT$`.
fn unescape_rust(name: &str) -> Cow<'_, str> {
    const ESCAPES: [(&str, &str); 14] = [
        ("$LT$", "<"),
        ("$GT$", ">"),
        ("$LP$", "("),
        ("$RP$", ")"),
        ("$RF$", "&"),
        ("$BP$", "*"),
        ("$C$", ","),
        ("$u20$", " "),
        ("$u27$", "'"),
        ("$u5b$", "["),
        ("$u5d$", "]"),
        ("$u7b$", "{"),
        ("$u7d$", "}"),
        ("..", "::"),
    ];
    if !name.contains("$LT$") && !name.contains("$u7b$") {
        return name.into();
    }
    ESCAPES
        .iter()
        .fold(name.to_owned(), |name, (escape, text)| {
            name.replace(escape, text)
        })
        .replace("::_{", "::{")
        .into()
}

/// Whether a label says nothing about what the program was doing.
pub fn is_opaque(label: &str) -> bool {
    const GLUE: [&str; 16] = [
        "CEntry_",
        "CallApiCallback",
        "Interpreter",
        "StubRoutines",
        "call_stub",
        "JSEntry",
        "JSConstruct",
        "ArgumentsAdaptor",
        "_PyEval_",
        "PyEval_",
        "JavaCalls::",
        "FnOnce::",
        "FnMut::",
        "entry_SYSCALL",
        "do_syscall_64",
        "x64_sys_call",
    ];
    let is_anonymous = label == "(anonymous)" || (label.starts_with('(') && label.contains(':'));
    is_unresolved(label) || is_anonymous || GLUE.iter().any(|glue| label.starts_with(glue))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_keep_what_tells_functions_apart() {
        for (symbol, expected) in [
            ("JS:*dedupeScan /srv/my app/app.js:8:33", "dedupeScan"),
            ("JS:~ /srv/app/app.js:3:39", "(app.js:3)"),
            ("LazyCompile:~get length node:buffer:12", "get length"),
            (
                "void org.h2.command.dml.Insert.addRow(org.h2.value.Value[])",
                "Insert.addRow",
            ),
            ("Ljava/io/PrintStream;::println", "PrintStream.println"),
            ("java/lang/String.<init>", "String.<init>"),
            (
                "v8::internal::(anonymous namespace)::Invoke(v8::Isolate*)",
                "internal::Invoke",
            ),
            ("Queue<void (Job&)>::drain", "Queue::drain"),
            (
                "std::function<void ()>::operator()() const",
                "function::operator()",
            ),
            (
                "<alloc::vec::Vec<T> as core::ops::Drop>::drop::h0123456789abcdef",
                "Vec::drop",
            ),
            (
                "rg`_$LT$F$u20$as$u20$alloc..boxed..FnBox$LT$A$GT$$GT$::call_box",
                "F::call_box",
            ),
            ("kiln::fire::{{closure}}", "kiln::fire"),
            ("net/http.(*conn).serve", "(*conn).serve"),
            ("text/template.addValueFuncs", "template.addValueFuncs"),
            ("py::work:/srv/app.py", "work"),
            ("work (srv/app.py:12)", "work"),
            ("tcp_write_xmit.isra.0", "tcp_write_xmit"),
            ("_Z5gammav", "gamma"),
            (
                "java/util/regex/Pattern$Curly.match:4290",
                "Pattern$Curly.match",
            ),
            ("io/netty/NioByteUnsafe;.read", "NioByteUnsafe.read"),
            ("kworker/1:2", "kworker/1:2"),
            ("(garbage collector)", "(garbage collector)"),
        ] {
            assert_eq!(
                label(&identity(symbol), FrameKind::Native),
                expected,
                "{symbol}"
            );
        }
    }

    #[test]
    fn jit_tiers_are_one_function() {
        assert_eq!(
            identity("JS:~parse /a.js:1:2"),
            identity("JS:*parse /a.js:1:2")
        );
        assert_ne!(
            identity("JS:~parse /a.js:1:2"),
            identity("JS:~parse /b.js:1:2")
        );
    }
}
