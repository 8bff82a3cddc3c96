//! Sums weights up a tree, in time proportional to the nodes that they touch rather than to the
//! tree.

const WORD_BITS: usize = u64::BITS as usize;

pub struct TreeSums {
    own: Vec<f64>,
    inclusive: Vec<f64>,
    /// One bit for each node that has weight in or under it.
    touched: Vec<u64>,
}

impl TreeSums {
    pub fn new(nodes: usize) -> Self {
        Self {
            own: vec![0.0; nodes],
            inclusive: vec![0.0; nodes],
            touched: vec![0; nodes.div_ceil(WORD_BITS)],
        }
    }

    pub fn add(&mut self, node: u32, weight: f64) {
        self.own[node as usize] += weight;
        self.touch(node as usize);
    }

    fn touch(&mut self, node: usize) {
        self.touched[node / WORD_BITS] |= 1 << (node % WORD_BITS);
    }

    /// Visits each touched node with its inclusive weight, in descending order of id. A parent's id
    /// must be lower than its children's.
    pub fn sum(&mut self, parent: impl Fn(u32) -> u32, mut visit: impl FnMut(u32, f64)) {
        for word in (0..self.touched.len()).rev() {
            // The word is read afresh each time, since a node may touch a parent in it.
            let mut unvisited = u64::MAX;
            while let Some(bit) = (self.touched[word] & unvisited).checked_ilog2() {
                unvisited = (1 << bit) - 1;
                let node = word * WORD_BITS + bit as usize;
                let weight = self.own[node] + std::mem::take(&mut self.inclusive[node]);
                if node > 0 {
                    let parent = parent(node as u32) as usize;
                    self.inclusive[parent] += weight;
                    self.touch(parent);
                }
                visit(node as u32, weight);
            }
        }
    }

    /// Empties the sums, visiting each touched node with its self weight, by ascending id.
    pub fn drain(&mut self, mut visit: impl FnMut(u32, f64)) {
        for (word, bits) in self.touched.iter_mut().enumerate() {
            while *bits != 0 {
                let node = word * WORD_BITS + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                visit(node as u32, std::mem::take(&mut self.own[node]));
            }
        }
    }
}
