//! The `[[beat]]` tables of a config file.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::paths::Home;
use super::stored::{Field, Stored};
use super::{Fault, entries, keys, tables};
use crate::config::values::Parsed;
use crate::options::{At, Beat};

const NAMES: [&str; 8] = [
    "at",
    "until",
    "text",
    "detail",
    "highlight",
    "under",
    "zoom",
    "pause",
];
const PREAMBLE: &str = "
# The clip stops for each beat below, in place of the automatic ones. Reword, drop or add some.
# One without `at` is a step of the tour. A beat can also have: zoom = true, pause = \"2s\".
# Options go above the first beat.
";

pub fn load(value: &Spanned<DeValue<'_>>, home: &Home) -> Result<Vec<Beat>, Fault> {
    let beats = tables(value, "beat with [[beat]]", |table| load_one(table, home))?;
    for (beat, table) in beats
        .iter()
        .zip(value.get_ref().as_array().into_iter().flatten())
    {
        beat.validate()
            .map_err(|error| Fault::at(table, error.to_string()))?;
    }
    Ok(beats)
}

fn load_one(table: &DeTable<'_>, home: &Home) -> Result<Beat, Fault> {
    let mut at: Option<At> = None;
    let mut beat = Beat::new(At::End, "");
    for (name, value) in entries(table) {
        let (key, value) = (name.get_ref().as_ref(), value.get_ref());
        let text = || String::from_toml(value, home);
        let loaded = match key {
            "at" => at.load(value, home),
            "until" => beat.until.load(value, home),
            "text" => text().map(|text| beat.text = text),
            "detail" => text().map(|text| beat.detail = text),
            "highlight" => beat.highlight.load(value, home),
            "under" => beat.under.load(value, home),
            "zoom" => beat.zoom.load(value, home),
            "pause" => beat.pause.load(value, home),
            _ if keys::find(key).is_ok() => Err("options go above the first [[beat]]".into()),
            _ => {
                let help = format!("a beat has {}", NAMES.join(", "));
                return Err(Fault::at(
                    name,
                    keys::unknown(key, NAMES.into_iter(), &help),
                ));
            }
        };
        loaded.map_err(|problem| Fault::at(name, format!("`{key}`: {problem}")))?;
    }
    Ok(Beat {
        at: at.unwrap_or(At::Step),
        ..beat
    })
}

pub fn store(beats: &[Beat], home: &Home) -> Parsed<String> {
    let mut text = String::from(if beats.is_empty() { "" } else { PREAMBLE });
    for beat in beats {
        let words = |words: &String| (!words.is_empty()).then(|| words.clone());
        let values = [
            Some(beat.at).filter(|&at| at != At::Step).store(home)?,
            beat.until.store(home)?,
            words(&beat.text).store(home)?,
            words(&beat.detail).store(home)?,
            beat.highlight.store(home)?,
            beat.under.store(home)?,
            beat.zoom.store(home)?,
            beat.pause.store(home)?,
        ];
        text += "\n[[beat]]\n";
        for (name, value) in NAMES.into_iter().zip(values) {
            text.extend(value.map(|value| format!("{name} = {value}\n")));
        }
    }
    Ok(text)
}
