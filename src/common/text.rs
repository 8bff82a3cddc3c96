//! Turns the bytes of a text file into UTF-8, for recordings, config files and SVG backgrounds.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// A byte order mark chooses the encoding, and is dropped. Without one, the text is taken for UTF-8.
pub fn as_utf8<R: Read>(bytes: R) -> impl Read + use<R> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true);
    builder.build(bytes)
}

/// As `as_utf8`, for a whole file.
pub fn whole_as_utf8(bytes: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    // Reading from a slice cannot fail.
    let _ = as_utf8(bytes).read_to_end(&mut text);
    text
}
