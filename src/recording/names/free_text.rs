//! Tells a span's name, a query or a URL from a symbol, in formats that do not say which a frame is.

use super::table::Table;
use super::text;

/// The first words of HTTP requests and SQL statements.
static VERBS: Table = Table::new(
    "GET HEAD POST PUT PATCH DELETE OPTIONS SELECT INSERT UPDATE CREATE ALTER DROP WITH CALL",
);
/// Words that can end a C++ signature.
const QUALIFIERS: [&str; 5] = ["const", "volatile", "noexcept", "&", "&&"];

pub fn is_free_text(name: &str) -> bool {
    let Some((first, _)) = name.split_once(' ') else {
        return name.starts_with("http://") || name.starts_with("https://");
    };
    if VERBS.has(first) {
        return true;
    }
    // A symbol has spaces only in brackets, after a return type, or before a qualifier.
    let is_signature = name.contains("::")
        || name.contains("operator ")
        || name.ends_with([')', '>', ']', '}'])
        || QUALIFIERS.contains(&text::after_last(name, &[' ']));
    let outside = [('(', ')'), ('<', '>'), ('[', ']'), ('{', '}')]
        .into_iter()
        .fold(name.to_owned(), |rest, (open, close)| {
            text::without_groups(&rest, open, close)
        });
    !is_signature && outside.contains(' ')
}
