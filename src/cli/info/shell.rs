//! Words that mean the same when they are pasted into a POSIX shell.

use std::ffi::OsStr;
use std::path::Path;

use crate::cli::args;
use crate::common::printable::printable;

/// A path that cannot be taken for an option or a command.
pub fn input(path: &Path) -> String {
    let name = path.as_os_str();
    let is_like_option = name != "-" && name.as_encoded_bytes().starts_with(b"-");
    if is_like_option || args::is_command(path) {
        return quoted(Path::new(".").join(path).as_os_str());
    }
    quoted(name)
}

pub fn quoted(word: &OsStr) -> String {
    let text = word.to_str().filter(|&text| printable(text) == text);
    let quoted = text.and_then(|text| shlex::try_quote(text).ok());
    quoted.map_or_else(|| spelled_out(word.as_encoded_bytes()), String::from)
}

/// For bytes that must not reach a terminal as they are.
fn spelled_out(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"./_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    // The shell drops the line ends that a command's output ends in.
    let line_ends = bytes
        .iter()
        .rev()
        .take_while(|&&byte| byte == b'\n')
        .count();
    let body: String = bytes[..bytes.len() - line_ends]
        .iter()
        .map(escaped)
        .collect();
    format!("\"$(printf '{body}'){}\"", "\n".repeat(line_ends))
}
