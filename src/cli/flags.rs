//! Makes a flag of each option in the library's table, and applies the flags that were given.

use std::ffi::{OsStr, OsString};

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use flamereel::{Config, Error, Key};

/// The options that `-h` shows. `--help` has them all.
const COMMON: [&str; 6] = ["style", "max-size", "for", "layout", "per", "names"];

/// Adds the flags of each group that `is_wanted`.
pub fn add(mut command: Command, is_wanted: impl Fn(&str) -> bool) -> Command {
    for key in Key::all().iter().filter(|key| is_wanted(key.group)) {
        command = command.arg(flag(key));
        if key.value.is_empty() {
            // clap wants names that last for ever.
            let name: &str = opposite(key).leak();
            let off = Arg::new(name).long(name).action(ArgAction::SetTrue);
            command = command.arg(off.overrides_with(key.name).hide(true));
        }
    }
    command
}

/// The flag that turns a switch off: `no-raw` for `raw`, and `inline` for `no-inline`.
fn opposite(switch: &Key) -> String {
    match switch.name.strip_prefix("no-") {
        Some(rest) => rest.into(),
        None => format!("no-{}", switch.name),
    }
}

fn flag(key: &'static Key) -> Arg {
    let flag = Arg::new(key.name)
        .long(key.name)
        .short((key.name == "quiet").then_some('q'))
        .help(key.help.lines().next().unwrap_or_default())
        .long_help(key.help)
        .help_heading(key.group)
        .hide_short_help(!COMMON.contains(&key.name))
        .conflicts_with_all((key.name == "windows").then_some("window"));
    if key.value.is_empty() {
        return flag.action(ArgAction::SetTrue);
    }
    let action = if key.is_list() {
        ArgAction::Append
    } else {
        ArgAction::Set
    };
    let flag = flag.value_name(key.value).action(action);
    let choices = key.choices();
    if choices.is_empty() {
        return flag.value_parser(checked_as(key.name));
    }
    let choice = |(name, help): (&'static str, Option<String>)| match help {
        Some(help) => PossibleValue::new(name).help(help),
        None => PossibleValue::new(name),
    };
    flag.value_parser(PossibleValuesParser::new(choices.into_iter().map(choice)))
}

/// Reads a value as the option of this name does, so that clap reports a mistake with the usage.
fn read_as(name: &str, value: &OsStr) -> Result<Config, Error> {
    let mut config = Config::default();
    for key in Key::all().iter().filter(|key| key.name == name) {
        key.set(&mut config, &[value])?;
    }
    Ok(config)
}

pub fn checked_as(name: &'static str) -> impl TypedValueParser<Value = OsString> {
    OsStringValueParser::new().try_map(move |value| read_as(name, &value).map(|_| value))
}

/// A length of time, written as for any option.
pub fn time(text: &str) -> Result<std::time::Duration, Error> {
    Ok(read_as("to", text.as_ref())?
        .options
        .samples
        .to
        .unwrap_or_default())
}

/// The options on the command line, each with its values.
pub struct Flags(Vec<(&'static Key, Vec<OsString>)>);

impl Flags {
    pub fn of(matches: &ArgMatches) -> Self {
        let is_given = |id: &str| {
            matches.ids().any(|known| known == id)
                && matches.value_source(id) == Some(ValueSource::CommandLine)
        };
        let given = |key: &'static Key| {
            if is_given(&opposite(key)) {
                return Some((key, vec!["false".into()]));
            }
            let values = is_given(key.name).then(|| matches.get_raw(key.name))??;
            Some((key, values.map(OsString::from).collect()))
        };
        Self(Key::all().iter().filter_map(given).collect())
    }

    /// `config`, with each flag in place of its own value.
    pub fn over(&self, mut config: Config) -> Result<Config, Error> {
        for (key, values) in &self.0 {
            key.set(&mut config, values)?;
        }
        Ok(config)
    }

    /// What the flags say, without any config file.
    pub fn alone(&self) -> Result<Config, Error> {
        self.over(Config::default())
    }
}
