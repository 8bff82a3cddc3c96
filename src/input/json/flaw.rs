//! Words a parser's error for the user, with its place in the file.

/// Where a document, or a piece of one, lies in its file.
#[derive(Clone, Copy)]
pub struct Origin {
    /// What to add to a line number of the text, to get the file's.
    pub lines_before: usize,
    /// A later piece may start in the middle of a line, so its columns are not the file's.
    pub is_first: bool,
}

pub fn count_lines(text: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', text).count()
}

#[derive(Debug, thiserror::Error)]
#[error("{words}")]
pub struct Flaw {
    words: String,
    /// The text is not JSON at all, rather than JSON of an unexpected shape.
    pub is_syntax: bool,
}

impl Flaw {
    pub fn new(error: &serde_json::Error, origin: Origin) -> Self {
        let (line, column) = (error.line(), error.column());
        let whole = error.to_string();
        let place = format!(" at line {line} column {column}");
        let line = line + origin.lines_before;
        let words = match whole.strip_suffix(&place) {
            Some(cause) if origin.is_first => format!("line {line}, column {column}: {cause}"),
            Some(cause) => format!("line {line}: {cause}"),
            None => whole,
        };
        Self {
            words,
            is_syntax: error.is_syntax(),
        }
    }
}
