//! JavaScript or TypeScript text, split into tokens as far as finding its functions needs.
//!
//! V8 and source maps count columns in UTF-16 units, so the text is held in those.

use std::ops::Range;

/// After these words a slash opens a regular expression.
const BEFORE_A_VALUE: [&str; 6] = ["return", "typeof", "case", "yield", "await", "else"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// A string, a piece of a template or a regular expression.
    Literal,
    Arrow,
    Mark(u8),
}

#[derive(Clone)]
pub struct Token {
    pub kind: Kind,
    pub units: Range<usize>,
    /// The index of the innermost open bracket. A bracket is not inside itself.
    pub inside: Option<usize>,
    /// For a bracket, the index of the other of its pair.
    pub partner: Option<usize>,
}

pub struct Script {
    units: Vec<u16>,
    line_starts: Vec<usize>,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_$#".contains(&byte)
}

impl Script {
    pub fn new(text: &str) -> Self {
        let units: Vec<u16> = text.trim_start_matches('\u{feff}').encode_utf16().collect();
        let after_feeds = (1..)
            .zip(&units)
            .filter(|&(_, &unit)| unit == u16::from(b'\n'));
        let line_starts = std::iter::once(0)
            .chain(after_feeds.map(|(start, _)| start))
            .collect();
        Self { units, line_starts }
    }

    /// Both count from zero.
    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let start = self.line_starts.get(line as usize)?;
        let end = self
            .line_starts
            .get(line as usize + 1)
            .copied()
            .unwrap_or(self.units.len());
        start
            .checked_add(column as usize)
            .filter(|&offset| offset < end)
    }

    /// From one.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    pub fn text(&self, units: Range<usize>) -> String {
        String::from_utf16_lossy(&self.units[units])
    }

    pub fn is(&self, token: &Token, word: &str) -> bool {
        self.units[token.units.clone()]
            .iter()
            .copied()
            .eq(word.encode_utf16())
    }

    /// Zero beyond the end. Whatever is not ASCII counts as a letter.
    fn byte(&self, offset: usize) -> u8 {
        self.units.get(offset).map_or(0, |&unit| {
            u8::try_from(unit).ok().filter(u8::is_ascii).unwrap_or(b'_')
        })
    }

    /// Whether V8 could place a function here: at its parameters, or at a keyword such as `class`.
    pub fn can_start_function(&self, offset: usize) -> bool {
        let starts_word =
            is_word_byte(self.byte(offset)) && !is_word_byte(self.byte(offset.wrapping_sub(1)));
        starts_word || self.byte(offset) == b'('
    }

    /// The first offset from `start` on that passes `test`, or the end. A backslash hides what follows it.
    fn find(&self, start: usize, mut test: impl FnMut(u8, u8) -> bool) -> usize {
        let mut offset = start;
        while offset < self.units.len() && !test(self.byte(offset), self.byte(offset + 1)) {
            offset += 1 + usize::from(self.byte(offset) == b'\\');
        }
        offset.min(self.units.len())
    }

    fn opens_pattern(&self, previous: Option<&Token>) -> bool {
        previous.is_none_or(|previous| match previous.kind {
            Kind::Word => BEFORE_A_VALUE.iter().any(|word| self.is(previous, word)),
            Kind::Literal => false,
            Kind::Arrow => true,
            // `</` closes an element of JSX.
            Kind::Mark(mark) => !b")]}<".contains(&mark),
        })
    }

    /// The token at `start`, and its end. A comment or a space has no kind.
    fn token_at(
        &self,
        start: usize,
        previous: Option<&Token>,
        resumes_template: bool,
    ) -> (Option<Kind>, usize) {
        let literal = |last: usize| (Some(Kind::Literal), last + 1);
        match (self.byte(start), self.byte(start + 1)) {
            (..=b' ', _) => (None, start + 1),
            (b'/', b'/') => (None, self.find(start, |byte, _| byte == b'\n')),
            (b'/', b'*') => (
                None,
                self.find(start + 2, |byte, next| (byte, next) == (b'*', b'/')) + 2,
            ),
            (b'/', _) if self.opens_pattern(previous) => {
                let mut is_in_set = false;
                literal(self.find(start + 1, |byte, _| {
                    is_in_set = byte == b'[' || (is_in_set && byte != b']');
                    byte == b'\n' || (byte == b'/' && !is_in_set)
                }))
            }
            // The line's end stops it too, since an apostrophe in the text of JSX is never closed.
            (quote @ (b'"' | b'\''), _) => {
                literal(self.find(start + 1, |byte, _| byte == quote || byte == b'\n'))
            }
            (first, _) if first == b'`' || resumes_template => {
                literal(self.find(start + 1, |byte, next| {
                    byte == b'`' || (byte, next) == (b'$', b'{')
                }))
            }
            (b'=', b'>') => (Some(Kind::Arrow), start + 2),
            (first, _) if is_word_byte(first) => (
                Some(Kind::Word),
                self.find(start, |byte, _| !is_word_byte(byte)),
            ),
            (mark, _) => (Some(Kind::Mark(mark)), start + 1),
        }
    }

    pub fn tokens(&self) -> Vec<Token> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut inside: Option<usize> = None;
        let (mut start, mut resumes_template) = (0, false);
        while start < self.units.len() {
            let (kind, end) = self.token_at(start, tokens.last(), resumes_template);
            let units = start..end.min(self.units.len());
            (start, resumes_template) = (end, false);
            let Some(kind) = kind else { continue };
            let index = tokens.len();
            let partner = inside.filter(|_| matches!(kind, Kind::Mark(b')' | b']' | b'}')));
            if let Some(opener) = partner {
                tokens[opener].partner = Some(index);
                inside = tokens[opener].inside;
                // The brace of a `${` follows the piece of its template.
                let before = opener.checked_sub(1).map(|before| &tokens[before]);
                resumes_template = before.is_some_and(|before| {
                    before.kind == Kind::Literal && self.byte(before.units.end - 1) == b'$'
                });
                start -= usize::from(resumes_template);
            }
            tokens.push(Token {
                kind,
                units,
                inside,
                partner,
            });
            if matches!(kind, Kind::Mark(b'(' | b'[' | b'{')) {
                inside = Some(index);
            }
        }
        tokens
    }
}
