//! Parts the encoder's stream into pictures, and adds the colour tags that it leaves out.

use rusty_h264_common::nal::{emulation_unprevent, split_annex_b};
use rusty_h264_common::{BitWriter, NalUnit, NalUnitType};

const START_CODE: [u8; 4] = [0, 0, 0, 1];
const TYPE_MASK: u8 = 0x1f;
const SLICE: u8 = 1;
const KEY_SLICE: u8 = 5;
const SEQUENCE_PARAMETERS: u8 = 7;
const HIGHEST_PRIORITY: u8 = 3;
/// The byte of a sequence parameter set that claims the constraints of lower profiles.
const CONSTRAINTS: usize = 1;
const UNSPECIFIED_VIDEO_FORMAT: u32 = 5;
const BT709: u32 = 1;

#[derive(Default)]
pub struct Picture {
    /// In Annex B.
    pub bytes: Vec<u8>,
    pub is_key: bool,
}

/// The encoder writes each picture as one slice, after any parameter sets.
pub fn pictures(stream: &[u8]) -> Vec<Picture> {
    let mut pictures = Vec::new();
    let mut bytes = Vec::new();
    for unit in split_annex_b(stream) {
        let Some((header, payload)) = unit.split_first() else {
            continue;
        };
        let kind = header & TYPE_MASK;
        if kind == SEQUENCE_PARAMETERS {
            let tagged = with_colour_tags(&emulation_unprevent(payload));
            NalUnit::new(HIGHEST_PRIORITY, NalUnitType::Sps, tagged).write_annex_b(&mut bytes);
            continue;
        }
        bytes.extend_from_slice(&START_CODE);
        bytes.extend_from_slice(unit);
        if kind == SLICE || kind == KEY_SLICE {
            pictures.push(Picture {
                bytes: std::mem::take(&mut bytes),
                is_key: kind == KEY_SLICE,
            });
        }
    }
    pictures
}

/// The set ends in a 0, for "no usability information", and a stop bit. See H.264, E.1.1.
fn with_colour_tags(parameters: &[u8]) -> Vec<u8> {
    let mut parameters = parameters.to_vec();
    // It claims the Main profile's constraints, which its 8x8 transform does not keep.
    parameters[CONSTRAINTS] = 0;
    let bits_of = |byte: &u8| {
        (0..u8::BITS)
            .rev()
            .map(|bit| byte >> bit & 1 == 1)
            .collect::<Vec<_>>()
    };
    let bits: Vec<bool> = parameters.iter().flat_map(bits_of).collect();
    let stop = bits.iter().rposition(|&bit| bit).unwrap_or(1);
    let mut writer = BitWriter::new();
    bits[..stop - 1]
        .iter()
        .for_each(|&bit| writer.write_bit(bit));
    let fields = [
        ("vui_parameters_present_flag", 1, 1),
        ("aspect_ratio_info_present_flag", 1, 0),
        ("overscan_info_present_flag", 1, 0),
        ("video_signal_type_present_flag", 1, 1),
        ("video_format", 3, UNSPECIFIED_VIDEO_FORMAT),
        ("video_full_range_flag", 1, 0),
        ("colour_description_present_flag", 1, 1),
        ("colour_primaries", 8, BT709),
        ("transfer_characteristics", 8, BT709),
        ("matrix_coefficients", 8, BT709),
        ("chroma_loc_info_present_flag", 1, 0),
        ("timing_info_present_flag", 1, 0),
        ("nal_hrd_parameters_present_flag", 1, 0),
        ("vcl_hrd_parameters_present_flag", 1, 0),
        ("pic_struct_present_flag", 1, 0),
        ("bitstream_restriction_flag", 1, 0),
    ];
    for (_name, bits, value) in fields {
        writer.write_bits(value, bits);
    }
    writer.rbsp_trailing_bits();
    writer.into_bytes()
}
