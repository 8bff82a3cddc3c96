//! What `[[beat]]` and `[[versions]]` have in common: each is an array of tables with a few known keys.

use toml::Spanned;
use toml::de::DeValue;

use super::values::Parsed;
use super::{Fault, entries, keys};

pub struct Tables<const KEYS: usize> {
    /// What stands in the double brackets.
    pub heading: &'static str,
    /// What messages call one table.
    pub noun: &'static str,
    pub keys: [&'static str; KEYS],
    /// The comment above the first table.
    pub preamble: &'static str,
}

impl<const KEYS: usize> Tables<KEYS> {
    /// Each table starts as `blank`. `set` loads one key into it, or gives `None` for a key that it does not have.
    pub fn load<T: Clone>(
        &self,
        array: &Spanned<DeValue<'_>>,
        blank: &T,
        set: impl Fn(&mut T, &str, &DeValue<'_>) -> Option<Parsed<()>>,
    ) -> Result<Vec<T>, Fault> {
        let Self { heading, noun, .. } = self;
        let misshapen = || {
            Fault::at(
                array,
                format!("start each {noun} with [[{heading}]], in double brackets"),
            )
        };
        let load_one = |table: &Spanned<DeValue<'_>>| {
            let mut item = blank.clone();
            for (name, value) in entries(table.get_ref().as_table().ok_or_else(misshapen)?) {
                let key = name.get_ref().as_ref();
                let problem = match set(&mut item, key, value.get_ref()) {
                    Some(Ok(())) => continue,
                    Some(Err(problem)) => format!("`{key}`: {problem}"),
                    None if keys::find(key).is_ok() => {
                        format!("`{key}`: options go above the first [[{heading}]]")
                    }
                    None => {
                        let help = format!("a {noun} has {}", self.keys.join(", "));
                        keys::unknown(key, self.keys.into_iter(), &help)
                    }
                };
                return Err(Fault::at(name, problem));
            }
            Ok(item)
        };
        let tables = array.get_ref().as_array().ok_or_else(misshapen)?;
        tables.iter().map(load_one).collect()
    }

    /// `values_of` gives an item's values in the order of the keys. `None` leaves a key out.
    pub fn store<T>(
        &self,
        items: &[T],
        values_of: impl Fn(&T) -> Parsed<[Option<toml::Value>; KEYS]>,
    ) -> Parsed<String> {
        let mut text = String::from(if items.is_empty() { "" } else { self.preamble });
        for item in items {
            text += &format!("\n[[{}]]\n", self.heading);
            for (key, value) in self.keys.into_iter().zip(values_of(item)?) {
                text.extend(value.map(|value| format!("{key} = {value}\n")));
            }
        }
        Ok(text)
    }
}
