//! What can be done with one row of the table in `keys`.

use std::ffi::OsStr;
use std::fmt;

use toml::Value;
use toml::de::DeValue;

use super::Config;
use super::keys::OPTIONS;
use super::paths::Home;
use super::values::Parsed;
use crate::error::{Error, Result};
use crate::options::Target;

/// An option, under the name that it has in a config file and, after `--`, on the command line.
#[derive(Clone, Copy)]
pub struct Key {
    /// Such as `max-size`.
    pub name: &'static str,
    /// The heading that the command's help lists it under.
    pub group: &'static str,
    /// A placeholder for its value, such as `WxH`. Empty for a switch.
    pub value: &'static str,
    /// One line, and perhaps further paragraphs.
    pub help: &'static str,
    pub(super) access: Access,
}

/// What can be done with a key's field, whatever its type.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub load: fn(&mut Config, &DeValue<'_>, &Home) -> Parsed<()>,
    /// `None` if it is not set.
    pub store: fn(&Config, &Home) -> Parsed<Option<Value>>,
    pub is_set: fn(&Config) -> bool,
    /// Copies the field from the second config to the first.
    pub copy: fn(&mut Config, &Config),
    pub put_flag: fn(&mut Config, &OsStr) -> Parsed<()>,
    pub is_list: fn() -> bool,
    pub choices: fn() -> Vec<&'static str>,
}

impl Key {
    /// The options that shape a render or its report.
    pub fn all() -> &'static [Self] {
        OPTIONS
    }

    /// Whether it can have several values.
    pub fn is_list(&self) -> bool {
        (self.access.is_list)()
    }

    /// If its value is one word from a list: each word, with its explanation if it needs one.
    pub fn choices(&self) -> Vec<(&'static str, Option<String>)> {
        let site = |name: &str| name.parse::<Target>().ok().filter(|_| self.name == "for");
        let explained = |name| (name, site(name).map(Target::describe));
        (self.access.choices)().into_iter().map(explained).collect()
    }

    /// Overrides the option with these values, written as on the command line. A switch takes
    /// `true` or `false`. With no value, the option goes back to its default.
    ///
    /// # Errors
    /// If a value cannot be read. Ranges are checked later, by [`Options::validate`](crate::Options::validate).
    pub fn set(&self, config: &mut Config, values: &[impl AsRef<OsStr>]) -> Result<()> {
        let mut alone = Config::default();
        for value in values {
            (self.access.put_flag)(&mut alone, value.as_ref()).map_err(Error::Options)?;
        }
        config.override_with(&alone);
        // A switch that is turned off does not count as set, so the line above has passed it over.
        (self.access.copy)(config, &alone);
        Ok(())
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Key").field(&self.name).finish()
    }
}
