//! Ruby: rbspy's `method - file:line`, where the line is the running one.

use super::table::Table;
use super::{Description, Origin, script, text};

pub const C_FUNCTION: &str = " [c function]";

static ADAPTERS: Table = Table::new(
    "each each_* map map! collect flat_map times upto step loop tap then call send __send__ new
    public_send instance_eval instance_exec inject reduce synchronize",
);
static STANDARD: Table = Table::new("<internal:* */lib/ruby/* (unknown)");

pub fn describe(name: &str) -> Option<Description> {
    let Some((method, place)) = name.rsplit_once(" - ") else {
        return name
            .trim_end_matches(" -")
            .ends_with(C_FUNCTION)
            .then(|| at(name.trim_end_matches(" -"), ""));
    };
    let path = text::without_line(place);
    let is_ruby = path.is_some() || place.ends_with(".rb") || method.ends_with(C_FUNCTION);
    is_ruby.then(|| at(method, path.unwrap_or(place)))
}

pub fn at(method: &str, path: &str) -> Description {
    let is_built_in = method.ends_with(C_FUNCTION);
    let method = method.trim_end_matches(C_FUNCTION);
    let is_anonymous = method.starts_with("block ");
    let enclosing = method
        .split_once(" in ")
        .map_or(method, |(_, method)| method);
    let is_top_level = matches!(enclosing, "<main>" | "<top (required)>");
    let label = match enclosing.rsplit_once("::") {
        _ if is_top_level => text::file_name(path),
        Some((_, last)) if !enclosing.starts_with('<') => last,
        _ => enclosing,
    };
    let gem = script::inside(path, &["gems", "vendor"]);
    let origin = if gem.is_some() && !is_built_in {
        Origin::Dependency
    } else if !is_built_in && !STANDARD.has(path) {
        Origin::Program
    } else if ADAPTERS.has(text::after_last(enclosing, &['#', '.'])) {
        Origin::Plumbing
    } else {
        Origin::Library
    };
    let folder = text::before(gem.unwrap_or_default(), &['/']);
    let package = folder
        .rsplit_once('-')
        .map_or(folder, |(gem, _version)| gem);
    Description {
        is_anonymous,
        is_entry: method == "<main>",
        package: package.to_owned(),
        ..script::located(method, path, None, label.to_owned(), origin)
    }
}
