//! Helpers for scripting languages, whose frames name a function together with its source file.

use super::{Description, Origin, Place, Symbol, javascript, native, python, ruby, text};
use crate::recording::FrameKind;

/// Reads `function (file:line)`, as py-spy writes it and as speedscope frames are named.
pub fn describe_with_file(symbol: Symbol<'_>) -> Option<Description> {
    let inner = symbol.name.strip_suffix(')')?;
    // A path can have brackets of its own, as in `C:/Program Files (x86)`.
    let opens_path = |&(at, opening): &(usize, &str)| {
        matches!(
            inner.as_bytes()[at + opening.len()..],
            [b'/', ..] | [_, b':', b'/' | b'\\', ..]
        )
    };
    let (at, opening) = inner
        .match_indices(" (")
        .find(opens_path)
        .or(inner.rmatch_indices(" (").next())?;
    let (function, place) = (&inner[..at], &inner[at + opening.len()..]);
    let (path, line) = javascript::split_position(place);
    let is_file = path.contains('.') || path.starts_with('<') || line.is_some();
    if !is_file || path.starts_with(".llvm") || text::file_name(path).contains([',', '(', ')']) {
        return None;
    }
    Some(if python::is_python(function, path) {
        python::at(function, path)
    } else if path.ends_with(".rb") || function.ends_with(ruby::C_FUNCTION) {
        ruby::at(function, path)
    } else if javascript::is_source(path) {
        javascript::at(function, path, line)
    } else if python::is_template(path) {
        // After JavaScript, since a page that has a URL holds scripts.
        python::at(function, path)
    } else {
        // A native frame, with its library or its source file.
        let module = if line.is_some() { symbol.module } else { path };
        native::describe(Symbol {
            name: function,
            module,
            kind: FrameKind::Native,
        })
    })
}

/// Describes a function whose identity includes its file and, if given, its definition's `line`.
pub fn located(
    function: &str,
    path: &str,
    line: Option<u32>,
    label: String,
    origin: Origin,
) -> Description {
    let identity = match line {
        Some(line) => format!("{function} {path}:{line}"),
        None => format!("{function} {path}"),
    };
    Description {
        place: Some(Place {
            function: function.to_owned(),
            path: path.to_owned(),
            line,
        }),
        ..Description::new(identity.trim(), label, origin)
    }
}

/// The rest of the path after the first of `folders` that it contains, at its last occurrence.
pub fn inside<'a>(path: &'a str, folders: &[&str]) -> Option<&'a str> {
    folders.iter().find_map(|folder| {
        let (before, rest) = path.rsplit_once(folder)?;
        let is_whole = before.is_empty() || before.ends_with(['/', '\\']);
        rest.strip_prefix(['/', '\\']).filter(|_| is_whole)
    })
}
