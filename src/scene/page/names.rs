//! Strips folders from names: a page gets published, and a path can reveal a user or a machine.

use std::sync::LazyLock;

use regex::Regex;

/// Matches the folders of an absolute path or a URL, which may hold spaces.
const ROOTED: &str = r"(^|[\s(\[])(?:[a-z][a-z-]+://|[A-Za-z]:[/\\]|[/\\])[^()\[\]]*[/\\]";
/// Matches a relative path by its source file's extension, since package names have slashes too.
const RELATIVE: &str = r"[^\s()\[\]<>,]*[/\\]([^\s()\[\]/\\]+\.(?:[cm]?[jt]sx?|py|rb|php|lua|go|rs|cs|java|kt|[ch](?:pp)?|cc)\b)";

/// Replaces each path in a function's name with its file name.
pub fn without_folders(name: &str) -> String {
    static PATTERNS: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [ROOTED, RELATIVE].map(|path| Regex::new(path).expect("a valid pattern")));
    let [rooted, relative] = &*PATTERNS;
    relative
        .replace_all(&rooted.replace_all(name, "$1"), "$1")
        .into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn folders_go_and_packages_stay() {
        for (name, wanted) in [
            ("tick (file:///home/a b/feed.js:8)", "tick (feed.js:8)"),
            ("JS:*tick /srv/app/feed.js:8:3", "JS:*tick feed.js:8:3"),
            (r"run (C:\Users\a b\kiln.py:3)", "run (kiln.py:3)"),
            ("shop/kiln.py:stoke:8", "kiln.py:stoke:8"),
            ("encoding/json.Marshal", "encoding/json.Marshal"),
            ("Big::operator/", "Big::operator/"),
        ] {
            assert_eq!(super::without_folders(name), wanted);
        }
    }
}
