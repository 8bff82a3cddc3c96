//! The `[[beat]]` tables of a config file.

use toml::Spanned;
use toml::de::DeValue;

use super::Fault;
use super::paths::Home;
use super::stored::{Field, Stored};
use super::tables::Tables;
use crate::config::values::Parsed;
use crate::options::{At, Beat};

const TABLES: Tables<8> = Tables {
    heading: "beat",
    noun: "beat",
    keys: [
        "at",
        "until",
        "text",
        "detail",
        "highlight",
        "under",
        "zoom",
        "pause",
    ],
    preamble: "
# The clip stops for each beat below, in place of the automatic ones. Reword, drop or add some.
# One without `at` is a step of the tour. A beat can also have: zoom = true, pause = \"2s\".
# Options go above the first beat.
",
};

pub fn load(value: &Spanned<DeValue<'_>>, home: &Home) -> Result<Vec<Beat>, Fault> {
    let beats = TABLES.load(value, &Beat::new(At::Step, ""), |beat, key, value| {
        let text = || String::from_toml(value, home);
        Some(match key {
            "at" => At::from_toml(value, home).map(|at| beat.at = at),
            "until" => beat.until.load(value, home),
            "text" => text().map(|text| beat.text = text),
            "detail" => text().map(|text| beat.detail = text),
            "highlight" => beat.highlight.load(value, home),
            "under" => beat.under.load(value, home),
            "zoom" => beat.zoom.load(value, home),
            "pause" => beat.pause.load(value, home),
            _ => return None,
        })
    })?;
    let tables = value.get_ref().as_array().into_iter().flatten();
    for (beat, table) in beats.iter().zip(tables) {
        beat.validate()
            .map_err(|error| Fault::at(table, error.to_string()))?;
    }
    Ok(beats)
}

pub fn store(beats: &[Beat], home: &Home) -> Parsed<String> {
    let words = |words: &String| (!words.is_empty()).then(|| words.clone());
    TABLES.store(beats, |beat| {
        Ok([
            Some(beat.at).filter(|&at| at != At::Step).store(home)?,
            beat.until.store(home)?,
            words(&beat.text).store(home)?,
            words(&beat.detail).store(home)?,
            beat.highlight.store(home)?,
            beat.under.store(home)?,
            beat.zoom.store(home)?,
            beat.pause.store(home)?,
        ])
    })
}
