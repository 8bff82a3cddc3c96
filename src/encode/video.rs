//! Finds an encoder for a video: ffmpeg's, or else our own.

use std::process::{Command, Stdio};

use super::ffmpeg::{self, Ffmpeg};
use crate::error::{Error, Result};
use crate::settings::{Codec, Format};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Which includes all formats that are no video.
    BuiltIn,
    Ffmpeg(Ffmpeg),
}

impl Tool {
    /// The least change of strain that is sure to change a video.
    pub fn finest_strain(self) -> f64 {
        match self {
            #[cfg(feature = "h264")]
            Self::BuiltIn => super::h264::QUANTISER.turn.recip(),
            _ => 0.0,
        }
    }
}

/// Where to get an ffmpeg that has this codec's encoder. Fedora's has no x264, and Homebrew's no libwebp.
fn sources(codec: Codec) -> &'static str {
    match codec {
        Codec::H264 | Codec::Vp9 => {
            "Debian and Ubuntu: apt install ffmpeg; macOS: brew install ffmpeg; \
             anywhere: conda install -c conda-forge 'ffmpeg=*=gpl*'"
        }
        Codec::Webp => {
            "Debian and Ubuntu: apt install ffmpeg; anywhere: conda install -c conda-forge ffmpeg"
        }
    }
}

/// For a video format, this runs ffmpeg to ask for its encoders.
pub fn tool_for(format: Format) -> Result<Tool> {
    let Some(codec) = format.codec() else {
        return Ok(Tool::BuiltIn);
    };
    let encoder = ffmpeg::encoder_name(codec);
    let listing = Command::new("ffmpeg")
        .arg("-encoders")
        .stdin(Stdio::null())
        .output();
    let problem = match listing {
        Err(error) => format!("ffmpeg, which cannot be run ({error}); install it"),
        Ok(listing) => {
            let banner = String::from_utf8_lossy(&listing.stderr);
            let listing = String::from_utf8_lossy(&listing.stdout);
            if listing.split_whitespace().any(|word| word == encoder) {
                return Ok(Tool::Ffmpeg(Ffmpeg::of_banner(&banner)));
            }
            format!(
                "an ffmpeg with the {encoder} encoder, which this one lacks; \
                 put one that has it first on PATH"
            )
        }
    };
    let has_h264 = cfg!(feature = "h264");
    if has_h264 && codec == Codec::H264 {
        return Ok(Tool::BuiltIn);
    }
    Err(Error::Program(format!(
        ".{format} needs {problem} ({}), or write {}.gif, .apng or .svg",
        sources(codec),
        if has_h264 { ".mp4, " } else { "" }
    )))
}
