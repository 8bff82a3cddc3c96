//! JavaScript: a cpuprofile's `name url:line`, and perf's `JS:*name path:line:column`.

use std::borrow::Cow;

use super::table::{Table, classify};
use super::{Description, Origin, Place, script, text};

/// V8 names a function once for each compiler tier: `JS:~f`, `JS:^f`, `JS:*f`, `LazyCompile:*f`.
const V8_PREFIXES: [&str; 6] = [
    "JS:",
    "LazyCompile:",
    "Function:",
    "InterpretedFunction:",
    "Script:",
    "Eval:",
];
const TIERS: [char; 5] = ['~', '^', '*', '+', '\''];
const FILE_URL: &str = "file://";

static SOURCES: Table = Table::new("*.js *.mjs *.cjs *.jsx *.ts *.mts *.tsx node:* *://*");
static PLUMBING: Table = Table::new(
    "node:internal/main/* node:internal/timers node:internal/process/task_queues
    node:internal/async_hooks node:internal/per_context/primordials */webpack/bootstrap */webpack/runtime/*
    */node_modules/tslib/* */node_modules/regenerator-runtime/* */@babel/runtime/* */@swc/helpers/*",
);
/// What TypeScript, Babel and bundlers add to a script, for `async`, generators and modules.
static HELPERS: Table = Table::new(
    "__awaiter __generator __async __asyncGenerator __await fulfilled rejected asyncGeneratorStep _asyncToGenerator
    _next __webpack_require__ __require __init __commonJS __esm __toESM",
);
/// Helpers whose names a program may use too.
static INNER_HELPERS: Table = Table::new("step adopt verb");
/// Those stand within this many lines after a helper that is beyond doubt.
const HELPER_LINES: u32 = 12;
static RUNTIME: Table =
    Table::new("node:internal/modules/* node:internal/bootstrap/* internal/modules/*");
static STANDARD: Table = Table::new("node:* internal/* native~* ext:* bun:* extensions::* node.js");

/// Parses names that V8 prefixes with the kind of code (`JS:`, `RegExp:`), and `(anonymous)`.
pub fn describe_engine_code(name: &str) -> Option<Description> {
    if name.starts_with("RegExp:") && !name.starts_with("RegExp::") {
        return Some(Description::verbatim(name, Origin::Library));
    }
    if name == "(anonymous)" {
        return Some(Description {
            is_anonymous: true,
            ..Description::verbatim(name, Origin::Plumbing)
        });
    }
    let rest = V8_PREFIXES
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))?;
    if rest.starts_with(':') {
        return None;
    }
    let rest = rest.trim_start_matches(TIERS);
    let (place, line) = split_position(rest);
    let (function, path) = split_path(place).unwrap_or((place, ""));
    Some(at(function, path, line))
}

pub fn describe(name: &str) -> Option<Description> {
    let (place, line) = split_position(name);
    line?;
    let (function, path) = split_path(place)?;
    let is_method_with_line = path.ends_with(')');
    (!is_method_with_line).then(|| at(function, path, line))
}

/// A script's function: its name, its URL, and its line and column from one. perf has the column in the
/// frame's name, and V8's profiles beside it.
pub fn script_position(name: &str, column: Option<u32>) -> Option<(String, String, u32, u32)> {
    let (rest, last_number) = text::split_line(name)?;
    let (place, line, column) = match column {
        Some(column) => (rest, last_number, column),
        None => {
            let code = V8_PREFIXES
                .iter()
                .find_map(|prefix| rest.strip_prefix(prefix))?;
            let (place, line) = text::split_line(code.trim_start_matches(TIERS))?;
            (place, line, last_number)
        }
    };
    let (function, url) = split_path(place)?;
    let function = if function == "(anonymous)" {
        ""
    } else {
        function
    };
    Some((function.to_owned(), url.to_owned(), line, column))
}

pub fn is_source(path: &str) -> bool {
    SOURCES.has(path)
}

/// Takes `:line` or `:line:column` off the end.
pub fn split_position(place: &str) -> (&str, Option<u32>) {
    let Some((rest, last_number)) = text::split_line(place) else {
        return (place, None);
    };
    let (path, line) = text::split_line(rest).unwrap_or((rest, last_number));
    (path, Some(line))
}

/// Splits `function path`. Either may hold spaces (`get length`), so look for a path's start first.
fn split_path(place: &str) -> Option<(&str, &str)> {
    let starts = [" /", " file:", " native "];
    let at = starts
        .iter()
        .find_map(|start| place.find(start))
        .or(place.rfind(' '));
    match at {
        Some(at) => Some((&place[..at], &place[at + 1..])),
        None => is_source(place).then_some(("", place)),
    }
}

pub fn at(function: &str, url: &str, line: Option<u32>) -> Description {
    let path: Cow<'_, str> = match url.strip_prefix(FILE_URL) {
        Some(path) => path.replace("%20", " ").into(),
        None => url.into(),
    };
    let is_anonymous = matches!(
        function,
        "" | "(anonymous)" | "(anonymous function)" | "(module)"
    );
    let function = if is_anonymous { "" } else { function };
    let file = text::file_name(&path);
    let label = match line {
        _ if !is_anonymous => function.to_owned(),
        Some(line) => format!("({file}:{line})"),
        None => format!("({file})"),
    };
    let installed = script::inside(&path, &["node_modules", "vendor"]);
    let tables = [
        (&PLUMBING, Origin::Plumbing),
        (&RUNTIME, Origin::Runtime),
        (&STANDARD, Origin::Library),
    ];
    let origin = classify(function, &[(&HELPERS, Origin::Plumbing)])
        .or(classify(&path, &tables))
        .or(installed.map(|_| Origin::Dependency))
        .unwrap_or(Origin::Program);
    let package = installed.map_or("", |rest| {
        let has_scope = rest.starts_with('@');
        text::first_parts(rest, '/', 1 + usize::from(has_scope))
    });
    let is_top_level = is_anonymous && line == Some(1);
    Description {
        is_anonymous,
        is_entry: origin > Origin::Library && (is_top_level || function == "main"),
        package: package.to_owned(),
        ..script::located(function, &path, line, label, origin)
    }
}

/// Makes plumbing of the functions that are inside a compiler's helpers, which only their neighbours show.
pub fn mark_inner_helpers(descriptions: &mut [Description]) {
    let places = descriptions.iter().filter_map(|about| about.place.as_ref());
    let helpers: Vec<Place> = places
        .filter(|place| HELPERS.has(&place.function))
        .cloned()
        .collect();
    for about in descriptions.iter_mut().filter(|_| !helpers.is_empty()) {
        let Some(place) = about
            .place
            .as_ref()
            .filter(|place| INNER_HELPERS.has(&place.function))
        else {
            continue;
        };
        let is_just_before = |helper: &Place| {
            let lines = place
                .line
                .zip(helper.line)
                .and_then(|(its, helpers)| its.checked_sub(helpers));
            helper.path == place.path && lines.is_some_and(|lines| lines <= HELPER_LINES)
        };
        if helpers.iter().any(is_just_before) {
            about.origin = Origin::Plumbing;
        }
    }
}
