//! Takes out of a name what its owner would not want published: a URL's credentials, query and
//! fragment, the content of a `data:` URL, and the name of a home directory.
//!
//! Every label is made from a name that has passed through here. Only `--raw` and `fold` show the
//! name as it was.

use std::borrow::Cow;

/// The directories that hold users' homes.
const HOMES: [&str; 3] = ["home", "Users", "Documents and Settings"];
const SEPARATORS: [char; 2] = ['/', '\\'];
/// After these, a `?` starts a query even where there is no scheme and no directory.
const WEB_FILES: [&str; 5] = [".js", ".mjs", ".ts", ".html", ".php"];

pub fn without_secrets(name: &str) -> Cow<'_, str> {
    // Most names are plain symbols, and there may be millions.
    if !name.contains(['/', '\\', '?', ',']) {
        return name.into();
    }
    let words = without_data(name);
    let words: Vec<Cow<'_, str>> = words.split(' ').map(without_url_secrets).collect();
    without_homes(&words.join(" ")).into()
}

/// Splits off what profilers put after a URL: a line, a column and a closing bracket.
fn split_position(text: &str) -> (&str, &str) {
    let mut url = text.strip_suffix([')', ']']).unwrap_or(text);
    for _line_or_column in 0..2 {
        match url.rsplit_once(':') {
            Some((rest, number)) if number.parse::<u32>().is_ok() => url = rest,
            _ => break,
        }
    }
    text.split_at(url.len())
}

/// A `data:` URL is a whole script, which may hold spaces.
fn without_data(name: &str) -> Cow<'_, str> {
    const SCHEME: &str = "data:";
    let is_url = |&(at, _): &(usize, &str)| {
        let rest = &name[at + SCHEME.len()..];
        let media_type = rest.split([',', ';', ' ']).next().unwrap_or(rest);
        let is_word_start = at == 0 || name[..at].ends_with([' ', '(', '[']);
        is_word_start && (media_type.contains('/') || rest.starts_with([',', ';']))
    };
    match name.match_indices(SCHEME).find(is_url) {
        Some((at, _)) => format!("{}data:…{}", &name[..at], split_position(name).1).into(),
        None => name.into(),
    }
}

fn without_url_secrets(word: &str) -> Cow<'_, str> {
    let (url, position) = split_position(word);
    let (scheme, rest) = match url.find("://") {
        Some(at) if !url[..at].contains('?') => url.split_at(at + "://".len()),
        _ => ("", url),
    };
    if scheme.is_empty() {
        return match query_start(url) {
            Some(at) => format!("{}{position}", &url[..at]).into(),
            None => word.into(),
        };
    }
    let rest = without_credentials(rest);
    let kept = rest.split(['?', '#', ';']).next().unwrap_or(rest);
    format!("{scheme}{kept}{position}").into()
}

/// `rest` follows a URL's scheme.
fn without_credentials(rest: &str) -> &str {
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    // A password that was not escaped may hold any of those. It shows as a port that is no number.
    let is_cut_short = authority
        .rsplit_once(':')
        .is_some_and(|(host, port)| !host.contains('@') && port.parse::<u16>().is_err());
    let end = match is_cut_short {
        true => rest.find('@'),
        false => authority.rfind('@'),
    };
    end.map_or(rest, |at| &rest[at + 1..])
}

/// In a path without a scheme. Ruby's `empty?` and `Cart#total` have no query and no fragment.
fn query_start(path: &str) -> Option<usize> {
    let starts_secret = |&(at, mark): &(usize, &str)| {
        let (before, after) = (&path[..at], &path[at + 1..]);
        let is_web_file = WEB_FILES.iter().any(|end| before.ends_with(end));
        let is_query = mark == "?" && after.starts_with(char::is_alphanumeric);
        let has_value = after
            .split_once('=')
            .is_some_and(|(_, value)| !value.is_empty());
        is_web_file || (before.contains('/') && (is_query || has_value))
    };
    let (at, _) = path.match_indices(['?', '#']).find(starts_secret)?;
    Some(at)
}

/// `/home/~/app.js` for `/home/alice/app.js`.
fn without_homes(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    let mut is_in_homes = false;
    let mut start = 0;
    for part in text.split_inclusive(SEPARATORS) {
        let name = part.trim_end_matches(SEPARATORS);
        let is_directory = name.len() < part.len();
        match is_in_homes && !name.is_empty() {
            true if is_directory => clean.extend(["~", &part[name.len()..]]),
            true => clean += &without_last_home(name),
            false => clean += part,
        }
        // An escaped backslash leaves an empty part.
        if !name.is_empty() {
            let before = &text[..start];
            // Windows ignores case. Elsewhere `users` is a common directory of code.
            let is_on_drive = before.trim_end_matches(SEPARATORS).ends_with(':');
            let is_it =
                |homes: &&str| name == *homes || (is_on_drive && name.eq_ignore_ascii_case(homes));
            is_in_homes = !before.is_empty() && HOMES.iter().any(is_it);
        }
        start += part.len();
    }
    clean
}

/// The end of a path is a user's name, unless it is a file with a line, or a route's parameter.
fn without_last_home(end: &str) -> Cow<'_, str> {
    let (word, rest) = end.split_at(end.find([' ', '"', ')', ']']).unwrap_or(end.len()));
    let is_name = word.starts_with(char::is_alphabetic) && !word.contains(['.', ':']);
    match is_name {
        true => format!("~{rest}").into(),
        false => end.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::without_secrets;

    #[test]
    fn secrets_go() {
        for (name, wanted) in [
            (
                "f https://u:p@a.test/a.js?t=1#x:3",
                "f https://a.test/a.js:3",
            ),
            ("f (https://a.test/p;id=7:3:9)", "f (https://a.test/p:3:9)"),
            ("postgres://u:p/w@db/shop", "postgres://db/shop"),
            ("GET /reset?token", "GET /reset"),
            ("GET /in#token=1", "GET /in"),
            ("f app.js?v=3:1", "f app.js:1"),
            ("f data:text/javascript,k = 'x':1", "f data:…:1"),
            (r"f C:\Users\A B\a.js:1", r"f C:\Users\~\a.js:1"),
            ("f (/home/ann/a.py:1)", "f (/home/~/a.py:1)"),
            ("cd /home/ann", "cd /home/~"),
        ] {
            assert_eq!(without_secrets(name), wanted);
        }
    }

    #[test]
    fn what_only_looks_like_one_stays() {
        for name in [
            "f https://cdn.test:8080/react@18/a.js:3",
            "Cart#empty? - app/cart.rb:3",
            "app/cart.rb:valid?:12",
            "java/util/List#add",
            "f src/home/page.js:3",
            "GET /users/:id",
            "f /app/users/api/a.js:1",
            "SELECT a/b, c FROM t WHERE d=?",
            "map<int, data::Row>::find",
        ] {
            assert_eq!(without_secrets(name), name);
        }
    }
}
