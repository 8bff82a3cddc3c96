//! GIF's LZW, with two liberties that the format allows: an unchanged pixel may be written as
//! transparent or as its own colour, whichever continues a known string, and a full table is kept
//! for as long as it works well.

mod bits;
mod spellings;
mod table;
mod trial;

use self::bits::Bits;
pub use self::spellings::Spellings;
use self::table::MOST_CODE_BITS;
pub use self::table::Table;
use self::trial::Trial;

/// The least that the format allows.
const LEAST_ROOT_BITS: u32 = 2;

/// The minimum code size, and then the codes. `table` may be in any state.
pub fn encode(spellings: &Spellings, table: &mut Table) -> Vec<u8> {
    let pixels = spellings.preferred.as_slice();
    let root_bits = root_bits(pixels);
    let reset_code = 1_u16 << root_bits;
    let end_code = reset_code + 1;
    let first_width = root_bits + 1;

    let mut bits = Bits::after(vec![root_bits as u8]);
    table.reset(end_code + 1);
    let mut trial = Trial::new(0, 0);
    let mut width = first_width;
    let mut previous = None;
    let mut at = 0;
    bits.push(reset_code, width);
    while at < pixels.len() {
        if let Some(prefix) = previous
            && !table.is_full()
        {
            table.add(prefix, pixels[at]);
            width += u32::from(table.next_code() > 1 << width);
        }
        let found = table.longest(at, spellings);
        bits.push(found.code, width);
        previous = Some(found.code);
        at = found.end;

        if table.is_full() && at < pixels.len() && trial.fails_after_code(&pixels[..at], bits.len())
        {
            bits.push(reset_code, width);
            table.reset(end_code + 1);
            trial = Trial::new(at, bits.len());
            width = first_width;
            previous = None;
        }
    }
    // The decoder adds one more entry before it reads the end code.
    if table.next_code() == 1 << width && width < MOST_CODE_BITS {
        width += 1;
    }
    bits.push(end_code, width);
    bits.finish()
}

/// How many bits the highest symbol needs.
fn root_bits(pixels: &[u8]) -> u32 {
    let used = pixels.iter().fold(0, |used, symbol| used | symbol);
    (u8::BITS - used.leading_zeros()).max(LEAST_ROOT_BITS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encode::palette::CLEAR;

    fn decode(codes: &[u8], length: usize) -> Vec<u8> {
        let mut file = Vec::new();
        let frame = gif::Frame {
            width: length as u16,
            height: 1,
            buffer: codes.into(),
            ..gif::Frame::default()
        };
        gif::Encoder::new(&mut file, length as u16, 1, &[0; 768])
            .unwrap()
            .write_lzw_pre_encoded_frame(&frame)
            .unwrap();
        let mut options = gif::DecodeOptions::new();
        options.check_lzw_end_code(true);
        let mut decoder = options.read_info(file.as_slice()).unwrap();
        decoder.read_next_frame().unwrap().unwrap().buffer.to_vec()
    }

    #[test]
    fn any_change_decodes_to_the_new_frame() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut table = Table::default();
        for _ in 0..400 {
            let colors = random.u8(1..);
            let longest_run = 1 << random.u32(0..9);
            let length = 1 + random.usize(..60_000) % (1 << random.u32(2..17));
            let mut runs = || -> Vec<u8> {
                let run = || vec![random.u8(1..=colors); random.usize(1..=longest_run)];
                std::iter::repeat_with(run).flatten().take(length).collect()
            };
            let before = runs();
            let mut after = runs();
            for (at, mask) in runs().into_iter().enumerate() {
                if mask % 2 == 0 {
                    after[at] = before[at];
                }
            }
            let mut spellings = Spellings::default();
            spellings.set_to_change(std::iter::once((before.as_slice(), after.as_slice())));
            let shown = decode(&encode(&spellings, &mut table), length)
                .into_iter()
                .zip(&before)
                .map(|(new, &old)| if new == CLEAR { old } else { new });
            assert!(shown.eq(after));
        }
    }
}
