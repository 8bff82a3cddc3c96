//! Finds the functions of an original source, and names them as their author would.
//!
//! A source map has no names of functions: at a method it has none, and at an arrow function that of its
//! parameter. So they are read from the tokens around each list of parameters.

use std::ops::Range;

use foldhash::HashMap;

use super::script::{Kind, Script, Token};

/// A return type, or what stands between a variable and its `=`, has at most this many tokens.
const LONGEST_TYPE: usize = 100;
/// Outside a class, parentheses and a brace after one of these are no method.
const STATEMENTS: [&str; 8] = [
    "if", "for", "while", "switch", "catch", "with", "await", "return",
];
/// TypeScript compiles each of these to a function.
const BLOCKS: [&str; 3] = ["class", "enum", "namespace"];
const DECLARING: [&str; 3] = ["const", "let", "var"];

/// A function or a class, up to its body. All places are offsets in the script.
#[derive(Debug)]
pub struct Head {
    /// Empty if it has none.
    pub name: String,
    /// From its name or its keyword to the brace or the arrow, inclusive.
    pub span: Range<usize>,
    pub parameters: usize,
    /// Where the first token of its body starts.
    pub body: usize,
}

/// In the order of their parameters.
pub fn of(script: &Script) -> Vec<Head> {
    let mut finder = Finder {
        script,
        tokens: &script.tokens(),
        classes: HashMap::default(),
    };
    let mut heads: Vec<Head> = Vec::new();
    let mut last_opener = 0;
    for (index, token) in finder.tokens.iter().enumerate() {
        let found = match token.kind {
            Kind::Mark(b'(') => finder.with_parameters(index),
            Kind::Word if finder.is_any(index, &BLOCKS) => finder.block(index),
            // The last word of a return type stands before an arrow too.
            Kind::Word
                if finder.kind(index + 1) == Some(Kind::Arrow) && last_opener != index + 1 =>
            {
                Some(Found {
                    first: index,
                    name: finder.assigned_name(index),
                    opener: index + 1,
                })
            }
            _ => None,
        };
        let Some(Found {
            first,
            name,
            opener,
        }) = found
        else {
            continue;
        };
        last_opener = opener.max(last_opener);
        let has_block =
            finder.kind(opener) == Some(Kind::Arrow) && finder.is_mark(opener + 1, b'{');
        let last = &finder.tokens[opener + usize::from(has_block)];
        let body = finder
            .tokens
            .get(opener + usize::from(has_block) + 1)
            .unwrap_or(last);
        heads.push(Head {
            name,
            span: finder.tokens[first].units.start..last.units.end,
            parameters: token.units.start,
            body: body.units.start,
        });
    }
    heads
}

/// A head, as indices of tokens.
struct Found {
    first: usize,
    name: String,
    /// The brace or the arrow before its body.
    opener: usize,
}

/// An index before the first token wraps around, and is then no token.
struct Finder<'a> {
    script: &'a Script,
    tokens: &'a [Token],
    /// The name of each class so far, by the brace that opens it.
    classes: HashMap<usize, String>,
}

fn before(index: usize) -> usize {
    index.wrapping_sub(1)
}

impl Finder<'_> {
    fn kind(&self, index: usize) -> Option<Kind> {
        Some(self.tokens.get(index)?.kind)
    }

    fn is_mark(&self, index: usize, mark: u8) -> bool {
        self.kind(index) == Some(Kind::Mark(mark))
    }

    fn is(&self, index: usize, word: &str) -> bool {
        self.tokens
            .get(index)
            .is_some_and(|token| self.script.is(token, word))
    }

    fn is_any(&self, index: usize, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(index, word))
    }

    /// A word, a string's content, or what the brackets of a computed name hold.
    fn name_at(&self, index: usize) -> Option<String> {
        let token = self.tokens.get(index)?;
        let text = self.script.text(token.units.clone());
        match token.kind {
            Kind::Word => Some(text),
            Kind::Literal => Some(text.trim_matches(['"', '\'', '`']).to_owned()),
            Kind::Mark(b']') => Some(
                self.script
                    .text(self.tokens[token.partner?].units.start..token.units.end),
            ),
            Kind::Mark(_) | Kind::Arrow => None,
        }
    }

    /// The tokens after this one that are in no further brackets.
    fn onward(&self, index: usize) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| {
            let partner = self.tokens[index]
                .partner
                .filter(|&partner| partner > index);
            Some(partner.unwrap_or(index) + 1).filter(|&next| next < self.tokens.len())
        };
        std::iter::successors(Some(index), next)
            .skip(1)
            .take(LONGEST_TYPE)
    }

    /// The tokens before this one that are in no further brackets, the nearest first.
    fn backward(&self, index: usize) -> impl Iterator<Item = usize> {
        let next = |&index: &usize| {
            self.tokens[index]
                .partner
                .filter(|&partner| partner < index)
                .unwrap_or(index)
                .checked_sub(1)
        };
        std::iter::successors(Some(index), next)
            .skip(1)
            .take(LONGEST_TYPE)
    }

    /// The brace or the arrow that follows a closing parenthesis, after any return type.
    fn opener_after(&self, closer: usize) -> Option<usize> {
        let is_opener = |index: usize| match self.kind(index) {
            // After most marks, a brace opens an object's type.
            Some(Kind::Mark(b'{')) => !b":|&<,?"
                .iter()
                .any(|&mark| self.is_mark(before(index), mark)),
            kind => kind == Some(Kind::Arrow),
        };
        let has_type = self.is_mark(closer + 1, b':');
        let is_within = |&index: &usize| {
            !matches!(
                self.kind(index),
                Some(Kind::Mark(b';' | b')' | b']' | b'}' | b'='))
            )
        };
        let candidates = self
            .onward(closer)
            .take(if has_type { LONGEST_TYPE } else { 1 });
        candidates
            .take_while(is_within)
            .find(|&index| is_opener(index))
    }

    /// The first token of the type parameters before this one, or else this one.
    fn with_generics(&self, index: usize) -> usize {
        let mut depth = 0;
        let closes = |&other: &usize| {
            depth += i32::from(self.is_mark(other, b'>')) - i32::from(self.is_mark(other, b'<'));
            depth == 0
        };
        let opener = self
            .backward(index)
            .find(closes)
            .filter(|&opener| self.is_mark(opener, b'<'));
        opener.unwrap_or(index)
    }

    fn with_parameters(&self, parenthesis: usize) -> Option<Found> {
        let opener = self.opener_after(self.tokens[parenthesis].partner?)?;
        let start = self.with_generics(parenthesis);
        let found = |first: usize, name: String| {
            Some(Found {
                first,
                name,
                opener,
            })
        };
        if self.kind(opener) == Some(Kind::Arrow) {
            return found(start, self.assigned_name(start));
        }
        let keyword_at = |index: usize| {
            let index = if self.is_mark(index, b'*') {
                before(index)
            } else {
                index
            };
            self.is(index, "function").then_some(index)
        };
        let last = before(start);
        if let Some(keyword) = keyword_at(last) {
            return found(keyword, self.assigned_name(keyword));
        }
        let name = self.name_at(last)?;
        if let Some(keyword) = keyword_at(before(last)) {
            return found(keyword, name);
        }
        let first = self.tokens[last].partner.unwrap_or(last);
        let is_statement = self.is_any(last, &STATEMENTS) && self.class_around(last).is_none();
        let is_call = self.is_mark(before(first), b'.')
            || self.is_mark(before(first), b'?')
            || self.is_any(before(first), &["case", "extends"]);
        found(first, self.as_member(last, name)).filter(|_| !is_statement && !is_call)
    }

    fn block(&mut self, keyword: usize) -> Option<Found> {
        let is_declaration = !self.is_mark(before(keyword), b'.')
            && matches!(self.kind(keyword + 1), Some(Kind::Word | Kind::Mark(b'{')));
        let is_body =
            |&index: &usize| self.is_mark(index, b'{') && !self.is_mark(before(index), b'<');
        let opener = self
            .onward(keyword)
            .find(is_body)
            .filter(|_| is_declaration)?;
        let own_name = self
            .name_at(keyword + 1)
            .filter(|name| name != "extends" && name != "implements");
        let name = own_name.unwrap_or_else(|| self.assigned_name(keyword));
        if self.is(keyword, "class") {
            self.classes.insert(opener, name.clone());
        }
        Some(Found {
            first: keyword,
            name,
            opener,
        })
    }

    fn class_around(&self, index: usize) -> Option<&str> {
        self.classes
            .get(&self.tokens[index].inside?)
            .map(String::as_str)
    }

    /// With its class, if the token stands directly in one.
    fn as_member(&self, index: usize, name: String) -> String {
        match self.class_around(index) {
            None | Some("") => name,
            Some(class) if name == "constructor" => class.to_owned(),
            Some(class) => format!("{class}.{name}"),
        }
    }

    /// The variable or the property that the value from this token on is given to. Empty if there is none.
    fn assigned_name(&self, value: usize) -> String {
        let sign = before(value - usize::from(self.is(before(value), "async")));
        let target = match self.kind(sign) {
            Some(Kind::Mark(b'=')) => self.typed_name(sign).unwrap_or(before(sign)),
            Some(Kind::Mark(b':'))
                if b"{,"
                    .iter()
                    .any(|&mark| self.is_mark(before(before(sign)), mark)) =>
            {
                before(sign)
            }
            _ => return String::new(),
        };
        let Some(name) = self
            .name_at(target)
            .filter(|_| self.kind(target) != Some(Kind::Mark(b']')))
        else {
            return String::new();
        };
        let owner_of = |member: usize| {
            self.is_mark(before(member), b'.')
                .then(|| before(before(member)))
        };
        let prototype = owner_of(target).filter(|&owner| self.is(owner, "prototype"));
        match prototype
            .and_then(owner_of)
            .and_then(|class| self.name_at(class))
        {
            Some(class) => format!("{class}.{name}"),
            None => self.as_member(target, name),
        }
    }

    /// The name in `name: Type =`, given its `=`.
    fn typed_name(&self, sign: usize) -> Option<usize> {
        let line = self.script.line_of(self.tokens[sign].units.start);
        let is_within = |&index: &usize| {
            !matches!(
                self.kind(index),
                Some(Kind::Mark(b';' | b'=' | b'{' | b'('))
            )
        };
        let colon = self
            .backward(sign)
            .take_while(is_within)
            .find(|&index| self.is_mark(index, b':'))?;
        let is_field = self.class_around(sign).is_some()
            && self.script.line_of(self.tokens[colon].units.start) == line;
        (is_field || self.is_any(before(before(colon)), &DECLARING)).then(|| before(colon))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(source: &str) -> Vec<String> {
        of(&Script::new(source))
            .into_iter()
            .map(|head| head.name)
            .collect()
    }

    #[test]
    fn every_kind_of_function_has_its_authors_name() {
        for (source, wanted) in [
            (
                "export async function* walk<T>(a: T): Gen<{ a: T }> {}",
                &["walk"][..],
            ),
            (
                "const fit: Map<A, B> = async <T,>(a): Promise<T> => a",
                &["fit"],
            ),
            (
                "let a = x => y => x; run(function () {}, () => 1)",
                &["a", "", "", ""],
            ),
            (
                "class Font<T> extends mix(A) { constructor() {} get size() {} #cut = () => {}\n catch(e): void {} }",
                &["Font", "Font", "Font.size", "Font.#cut", "Font.catch"],
            ),
            (
                "A.prototype.grow = function () {}; o = { go() {}, 'be': () => 1, [Symbol.iterator]() {} }",
                &["A.grow", "go", "be", "[Symbol.iterator]"],
            ),
            (
                "if (a) { for (;;) {} } x = a ? f(b) : c; switch (a) { case g(1): {} }",
                &[],
            ),
            (
                "s = '{' + `(${a + `}`} {` + /[/{]/ / 2; /* ( */ class Käse { é() { return <a>it's</a>\n } b() {} }",
                &["Käse", "Käse.é", "Käse.b"],
            ),
        ] {
            assert_eq!(names(source), wanted, "{source}");
        }
    }

    #[test]
    fn no_jumble_of_tokens_panics() {
        let pieces: Vec<&str> =
            "( ) { } [ ] < > => = : . * ` ${ ' / \\ a class function async prototype ; 😀"
                .split(' ')
                .collect();
        let mut random = fastrand::Rng::with_seed(1);
        let mut heads = 0;
        for _ in 0..20_000 {
            let count = random.usize(..14);
            let jumble: Vec<&str> = (0..count)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            heads += names(&jumble.join(if random.bool() { " " } else { "" })).len();
        }
        assert!(heads > 100);
    }
}
