//! Finds how far a JSON text reaches, and where it can be closed or parted.

use std::ops::Range;

use crate::limits;

/// V8's trees nest two levels for each frame, under a few of the file's own.
const MOST_NESTING: usize = 2 * limits::NESTED_FRAMES + 16;

struct Bracket {
    closer: u8,
    /// Where it stands, with its key.
    opener: Range<usize>,
}

/// A place in the text, and how many of the open brackets were open there.
#[derive(Clone, Copy, Default)]
struct Place {
    at: usize,
    depth: usize,
}

#[derive(Default)]
pub struct Extent {
    pub deepest_nesting: usize,
    open: Vec<Bracket>,
    /// Where the last whole value ends.
    whole: Place,
    /// The last comma of an array that is still open.
    seam: Option<Place>,
}

impl Extent {
    /// Values that are nested deeper than `whole_below` count only as part of a whole one.
    /// `None` if the document nests too deep.
    pub fn measure(bytes: &[u8], whole_below: usize) -> Option<Self> {
        let mut extent = Self::default();
        let mut member_start = 0;
        let mut at = 0;
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            match byte {
                b'"' => at += string_length(&bytes[at..]).unwrap_or(bytes.len()) + 1,
                b'[' | b'{' => {
                    let closer = if byte == b'[' { b']' } else { b'}' };
                    extent.enter(closer, member_start..at)?;
                    member_start = at;
                }
                b']' | b'}' => {
                    extent.leave(at, whole_below);
                    if extent.open.is_empty() {
                        break;
                    }
                }
                b',' => {
                    extent.separate(at - 1, whole_below);
                    member_start = at;
                }
                _ => {}
            }
        }
        Some(extent)
    }

    fn enter(&mut self, closer: u8, opener: Range<usize>) -> Option<()> {
        self.open.push(Bracket { closer, opener });
        self.deepest_nesting = self.deepest_nesting.max(self.open.len());
        (self.open.len() <= MOST_NESTING).then_some(())
    }

    fn leave(&mut self, at: usize, whole_below: usize) {
        self.open.pop();
        let depth = self.open.len();
        self.seam.take_if(|seam| seam.depth > depth);
        if depth <= whole_below {
            self.whole = Place { at, depth };
        }
    }

    fn separate(&mut self, at: usize, whole_below: usize) {
        let depth = self.open.len();
        if depth > whole_below {
            return;
        }
        self.whole = Place { at, depth };
        if self.open.last().is_some_and(|open| open.closer == b']') {
            self.seam = Some(self.whole);
        }
    }

    pub fn is_cut_off(&self) -> bool {
        !self.open.is_empty()
    }

    /// Drops what follows the last whole value, and closes the brackets that are open there.
    pub fn close(&self, bytes: &mut Vec<u8>) {
        self.close_at(self.whole, bytes);
    }

    fn close_at(&self, place: Place, bytes: &mut Vec<u8>) {
        bytes.truncate(place.at);
        let open = self.open.iter().take(place.depth);
        bytes.extend(open.rev().map(|bracket| bracket.closer));
    }

    /// Closes the text between two elements of an array, and gives the rest under the same keys.
    pub fn part(&self, bytes: &mut Vec<u8>) -> Option<Vec<u8>> {
        let seam = self.seam?;
        let mut rest = Vec::new();
        for bracket in &self.open[..seam.depth] {
            rest.extend_from_slice(&bytes[bracket.opener.clone()]);
        }
        rest.extend_from_slice(&bytes[seam.at + 1..]);
        self.close_at(seam, bytes);
        Some(rest)
    }
}

/// Up to its closing quote.
pub fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}
