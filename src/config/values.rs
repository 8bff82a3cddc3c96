//! Reads option values: times, sizes, colours and names.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::common::color::Rgb;
use crate::common::named::Named;
use crate::options::{Background, Colors, Hearth, MaxSize};

pub type Parsed<T> = Result<T, String>;

/// A number and what follows it, in lower case.
fn with_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let unit_start = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    let (number, unit) = text.split_at(unit_start.unwrap_or(text.len()));
    Some((number.parse().ok()?, unit.trim().to_lowercase()))
}

fn without_unit(text: &str) -> Option<f64> {
    let (number, unit) = with_unit(text)?;
    unit.is_empty().then_some(number)
}

/// `M:S` or `H:M:S`.
fn clock_seconds(text: &str) -> Option<f64> {
    let parts: Vec<f64> = text.split(':').map(without_unit).collect::<Option<_>>()?;
    match parts[..] {
        [minutes, seconds @ ..60.0] => Some(minutes * 60.0 + seconds),
        [hours, minutes @ ..60.0, seconds @ ..60.0] => {
            Some((hours * 60.0 + minutes) * 60.0 + seconds)
        }
        _ => None,
    }
}

fn unit_seconds(text: &str) -> Option<f64> {
    let (number, unit) = with_unit(text)?;
    match unit.as_str() {
        "us" | "µs" => Some(number / 1e6),
        "ms" => Some(number / 1e3),
        "" | "s" => Some(number),
        "m" | "min" => Some(number * 60.0),
        "h" => Some(number * 3600.0),
        _ => None,
    }
}

pub fn time(text: &str) -> Parsed<Duration> {
    let seconds = if text.contains(':') {
        clock_seconds(text)
    } else {
        unit_seconds(text)
    };
    let nanos = seconds
        .map(|seconds| (seconds * 1e9).round())
        .filter(|&nanos| nanos < u64::MAX as f64);
    nanos
        .map(|nanos| Duration::from_nanos(nanos as u64))
        .ok_or_else(|| "write a time as 1.5, 1.5s, 500ms, 2m or 1:30".into())
}

/// As a fraction. The sign is required, since `0.1` could mean either.
pub fn percentage(text: &str) -> Parsed<f64> {
    match with_unit(text) {
        Some((number, unit)) if unit == "%" => Ok(number / 100.0),
        _ => Err("write a percentage with its sign, such as 10%".into()),
    }
}

pub fn percentage_text(fraction: f64) -> String {
    format!("{}%", (fraction * 100.0) as f32)
}

pub fn max_size(text: &str) -> Parsed<MaxSize> {
    /// Or 2.01MB would come out one byte short.
    const ROUNDING_ERROR: f64 = 1e-6;
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(MaxSize::Unlimited);
    }
    let bytes = with_unit(text).and_then(|(number, unit)| match unit.as_str() {
        "" | "b" => Some(number),
        "k" | "kb" => Some(number * 1e3),
        "m" | "mb" => Some(number * 1e6),
        "g" | "gb" => Some(number * 1e9),
        "kib" => Some(number * 1024.0),
        "mib" => Some(number * 1024.0 * 1024.0),
        "gib" => Some(number * 1024.0 * 1024.0 * 1024.0),
        _ => None,
    });
    bytes
        .map(|bytes| MaxSize::Bytes((bytes + ROUNDING_ERROR) as u64))
        .ok_or_else(|| "write a size as 5MB, 300kB, 1.5MiB, a number of bytes, or none".into())
}

fn numbers<const N: usize>(text: &str, separators: &[char]) -> Option<[u32; N]> {
    text.split(separators)
        .map(|part| part.trim().parse().ok())
        .collect::<Option<Vec<u32>>>()?
        .try_into()
        .ok()
}

pub fn size(text: &str) -> Parsed<(u32, u32)> {
    numbers(text, &['x', 'X', '×'])
        .map(<(u32, u32)>::from)
        .ok_or_else(|| "write a size as WIDTHxHEIGHT in pixels, such as 960x540".into())
}

pub fn area(text: &str) -> Parsed<[u32; 4]> {
    numbers(text, &[','])
        .ok_or_else(|| "write an area as X,Y,WIDTH,HEIGHT in pixels, such as 80,40,800,420".into())
}

pub fn hearth(text: &str) -> Parsed<Hearth> {
    if text.trim().eq_ignore_ascii_case("none") {
        return Ok(Hearth::None);
    }
    let in_percent = || {
        let percent = |part: &str| {
            part.trim()
                .strip_suffix('%')?
                .trim()
                .parse()
                .ok()
                .filter(|number| (0.0..=100.0).contains(number))
        };
        text.split(',')
            .map(percent)
            .collect::<Option<Vec<f32>>>()?
            .try_into()
            .ok()
    };
    let hearth = numbers(text, &[','])
        .map(Hearth::Pixels)
        .or_else(|| in_percent().map(Hearth::Percent));
    hearth.ok_or_else(|| "write a hearth as X,Y,WIDTH,HEIGHT in the picture's pixels, or all in percent, such as 30%,40%,35%,45%; or write none".into())
}

pub fn hearth_text(hearth: Hearth) -> String {
    match hearth {
        Hearth::None => "none".into(),
        Hearth::Pixels(numbers) => numbers.map(|number| number.to_string()).join(","),
        Hearth::Percent(numbers) => numbers.map(|number| format!("{number}%")).join(","),
    }
}

pub fn caption(text: &str) -> Parsed<(Duration, String)> {
    let (when, words) = text
        .split_once('=')
        .ok_or("write a caption as TIME=TEXT, such as \"8s=cache fills up\"")?;
    Ok((time(when)?, words.to_owned()))
}

/// At the last `=`, since a name such as `operator==` may be what is replaced.
pub fn renaming(text: &str) -> Parsed<(String, String)> {
    match text.rsplit_once('=') {
        Some((pattern, new)) if !pattern.is_empty() => Ok((pattern.into(), new.into())),
        _ => Err("write a renaming as REGEX=TEXT, such as 'acme::=app::'".into()),
    }
}

pub fn color(text: &str) -> Parsed<[u8; 3]> {
    match csscolorparser::parse(text).map(|color| color.to_rgba8()) {
        Ok([r, g, b, u8::MAX]) => Ok([r, g, b]),
        Ok(_) => Err("this colour cannot be see-through; leave out its alpha".into()),
        Err(_) => Err("write a CSS colour, such as '#268bd2' or teal".into()),
    }
}

/// What `--colors` takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Coloring {
    Named(Colors),
    Listed(Vec<[u8; 3]>),
}

impl Coloring {
    /// As the fields of the options.
    pub fn split(self) -> (Option<Colors>, Vec<[u8; 3]>) {
        match self {
            Self::Named(colors) => (Some(colors), Vec::new()),
            Self::Listed(palette) => (None, palette),
        }
    }

    pub fn join(colors: Option<Colors>, palette: &[[u8; 3]]) -> Option<Self> {
        let listed = (!palette.is_empty()).then(|| Self::Listed(palette.to_vec()));
        colors.map(Self::Named).or(listed)
    }
}

impl fmt::Display for Coloring {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(colors) => colors.fmt(out),
            Self::Listed(palette) => {
                let colors: Vec<String> = palette.iter().map(|&one| Rgb(one).to_string()).collect();
                out.write_str(&colors.join(","))
            }
        }
    }
}

pub fn coloring(text: &str) -> Parsed<Coloring> {
    let unknown = match Colors::from_name(text) {
        Ok(colors) => return Ok(Coloring::Named(colors)),
        Err(unknown) => unknown,
    };
    // The commas of `rgb(1, 2, 3)` part nothing.
    let mut depth = 0;
    let parts = text.split(|character: char| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    });
    let palette: Parsed<Vec<[u8; 3]>> = parts.map(color).collect();
    palette.map(Coloring::Listed).map_err(|_| {
        format!("{unknown}; nor is it a list of opaque colours, such as '#268bd2,#2aa198'")
    })
}

/// A file's path counts from `directory`.
pub fn background(value: PathBuf, directory: &Path) -> Parsed<Background> {
    let is_color = |text: &str| {
        let is_like_path =
            text.contains(['.', '/']) && !text.starts_with('#') && !text.ends_with(')');
        !is_like_path && !directory.join(text).is_file()
    };
    match value.to_str() {
        Some("fireplace") => Ok(Background::Fireplace),
        Some("transparent") => Ok(Background::Transparent),
        Some(text) if is_color(text) => match csscolorparser::parse(text) {
            Ok(color) => Ok(Background::Color(color.to_rgba8())),
            Err(_) => Err("no such file or colour; give a picture file, \
                           a colour such as '#1d1f27' or navy, fireplace or transparent"
                .into()),
        },
        _ => Ok(Background::File(directory.join(value))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_in_every_documented_form() {
        for (text, millis) in [
            ("1.5", 1500),
            ("1.5s", 1500),
            ("500ms", 500),
            ("2m", 120_000),
            ("1:30", 90_000),
            ("1:00:01.5", 3_601_500),
        ] {
            assert_eq!(time(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        for text in ["", "-1", "1:75", "fast", "1e999", "1,5", "nan", "1:2:3:4"] {
            assert!(time(text).is_err(), "{text}");
        }
    }

    #[test]
    fn sizes_are_decimal_or_binary_in_any_case() {
        for (text, bytes) in [
            ("5MB", 5_000_000),
            ("300 kb", 300_000),
            ("1MiB", 1 << 20),
            ("1.5 kib", 1536),
            ("2.01MB", 2_010_000),
            ("77", 77),
        ] {
            assert_eq!(max_size(text), Ok(MaxSize::Bytes(bytes)), "{text}");
        }
        assert_eq!(max_size("None"), Ok(MaxSize::Unlimited));
        assert!(max_size("5 parsecs").is_err());
    }
}
