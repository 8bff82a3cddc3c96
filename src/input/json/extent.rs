//! Finds how far a JSON document reaches, and closes one that is cut off.

use crate::limits;

/// Old V8 profiles nest two levels for each frame.
const MOST_NESTING: usize = 2 * limits::STACK_DEPTH + 16;

#[derive(Default)]
pub struct Extent {
    pub deepest_nesting: usize,
    /// What would close each bracket that is open.
    closers: Vec<u8>,
    /// Where the last whole value ends.
    whole_length: usize,
    open_at_whole_length: usize,
}

impl Extent {
    /// Values that are nested deeper than `whole_below` count only as part of a whole one.
    /// `None` if the document nests too deep.
    pub fn measure(bytes: &[u8], whole_below: usize) -> Option<Self> {
        let mut extent = Self::default();
        let mut in_string = false;
        let mut is_escaped = false;
        for (at, &byte) in bytes.iter().enumerate() {
            if in_string {
                in_string = is_escaped || byte != b'"';
                is_escaped = !is_escaped && byte == b'\\';
                continue;
            }
            match byte {
                b'"' => in_string = true,
                b'[' => extent.open(b']')?,
                b'{' => extent.open(b'}')?,
                b']' | b'}' => {
                    extent.closers.pop();
                    extent.value_ends(at + 1, whole_below);
                    if extent.closers.is_empty() {
                        break;
                    }
                }
                b',' => extent.value_ends(at, whole_below),
                _ => {}
            }
        }
        Some(extent)
    }

    fn open(&mut self, closer: u8) -> Option<()> {
        self.closers.push(closer);
        self.deepest_nesting = self.deepest_nesting.max(self.closers.len());
        (self.closers.len() <= MOST_NESTING).then_some(())
    }

    fn value_ends(&mut self, at: usize, whole_below: usize) {
        if self.closers.len() <= whole_below {
            self.whole_length = at;
            self.open_at_whole_length = self.closers.len();
        }
    }

    pub fn is_cut_off(&self) -> bool {
        !self.closers.is_empty()
    }

    /// Drops what follows the last whole value, and closes the brackets that are open there.
    pub fn close(&self, bytes: &mut Vec<u8>) {
        bytes.truncate(self.whole_length);
        bytes.extend(self.closers.iter().take(self.open_at_whole_length).rev());
    }
}
