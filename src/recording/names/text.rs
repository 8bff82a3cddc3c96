//! String helpers that several languages' parsers share.

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn file_name(path: &str) -> &str {
    after_last(path, &['/', '\\'])
}

/// The text before the first of the `marks`, or all of it if there is none.
pub fn before<'a>(text: &'a str, marks: &[char]) -> &'a str {
    text.split(marks).next().unwrap_or(text)
}

/// The text after the last of the `marks`, or all of it if there is none.
pub fn after_last<'a>(text: &'a str, marks: &[char]) -> &'a str {
    text.rsplit(marks).next().unwrap_or(text)
}

/// `app.js` and 12 for `app.js:12`.
pub fn split_line(text: &str) -> Option<(&str, u32)> {
    let (rest, line) = text.rsplit_once(':')?;
    Some((rest, line.parse().ok()?))
}

pub fn without_line(text: &str) -> Option<&str> {
    split_line(text).map(|(rest, _)| rest)
}

/// The first `count` parts of a path.
pub fn first_parts(path: &str, separator: char, count: usize) -> &str {
    let end = path.match_indices(separator).nth(count - 1);
    end.map_or(path, |(at, _)| &path[..at])
}

/// `Type.method` for `package.Type.method`.
pub fn last_two_parts(path: &str) -> &str {
    let start = path.rmatch_indices('.').nth(1);
    start.map_or(path, |(at, _)| &path[at + 1..])
}

/// Drops each pair of brackets with all that it holds.
pub fn without_groups(text: &str, open: char, close: char) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut depth = 0_usize;
    for c in text.chars() {
        if c == open {
            depth += 1;
        } else if c == close && depth > 0 {
            depth -= 1;
        } else if depth == 0 {
            plain.push(c);
        }
    }
    plain
}

/// Where the bracket that starts the text is closed, counting all kinds of brackets alike.
pub fn group_end(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let mut previous = b' ';
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'<' | b'(' | b'[' | b'{' => depth += 1,
            b'>' if previous == b'-' => {}
            b'>' | b')' | b']' | b'}' if depth <= 1 => return Some(at),
            b'>' | b')' | b']' | b'}' => depth -= 1,
            _ => {}
        }
        previous = byte;
    }
    None
}

/// Splits at the first `joint` that is outside angle brackets.
pub fn split_outside<'a>(text: &'a str, joint: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0_usize;
    for (at, c) in text.char_indices() {
        match c {
            '<' => depth += 1,
            '>' => depth = depth.saturating_sub(1),
            _ if depth == 0 && text[at..].starts_with(joint) => {
                return Some((&text[..at], &text[at + joint.len()..]));
            }
            _ => {}
        }
    }
    None
}

/// The words of a name, in lower case: `serve` and `http` of `ServeHTTP`, and of `__serve_http2`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut previous = '_';
    for c in name.chars() {
        if !c.is_alphabetic() || (c.is_uppercase() && previous.is_lowercase()) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| c.is_alphabetic()) {
            word.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    words.retain(|word| !word.is_empty());
    words
}
