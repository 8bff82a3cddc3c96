//! An error or a warning in parts, for a program that has controls in place of flags.

use super::Key;
use crate::error::Error;

/// What is wrong, and what can be done about it.
///
/// ```
/// use flamereel::{Message, Part};
///
/// let message = Message::new("no samples are left after --focus; leave it out");
/// assert_eq!(message.cause[1], Part::Option("focus"));
/// assert_eq!(message.advice, [[Part::Text("leave it out".into())]]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// A clause without a capital or a full stop.
    pub cause: Vec<Part>,
    /// Such a clause for each thing to do or to know.
    pub advice: Vec<Vec<Part>>,
}

/// A piece of a clause.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Plain words. Names in single quotes are always among them.
    Text(String),
    /// The name of a [`Key`].
    Option(&'static str),
    /// A `flamereel` command.
    Command(String),
    /// Another program's command, or a piece of a file.
    Code(String),
}

impl Message {
    /// The parts of one of the library's warnings.
    pub fn new(text: &str) -> Self {
        let mut clauses = vec![Vec::new()];
        let mut rest = text;
        while !rest.is_empty() {
            if let Some(later) = rest.strip_prefix("; ") {
                clauses.push(Vec::new());
                rest = later;
                continue;
            }
            let starts_word =
                !text[..text.len() - rest.len()].ends_with(|c: char| c != ' ' && c != '(');
            let (part, length) = marked_part(rest)
                .filter(|_| starts_word)
                .unwrap_or_else(|| {
                    let length = rest.ceil_char_boundary(1);
                    (Part::Text(rest[..length].into()), length)
                });
            let clause = clauses.last_mut().expect("there is always a clause");
            match (clause.last_mut(), part) {
                (Some(Part::Text(words)), Part::Text(more)) => *words += &more,
                (_, part) => clause.push(part),
            }
            rest = &rest[length..];
        }
        Self {
            cause: clauses.remove(0),
            advice: clauses,
        }
    }
}

/// The option, the code or the quotation that the text begins with, and its length.
fn marked_part(text: &str) -> Option<(Part, usize)> {
    let up_to = |mark: char| Some(&text[..text.strip_prefix(mark)?.find(mark)? + 2]);
    if let Some(quoted) = up_to('\'') {
        return Some((Part::Text(quoted.into()), quoted.len()));
    }
    if let Some(marked) = up_to('`') {
        let code = marked.trim_matches('`').to_owned();
        let part = if code.starts_with("flamereel ") {
            Part::Command
        } else {
            Part::Code
        };
        return Some((part(code), marked.len()));
    }
    let flag = text
        .split(|c: char| !c.is_ascii_lowercase() && c != '-')
        .next()?;
    let (name, value) = match flag {
        "-o" => ("output", ""),
        _ => {
            let name = flag.strip_prefix("--")?;
            let key = Key::all().iter().find(|key| key.name == name)?;
            (key.name, key.value)
        }
    };
    // A placeholder, as in `--hearth X,Y,W,H`, belongs to the flag.
    let placeholder = format!("{flag} {}", value.split('|').next()?);
    let has_placeholder = !value.is_empty() && text.starts_with(&placeholder);
    Some((
        Part::Option(name),
        if has_placeholder {
            placeholder.len()
        } else {
            flag.len()
        },
    ))
}

impl Error {
    /// Its message in parts.
    pub fn message(&self) -> Message {
        Message::new(&self.to_string())
    }
}
