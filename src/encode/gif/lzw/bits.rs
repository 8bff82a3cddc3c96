//! Packs codes of varying width into bytes, lowest bit first.

pub struct Bits {
    bytes: Vec<u8>,
    pending: u64,
    pending_bits: u32,
}

impl Bits {
    pub fn after(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            pending: 0,
            pending_bits: 0,
        }
    }

    #[inline]
    pub fn push(&mut self, code: u16, width: u32) {
        self.pending |= u64::from(code) << self.pending_bits;
        self.pending_bits += width;
        // Writing too much and taking it back saves a branch that cannot be predicted.
        let whole_bytes = self.pending_bits / u8::BITS;
        let length = self.bytes.len() + whole_bytes as usize;
        self.bytes.extend_from_slice(&self.pending.to_le_bytes());
        self.bytes.truncate(length);
        self.pending >>= whole_bytes * u8::BITS;
        self.pending_bits %= u8::BITS;
    }

    /// In bits.
    pub fn len(&self) -> usize {
        self.bytes.len() * 8 + self.pending_bits as usize
    }

    pub fn finish(mut self) -> Vec<u8> {
        let used = self.pending_bits.div_ceil(u8::BITS) as usize;
        self.bytes
            .extend_from_slice(&self.pending.to_le_bytes()[..used]);
        self.bytes
    }
}
