use super::runs::visual_order;
use super::*;

const PROSE: Type = Type {
    font: Font::Prose,
    size: 16.0,
};

fn typeface(ruler: Ruler) -> Typeface {
    Typeface::new(None, ruler).unwrap()
}

fn wrap_in_cells(text: &str, cells: i32) -> Vec<String> {
    typeface(Ruler::Cells).wrap(text, PROSE, cells * CELL_WIDTH)
}

#[test]
fn wrapping_loses_nothing_and_fits() {
    let alphabet: Vec<char> = "AVTo.,fiéЖλ→-/\u{a0}    ".chars().collect();
    let mut random = fastrand::Rng::with_seed(7);
    for typeface in [Ruler::Font, Ruler::Cells].map(typeface) {
        for font in Font::ALL.repeat(40) {
            let style = Type { font, ..PROSE };
            let length = random.usize(..80);
            let text: String = (0..length)
                .map(|_| alphabet[random.usize(..alphabet.len())])
                .collect();
            let width = random.i32(24..400);
            let lines = typeface.wrap(&text, style, width);
            assert_eq!(lines.concat().replace(' ', ""), text.replace(' ', ""));
            for line in lines {
                assert!(!line.is_empty(), "{text:?}");
                assert!(typeface.width(&line, style) <= width, "{line:?}");
            }
            let shortened = typeface.shorten(&text, style, width);
            assert!(typeface.width(&shortened, style) <= width, "{shortened:?}");
        }
    }
}

#[test]
fn lines_break_where_a_reader_expects() {
    assert!(wrap_in_cells("", 9).is_empty());
    assert_eq!(wrap_in_cells("aa bb cc dd", 9), ["aa bb", "cc dd"]);
    assert_eq!(wrap_in_cells("aaa 5\u{a0}ms", 6), ["aaa", "5\u{a0}ms"]);
    assert_eq!(wrap_in_cells("abcdefg", 3), ["abc", "def", "g"]);
    assert_eq!(wrap_in_cells("火焰图。很好", 6), ["火焰", "图。很", "好"]);
    assert_eq!(wrap_in_cells("ab", 0), ["a", "b"]);
}

#[test]
fn prose_is_kerned() {
    let typeface = typeface(Ruler::Font);
    let style = Type {
        size: 60.0,
        ..PROSE
    };
    let apart = typeface.advance('A', style) + typeface.advance('V', style);
    assert!(typeface.width("AV", style) < apart - 1);
}

#[test]
fn missing_characters_are_named_once() {
    // Noncharacters are in no font.
    let text = "é→\u{fdd0}\n\u{fdd1}\u{fdd0}";
    assert_eq!(
        typeface(Ruler::Font).missing(text),
        ['\u{fdd0}', '\u{fdd1}']
    );
    assert!(typeface(Ruler::Cells).missing(text).is_empty());
}

#[test]
fn right_to_left_words_are_ordered_from_the_right() {
    assert!(is_right_to_left("12 שלום abc"));
    assert!(!is_right_to_left("abc שלום"));
    assert_eq!(
        visual_order("אב 12 גד"),
        [(" גד", true), ("12", false), ("אב ", true)]
    );
}
