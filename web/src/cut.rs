//! A *cut* is a config file as JSON. The page keeps all of the user's edits in one, so that the
//! studio can do nothing that the command cannot repeat.

use flamereel::{Config, Message};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::refusal::Refusal;

/// What messages call a cut that the page has made. It has no directory, so paths stay as they are.
const NAME: &str = "the cut";

pub fn to_config(cut: &str) -> Result<Config, Refusal> {
    let text = toml::to_string(&serde_json::from_str::<Value>(cut)?)?;
    Config::from_bytes(text.as_bytes(), NAME).map_err(|error| {
        // The user never sees this text, so its line would mean nothing.
        let text = error.to_string();
        let problem = text
            .strip_prefix(NAME)
            .and_then(|rest| rest.split_once(": "));
        Refusal(Message::new(problem.map_or(&text, |(_, problem)| problem)))
    })
}

pub fn of_config(config: &Config) -> Result<Value, Refusal> {
    Ok(toml::from_str(&config.to_toml(NAME)?)?)
}

/// The cut that a config file holds.
#[wasm_bindgen(js_name = openConfig)]
pub fn open_config(bytes: &[u8], name: &str) -> Result<String, Refusal> {
    Ok(of_config(&Config::from_bytes(bytes, name)?)?.to_string())
}

/// The text of a cut's config file.
#[wasm_bindgen(js_name = saveConfig)]
pub fn save_config(cut: &str) -> Result<String, Refusal> {
    Ok(to_config(cut)?.to_toml(NAME)?)
}
